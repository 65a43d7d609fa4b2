"""`harbour-tui` on its own, and `harbour-tui screenshot`."""

import gc
import os
import re
import sys
from functools import partial
from pathlib import Path

import click

from harbour_tui.cli.options import Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, load_with_progress, opening_span
from harbour_tui.cli.process.log import log_kept_off_the_screen
from harbour_tui.cli.process.signals import endings_deferred
from harbour_tui.cli.process.terminal import drawing_on_stdout, has_terminal, write_to_terminal
from harbour_tui.errors import BadUsageError, UserError

PANES = ("live", "spend", "orientation", "session", "context", "tickets", "levers", "changes", "compare", "handoffs")
_SMALLEST, _LARGEST = (40, 12), (1000, 500)
_theme_option = click.option(
    "--theme",
    type=click.Choice(["dark", "light"], case_sensitive=False),
    envvar="HARBOUR_TUI_THEME",
    show_envvar=True,
    help="The dashboard's colours.",
)


@click.command(hidden=True)
@paths_argument
@_theme_option
@shared_options
def dashboard(options: Options, theme: str | None) -> None:
    """Open the dashboard."""
    if has_terminal():
        _prepare_process()
    from harbour_tui.settings.times import midnight

    query = options.query
    today = midnight(query.now.astimezone(query.zone).date(), query.zone)
    with options.inputs(replay=True) as inputs:
        from harbour_tui.engine.live.follower import Follower
        from harbour_tui.engine.loader import Loader
        from harbour_tui.host.last_run import stopped_export
        from harbour_tui.host.setup import first_run_note

        note = first_run_note(inputs.store) or stopped_export(inputs.store, options.settings)
        loader = Loader(inputs, options.settings)
        if not has_terminal():
            raise UserError(
                "The dashboard needs a terminal. Without one, try `harbour-tui screenshot live` "
                "or `harbour-tui report usage`."
            )
        follower = Follower(loader, today, opening_span(options))
        with endings_deferred() as signalled, log_kept_off_the_screen(), drawing_on_stdout() as terminal_is_open:
            follower.start_loading()
            try:
                from harbour_tui.notify.terminal import title_restored
                from harbour_tui.ui.app import Dashboard
                from harbour_tui.ui.view import Launch

                launch = Launch(
                    query, inputs, options.measure, bool(options.now), theme=theme, note=note, notifies=True
                )
                app = Dashboard(launch, follower, must_end=lambda: signalled() or not terminal_is_open())
                gc.freeze()  # or every full collection walks all that was imported, and a key waits for it
                gc.set_threshold(50_000)  # each collection is then short
                with title_restored(write_to_terminal):
                    app.run()
            finally:
                follower.stop()
    sys.exit(app.return_code or 0)


def _prepare_process() -> None:
    """Before polars and Textual are imported."""
    # The dashboard's queries are small and frequent: more threads finish them no sooner, and use a third more CPU.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    # A repaint waits for the next frame, and a key makes two. No frame is drawn while nothing changes.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Milliseconds to tell esc from the start of an arrow key. Textual takes 100.
    os.environ.setdefault("ESCDELAY", "30")
    # A thread gives up the interpreter at every call into polars, and by default waits 5 ms to have it back.
    sys.setswitchinterval(0.0005)


@click.command(
    epilog="""\b
Examples:
  harbour-tui screenshot live --demo
  harbour-tui screenshot spend --demo --keys g,enter,down
  harbour-tui screenshot session --session 2f3afc56 --size 160x48 -o session.svg"""
)
@click.argument("pane", metavar="PANE", type=click.Choice(PANES, case_sensitive=False))
@paths_argument
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A .svg file, or any other for text.")
@click.option("--size", default="120x40", metavar="COLUMNSxROWS", show_default=True, help="The screen's size.")
@click.option("--keys", metavar="KEY,KEY", help="Keys to press first, like g,enter,down.")
@_theme_option
@shared_options
def screenshot(
    options: Options, pane: str, output: Path | None, size: str, keys: str | None, theme: str | None
) -> None:
    """Draw one pane as text or SVG, with no terminal.

    PANE is live, spend, orientation, session, context, tickets, levers, changes, compare or handoffs. It is drawn as
    the dashboard would open it, with the same range and measure.
    """
    asked = re.fullmatch(r"(\d{1,4})[xX×](\d{1,4})", size.strip())
    columns, rows = (int(asked[1]), int(asked[2])) if asked else (0, 0)
    if not (_SMALLEST[0] <= columns <= _LARGEST[0] and _SMALLEST[1] <= rows <= _LARGEST[1]):
        raise BadUsageError(f"--size: cannot use {size!r}. Give columns and rows, like 120x40, from 40x12 to 1000x500.")
    if output and output.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".pdf"):
        raise BadUsageError(f"-o: cannot write {output.suffix}. Name a .svg file for a picture, or a .txt file.")
    from harbour_tui.ui.screenshot import keys_in, take_screenshot
    from harbour_tui.ui.view import Launch

    pressed, svg = keys_in(keys or ""), bool(output and output.suffix.lower() == ".svg")
    with options.inputs() as inputs:
        snapshot = load_and_warn(options, inputs, git=True, span=opening_span(options), links=True)
        reach = partial(load_with_progress, options, inputs, True, links=True)
        launch = Launch(options.query, inputs, options.measure, frozen_clock=bool(options.now), pane=pane, theme=theme)
        picture = take_screenshot(launch, snapshot, (columns, rows), svg, pressed, reach)
    if output is None:
        sys.stdout.write(picture)
        return
    try:
        output.write_text(picture, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{output}: cannot be written: {error.strerror}") from None
