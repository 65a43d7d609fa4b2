"""Where Codex keeps its rollouts, one for each thread, and which of them make one session."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from harbour_tui.agents.agent import SUFFIXES
from harbour_tui.agents.lines import Entry, first_entry, unpacked_name
from harbour_tui.text.files import size_and_time
from harbour_tui.text.json_lines import LineReader
from harbour_tui.text.json_values import UUID, text

_NAME = re.compile(rf"rollout-[\dT-]+-({UUID.pattern})[._]")
_HOME = re.compile(r"(?s)(.*)[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)[\\/][^\\/]*\Z")
_DEEPEST = 20  # subagents of subagents


def id_in_name(path: str) -> str:
    found = _NAME.match(os.path.basename(path))
    return found[1] if found else ""


def header_in(entry: Entry) -> Entry:
    """Returns what a first line says of its thread, or nothing if it is not a rollout's."""
    if entry.get("type") == "session_meta":
        return entry["payload"] if type(entry.get("payload")) is dict else {}
    is_oldest = "type" not in entry and entry.keys() >= {"id", "timestamp", "instructions"}
    return entry if is_oldest else {}


def is_run_log(first: Entry) -> bool:
    """Returns whether this is the first line that `codex exec --json` prints."""
    return first.get("type") == "thread.started" and "thread_id" in first


def parent_of(header: Entry) -> str:
    """Returns the thread that launched this one. A person's fork has none: it is a session of its own."""
    source = header.get("source")
    if type(source) is not dict or "subagent" not in source:
        return ""
    with suppress(KeyError, TypeError):
        return text(source["subagent"]["thread_spawn"]["parent_thread_id"])
    return text(header.get("parent_thread_id"))


def root_of(path: str, header: Entry) -> str | None:
    """Returns the file of a subagent's furthest ancestor, or None for a main thread or an orphan."""
    root, seen = None, {text(header.get("id"))}
    while (parent := parent_of(header)) and parent not in seen and len(seen) < _DEEPEST:
        seen.add(parent)
        if (found := _file_of(parent, path)) is None:
            break
        root, header = found, header_in(first_entry(found))
    return root


def subagents_of(main: str) -> list[str]:
    home = _home_of(main)
    days = Path(home).glob("sessions/*/*/*") if home else ()
    folders = {os.path.dirname(main), *map(str, days), *([os.path.join(home, "archived_sessions")] if home else ())}
    paths = (path for folder in folders for path in _files_in(folder) if path != main)
    return [path for path in paths if root_of(path, header_in(first_entry(path))) == main]


def title_of(path: str, thread: str) -> str:
    """Returns the name that the thread was last given."""
    if home := _home_of(path):
        index = os.path.join(home, "session_index.jsonl")
        return _titles(index, size_and_time(index)).get(thread, "")
    return ""


@lru_cache(maxsize=4)
def _titles(index: str, _size_and_time: tuple[int, int]) -> dict[str, str]:
    return {text(entry.get("id")): text(entry.get("thread_name")) for _, entry in LineReader(index).read()}


def _home_of(path: str) -> str:
    found = _HOME.match(path)
    return found[1] if found else ""


def _file_of(thread: str, near: str) -> str | None:
    """Returns a thread's file, found by its name, or else by its first line if it has been renamed."""
    for folder in _likely_folders(thread, near):
        if named := [path for path in _files_in(folder) if thread in path and id_in_name(path) == thread]:
            return min(named, key=lambda path: (len(unpacked_name(path)), path))
    renamed = (path for path in _files_in(os.path.dirname(near)) if not id_in_name(path))
    return next((path for path in renamed if header_in(first_entry(path)).get("id") == thread), None)


def _likely_folders(thread: str, near: str) -> Iterator[str]:
    """Yields where a thread may be filed. Its id starts with its time, but its day is local and can be one off."""
    yield os.path.dirname(near)
    if home := _home_of(near):
        with suppress(ValueError, OverflowError, OSError):
            started = datetime.fromtimestamp(int(thread[:13].replace("-", ""), 16) / 1000, UTC)
            for days in (0, -1, 1):
                yield os.path.join(home, "sessions", *f"{started + timedelta(days):%Y %m %d}".split())
        yield os.path.join(home, "archived_sessions")


def _files_in(folder: str) -> list[str]:
    try:
        return sorted(os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(SUFFIXES))
    except OSError:
        return []
