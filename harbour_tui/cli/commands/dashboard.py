"""`harbour-tui` on its own, which opens the dashboard."""

import gc
import os
import sys

import click

from harbour_tui.cli.options import Options, paths_argument, shared_options
from harbour_tui.cli.output import opening_span, warn_if_all_hidden
from harbour_tui.cli.process.log import log_kept_off_the_screen
from harbour_tui.cli.process.signals import signals_deferred
from harbour_tui.cli.process.terminal import drawing_on_stdout, has_terminal, write_to_terminal
from harbour_tui.errors import UserError

theme_option = click.option(
    "--theme",
    type=click.Choice(["dark", "light"], case_sensitive=False),
    envvar="HARBOUR_TUI_THEME",
    show_envvar=True,
    help="The dashboard's colours.",
)


@click.command(hidden=True)
@paths_argument
@theme_option
@shared_options
def dashboard(options: Options, theme: str | None) -> None:
    """Open the dashboard, with those who need you first."""
    if has_terminal():
        _prepare_process()
    query = options.query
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
        follower = Follower(loader, options.today, opening_span(options))
        with signals_deferred() as signalled, log_kept_off_the_screen(), drawing_on_stdout() as terminal_is_open:
            follower.start_loading()
            try:
                from harbour_tui.notify.notifier import title_restored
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
    if app.view:
        warn_if_all_hidden(app.view.snapshot, query)
    sys.exit(app.return_code or 0)


def _prepare_process() -> None:
    """Tunes the process for the dashboard. It must run before polars and Textual are imported."""
    # The dashboard's queries are small and frequent: more threads finish them no sooner, and use a third more CPU.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    # A repaint waits for the next frame, and a key makes two. No frame is drawn while nothing changes.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Milliseconds to tell esc from the start of an arrow key. Textual takes 100.
    os.environ.setdefault("ESCDELAY", "30")
    # A thread gives up the interpreter at every call into polars, and by default waits 5 ms to have it back.
    sys.setswitchinterval(0.0005)
