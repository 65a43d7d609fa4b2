"""Where pi keeps its sessions, and where the `pi-subagents` extension keeps their subagents'."""

import os
import re
from pathlib import Path

from harbour_tui.agents.lines import first_entry
from harbour_tui.text.json_values import UUID, text

_STEM = rf"\d{{4}}-\d\d-\d\dT[\d-]+Z_({UUID.pattern})"
_NAME = re.compile(rf"{_STEM}\.")
_BELOW_PARENT = re.compile(rf"{_STEM}(?=[\\/])")
_SEPARATOR = re.compile(r"[\\/]")
_RUN_FILE = "session"  # the stem of a subagent's file, unless it began as a fork of its parent


def id_in_name(path: str) -> str:
    found = _NAME.match(os.path.basename(path))
    return found[1] if found else ""


def parent_of(path: str) -> str | None:
    """Returns where a subagent's main session is, or would be. A person's fork has none."""
    if below := _BELOW_PARENT.search(path):
        return f"{path[: below.end()]}.jsonl"
    if _stem(path) != _RUN_FILE or not (named := text(first_entry(path).get("parentSession"))):
        return None
    # It was told to keep its file elsewhere, and both may have been moved since.
    *folders, name = _SEPARATOR.split(named)
    nearby = (os.path.join(above, *below, name) for above in Path(path).parents for below in (folders[-1:], ()))
    found = next(filter(os.path.isfile, (*nearby, named)), None)
    return None if found is None or _stem(found) == _RUN_FILE else os.path.realpath(found)


def thread_of(path: str) -> str:
    """Names a subagent by the end of its file's path, which is the same wherever the sessions are moved."""
    stem = _stem(path)
    return "/".join(_SEPARATOR.split(path)[-3:-1]) if stem == _RUN_FILE else stem


def _stem(path: str) -> str:
    return _SEPARATOR.split(path)[-1].partition(".")[0]
