"""Where Claude Code keeps its transcripts, and which of them make one session."""

import os
import re
from itertools import islice
from pathlib import Path

from harbour_tui.text.files import open_utf8
from harbour_tui.text.json_lines import LineReader
from harbour_tui.text.json_values import UUID

SUFFIXES = (".jsonl", ".jsonl.gz")
# A session's own folder of subagents. One with that name higher up, or that holds sessions, is just a folder.
_SUBAGENT_FILE = re.compile(rf"(?s)[\\/]subagents[\\/](?:workflows[\\/].*|(?!{UUID.pattern}\.)[^\\/]*)\Z")
# A session's file or folder, in a folder that is named for a project's path.
IN_A_PROJECT = re.compile(rf"[\\/](?:projects[\\/]|-|[A-Za-z]--)[^\\/]*[\\/](?:{UUID.pattern}[.\\/]|agent-)")
LOG_SUFFIXES = (".json", ".ndjson")
_LOG_OPENING = re.compile(rb'(?s)(?=.*"session_id")(?!.*"sessionId")[^{]{0,20}\{\s*"type":\s*"(?:system|assistant)"')
_LOG_OPENING_BYTES = 4096
_SAFE_NAME = re.compile(r"[\w-]{1,100}")
_parents: dict[str, str] = {}  # so that a file is not opened each time that it grows


def default_roots() -> list[Path]:
    if configured := os.environ.get("CLAUDE_CONFIG_DIR"):
        return [Path(folder.strip()).expanduser() / "projects" for folder in configured.split(",") if folder.strip()]
    return [Path.home() / ".claude" / "projects", Path.home() / ".config" / "claude" / "projects"]


def stem_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".gz").removesuffix(".jsonl")


def subagent_of(path: str) -> str:
    """Returns the id of the subagent whose file this is, or nothing for a main transcript."""
    if "agent" not in path:  # as with nearly every file of a scan
        return ""
    stem, below = stem_of(path), _SUBAGENT_FILE.search(path)
    if not (below or (stem.startswith("agent-") and (path in _parents or not is_log(path)))):
        return ""
    # A workflow's agents are known to their launch only by its run.
    parts = re.split(r"[\\/]", below[0]) if below else []
    return "/".join([*parts[3:-1][:1], stem.removeprefix("agent-")])


def is_log(path: str) -> bool:
    """Returns whether it is what a headless run printed, which can have any name."""
    try:
        with open_utf8(path) as (file, _):
            return _LOG_OPENING.match(file.read(_LOG_OPENING_BYTES)) is not None
    except OSError:
        return False


def main_path_of(path: str) -> str | None:
    """Returns the path of the main transcript that this file belongs with, or None while it does not say."""
    if not subagent_of(path):
        return path.removesuffix(".gz")
    if below := _SUBAGENT_FILE.search(path):
        return path[: below.start()] + ".jsonl"
    # Version 2.0 kept subagents beside the main files, so only their lines name the parent.
    if path not in _parents:
        for _, entry in islice(LineReader(path).read(), 50):
            if isinstance(parent := entry.get("sessionId"), str) and _SAFE_NAME.fullmatch(parent):
                _parents[path] = os.path.join(os.path.dirname(path), f"{parent}.jsonl")
                break
    return _parents.get(path)


def subagents_of(main: str) -> list[str]:
    folder, wanted = os.path.dirname(main), main.removesuffix(".gz")
    beside = (str(path) for path in Path(folder).glob("agent-*.jsonl*"))
    return [
        os.path.join(folder, stem_of(main), "subagents"),
        *(path for path in beside if main_path_of(path) == wanted),
    ]
