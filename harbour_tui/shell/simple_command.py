"""One program with its arguments, from a POSIX shell or from PowerShell."""

from msgspec import Struct

from harbour_tui.shell.paths import LONGEST_PATH, UNKNOWN, resolve

SHELLS = frozenset({"bash", "sh", "zsh", "dash"})


class SimpleCommand(Struct):
    program: str  # as written, so perhaps a path
    name: str
    args: list[str]
    cwd: str
    source: "SimpleCommand | None" = None  # what pipes into it
    sink: "SimpleCommand | None" = None  # what it pipes into
    captured: bool = False  # inside $(...), so its output is not in the result
    output_file: str | None = None
    input_file: str | None = None
    heredoc: str | None = None
    appends: bool = False  # to its output file
    in_container: bool = False


def operands(args: list[str], valued: frozenset[str] | tuple[str, ...] = ()) -> list[str]:
    """Returns the arguments that are neither an option nor the value of one of the `valued` options."""
    found, skip = [], False
    for arg in args:
        if skip:
            skip = False
        elif arg.startswith("-"):
            skip = arg in valued
        elif arg:
            found.append(arg)
    return found


def cwd_after_cd(command: SimpleCommand) -> str:
    target = (operands(command.args) or ["-" if "-" in command.args else "~"])[0]
    return f"{UNKNOWN}OLDPWD" if target == "-" else resolve(target, command.cwd)[:LONGEST_PATH]
