"""The files, commands and other items that the windows carried, the most expensive first."""

import polars as pl

from harbour_tui.analysis.context.carried import window_entries
from harbour_tui.analysis.context.held import held_entries
from harbour_tui.analysis.context.sums import ITEM_ID, ITEM_SUMS, carried_sums
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import largest_first
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query

_NEARLY = 1 - 1e-10  # a sum's last digits depend on the order of adding


def items(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns each item's cost. `dearest_session` and `dearest_call` say where its most expensive instance is."""
    selection = Selection.of(dataset, query)
    sums, _, fits = carried_sums(selection)
    entered = window_entries(dataset, selection.sessions, query.attribution)
    held = held_entries(selection, entered, query.attribution, fits=fits)
    largest = (
        largest_copies(held.select("sid", "call", "cost", "carried", id=ITEM_ID), "id")
        .join(selection.sessions.select("sid", "session"), on="sid")
        .sort("session", "call")  # so that a tie goes the same way every time
        .unique("id", keep="first")
        .select("id", dearest_session="session", dearest_call="call")
    )
    return pooled_items(sums).join(largest, on="id", maintain_order="left").drop("id", "item")


def largest_copies(held: pl.DataFrame, by: str) -> pl.DataFrame:
    """Returns the copies that cost most for each value of `by`, or with no price carried most. They may tie."""
    size = pl.when(pl.col("cost").count().over(by) > 0).then("cost").otherwise("carried")
    return held.with_columns(largest=size).filter(pl.col("largest") >= pl.col("largest").max().over(by) * _NEARLY)


def pooled_items(sums: pl.DataFrame) -> pl.DataFrame:
    """Returns a row for each item in the `carried_sums`.

    `tokens` adds up an item's instances, and `resends` is their mean, so that the two multiply to what was carried.
    Remnants count as instances only where nothing else of the item is held.
    """
    has_instances = pl.col("instances") > 0
    in_two_blocks = pl.col("item").is_duplicated()
    return (
        sums.lazy()
        .group_by("id")
        .agg(pl.first("block", "item"), pl.sum(*ITEM_SUMS))
        .with_columns(
            cost=pl.when(pl.col("priced") > 0).then("cost"),
            instances=pl.when(has_instances).then("instances").otherwise("copies").cast(pl.Int64),
            tokens=pl.when(has_instances).then("tokens").otherwise("copy_tokens"),
            sessions=pl.col("sessions").cast(pl.Int64),
            carried_tokens="carried",
        )
        .filter(pl.col("tokens") > 0)
        .select(
            pl.when(in_two_blocks).then(pl.format("{} ({})", "item", "block")).otherwise("item").alias("key"),
            *("id", "item", "block", "sessions", "instances", "tokens"),
            (pl.col("carried_tokens") / pl.col("tokens")).alias("resends"),
            *("carried_tokens", "cost", "unpriced_turns"),
        )
        .pipe(largest_first, "cost", "carried_tokens")
        .collect()
    )
