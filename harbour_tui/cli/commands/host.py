"""`harbour-tui statusline`, `hook` and `setup`. The entry point runs the first two without this module."""

import click

from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.host.run import run
from harbour_tui.text.display import safe

_TAKES_ANYTHING = {"ignore_unknown_options": True}  # an agent reads status 2 as an order to stop
_arguments = click.argument("args", metavar="", nargs=-1, type=click.UNPROCESSED)


@click.command(context_settings=_TAKES_ANYTHING, options_metavar="[--wrap COMMAND]")
@_arguments
def statusline(args: tuple[str, ...]) -> None:
    """Print Claude Code's status line, from its JSON on stdin.

    It shows the session's cost, window and cache, the quota and one alert, and it keeps each quota reading. With
    --wrap, the output of another status line comes first. `harbour-tui setup claude-code` installs it.
    """
    run("statusline", list(args))


@click.command(context_settings=_TAKES_ANYTHING)
@_arguments
def hook(args: tuple[str, ...]) -> None:
    """Act as Claude Code's hook, from its JSON on stdin.

    It stores a session that ends, refreshes the team's export, and says what resuming a large session will cost.
    `harbour-tui setup claude-code` installs it.
    """
    run("hook", list(args))


@click.command(
    epilog="""\b
Examples:
  harbour-tui setup claude-code
  harbour-tui setup claude-code --apply"""
)
@click.argument("agent", metavar="claude-code", type=click.Choice(["claude-code"], case_sensitive=False))
@click.option("--apply", is_flag=True, help="Make the change.")
@click.option("--undo", is_flag=True, help="Take out what --apply put in.")
def setup(agent: str, apply: bool, undo: bool) -> None:
    """Install the status line and the hook in Claude Code.

    Without --apply, it only shows the change. Every other setting is kept, and a status line that is already there is
    shown above ours.
    """
    from harbour_tui.host.setup import COMMAND, plan_change, write_change

    if apply and undo:
        raise BadUsageError("Give --apply or --undo, not both.")
    change = plan_change(undo)
    path = safe(str(change.path))
    if change.before == change.after:
        if not change.problem:
            print(f"{path} {'has nothing of ours to take out' if undo else 'is already set up'}.")
    elif apply or undo:
        write_change(change)
        taken = "Took our unedited entries out of" if change.problem else "Took our entries out of"
        print(f"{taken} {path}." if undo else f"Set up {path}. `{COMMAND} --undo` takes it out again.")
    else:
        print(f"This would change {path}:\n")
        for line in change.diff():
            click.secho(safe(line), fg={"+": "green", "-": "red"}.get(line[0]))
        print(f"\nNothing has been changed. `{COMMAND} --apply` does it.")
    if change.blocker and not undo:
        print(f"Neither will run while {change.blocker} is set there.")
    if change.problem:
        raise UserError(change.problem)
