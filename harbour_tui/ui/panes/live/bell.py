"""When to ring the terminal's bell."""

from collections.abc import Hashable
from datetime import timedelta

import polars as pl

from harbour_tui.analysis.alerts.current import alerts
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.live.states import ASKING, states
from harbour_tui.ui.view import View

_STALE = timedelta(seconds=10)


def alerts_in(view: View) -> pl.DataFrame:
    return view.once("alerts", lambda: alerts(view.dataset, view.query), view.query.now)


def causes(view: View) -> set[Hashable]:
    """Alerts, and questions that block a session. Replies end too often to ring for."""
    sessions = states(view.dataset, matching_sessions(view.dataset, view.query), view.query.now)
    return {*alerts_in(view)["key"], *sessions.filter(pl.col("reason").is_in(ASKING)).select("session", "since").rows()}


class Bell:
    """It rings once for a cause, and not for one that only came into sight as the files loaded or the scope changed."""

    def __init__(self) -> None:
        self._heard: set[Hashable] = set()
        self._last: View | None = None

    def has_news(self, view: View) -> bool:
        """Another range or measure brings none, and a key should not wait for the alerts to be worked out again."""
        last = self._last
        if not last or view.dataset is not last.dataset or view.scope != last.scope:
            return True
        return view.snapshot.progress != last.snapshot.progress or view.query.now - last.query.now >= _STALE

    def rings(self, view: View, found: set[Hashable]) -> bool:
        last, self._last = self._last, view
        new = found - self._heard
        self._heard |= new
        return bool(new and last and last.snapshot.progress is None and last.scope == view.scope)
