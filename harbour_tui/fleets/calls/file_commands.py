"""Shell commands and inline Python, JavaScript or Ruby scripts that print or write files: which files and lines."""

import re

from harbour_tui.agents.records import UNKNOWN_LINES, WHOLE_FILE, LineRange
from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.shell.paths import TEMPORARY, UNKNOWN, resolve
from harbour_tui.shell.simple_command import SimpleCommand, operands

_VALUED = {
    "cat": (),
    "less": (),
    "more": (),
    "head": ("-n", "-c"),
    "tail": ("-n", "-c"),
    "nl": ("-b", "-w", "-s", "-v", "-n"),
    "bat": ("-r", "--line-range", "-l", "--language", "--style"),
    "sed": ("-e", "-f", "--expression"),
}
FILE_PROGRAMS = frozenset({*_VALUED, "echo", "printf", "tee"})
_SED_SCRIPT_OPTIONS = frozenset(_VALUED["sed"])
_BRACES = re.compile(r"([^{}]{0,400})\{([^{},]{0,200},[^{}]{0,400})\}([^{}]{0,400})")
_SED_RANGE = re.compile(r"(\d{1,9})(?:,(\+?\d{1,9}|\$))?p")
_COUNT = re.compile(r"(?:^| )(?:-n ?|--lines[= ]|-)(\+?\d{1,9})(?: |$)")
_IN_PLACE = re.compile(r"-[nErsz]*i|--in-place")
_TARGET = r"""(?P<target>r?'[^'\n]{1,300}'|r?"[^"\n]{1,300}"|\w{1,60})"""
_ANY_TARGET = rf"(?:{_TARGET}|[^,\n]{{1,200}})"
_SCRIPT_WRITES = (
    re.compile(rf"""\bopen\( ?{_ANY_TARGET}, ?(?:mode ?= ?)?['"](?:[wa]|r\+)[bt+]?['"]"""),
    re.compile(
        rf"""(?:\bPath\({_TARGET}\)|\b(?P<name>\w{{1,60}})|\))\.(?:write_text\(|write_bytes\(|open\(['"][wa])"""
    ),
    re.compile(rf"(?:\b(?:write|append)File(?:Sync)?|\bFile\.write|\bBun\.write)\( ?{_ANY_TARGET},"),
)
_CHANGES_TEXT = re.compile(r"\.(?:replace(?:All)?|g?subn?)\(")
_MOST_SCRIPT_WRITES = 50


def file_effect(command: SimpleCommand, name: str) -> CallEffect | None:
    """Returns what it reads or edits, or None if it only filters a pipe or prints text of its own."""
    if name == "tee":
        typed = command.heredoc is not None or (command.source is not None and _prints_own_text(command.source))
        return _edit(command, operands(command.args)) if typed else None
    if _prints_own_text(command):
        return _edit(command, [command.output_file]) if command.output_file else None
    paths = operands(command.args, _VALUED[name])
    if name == "sed":
        if _SED_SCRIPT_OPTIONS.isdisjoint(command.args):
            paths = paths[1:]
        if any(map(_IN_PLACE.match, command.args)):
            return _edit(command, paths) or CallEffect("edit", "edit results")
    if not paths and command.input_file:
        paths = [command.input_file]
    if not paths:
        return None
    return CallEffect("read", name, files_read=files_shown(command, paths), lines=lines_shown(command))


def files_shown(command: SimpleCommand, paths: list[str]) -> tuple[str, ...]:
    """Returns those of the paths whose text reaches the result. A glob names no one file."""
    last = command
    while last.sink:
        last = last.sink
    if command.captured or last.output_file or command.output_file:
        return ()
    files = []
    for path in paths:
        if "*" in path or "?" in path:
            continue
        if "{" in path and (braces := _BRACES.fullmatch(path)):  # `lib/{a,b}.js` is two files
            files += [resolve(braces[1] + choice + braces[3], command.cwd) for choice in braces[2].split(",")]
        else:
            files.append(resolve(path, command.cwd))
    return tuple(files)


def lines_shown(command: SimpleCommand) -> LineRange:
    """Returns the command's own range, narrowed by each `head` or `sed -n` that it is piped through."""
    first, last = _own_lines(command)
    while (sink := command.sink) and first is not None:
        command = sink
        start, end = _own_lines(sink) if sink.name in _VALUED else UNKNOWN_LINES
        if start is None:
            return UNKNOWN_LINES
        if end is not None:
            last = first + end - 1 if last is None else min(last, first + end - 1)
        first += start - 1
    return first, last


def _own_lines(command: SimpleCommand) -> LineRange:
    name = command.name
    if name not in ("sed", "head", "tail", "bat"):
        return WHOLE_FILE
    args = " ".join(command.args)
    if name == "bat":
        asked = re.search(r"(?:-r|--line-range)[= ](\d{1,9}):(\d{1,9})", args)
        return (int(asked[1]), int(asked[2])) if asked else WHOLE_FILE
    if name == "sed":
        ranges = [(int(start), _range_end(int(start), end)) for start, end in _SED_RANGE.findall(args)]
        if not ranges:
            return UNKNOWN_LINES if "-n" in command.args else WHOLE_FILE
        ends = [end for _, end in ranges if end is not None]
        return min(start for start, _ in ranges), max(ends) if len(ends) == len(ranges) else None
    count = _COUNT.search(args)
    if name == "head":
        return UNKNOWN_LINES if "-c" in command.args else (1, int(count[1]) if count else 10)
    return (int(count[1]), None) if count and count[1].startswith("+") else UNKNOWN_LINES


def _range_end(start: int, end: str) -> int | None:
    if end == "$":
        return None
    return start + int(end) if end.startswith("+") else int(end or start)


def _prints_own_text(command: SimpleCommand) -> bool:
    name = command.name
    return name in ("echo", "printf") or (name == "cat" and command.heredoc is not None)


def _edit(command: SimpleCommand, paths: list[str]) -> CallEffect | None:
    files = tuple(resolve(path, command.cwd) for path in paths if not path.startswith("/dev/"))
    return CallEffect("edit", "edit results", files_edited=files) if files else None


def script_edit(script: str, cwd: str) -> CallEffect | None:
    """Returns a script's edit. Changing a file's text is one, but saving to a temporary or unknown file is not."""
    if "write" not in script.lower() and "dump(" not in script and "appendFile" not in script:
        return None
    writes = [write for pattern in _SCRIPT_WRITES for write in pattern.finditer(script)][:_MOST_SCRIPT_WRITES]
    named = (
        _script_path(write["target"] or write.groupdict().get("name"), script[: write.start()]) for write in writes
    )
    files = tuple(dict.fromkeys(resolve(path, cwd) for path in named if path and not path.startswith("/dev/")))
    is_lasting = any(UNKNOWN not in file and not TEMPORARY.match(file) for file in files)
    if is_lasting or (writes and _CHANGES_TEXT.search(script)):
        return CallEffect("edit", "edit results", files_edited=files)
    return None


def _script_path(target: str | None, before: str) -> str | None:
    """Returns the path in a literal, or in a variable that was last given one."""
    if not target:
        return None
    if target[-1] in "'\"":
        return target.removeprefix("r")[1:-1]
    values = re.findall(rf"(?<![\w.]){target} ?=(?!=) ?([^;\n]*)", before)
    literal = re.fullmatch(r"""(?:(?:pathlib\.)?Path\()?r?(['"])([^'"]+)\1\)?\s*""", values[-1]) if values else None
    return literal[2] if literal else None
