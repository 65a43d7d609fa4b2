"""What a read cost: its result is written to the cache once, and read from it by each later turn of its thread."""

import polars as pl

from harbour_tui.analysis.context.carried import with_carrying
from harbour_tui.analysis.core.filters import turn_mask
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import THREAD_ID
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure

_THREAD = THREAD_ID.alias("sid")  # each thread has a window of its own


def with_read_cost(selection: Selection, reads: pl.DataFrame, measure: Measure) -> pl.DataFrame:
    """Adds `cost`: what the selected turns paid to carry each of its sessions' reads, in this measure.

    It is null for a read by a model with no price.
    """
    dataset, turns, settings = selection.dataset, selection.whole.turns, selection.settings
    write, read = (token_rate(kind, measure, settings) for kind in ("write", "read"))
    rates = turns.select(_THREAD, "turn", write=write * selection.is_selected, read=read * selection.is_selected)
    numbered = dataset.labels.with_call_rows(reads).select("sid", "size", "call_row").with_row_index("row")
    made = dataset.rows_of(numbered, selection.sessions).drop_nulls("call_row").collect()
    calls = dataset.calls.select("thread", "turn", "enters", "resends")[made["call_row"]]
    priced = turn_mask(dataset, read.is_not_null()).gather(dataset.labels.turn_of_call.gather(made["call_row"]))
    results = (
        made.hstack([*calls, priced.alias("priced")])
        .lazy()
        .with_columns(id=THREAD_ID)
        .join(_turns_left(turns.filter(~IS_MAIN)), on=["id", "turn"], how="left", maintain_order="left")
        .select(
            "row",
            sid="id",
            tokens=pl.col("size") / dataset.bytes_per_token,
            enters=pl.when(IS_MAIN).then("enters").otherwise(pl.col("turn") + 1).cast(pl.Int64),
            resends=pl.when(IS_MAIN).then("resends").otherwise("left").cast(pl.Int64),
            priced=pl.col("priced") | (pl.col("turn") == 0),
        )
        .collect()
    )
    rates = rates.with_columns(pl.col("turn").cast(pl.Int64))
    paid = with_carrying(results.lazy(), rates, pl.col("write"), pl.col("read")).select("row", "carrying").collect()
    costs = pl.Series("cost", dtype=pl.Float64).clear(reads.height)
    costs.scatter(results["row"], 0.0).scatter(paid["row"], paid["carrying"].fill_null(0))
    return reads.with_columns(costs.scatter(results["row"].filter(~results["priced"]), None))


def with_repeat_cost(
    rows: pl.DataFrame, selection: Selection, by: str, measure: Measure = "cost", reads: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Adds `repeat_cost` to a report's rows: what the selected turns paid to carry repeats, whenever they were read.

    `reads` are those of the selection's whole sessions, if the caller has found their calls' rows.
    """
    reads = selection.dataset.labels.with_call_rows(selection.whole.reads) if reads is None else reads
    repeats = reads.lazy().filter("repeat").select("sid", "call", "call_row", "size", key="kind")
    repeats = repeats if by == "kind" else selection.whole.keyed(repeats, by)
    paid = with_read_cost(selection, repeats.filter(among(rows["key"], "key")).collect(), measure)
    costs = paid.group_by("key").agg(total("cost"))
    costs = pl.concat([costs.filter(pl.col("key") != ALL), costs.select(pl.lit(ALL).alias("key"), total("cost"))])
    cost = pl.col("key").replace_strict(costs["key"], costs["cost"], default=0.0, return_dtype=pl.Float64)
    return rows.with_columns(repeat_cost=cost)


def _turns_left(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Returns for each turn how many more its thread makes before it ends or compacts."""
    stretch = ((pl.col("turn") == 1) | pl.col("compacted")).cum_sum()
    return (
        turns.select("turn", "compacted", id=THREAD_ID)
        .sort("id", "turn")
        .with_columns(stretch=stretch)
        .select("id", "turn", left=pl.col("turn").max().over("stretch") - pl.col("turn"))
    )
