"""A preview of one session: its window and its latest calls."""

from dataclasses import dataclass

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.settings.query import Query


@dataclass(frozen=True, eq=False)
class SessionPreview:
    """Holds enough of one session to see what it is doing, at a cost that hardly grows with its length."""

    turns: pl.DataFrame  # the main thread's window
    calls: pl.DataFrame  # the latest few


def session_preview(dataset: Dataset, session: pl.DataFrame, query: Query, calls: int) -> SessionPreview:
    by_now = pl.col("at") <= query.now
    turns = dataset.rows_of(dataset.turns, session).filter(IS_MAIN, by_now).select("window")
    tokens = pl.when(pl.col("status") != "pending").then(dataset.result_tokens)
    latest = dataset.rows_of(dataset.calls, session).filter(by_now)
    latest = latest.select("at", "tool", "call_class", "summary", "status", "productive", result_tokens=tokens)
    return SessionPreview(turns.collect(), latest.tail(calls).collect())
