"""The box that covers a pane while it has nothing to show."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from harbour_tui.agents.registry import agent_titles
from harbour_tui.engine.snapshot import Progress
from harbour_tui.errors import UserError
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.charts import gauge
from harbour_tui.ui.drawing.lines import Line, centred, plain
from harbour_tui.ui.drawing.names import from_home, moment
from harbour_tui.ui.faults import ADVICE, fault_words
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas

_STALE_SECONDS = 0.3  # any longer, and the last range's figures would be read as this one's


class Notice(Canvas):
    """Says that the sessions are loading, that there are none, or what has failed."""

    def __init__(self) -> None:
        super().__init__("notice")
        self.reading_failure: Exception | None = None
        self._delayed_until = 0.0

    def delay(self, then: Callable[[], object]) -> None:
        """Lets the pane's old figures stay for a moment, so that a quick answer does not flicker."""
        if not self.display:
            self._delayed_until = time.monotonic() + _STALE_SECONDS
            self.app.set_timer(_STALE_SECONDS, then)

    def cover(self, pane: Pane[Any, Any], view: View | None, is_loaded: bool) -> None:
        """Shows itself if the pane has nothing to show for the view, and otherwise hides."""
        lines = self._reason(pane, view, is_loaded)
        self.display = bool(lines)
        if lines:
            self.show(partial(centred, lines))

    def _reason(self, pane: Pane[Any, Any], view: View | None, is_loaded: bool) -> list[Line]:
        if self.reading_failure:
            return _failed("Reading has stopped", self.reading_failure)
        if view is None:
            return [plain("Looking for transcripts…", "muted")]
        if not is_loaded:
            return [plain("Loading older sessions…", "muted")]
        if view.dataset.sessions.is_empty():
            return _loading(view.snapshot.progress) if view.snapshot.progress else _nothing_found(view)
        if pane.failure:
            return _failed("This pane has failed", pane.failure)
        is_current = pane.shows(view) or time.monotonic() < self._delayed_until
        return [] if pane.answered and is_current else [plain("Working it out…", "muted")]


def _loading(progress: Progress) -> list[Line]:
    done = gauge(progress.done, progress.total, 30, "accent")
    counts = plain(f"{progress.done:,} of {counted(progress.total, 'session')}", "muted")
    return [plain("Reading transcripts, newest first", "bold"), [], done, counts]


def _nothing_found(view: View) -> list[Line]:
    snapshot = view.snapshot
    if snapshot.hidden_from:
        return [plain(f"Every session is later than --now. The first: {moment(snapshot.hidden_from, view.query)}.")]
    return [
        plain(f"No {agent_titles()} transcripts yet", "bold"),
        [],
        plain("Looked in, and still watching:"),
        *(plain(from_home(root), "accent") for root in snapshot.inputs.roots),
        *(plain(warning, "warning") for warning in snapshot.warnings()[:4]),
        [],
        [("Press q, then try ", ""), ("harbour-tui --demo", "accent"), (" to see it on samples,", "")],
        [("or ", ""), ("harbour-tui PATH", "accent"), (" for transcripts elsewhere.", "")],
    ]


def _failed(what: str, error: Exception) -> list[Line]:
    cause = [plain(str(error))] if isinstance(error, UserError) else [plain(fault_words(error)), [], plain(ADVICE)]
    return [plain(what, "alert bold"), [], *cause]
