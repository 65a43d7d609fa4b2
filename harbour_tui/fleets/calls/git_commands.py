"""What a `git` command does, and the commit or the pull request that a command line makes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.fleets.calls.file_commands import files_shown, lines_shown
from harbour_tui.shell.paths import UNKNOWN, resolve
from harbour_tui.shell.simple_command import SimpleCommand, operands

_WRITES = frozenset("add commit push merge rebase cherry-pick revert tag am apply rm mv".split())
# These change the checkout, but are neither a read nor the session's output.
_HOUSEKEEPING = frozenset({"checkout", "switch", "restore", "reset", "clean", "clone", "init", "pull", "gc"})
_STATE = frozenset({"status", "branch", "rev-parse", "remote", "fetch", "merge-base", "worktree", "stash", "describe"})
_TAG_LISTING = re.compile(r"-l|--list|-n|--sort|--contains|--points-at|--merged")
_LOG_VALUED = ("-n", "--since", "--until", "--author", "--format", "-S", "-G")
_LOOKS_LIKE_FILE = re.compile(r"\w\.[A-Za-z]\w{0,4}$|/$")
_MESSAGE = re.compile(r"(?s)(?:-[aeinqsv]*m|--message=?)(.*)")
_TITLE = re.compile(r"(?s)(?:-t|--title=?)(.*)")


def git_effect(command: SimpleCommand) -> CallEffect:
    args = command.args
    while len(args) > 1 and args[0].startswith("-"):
        if args[0] == "-C":
            command.cwd = resolve(args[1], command.cwd)
        args = args[2:] if args[0] in ("-C", "-c", "--git-dir", "--work-tree") else args[1:]
    verb, rest = (args[0], args[1:]) if args else ("", [])
    item = f"git {verb}"
    if verb in _WRITES and not (verb == "tag" and (not rest or _TAG_LISTING.match(rest[0]))):
        return CallEffect("git-write", item)
    if verb in _HOUSEKEEPING:
        return CallEffect("other", item)
    if verb == "grep":
        return CallEffect("search", item, "symbol-search")
    if verb in ("show", "cat-file") and (shown := [arg.partition(":")[2] for arg in operands(rest) if ":" in arg]):
        # `ref:path` counts from the top of the repo, unless it starts with ./
        paths = [path if path.startswith(".") else f"{command.cwd}/:/{path}" for path in shown if path]
        return CallEffect("history", item, files_read=files_shown(command, paths), lines=lines_shown(command))
    return CallEffect("history", item, _question(verb, rest))


def _question(verb: str, args: list[str]) -> str | None:
    if verb in ("diff", "show"):
        return "diff"
    if verb == "log":
        if any(arg.startswith("--grep") for arg in args):
            return "ticket-commits"
        named = (arg for arg in operands(args, _LOG_VALUED) if ".." not in arg)
        of_a_path = "--" in args or any(map(_LOOKS_LIKE_FILE.search, named))
        return "path-history" if of_a_path else "repo-state"
    return "path-history" if verb == "blame" else "repo-state" if verb in _STATE else None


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
