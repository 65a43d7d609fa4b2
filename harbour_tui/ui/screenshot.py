"""One pane as text or SVG, drawn by the dashboard itself with no terminal."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from textual.keys import Keys
from textual.pilot import Pilot
from textual.worker import Worker, WorkerError

from harbour_tui.engine.inputs import HistorySpan
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.ui.app import Dashboard, SnapshotPublished
from harbour_tui.ui.panes.pane import BACKGROUND_WORKERS
from harbour_tui.ui.view import Launch

_OTHER_NAMES = {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown", "comma": ",", "slash": "/"}
_FONTS = "Fira Code, Menlo, DejaVu Sans Mono, Consolas, "


def take_screenshot(
    launch: Launch,
    snapshot: Snapshot,
    size: tuple[int, int],
    svg: bool,
    keys: Sequence[str],
    load_span: Callable[[HistorySpan], Snapshot],
) -> str:
    """Returns the screen after the keys. `load_span` loads a snapshot that goes further back, if a pane needs one."""

    async def take() -> str:
        app = Dashboard(launch)

        def load_more(span: HistorySpan, _: str | None) -> None:
            nonlocal snapshot
            if not snapshot.span.covers(span):
                snapshot = load_span(snapshot.span.joined(span))
                app.post_message(SnapshotPublished(snapshot))

        app.request_history = load_more
        async with app.run_test(size=size) as pilot:
            app.post_message(SnapshotPublished(snapshot))
            await settle(app, pilot)
            for key in keys:
                await pilot.press(key)
                if app.return_code is not None:
                    raise UserError(f"--keys: the dashboard ended at {key!r}, so there is nothing to draw.")
                await settle(app, pilot)
                await app.workers.wait_for_complete()  # such as a dialog's, which reads its call
                await pilot.pause()
            picture = as_svg(app) if svg else as_text(app)
        for fault in app.faults.values():
            raise UserError(f"The {app.pane.id} pane has failed: {fault}")
        return picture

    return asyncio.run(take())


def keys_in(text: str) -> list[str]:
    """Returns Textual's names for the keys in a list like `g,enter,down`."""
    names = {key.value for key in Keys} | set(_OTHER_NAMES)
    keys = [key if len(key) == 1 else key.lower() for part in text.split(",") if (key := part.strip())]
    for key in keys:
        if len(key) > 1 and key not in names:
            advice = "Put a comma between keys, and type a word a letter at a time: /,f,i,x,enter."
            raise BadUsageError(f"--keys: no key is called {key!r}. {advice}")
    return [_OTHER_NAMES.get(key, key) for key in keys]


async def settle(app: Dashboard, pilot: Pilot[None]) -> None:
    """Returns once the pane has shown all that it was asked for."""
    await pilot.pause()
    while not (app.keys_done.is_set() and app.history_loaded.is_set() and app.pane.idle.is_set()):
        await app.keys_done.wait()
        await app.history_loaded.wait()
        await app.pane.idle.wait()
        await pilot.pause()
    while True:
        for worker in _background_workers(app):
            with suppress(WorkerError):  # the pane stands without it
                await worker.wait()
        await pilot.pause()
        if not _background_workers(app):  # one can start another
            return


def _background_workers(app: Dashboard) -> list[Worker[object]]:
    return [worker for worker in app.workers if worker.group == BACKGROUND_WORKERS and not worker.is_finished]


def as_svg(app: Dashboard) -> str:
    """Returns the SVG without Rich's web fonts, or the hash in its styles' names that would change on every line."""
    picture = re.sub(r"terminal-\d+-", "terminal-", app.export_screenshot(simplify=True))
    return re.sub(r"\s*@font-face \{[^}]*\}", "", picture).replace("Fira Code, ", _FONTS)


def as_text(app: Dashboard) -> str:
    return "".join(f"{strip.text.rstrip()}\n" for strip in app.screen._compositor.render_strips())
