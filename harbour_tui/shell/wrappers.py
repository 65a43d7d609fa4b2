"""Programs that run another command, and how to find that command among their words."""

import re
from typing import NamedTuple

from harbour_tui.shell.paths import UNKNOWN, resolve
from harbour_tui.shell.runners import CONTAINERS

# Their options that take a value, and how many words of their own come before the command.
_PREFIXES: dict[str, tuple[tuple[str, ...], int]] = {
    "timeout": (("-s", "-k"), 1),
    "gtimeout": (("-s", "-k"), 1),
    "xargs": (("-I", "-n", "-P", "-L", "-d", "-s", "-a"), 0),
    "env": (("-u", "-C"), 0),
    "sudo": (("-u", "-g"), 0),
    "nice": (("-n",), 0),
    **dict.fromkeys(("time", "nohup", "exec", "command", "stdbuf", "caffeinate", "setsid"), ((), 0)),
}
WRAPPERS = frozenset({*_PREFIXES, *CONTAINERS, "rtk", "wsl"})

_ASSIGNMENT = re.compile(r"\w+=")
_BEFORE_EXEC = "-f -p -c -H --file --project-name --profile --env-file --project-directory --context --host".split()
_AFTER_EXEC = "-e -u -w --env --env-file --user --workdir --index --detach-keys".split()
_WSL_VALUED = "-d --distribution -u --user --cd --shell-type".split()
_RTK_WRAPS = ("proxy", "err", "test", "summary")
_RTK_READ_VALUED = ("-l", "--level", "-m", "--max-lines", "--tail-lines")


class Wrapped(NamedTuple):
    words: list[str]
    cwd: str
    in_container: bool = False


def unwrap(name: str, args: list[str], cwd: str) -> Wrapped | None:
    """Returns the command that a wrapper runs, or None if this use of it runs none, like `docker ps`."""
    if name == "command" and args[:1] in (["-v"], ["-V"]):
        return Wrapped(["which", *args[1:]], cwd)
    if name in CONTAINERS:
        return _in_container(args)
    if name == "wsl":
        return _in_wsl(args, cwd)
    if name == "rtk":
        return _through_rtk(args, cwd)
    valued, own = _PREFIXES[name]
    at = 0
    while at < len(args) and (args[at].startswith("-") or _ASSIGNMENT.match(args[at])):
        at += 2 if args[at] in valued else 1
    return Wrapped(args[at + own :], cwd)


def _options(args: list[str], valued: list[str] | tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Returns the leading options with their values, and the words after them."""
    options, at = {}, 0
    while at < len(args) and args[at].startswith("-"):
        option, _, value = args[at].partition("=")
        takes_next = args[at] in valued
        options[option] = "".join(args[at + 1 : at + 2]) if takes_next else value
        at += 2 if takes_next else 1
    return options, args[at:]


def _in_container(args: list[str]) -> Wrapped | None:
    _, rest = _options(args, _BEFORE_EXEC)
    if rest[:1] in (["compose"], ["container"]):
        _, rest = _options(rest[1:], _BEFORE_EXEC)
    if rest[:1] != ["exec"]:
        return None
    options, rest = _options(rest[1:], _AFTER_EXEC)
    words = rest[2:] if rest[1:2] == ["--"] else rest[1:]
    cwd = options.get("-w") or options.get("--workdir") or f"{UNKNOWN}WORKDIR"
    return Wrapped(words, cwd.rstrip("/") or cwd, in_container=True) if words else None


def _in_wsl(args: list[str], cwd: str) -> Wrapped | None:
    options, words = _options(args[1:] if args[:1] == ["~"] else args, _WSL_VALUED)
    if not words or options.keys() - {*_WSL_VALUED, "-e", "--exec", "--"}:
        return None
    if len(words) == 1 and " " in words[0]:
        words = ["sh", "-c", *words]
    return Wrapped(words, resolve(options["--cd"], cwd) if options.get("--cd") else cwd)


def _through_rtk(args: list[str], cwd: str) -> Wrapped | None:
    _, words = _options(args, ())
    if len(words) > 1 and words[0] in _RTK_WRAPS:
        words = words[1:]
    elif words[:1] == ["read"]:
        values = {at + 1 for at, word in enumerate(words) if word in _RTK_READ_VALUED}
        words = ["cat", *(word for at, word in enumerate(words) if at and at not in values)]
    return Wrapped(words, cwd) if words else None
