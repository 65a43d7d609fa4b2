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


def peer_group(dataset: Dataset) -> str:
    """Returns the label that a session shares with its peers: its role, or its repo if there is one role."""
    return dataset.once("peers", lambda: "role" if dataset.sessions["role"].n_unique() > 1 else "repo")


def of_peers(figure: Callable[[AlertInputs, pl.DataFrame], T], inputs: AlertInputs, session: LiveSession) -> T:
    """Computes a figure from the recent peers that are not working now, and keeps it for the minute."""
    dataset, now, group = inputs.dataset, inputs.query.now, peer_group(inputs.dataset)
    name, working = session.labels[group], frozenset(each.sid for each in inputs.working)

    def compute() -> T:
        return figure(inputs, recent_sessions(dataset, now).filter(pl.col(group).eq_missing(name), ~among(working)))

    return dataset.once((figure.__name__, name), compute, (minute_of(now), working))


def usual_calls(inputs: AlertInputs, peers: pl.DataFrame) -> int | None:
    """Returns the calls before the first productive one that nearly all of the peers keep within."""
    history = peers["calls_to_productive"].drop_nulls()
    if history.len() < inputs.limits.least_history:
        return None
    return ceil(history.quantile(inputs.limits.orienting_percentile / 100, "linear") or 0)


def usual_result(inputs: AlertInputs, peers: pl.DataFrame) -> UsualResult | None:
    if peers.height < inputs.limits.least_history:
        return None
    carried = inputs.dataset.frames.calls.lazy().filter(among(peers["sid"]), pl.col("resends") > 0)
    large = pl.col("size").quantile(inputs.limits.result_percentile / 100, "linear")
    size, resends = carried.select(large, pl.median("resends")).collect().row(0)
    return None if size is None else UsualResult(size, round(resends))
