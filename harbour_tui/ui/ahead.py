"""Works out what the operator's next key is likely to ask for, while they read."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress
from math import inf
from typing import Any

from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.ui.controls import Controls
from harbour_tui.ui.panes.catalogue import TABS, Panes
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.results import Results
from harbour_tui.ui.view import View

_BUSY_SECONDS = 10  # after new figures, in which more are likely and working ahead would be wasted


class WorkAhead:
    """Answers the neighbouring ranges, the next measure and the other tabs, while the sessions are quiet."""

    def __init__(self, controls: Controls, panes: Panes) -> None:
        self._controls, self._panes = controls, panes
        self._written_at = self._started_at = -inf
        self._place: Hashable = None
        self._results: Results | None = None

    def note_snapshot(self, before: Snapshot, newest: Snapshot) -> None:
        """Notes whether the new figures come from sessions that are writing."""
        is_loading = before.progress is not None or newest.span != before.span
        if newest.activity and not (is_loading or newest.has_figures_of(before)):
            self._written_at = time.monotonic()

    def is_due(self, shown: Pane[Any, Any], view: View) -> bool:
        """Returns whether to start. Once sessions have written, it waits for a key, since nobody may be there."""
        if view.snapshot.progress or time.monotonic() < self._written_at + _BUSY_SECONDS:
            return False
        has_new_results = view.results is not self._results and self._written_at <= self._started_at
        return has_new_results or self._place != (shown, view.asked)

    def start(self, shown: Pane[Any, Any], view: View) -> None:
        self._place, self._results, self._started_at = (shown, view.asked), view.results, time.monotonic()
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
