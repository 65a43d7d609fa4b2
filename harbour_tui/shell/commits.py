"""Finds the commit or the pull request that a command line makes, and what it is called."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand, operands

_MESSAGE = re.compile(r"(?s)(?:-[aeinqsv]*m|--message=?)(.*)")
_TITLE = re.compile(r"(?s)(?:-t|--title=?)(.*)")


class CommitOrPullRequest(NamedTuple):
    kind: str  # commit or pull-request
    name: str  # the first line of its message or title, which is empty if the command does not hold it
    cwd: str


def commit_or_pull_request_in(commands: Sequence[SimpleCommand]) -> CommitOrPullRequest | None:
    """Returns the last one, if the line makes several."""
    found, heredoc = None, ""
    for command in commands:
        if command.heredoc and not command.heredoc.startswith("<<"):  # otherwise its body was not kept
            heredoc = command.heredoc
        words = [command.name, *operands(command.args, ("-C", "-c", "--git-dir", "--work-tree", "-R", "--repo"))]
        if "--dry-run" in command.args or "--help" in command.args:
            continue
        if words[:2] == ["git", "commit"]:
            message = _name(command.args, _MESSAGE, heredoc) or _first_line(heredoc)
            found, heredoc = CommitOrPullRequest("commit", message, command.cwd), ""
        elif words[:3] == ["gh", "pr", "create"]:
            found, heredoc = CommitOrPullRequest("pull-request", _name(command.args, _TITLE, heredoc), command.cwd), ""
    return found


def _name(args: list[str], option: re.Pattern[str], heredoc: str) -> str:
    for arg, following in zip(args, [*args[1:], ""], strict=True):
        if match := option.fullmatch(arg):
            value = match[1] or following
            return _first_line(heredoc if value.startswith(f"{UNKNOWN}(") else value.replace(UNKNOWN, "$"))
    return ""


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]
