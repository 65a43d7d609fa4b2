"""The lines that a shell command writes to files, where the command itself spells them out."""

import re
from collections.abc import Iterator

from harbour_tui.agents.calls.edits import ChangedLines, changed_lines
from harbour_tui.fleets.calls.file_commands import FILE_PROGRAMS, file_effect, script_edit
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand

_SUBSTITUTION = re.compile(r"(?:^|[;\d$/])\s*s([/|#@,])((?:(?!\1)[^\\]|\\.)*+)\1((?:(?!\1)[^\\]|\\.)*+)\1")
_INSERTION = re.compile(r"(?s)(?:\d+|\$|/(?:[^/\\]|\\.)*+/) ?[aic]\\?\n?(.+)")
_SPECIAL = re.compile(r"(?<!\\)[*\[&]|\\[\dwsb+]")
_LITERAL = r"""r?(?:\"{3}.*?\"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_VALUE = rf"((?>{_LITERAL})|\w+)"
# Any other literal is matched too, so that what it holds is not taken for the script's own code.
_SCRIPT_STEP = re.compile(
    rf"\b(\w+) ?= ?({_LITERAL})|\.replace(?:All)?\(\s*{_VALUE},\s*{_VALUE}"
    rf"|\.write(?:_text)?\(\s*({_LITERAL})|{_LITERAL}",
    re.DOTALL,
)
_INTERPRETERS = ("python", "node")
_ESCAPED = re.compile(r"(?s)\\(.)")
_ESCAPES = {"n": "\n", "t": "\t"}


def written_lines(command: SimpleCommand) -> Iterator[ChangedLines]:
    if command.name.startswith(_INTERPRETERS):
        script = command.heredoc or " ".join(command.args)
        edit = script_edit(script, command.cwd)
        # Of several files, there is no telling which gets what.
        if edit and len(edit.files_edited) == 1:
            yield from ((edit.files_edited[0], *changed_lines(old, new)) for old, new in _script_changes(script))
    effect = file_effect(command, command.name) if command.name in FILE_PROGRAMS else None
    if effect and effect.files_edited:
        added, removed = _sed_texts(command.args) if command.name == "sed" else (_printed(command), "")
        for path in effect.files_edited:
            yield path, _known_lines(added), _known_lines(removed)


def _script_changes(script: str) -> Iterator[tuple[str, str]]:
    """Yields each text that it replaces with the one that it puts there, where both are spelled out."""
    named: dict[str, str] = {}
    for name, value, old, new, written in _SCRIPT_STEP.findall(script):
        if name:
            named[name] = value
        elif old or written:
            yield _value_of(named.get(old, old)), _value_of(written or named.get(new, new))


def _value_of(literal: str) -> str:
    """Returns a literal's text, or nothing for a variable."""
    quoted = literal.removeprefix("r")
    if not quoted.startswith(("'", '"', "`")):
        return ""
    width = 3 if quoted.startswith(("'''", '"""')) else 1
    return _unescaped(quoted[width:-width]) if quoted == literal else quoted[width:-width]


def _known_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if UNKNOWN not in line]


def _printed(command: SimpleCommand) -> str:
    if command.heredoc is not None:
        return command.heredoc
    if command.name == "tee":
        return _printed(command.source) if command.source else ""
    first, *rest = command.args or [""]
    if command.name == "printf":
        if first in ("%s\\n", "%s\n"):
            return "\n".join(rest)
        return "".join(rest) if first == "%s" else "" if rest else _unescaped(first)
    if first in ("-e", "-ne", "-en"):
        return _unescaped(" ".join(rest))
    return " ".join(rest if first == "-n" else command.args)


def _sed_texts(args: list[str]) -> tuple[str, str]:
    """Returns the plain texts that it puts in and takes out. One that is only part of a line will match nothing."""
    added, removed = [], []
    for arg in args:
        if found := _SUBSTITUTION.findall(arg):
            removed += [old.removeprefix("^").removesuffix("$") for _, old, _ in found if not _SPECIAL.search(old)]
            added += [new for _, _, new in found if not _SPECIAL.search(new)]
        elif inserted := _INSERTION.fullmatch(arg):
            added.append(inserted[1])
    return "\n".join(map(_unescaped, added)), "\n".join(map(_unescaped, removed))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
