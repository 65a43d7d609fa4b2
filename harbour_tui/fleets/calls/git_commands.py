"""What a `git` command does."""

import re

from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.fleets.calls.file_commands import files_shown, lines_shown
from harbour_tui.shell.paths import resolve
from harbour_tui.shell.simple_command import SimpleCommand, operands

_WRITES = frozenset("add commit push merge rebase cherry-pick revert tag am apply rm mv".split())
# These change the checkout, but are neither a read nor the session's output.
_HOUSEKEEPING = frozenset({"checkout", "switch", "restore", "reset", "clean", "clone", "init", "pull", "gc"})
_STATE = frozenset({"status", "branch", "rev-parse", "remote", "fetch", "merge-base", "worktree", "stash", "describe"})
_TAG_LISTING = re.compile(r"-l|--list|-n|--sort|--contains|--points-at|--merged")
_LOG_VALUED = ("-n", "--since", "--until", "--author", "--format", "-S", "-G")
_LOOKS_LIKE_FILE = re.compile(r"\w\.[A-Za-z]\w{0,4}$|/$")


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
