"""The lines that a shell command writes to files, where the command itself spells them out."""

import re
from collections.abc import Iterator

from harbour_tui.agents.edits import ChangedLines
from harbour_tui.fleets.calls.file_commands import FILE_PROGRAMS, file_effect
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand

_SUBSTITUTION = re.compile(r"(?:^|[;\d$/])\s*s([/|#@,])((?:(?!\1)[^\\]|\\.)*+)\1((?:(?!\1)[^\\]|\\.)*+)\1")
_INSERTION = re.compile(r"(?s)(?:\d+|\$|/(?:[^/\\]|\\.)*+/) ?[aic]\\?\n?(.+)")
_SPECIAL = re.compile(r"(?<!\\)[*\[&]|\\[\dwsb+]")
_ESCAPED = re.compile(r"(?s)\\(.)")
_ESCAPES = {"n": "\n", "t": "\t"}


def written_lines(command: SimpleCommand) -> Iterator[ChangedLines]:
    effect = file_effect(command, command.name) if command.name in FILE_PROGRAMS else None
    if effect and effect.files_edited:
        added, removed = _sed_texts(command.args) if command.name == "sed" else (_printed(command), "")
        for path in effect.files_edited:
            yield path, _known_lines(added), _known_lines(removed)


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
