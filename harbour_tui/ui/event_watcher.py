"""Watches for events while the dashboard is open, whichever pane is in sight and even while it is paused."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App

from harbour_tui.analysis.alerts.status import Dismissed, LiveStatus
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.notify.events import EventDetector
from harbour_tui.notify.notifier import Notifier
from harbour_tui.settings.model import AlertLimits
from harbour_tui.settings.query import Query
from harbour_tui.text.display import safe

_WARNING_SECONDS = 30
_SOONEST_SECONDS = 0.01  # Textual's timers need a delay


class EventWatcher:
    """Finds events in a thread, in one snapshot at a time, and skips to the newest if it falls behind."""

    def __init__(
        self,
        app: App[Any],
        limits: AlertLimits,
        wait_for_turn: Callable[[], Awaitable[object]],
        show_count: Callable[[int], object],
    ) -> None:
        """Awaits `wait_for_turn` before each check, and then gives `show_count` how many sessions need a person."""
        self._app, self._wait_for_turn, self._show_count = app, wait_for_turn, show_count
        self._events = EventDetector(limits.long_job_minutes)
        self._notifier = Notifier(limits, self._write, lambda: app.bell(), self._warn)
        self._next: tuple[Snapshot, Query] | None = None
        self._last: tuple[Snapshot, Query] | None = None  # kept only while an event is put off
        self._is_checking = False
        self.dismissed: Dismissed = frozenset()

    def check(self, snapshot: Snapshot, query: Query) -> None:
        """Checks a snapshot, unless sessions are still loading: what comes into sight then has not just happened."""
        if snapshot.progress is None:
            self._next = snapshot, query
            if not self._is_checking:
                self._is_checking = True
                self._app.run_worker(self._check_newest(), group="events")

    def close(self) -> None:
        self._notifier.close()

    async def _check_newest(self) -> None:
        try:
            while self._next:
                (snapshot, query), self._next = self._next, None
                await self._wait_for_turn()
                activity = snapshot.activity
                status = await asyncio.to_thread(LiveStatus.of, snapshot.dataset, query, activity, snapshot.processes)
                count = status.without(self.dismissed).counts().need_you
                self._notifier.show_count(count)
                self._show_count(count)
                self._notifier.send(self._events.new(status, activity, query))
                self._last = None
                if (seconds := self._events.due_in()) is not None:
                    self._last = snapshot, query
                    self._app.set_timer(max(seconds, _SOONEST_SECONDS), self._check_again)
        finally:
            self._is_checking = False

    def _check_again(self) -> None:
        if self._last and not self._is_checking:
            self.check(*self._last)

    def _write(self, codes: str) -> None:
        # Textual has no public way to write, and only its driver keeps these codes from landing inside a frame.
        if driver := self._app._driver:
            driver.write(codes)

    def _warn(self, message: str) -> None:
        self._app.notify(safe(message), severity="warning", timeout=_WARNING_SECONDS, markup=False)
