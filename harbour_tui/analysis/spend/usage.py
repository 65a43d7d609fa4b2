"""How much was spent, by any grouping."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, grouped
from harbour_tui.analysis.core.measures import (
    ESTIMATES,
    NOT_RECORDED,
    SESSION_COUNT,
    TURN_COUNT,
    UNPRICED_TURNS,
    count_where,
    stably_rounded,
    total,
)
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import PERIODS, Query

_SUMMED = ("input", "output", "cache_read", "cache_write", "cache_write_1h", "tokens", "units", "cost")
_UNRECORDED = ("unrecorded_output", *ESTIMATES)


def usage(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns each group's tokens and cost. By command, a turn that called several is split between them."""
    selection = Selection.of(dataset, query)
    figures = [
        SESSION_COUNT,
        TURN_COUNT,
        *map(total, _SUMMED),
        UNPRICED_TURNS,
        count_where(~pl.col("finished")).alias("unfinished_turns"),
        *map(total, _UNRECORDED),
    ]
    turns = selection.keyed_turns(query.by).select("key", "sid", "finished", *_SUMMED, *_UNRECORDED).collect()
    if query.by == "subagent":
        sums = selection.with_missing_moved(turns.group_by("key", "sid").agg(figures[1:]), "sid")
        return grouped(sums, [SESSION_COUNT, *map(total, sums.columns[2:])], query, "cost", "tokens")
    rows = grouped(turns, figures, query, "cost", "tokens")
    if query.by == "command":
        return pl.concat([rows[:-1], selection.turns.select(pl.lit(ALL).alias("key"), *figures).collect()])
    if query.by == "pr":
        return rows.join(dataset.labels.merged_pulls, on="key", how="left", maintain_order="left")
    return rows


def with_cost(
    rows: pl.DataFrame, dataset: Dataset, query: Query, *more: pl.Expr, sums: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Gives a grouped report's rows the cost that `usage` has for them, and puts the most expensive first.

    The `more` figures are taken over the `sums`, if the caller has those from `Selection.sums`.
    """
    figures = [*map(total, ("cost", *ESTIMATES)), pl.sum("unpriced_turns"), *more]
    if sums is None:
        sums = Selection.of(dataset, query).sums(query.by, (), "cost", *ESTIMATES)
    costs = grouped(sums, figures, query)
    rows = rows.drop(costs.columns[1:], strict=False).join(costs, on="key", how="left", maintain_order="left")
    if query.by in PERIODS:
        return rows
    order = pl.col("key") == ALL, stably_rounded(pl.col("cost"))
    return rows.sort(order, descending=[False, True], nulls_last=True, maintain_order=True)


class UncountedSpend(NamedTuple):
    cost: float  # of the priced turns, to weigh the rest against
    unrecorded_cost: float  # an estimate, of output and of requests that left no lines
    unpriced_turns: int


def uncounted_spend(selection: Selection) -> UncountedSpend:
    return UncountedSpend(*selection.turns.select(pl.sum("cost"), NOT_RECORDED.sum(), UNPRICED_TURNS).collect().row(0))
