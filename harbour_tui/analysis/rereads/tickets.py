"""One row a ticket."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import grouped
from harbour_tui.analysis.core.measures import ESTIMATES, SESSION_COUNT, percent, tally, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.orientation.shares import refound
from harbour_tui.analysis.rereads.costs import with_repeat_cost
from harbour_tui.settings.query import MEASURES, Query


def tickets(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Turns and reads count for their beat's ticket, so a supervisor's are spread over the tickets that woke it."""
    query = replace(query, by="ticket")
    selection = Selection.of(dataset, query)
    reads = selection.keyed(selection.reads.lazy(), "ticket").collect()
    turns = selection.keyed_turns("ticket").select("key", "sid", "at", *ESTIMATES, *MEASURES).collect()
    spend_figures = [
        SESSION_COUNT,
        *map(total, MEASURES),
        *map(total, ESTIMATES),
        tally(pl.col("cost").is_null()).alias("unpriced_turns"),
        pl.col("at").max().dt.convert_time_zone(query.zone.key).alias("last_active"),
    ]
    pair, repeat, size = pl.col("opens_pair"), pl.col("repeat"), pl.col("size")
    read_figures = [
        pl.len().cast(pl.Int64).alias("reads"),
        tally(pair).alias("pairs"),
        tally(pair & repeat).alias("repeat_pairs"),
        percent(tally(repeat), pl.len()).alias("repeat_read_pct"),
        percent((size * repeat).sum(), size.sum()).alias("repeat_token_pct"),
    ]
    found = refound(selection, query.measure, "ticket")
    return (
        grouped(turns, spend_figures, query, query.measure)
        .join(grouped(reads, read_figures, query, "reads"), on="key", how="left", maintain_order="left")
        .join(
            grouped(found, [pl.col("strict", "broad").sum()], query, "broad"),
            on="key",
            how="left",
            maintain_order="left",
        )
        .pipe(with_repeat_cost, selection, "ticket")
        .with_columns(
            pl.col("reads", "pairs", "repeat_pairs").fill_null(0),
            refind_strict_pct=percent(pl.col("strict").fill_null(0), pl.col(query.measure)),
            refind_broad_pct=percent(pl.col("broad").fill_null(0), pl.col(query.measure)),
        )
        .drop("strict", "broad")
    )
