"""Works out what the operator's next key is likely to ask for, while they read."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.ui.controls import Controls
from harbour_tui.ui.panes.catalogue import TABS, Panes
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.view import View

_BUSY_SECONDS = 10  # after new figures, in which more are likely and working ahead would be wasted


class WorkAhead:
    """Answers the neighbouring ranges, the next measure and the other tabs, whenever the sessions are quiet."""

    def __init__(self, controls: Controls, panes: Panes) -> None:
        self._controls, self._panes = controls, panes
        self._busy_until = 0.0
        self._started_for: Hashable = None

    def note_snapshot(self, before: Snapshot, newest: Snapshot) -> None:
        """Puts the work off if sessions are writing. A line with no new figures means that some are about to follow."""
        if newest.has_figures_of(before):
            is_busy = bool(self._busy_until)
        else:
            is_busy = bool(newest.activity) and before.progress is None and newest.span == before.span
        if is_busy:
            self._busy_until = time.monotonic() + _BUSY_SECONDS

    def is_due(self, shown: Pane[Any, Any], view: View) -> bool:
        is_quiet = view.snapshot.progress is None and time.monotonic() > self._busy_until
        return is_quiet and self._started_for != (shown, view.asked, view.results)

    def start(self, shown: Pane[Any, Any], view: View) -> None:
        self._started_for = shown, view.asked, view.results
        shown.app.run_worker(self._work(shown, view), group="ahead", exclusive=True)

    async def _work(self, shown: Pane[Any, Any], view: View) -> None:
        await shown.idle.wait()
        await shown.app.screen.wait_for_refresh()
        for other in self._controls.next_views(view):
            await _answer(shown, other)
        for name in TABS.values():
            if name != shown.id:
                await _answer(await self._panes.mounted(name), view)


async def _answer(pane: Pane[Any, Any], view: View) -> None:
    """Works out an answer and drops it, since the results that it is made of are kept."""
    with suppress(Exception):  # the pane says so itself if it is ever opened
        if view.snapshot.span.covers(pane.looks_at(view)) and await asyncio.to_thread(lambda: view.is_small):
            await asyncio.to_thread(pane.answer, view, pane.question())
