"""Tells a search that found nothing from a command that failed, since both exit with 1."""

from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.runners import GREPS
from harbour_tui.shell.simple_command import SimpleCommand, operands


def found_nothing(command: str, exit_code: object) -> bool:
    """Returns whether the exit code can only be that of a search with no match."""
    if exit_code != 1:
        return False
    try:
        commands = [one for one in parse_command(command, "") if not (one.sink or one.captured or one.name == "cd")]
    except ValueError:
        return False
    # After `&&`, the search may never have run.
    deciding = commands if "&&" in command else commands[-1:]
    return bool(deciding) and all(map(_is_search, deciding))


def _is_search(command: SimpleCommand) -> bool:
    return command.name in GREPS or (command.name == "git" and operands(command.args, ("-C", "-c"))[:1] == ["grep"])
