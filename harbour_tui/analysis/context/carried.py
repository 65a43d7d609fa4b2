"""What entered each main thread's window, and how many turns then carried it."""

import polars as pl

from harbour_tui.analysis.context.base import BASE_ITEM, itemised, listed_size
from harbour_tui.analysis.context.carrying import PricedTurns, in_runs
from harbour_tui.analysis.context.growth import by_growth
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, OUTPUT_TOKENS
from harbour_tui.settings.query import Attribution

OUTPUT_ITEM = "the model's own output"
# Over a group of entries. Remnants count as instances only where nothing else of the item is held.
INSTANCES = (pl.col("instance") | ~pl.col("instance").any()).sum().cast(pl.Int64)
_NO_CALL = pl.lit(None, pl.String)


def main_turns(dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    return dataset.rows_of(dataset.turns, sessions).filter(IS_MAIN)


def main_turn_id(turn: str) -> pl.Expr:
    """Makes one number of `sid` and this column, which is several times quicker to join on than two."""
    return pl.col("sid").hash() ^ pl.col(turn).cast(pl.UInt64)


def window_entries(
    dataset: Dataset, sessions: pl.DataFrame, attribution: Attribution = "ratio", block: str | None = None
) -> pl.LazyFrame:
    """Returns a row for each item that entered a window. If one `block` is wanted, it may leave out the others.

    A row has `sid`, `block`, `item`, the `call` it is the result of, its `size` in bytes where it has one, its
    `tokens`, the turn it `enters` before, its `resends`, and `carried`, the tokens that those turns held. `instance` is
    false for the remnant of an item that was cut short, which is no new copy of it. `weight` is its part of a window
    against the other items' parts. By ratio that is its tokens; see `by_growth`.
    """
    turns, content = main_turns(dataset, sessions), _blocks_and_results(dataset, sessions)
    if block is None or attribution == "growth":  # each is then read several times
        turns = turns.select("sid", "turn", "window", "output", "unrecorded_output", "resends", "compacted")
        turns, content = turns.collect().lazy(), content.collect().lazy()
    unsized = {"call": _NO_CALL, "size": pl.lit(0)}
    output = _as_entries(
        turns.filter(pl.col("resends") > 0),
        block=pl.lit("output"),
        item=pl.lit(OUTPUT_ITEM),
        tokens=OUTPUT_TOKENS,
        enters=pl.col("turn") + 1,
        **unsized,
    )
    base = _as_entries(
        _bases(turns, content, listed_size(dataset, sessions)),
        block=pl.lit("base"),
        item=pl.lit(BASE_ITEM),
        tokens=pl.col("base"),
        enters=pl.lit(1),
        **unsized,
    )
    if attribution == "growth":
        entered = by_growth(turns, base, content, output).collect().lazy()
        base, others = entered.filter(block="base"), [entered.filter(pl.col("block") != "base")]
    else:
        base, *others = (
            rows.with_columns(carried=pl.col("tokens") * pl.col("resends"), weight="tokens")
            for rows in (base, content.filter(pl.col("tokens") > 0), output)
        )
    if block not in (None, "base"):
        return pl.concat(others) if block == "output" else others[0]
    parts = itemised(base.collect(), others[0].filter(block="memory", enters=1), dataset, sessions)
    return parts if block else pl.concat([parts, *others])


def base_windows(dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Returns, by `sid`, the `base` and its `resends`. The base is the first window less the conversation in it."""
    return _bases(main_turns(dataset, sessions), _blocks_and_results(dataset, sessions), listed_size(dataset, sessions))


def with_carrying(items: pl.LazyFrame, turns: pl.LazyFrame, first: pl.Expr, later: pl.Expr) -> pl.LazyFrame:
    """Adds `carrying`: what an item's `tokens` cost in the turn that it `enters` and in the rest of its `resends`.

    `first` and `later` are what a token costs in each case, over all the `turns` of the items' threads.
    """
    priced = PricedTurns(turns.select("sid", "turn", write=first, read=later).sort("sid", maintain_order=True))
    items, tokens = items.filter(pl.col("resends") > 0), pl.col("tokens")
    return in_runs(items, priced.runs.lazy()).with_columns(carrying=priced.cost(tokens, tokens)).drop("turn_zero")


def window_by_block(turns: pl.DataFrame, entered: pl.DataFrame) -> pl.DataFrame:
    """Splits the `window` of each of one session's main turns over a column for each block.

    It follows whichever attribution made the entries.
    """
    steps = pl.concat(
        [
            entered.select("block", "weight", turn="enters"),
            entered.select("block", -pl.col("weight"), turn=pl.col("enters") + pl.col("resends")),
        ]
    ).pivot("block", index="turn", values="weight", aggregate_function="sum")
    blocks = [name for name in steps.columns if name != "turn"]
    held = turns.select("turn", "window").join(steps, on="turn", how="left", maintain_order="left")
    if not blocks:
        return held.with_columns(unattributed="window")
    attributed, window = pl.sum_horizontal(blocks), pl.col("window")
    return held.with_columns(pl.col(blocks).fill_null(0).cum_sum().clip(0)).with_columns(
        pl.col(blocks) * pl.min_horizontal(1, window / attributed.clip(1)), unattributed=(window - attributed).clip(0)
    )


def _blocks_and_results(dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Returns the blocks and results that some turn carried."""
    estimate = pl.col("size") / dataset.bytes_per_token
    blocks = _as_entries(
        dataset.rows_of(dataset.blocks, sessions).filter(pl.col("block") != "base"),
        call=_NO_CALL,
        tokens=estimate + pl.col("tokens"),
        instance=pl.col("remnant").is_null(),
    )
    results = _as_entries(
        dataset.rows_of(dataset.calls, sessions).filter(IS_MAIN),
        call=pl.col("key"),
        tokens=dataset.result_tokens,
    )
    return pl.concat([blocks, results]).filter(pl.col("resends") > 0)


def _bases(turns: pl.LazyFrame, content: pl.LazyFrame, listed: pl.LazyFrame) -> pl.LazyFrame:
    """Returns each session's base. If the other estimates leave no room for a listed base, it gets its share."""
    left = pl.col("window") - pl.col("opening").fill_null(0)
    share = pl.col("window") * pl.col("listed") / (pl.col("listed") + pl.col("opening"))
    opening = content.filter(enters=1).group_by("sid").agg(opening=pl.col("tokens").sum())
    return (
        turns.group_by("sid", maintain_order=True)
        .agg(pl.col("window").first(), resends=pl.len())
        .join(opening, on="sid", how="left", maintain_order="left")
        .join(listed, on="sid", how="left", maintain_order="left")
        .select("sid", "resends", base=pl.when(left > 0).then(left).otherwise(share.fill_null(0)))
    )


def _as_entries(rows: pl.LazyFrame, **columns: pl.Expr) -> pl.LazyFrame:
    sizes = pl.col("tokens").cast(pl.Float64), pl.col("size", "enters", "resends").cast(pl.Int64)
    columns.setdefault("instance", pl.lit(True))
    return rows.with_columns(**columns).select("sid", "block", "item", "call", "instance", *sizes)
