"""Each ticket's spend and re-reads."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import grouped
from harbour_tui.analysis.core.measures import ESTIMATES, SESSION_COUNT, count_where, percent, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.orientation.shares import refinding_spend
from harbour_tui.analysis.rereads.costs import with_repeat_cost
from harbour_tui.settings.query import MEASURES, Measure, Query


def tickets(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each ticket. Turns and reads count for their beat's ticket, which spreads a supervisor's."""
    return ticket_rows(Selection.of(dataset, query), "cost")


def ticket_rows(selection: Selection, repeat_measure: Measure) -> pl.DataFrame:
    """Returns the rows of `tickets`, with `repeat_cost` in the measure given."""
    query = replace(selection.query, by="ticket")
    every_read = selection.whole.reads.select("sid", "call", "kind", "size", "repeat", "opens_pair")
    every_read = selection.dataset.labels.with_call_rows(every_read)
    reads = selection.keyed(every_read.lazy(), "ticket").select("key", "size", "repeat", "opens_pair").collect()
    turns = selection.sums("ticket", ("sid",), *ESTIMATES, *MEASURES, at=pl.max("at"))
    spend_figures = [
        SESSION_COUNT,
        *map(total, MEASURES),
        *map(total, ESTIMATES),
        pl.sum("unpriced_turns"),
        pl.col("at").max().dt.convert_time_zone(query.zone.key).alias("last_active"),
    ]
    pair, repeat, size = pl.col("opens_pair"), pl.col("repeat"), pl.col("size")
    read_figures = [
        pl.len().cast(pl.Int64).alias("reads"),
        count_where(pair).alias("pairs"),
        count_where(pair & repeat).alias("repeat_pairs"),
        percent(count_where(repeat), pl.len()).alias("repeat_read_pct"),
        percent((size * repeat).sum(), size.sum()).alias("repeat_token_pct"),
    ]
    found = grouped(refinding_spend(selection, query.measure, "ticket"), [pl.sum("strict", "broad")], query, "broad")
    return (
        grouped(turns, spend_figures, query, query.measure)
        .join(grouped(reads, read_figures, query, "reads"), on="key", how="left", maintain_order="left")
        .join(found, on="key", how="left", maintain_order="left")
        .pipe(with_repeat_cost, selection, "ticket", repeat_measure, every_read)
        .with_columns(
            pl.col("reads", "pairs", "repeat_pairs").fill_null(0),
            refind_strict_pct=percent(pl.col("strict").fill_null(0), pl.col(query.measure)),
            refind_broad_pct=percent(pl.col("broad").fill_null(0), pl.col(query.measure)),
        )
        .drop("strict", "broad")
    )
