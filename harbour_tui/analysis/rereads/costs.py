"""What a read cost: its result is written to the cache once, and read from it by each later turn of its thread."""

from functools import partial

import polars as pl

from harbour_tui.analysis.context.carried import with_carrying
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import CALL_ID
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure

_THREAD = (pl.col("sid").hash(1) ^ pl.col("thread").hash(2)).alias("sid")  # each thread has a window of its own


def with_read_cost(selection: Selection, reads: pl.DataFrame, measure: Measure) -> pl.DataFrame:
    """Adds `cost`: what the selected turns paid to carry each of its sessions' reads, in this measure.

    It is null for a read by a model with no price.
    """
    turns, settings = selection.whole.turns, selection.settings
    write, read = (token_rate(kind, measure, settings) for kind in ("write", "read"))
    rates = turns.select(_THREAD, "turn", write=write * selection.is_selected, read=read * selection.is_selected)
    dataset = selection.dataset
    calls = dataset.once("results of calls", partial(_results, dataset))
    priced = dataset.turns.with_columns(priced=read.is_not_null())["priced"].gather(dataset.labels.turn_of_call)
    results = (
        reads.lazy()
        .select(call_id=CALL_ID, tokens=pl.col("size") / dataset.bytes_per_token)
        .with_row_index("row")
        .join(dataset.rows_of(calls.with_columns(priced), selection.sessions), on="call_id")
        .select("row", _THREAD, "tokens", "enters", "resends", priced=pl.col("priced") | (pl.col("turn") == 0))
        .collect()
    )
    rates = rates.with_columns(pl.col("turn").cast(pl.Int64))
    paid = with_carrying(results.lazy(), rates, pl.col("write"), pl.col("read")).select("row", "carrying").collect()
    cost = pl.when(pl.col("priced").fill_null(True)).then(pl.col("carrying").fill_null(0))
    costs = results.join(paid, on="row", how="left").select("row", cost=cost)
    return reads.with_row_index("row").join(costs, on="row", how="left", maintain_order="left").drop("row")


def with_repeat_cost(rows: pl.DataFrame, selection: Selection, by: str, measure: Measure = "cost") -> pl.DataFrame:
    """Adds `repeat_cost` to a report's rows: what the selected turns paid to carry repeats, whenever they were read."""
    reads = selection.whole.reads.filter("repeat")
    reads = reads.with_columns(key="kind") if by == "kind" else selection.whole.keyed(reads.lazy(), by).collect()
    repeats = with_read_cost(selection, reads.filter(among(rows["key"], "key")), measure).select("key", "cost")
    costs = pl.concat([repeats, repeats.with_columns(key=pl.lit(ALL))]).group_by("key").agg(total("cost"))
    cost = pl.col("key").replace_strict(costs["key"], costs["cost"], default=0.0, return_dtype=pl.Float64)
    return rows.with_columns(repeat_cost=cost)


def _results(dataset: Dataset) -> pl.DataFrame:
    """For each `call_id`, the turn of its thread that its result `enters`, and the `resends` that follow."""
    calls = dataset.calls.select("sid", "thread", "turn", "enters", "resends", dataset.labels.call_ids)
    left = _turns_left(dataset.turns.lazy().filter(~IS_MAIN)).collect()
    return calls.join(left, on=["sid", "thread", "turn"], how="left", maintain_order="left").with_columns(
        enters=pl.when(IS_MAIN).then("enters").otherwise(pl.col("turn") + 1).cast(pl.Int64),
        resends=pl.when(IS_MAIN).then("resends").otherwise("left").cast(pl.Int64),
    )


def _turns_left(turns: pl.LazyFrame) -> pl.LazyFrame:
    """For each turn, how many more its thread makes before it ends or compacts."""
    stretch = ((pl.col("turn") == 1) | pl.col("compacted")).cum_sum()
    return (
        turns.select("sid", "thread", "turn", "compacted")
        .sort("sid", "thread", "turn")
        .with_columns(stretch=stretch)
        .select("sid", "thread", "turn", left=pl.col("turn").max().over("stretch") - pl.col("turn"))
    )
