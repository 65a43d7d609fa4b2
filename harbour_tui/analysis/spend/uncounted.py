"""What a selection's total leaves out."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.measures import NOT_RECORDED, count_where
from harbour_tui.analysis.core.selection import Selection


class UncountedSpend(NamedTuple):
    cost: float  # of the priced turns, to weigh the rest against
    unrecorded_cost: float  # an estimate, of output and of requests that left no lines
    unpriced_turns: int


def uncounted_spend(selection: Selection) -> UncountedSpend:
    figures = selection.turns.select(
        pl.col("cost").sum(), NOT_RECORDED.sum(), unpriced=count_where(pl.col("cost").is_null())
    )
    return UncountedSpend(*figures.collect().row(0))
