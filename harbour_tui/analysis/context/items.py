"""The files, commands and other items that the windows carried, the most expensive first."""

import polars as pl

from harbour_tui.analysis.context.carried import INSTANCES, IS_COUNTED, entries
from harbour_tui.analysis.context.held import held_entries
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import steady, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query

_NEARLY = 1 - 1e-10  # a sum's last digits depend on the order of adding


def items(dataset: Dataset, query: Query) -> pl.DataFrame:
    selection = Selection.of(dataset, query)
    entered = entries(dataset, selection.sessions, query.attribution)
    return pooled_items(selection, held_entries(selection, entered, query.attribution))


def largest_copies(held: pl.DataFrame, by: str) -> pl.DataFrame:
    """For each value of `by`, the copies that cost most or, with no price, carried most. There may be a tie."""
    size = pl.when(pl.col("cost").count().over(by) > 0).then("cost").otherwise("carried")
    return held.with_columns(largest=size).filter(pl.col("largest") >= pl.col("largest").max().over(by) * _NEARLY)


def pooled_items(selection: Selection, held: pl.DataFrame) -> pl.DataFrame:
    """From its `held_entries`. `tokens` adds up an item's instances, and `resends` is their mean, so that the two
    multiply to what was carried.

    `dearest_session` and `dearest_call` say where its most expensive instance is.
    """
    held = held.with_columns(id=pl.col("block").hash(1) ^ pl.col("item").hash(2))
    largest = (
        largest_copies(held.select("id", "sid", "block", "item", "call", "cost", "carried"), "id")
        .join(selection.sessions.select("sid", "session"), on="sid")
        .sort("session", "call")  # so that a tie goes the same way every time
        .unique("id", keep="first")
        .select("id", "block", "item", "session", "call")
    )
    pooled = held.group_by("id").agg(
        total("cost"),
        pl.col("unpriced_turns").sum(),
        sessions=pl.col("sid").n_unique().cast(pl.Int64),
        instances=INSTANCES,
        tokens=(pl.col("tokens") * IS_COUNTED).sum(),
        carried_tokens=pl.col("carried").sum(),
    )
    sizes = steady(pl.col("cost")), steady(pl.col("carried_tokens"))
    in_two_blocks = pl.col("item").is_duplicated()
    return (
        pooled.filter(pl.col("tokens") > 0)
        .join(largest, on="id")
        .select(
            pl.when(in_two_blocks).then(pl.format("{} ({})", "item", "block")).otherwise("item").alias("key"),
            *("block", "sessions", "instances", "tokens"),
            (pl.col("carried_tokens") / pl.col("tokens")).alias("resends"),
            *("carried_tokens", "cost", "unpriced_turns"),
            dearest_session="session",
            dearest_call="call",
        )
        .sort(*sizes, "key", descending=[True, True, False], nulls_last=True)
    )
