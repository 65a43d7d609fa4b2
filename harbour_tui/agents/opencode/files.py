"""Sessions in JSON files: an export, which has all of one, or the older tree under `storage`."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from harbour_tui.agents.agent import FileStamp
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.opencode.session_data import SAFE_ID, SessionData, root_of
from harbour_tui.text.files import cause_of, read_start, size_and_time
from harbour_tui.text.json_lines import read_object
from harbour_tui.text.json_values import fields, microseconds, objects, text

_EXPORT = re.compile(r'(?s)[^{]{0,200}\{\s*"info"\s*:\s*\{.{0,2000}?"id"\s*:\s*"(ses_[\w-]+)"')
_PARENT = re.compile(r'"parentID"\s*:\s*"(ses_[\w-]+)"')
_IN_TREE = re.compile(r"(?s)(.*)[\\/]session[\\/][^\\/]+[\\/](ses_[\w-]+)\.json")


def in_tree(path: str) -> tuple[str, str] | None:
    """Returns the tree's top folder and the session's id, if this is a session's own file there."""
    found = _IN_TREE.fullmatch(path) if path.endswith(".json") else None
    return (found[1], found[2]) if found and os.path.isdir(os.path.join(found[1], "message")) else None


def identity(path: str) -> tuple[str, str] | None:
    """Returns the ids of the file's session and of its parent, or None if it is not ours."""
    opening, tree = read_start(path), in_tree(path)
    if tree:
        session = tree[1]
    elif export := _EXPORT.match(opening):
        session = export[1]
    else:
        return None
    parent = _PARENT.search(opening)
    return session, parent[1] if parent else ""


def main_path_of(path: str) -> str | None:
    """Returns a file's main session. A subagent belongs with its parent, if that is in the same folder."""
    if not (ids := identity(path)):
        return None
    if not ids[1]:
        return path
    paths, parents = _sessions_in(os.path.dirname(path), size_and_time(os.path.dirname(path)))
    root = root_of(ids[0], parents | {ids[0]: ids[1]})
    return path if root == ids[0] else paths[root]


def subagents_of(path: str) -> list[str]:
    paths, parents = _sessions_in(os.path.dirname(path), size_and_time(os.path.dirname(path)))
    return [own for session, own in paths.items() if own != path == paths[root_of(session, parents)]]


@lru_cache(maxsize=8)
def _sessions_in(folder: str, _sizes_and_times: tuple[int, int]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns each session's file, and each one's parent."""
    paths, parents = {}, {}
    for path in sorted(Path(folder).glob("*.json*")):
        with suppress(OSError):
            if path.is_file() and (ids := identity(str(path))):
                paths[ids[0]], parents[ids[0]] = str(path), ids[1]
    return paths, parents


def with_messages(file: FileStamp, top: str, session: str) -> FileStamp:
    """Adds to a session's stamp its latest messages and parts, which change while its own file does not."""
    folder = Path(top, "message", session)
    messages = sorted(folder.glob("*.json"))
    parts = [part for message in messages[-2:] for part in Path(top, "part", message.stem).glob("*.json")]
    sizes, times = zip(file[1:], *(size_and_time(str(path)) for path in (*messages, *parts)), strict=True)
    return FileStamp(file.path, sum(sizes), max(times))


def read(path: str) -> SessionData:
    whole = read_object(path)
    if not (tree := in_tree(path)):
        messages = objects(whole.get("messages"))
        flat = [fields(each["info"]) | {"parts": each.get("parts")} if "info" in each else each for each in messages]
        return SessionData(fields(whole.get("info")), flat)
    top, session = tree
    stored = SessionData(whole | {"id": session})
    for message in _objects_in(Path(top, "message", session), stored):
        name = text(message.get("id"))
        parts = _objects_in(Path(top, "part", name), stored) if SAFE_ID.fullmatch(name) else []
        stored.messages.append(message | {"parts": parts})
    stored.messages.sort(key=lambda message: microseconds(fields(message.get("time")).get("created")) or 0)
    return stored


def _objects_in(folder: Path, stored: SessionData) -> list[Entry]:
    found = []
    for path in sorted(folder.glob("*.json")):
        try:
            found.append(read_object(str(path)))
        except OSError as error:
            stored.damaged.append(f"{path.name}: {cause_of(error)}")
    return found
