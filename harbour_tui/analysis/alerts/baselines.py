"""What is usual for a role or a repo, which a live session is held against. With too little history, nothing is."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple, TypeVar

import polars as pl

from harbour_tui.analysis.alerts.alert import AlertInputs
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.recent import recent_sessions
from harbour_tui.analysis.live.figures import minute_of
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

T = TypeVar("T")


class UsualResult(NamedTuple):
    size: float  # in bytes, that nearly all results keep within
    resends: int  # of the median result


def needs_history(dataset: Dataset, query: Query, sessions: Sequence[LiveSession]) -> bool:
    """Returns whether these sessions' alerts depend on the calls or turns of older ones, as a ticket's budget does."""
    inputs, settings = AlertInputs(dataset, query, sessions), dataset.settings
    if sessions and settings.budgets.ticket is not None and "budget" not in inputs.limits.off:
        return True
    return "large-result" not in inputs.limits.off and any(
        call.size / settings.bytes_per_token_of(turn.first_model) >= inputs.limits.result_tokens
        for session in inputs.working
        if (turn := session.figures.last_turn)
        for call in session.summary.results
    )


class Baselines:
    """Knows what is usual for a session's role, or its repo if there is one role. Each figure is asked once."""

    def __init__(self, inputs: AlertInputs, session: LiveSession) -> None:
        self._inputs, self._limits, dataset = inputs, inputs.limits, inputs.dataset
        self._group = dataset.once("peers", lambda: "role" if dataset.sessions["role"].n_unique() > 1 else "repo")
        self.name: str | None = session.labels[self._group]

    def usual_calls(self) -> int | None:
        """Returns the calls before the first productive one that nearly all past sessions keep within."""
        return self._once(self._usual_calls)

    def usual_result(self) -> UsualResult | None:
        return self._once(self._usual_result)

    def _once(self, compute: Callable[[pl.DataFrame], T]) -> T:
        """Computes a figure from the recent peers that are not working now, and keeps it for the minute."""
        dataset, now = self._inputs.dataset, self._inputs.query.now
        working = frozenset(session.sid for session in self._inputs.working)

        def from_peers() -> T:
            return compute(
                recent_sessions(dataset, now).filter(pl.col(self._group).eq_missing(self.name), ~among(working))
            )

        return dataset.once((compute.__name__, self.name), from_peers, (minute_of(now), working))

    def _usual_calls(self, peers: pl.DataFrame) -> int | None:
        history = peers["calls_to_productive"].drop_nulls()
        if history.len() < self._limits.least_history:
            return None
        return ceil(history.quantile(self._limits.orienting_percentile / 100, "linear") or 0)

    def _usual_result(self, peers: pl.DataFrame) -> UsualResult | None:
        if peers.height < self._limits.least_history:
            return None
        size, resends = (
            self._inputs.dataset.frames.calls.lazy()
            .filter(among(peers["sid"]), pl.col("resends") > 0)
            .select(pl.col("size").quantile(self._limits.result_percentile / 100, "linear"), pl.col("resends").median())
            .collect()
            .row(0)
        )
        return None if size is None else UsualResult(size, round(resends))
