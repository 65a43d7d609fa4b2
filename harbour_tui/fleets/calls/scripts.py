"""The files that an inline Python, JavaScript or Ruby script edits."""

import re

from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.shell.paths import TEMPORARY, UNKNOWN, resolve

_TARGET = r"""(?P<target>r?'[^'\n]{1,300}'|r?"[^"\n]{1,300}"|\w{1,60})"""
_ANY_TARGET = rf"(?:{_TARGET}|[^,\n]{{1,200}})"
_WRITES = tuple(
    map(
        re.compile,
        (
            rf"""\bopen\( ?{_ANY_TARGET}, ?(?:mode ?= ?)?['"](?:[wa]|r\+)[bt+]?['"]""",
            rf"""(?:\bPath\({_TARGET}\)|\b(?P<name>\w{{1,60}})|\))\.(?:write_text\(|write_bytes\(|open\(['"][wa])""",
            rf"(?:\b(?:write|append)File(?:Sync)?|\bFile\.write|\bBun\.write)\( ?{_ANY_TARGET},",
        ),
    )
)
_CHANGES_TEXT = re.compile(r"\.(?:replace(?:All)?|g?subn?)\(")
_MOST_WRITES = 50


def script_edit(script: str, cwd: str) -> CallEffect | None:
    """Returns a script's edit. Changing a file's text is one, but saving to a temporary or unknown file is not."""
    if "write" not in script.lower() and "dump(" not in script and "appendFile" not in script:
        return None
    writes = [write for pattern in _WRITES for write in pattern.finditer(script)][:_MOST_WRITES]
    named = (_path(write["target"] or write.groupdict().get("name"), script[: write.start()]) for write in writes)
    files = tuple(dict.fromkeys(resolve(path, cwd) for path in named if path and not path.startswith("/dev/")))
    is_lasting = any(UNKNOWN not in file and not TEMPORARY.match(file) for file in files)
    if is_lasting or (writes and _CHANGES_TEXT.search(script)):
        return CallEffect("edit", "edit results", files_edited=files)
    return None


def _path(target: str | None, before: str) -> str | None:
    """Returns the path in a literal, or in a variable that was last given one."""
    if not target:
        return None
    if target[-1] in "'\"":
        return target.removeprefix("r")[1:-1]
    values = re.findall(rf"(?<![\w.]){target} ?=(?!=) ?([^;\n]*)", before)
    literal = re.fullmatch(r"""(?:(?:pathlib\.)?Path\()?r?(['"])([^'"]+)\1\)?\s*""", values[-1]) if values else None
    return literal[2] if literal else None
