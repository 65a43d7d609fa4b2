"""Finds the check in a command line: a test, build, linter or script that is run to see whether it works."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.runners import CONTAINERS, INTERPRETERS, inline_options, is_info_only, is_runner, word_set
from harbour_tui.shell.simple_command import SimpleCommand, operands

_LONGEST_NAME = 200
_STARTS = word_set("build up run")
_WAITS = word_set("sleep wait watch Start-Sleep")
# A script, a task or a program in a container, whose name says that it only looks at something.
_ONLY_INSPECTS = re.compile(r"(?:^|[-_:])(?:status|poll|wait|watch|logs?|ps|ls|list|cat|tail|health|ping)(?:$|[-_:.])")


class CheckCommand(NamedTuple):
    name: str  # its words, without the folder that it moves to, its redirections and what its output goes through
    is_piped: bool  # so that the exit status is another program's


def check_in(commands: Sequence[SimpleCommand]) -> CheckCommand | None:
    """Returns a line's checks as one. In a line that waits, the same output again is only polling."""
    checks = [command for command in commands if _is_check(command)]
    if not checks:
        return None
    name = " && ".join(" ".join([check.program, *check.args]) for check in checks).replace(UNKNOWN, "$")
    polls = any(command.name in _WAITS for command in commands)
    return CheckCommand(" ".join(name.split())[:_LONGEST_NAME], checks[-1].sink is not None and not polls)


def _is_check(command: SimpleCommand) -> bool:
    name, args = command.name, command.args
    if command.captured or command.source:
        return False
    if name in CONTAINERS:
        return not _STARTS.isdisjoint(operands(args)[:3])
    if name.rstrip("0123456789.") in INTERPRETERS:
        is_inline = command.heredoc is not None or any(arg in inline_options(name) for arg in args[:2])
        if is_inline or is_info_only(command):
            return False
    elif not is_runner(command):
        return False
    task = [word for word in operands(args)[:2] if word != "run"][:1]
    return not any(_ONLY_INSPECTS.search(word.rpartition("/")[2]) for word in (name, *task))
