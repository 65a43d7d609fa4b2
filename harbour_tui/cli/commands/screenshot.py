"""`harbour-tui screenshot`."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.commands.dashboard import theme_option
from harbour_tui.cli.options import USER_PATH, Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, load_with_progress, opening_span
from harbour_tui.errors import BadUsageError, UserError

if TYPE_CHECKING:
    from harbour_tui.engine.inputs import Inputs

PANES = ("live", "spend", "orientation", "session", "context", "tickets", "levers", "changes", "compare", "handoffs")
_SMALLEST, _LARGEST = (40, 12), (1000, 500)
# What we, Textual and Rich take colours and sizes from.
_DISPLAY_VARIABLES = re.compile(
    r"HARBOUR_TUI_THEME|(NO|FORCE)_COLOR|COLOR(TERM|FGBG)|TERM|COLUMNS|LINES|UNICODE_VERSION|(TEXTUAL|TTY)_.*"
)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    try:
        os.environ.clear()
        os.environ.update(variables)
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _hide_display_variables(context: click.Context, _: click.Parameter, isolated: bool) -> bool:
    """Runs before the other options are read, since one of the variables is the default for --theme."""
    if isolated:
        kept = {name: value for name, value in os.environ.items() if not _DISPLAY_VARIABLES.fullmatch(name)}
        context.find_root().with_resource(_environment(kept))
    return isolated


@click.command(
    epilog="""With --isolated, the screen depends only on the transcripts and the command line. It uses no store,
settings, checkouts, process files, colour variables or machine's name, and writes nothing. The zone is UTC, and the
clock stops at the transcripts' last line. --tz, --now, --config and --checkout still count.

\b
Examples:
  harbour-tui screenshot live --demo
  harbour-tui screenshot spend --demo --isolated --keys g,enter,down
  harbour-tui screenshot session --session 2f3afc56 --size 160x48 -o session.svg"""
)
@click.argument("pane", metavar="PANE", type=click.Choice(PANES, case_sensitive=False))
@paths_argument
@click.option("-o", "--output", type=USER_PATH, help="A .svg file, or any other for text.")
@click.option("--size", default="120x40", metavar="COLUMNSxROWS", show_default=True, help="The screen's size.")
@click.option("--keys", metavar="KEY,KEY", help="Keys to press first, like g,enter,down.")
@click.option(
    "--isolated",
    is_flag=True,
    is_eager=True,
    callback=_hide_display_variables,
    help="Draw the same screen on any machine and any day, for a snapshot test.",
)
@theme_option
@shared_options
def screenshot(
    options: Options, pane: str, output: Path | None, size: str, keys: str | None, isolated: bool, theme: str | None
) -> None:
    """Draw one pane as text or SVG, as for a snapshot test.

    PANE is live, spend, orientation, session, context, tickets, levers, changes, compare or handoffs. It is drawn as
    the dashboard would open it, with the same range and measure.
    """
    asked = re.fullmatch(r"(\d{1,4})[xX×](\d{1,4})", size.strip())
    columns, rows = (int(asked[1]), int(asked[2])) if asked else (0, 0)
    if not (_SMALLEST[0] <= columns <= _LARGEST[0] and _SMALLEST[1] <= rows <= _LARGEST[1]):
        raise BadUsageError(f"--size: cannot use {size!r}. Give columns and rows, like 120x40, from 40x12 to 1000x500.")
    if output and output.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".pdf"):
        raise BadUsageError(f"-o: cannot write {output.suffix}. Name a .svg file for a picture, or a .txt file.")
    from harbour_tui.engine.isolation import without_locations
    from harbour_tui.ui.screenshot import keys_in, take_screenshot
    from harbour_tui.ui.view import Launch

    pressed, svg = keys_in(keys or ""), bool(output and output.suffix.lower() == ".svg")
    with ExitStack() as stack:
        if isolated:
            options, inputs = _isolate(options, stack)
            snapshot = without_locations(load_and_warn(options, inputs, git=True, links=True))
        else:
            inputs = stack.enter_context(options.inputs())
            snapshot = load_and_warn(options, inputs, git=True, span=opening_span(options), links=True)
        load_more = partial(load_with_progress, options, inputs, True, links=True)
        launch = Launch(options.query, snapshot.inputs, options.measure, bool(options.now), pane=pane, theme=theme)
        picture = take_screenshot(launch, snapshot, (columns, rows), svg, pressed, load_more)
    if output is None:
        sys.stdout.write(picture)
        return
    try:
        output.write_text(picture, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{output}: cannot be written: {error.strerror}") from None


def _isolate(options: Options, stack: ExitStack) -> tuple[Options, "Inputs"]:
    """Returns options and inputs that owe nothing to this machine, for as long as the stack is open."""
    from tempfile import TemporaryDirectory

    from harbour_tui.engine.demo import STORY_ENDS
    from harbour_tui.engine.isolation import last_line_at

    now = options.now or (STORY_ENDS.isoformat() if options.demo else None)
    options = replace(options, now=now, tz=options.tz or "UTC", no_store=True)
    inputs = replace(stack.enter_context(options.inputs()), isolated=True)
    # The user's own settings and list of forgotten sessions are otherwise heeded even with --config and --no-store.
    empty = stack.enter_context(TemporaryDirectory())
    stack.enter_context(_environment({**os.environ, "XDG_CONFIG_HOME": empty, "XDG_DATA_HOME": empty}))
    if not now:
        options = replace(options, now=last_line_at(replace(inputs, processes={}), options.settings).isoformat())
    return options, replace(inputs, now=options.query.now)
