"""Cuts what whole sessions carried down to what a selection's turns held, whenever it entered."""

import polars as pl

from harbour_tui.analysis.context.carried import main_turn_id, with_carrying
from harbour_tui.analysis.context.growth import carried_between
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import TURN_GROUPS, Attribution, Measure


def held(selection: Selection, items: pl.LazyFrame, by: str = ALL) -> pl.LazyFrame:
    """Each item, by its `enters` and `resends`, once for each run of selected turns that held it.

    It gets that run's `key`, and its `resends` are those in the run, from the turn `held_from` on.
    """
    if not selection.wanted and by not in TURN_GROUPS:
        return selection.keyed(items, by).with_columns(held_from="enters")
    return _in_runs(items, selection.runs(by))


def _in_runs(items: pl.LazyFrame, runs: pl.LazyFrame) -> pl.LazyFrame:
    enters = pl.col("enters")
    start, end = pl.max_horizontal(enters, "first_turn"), pl.min_horizontal(enters + pl.col("resends") - 1, "last_turn")
    return (
        items.join(runs, on="sid", maintain_order="left")
        .with_columns(held_from=start, resends=end - start + 1)
        .filter(pl.col("resends") > 0)
        .drop("first_turn", "last_turn")
    )


def held_entries(selection: Selection, entered: pl.DataFrame, attribution: Attribution, by: str = ALL) -> pl.DataFrame:
    """The `entries` of its sessions, once for each `key` whose turns held them. `entry` numbers them.

    Each has the `cost` of carrying it, which leaves out its `unpriced_turns`.
    """
    numbered = entered.lazy().with_row_index("entry")
    if not selection.wanted and by not in TURN_GROUPS:
        return _with_cost(held(selection, numbered, by), selection).collect()
    runs = selection.runs(by).collect()
    parts = _in_runs(numbered, runs.lazy())
    if attribution == "growth":
        parts = carried_between(selection.whole.turns.filter(IS_MAIN), parts)
    else:
        parts = parts.with_columns(carried=pl.col("tokens") * pl.col("resends"))
    parts, sums = _with_cost(parts, selection), ("resends", "carried", "unpriced_turns")
    if runs.select("sid", "key").is_unique().all():  # as in any range of time, so there is nothing to add up
        return parts.collect()
    return (
        parts.group_by("entry", "key", maintain_order=True)
        .agg(pl.exclude(*sums, "cost").first(), pl.col(sums).sum(), total("cost"))
        .collect()
    )


def _with_cost(parts: pl.LazyFrame, selection: Selection) -> pl.LazyFrame:
    """The turn that an item enters writes it to the cache, and each later one reads it, at those turns' prices.

    A session can find its base in the cache already, and then only reads that part.
    """
    read, unpriced = pl.col("read_price").fill_null(0), pl.col("read_price").is_null().cast(pl.Int64)
    turns = (
        selection.turns.filter(IS_MAIN)
        .select("sid", "turn", "read_price", "write_price", "cache_read", "window")
        .collect()
    )
    turns = turns.with_columns(reads=read.cum_sum().over("sid"), unpriced=unpriced.cum_sum())
    first = turns.select(
        id=main_turn_id("turn"),
        writing=(pl.col("write_price") - read).fill_null(0),
        found=pl.col("cache_read") / pl.col("window").clip(1),
        reads_before=pl.col("reads") - read,
        unpriced_before=pl.col("unpriced") - unpriced,
    )
    last = turns.select("reads", "unpriced", last_id=main_turn_id("turn"))
    reading = pl.col("carried") * (pl.col("reads") - pl.col("reads_before")) / pl.col("resends")
    written = pl.col("tokens") * (1 - pl.col("found") * (pl.col("block") == "base"))
    writing = written * pl.col("writing") * (pl.col("held_from") == pl.col("enters"))
    unpriced_turns = pl.col("unpriced") - pl.col("unpriced_before")
    # Where the estimates exceed a session's windows, so would their cost.
    windows = turns.group_by("sid").agg(windows=pl.col("window").sum())
    fit = (pl.col("windows") / pl.col("carried").sum().over("sid")).fill_nan(1).clip(0, 1)
    return (
        parts.with_columns(held_to=pl.col("held_from") + pl.col("resends") - 1)
        .join(first.lazy(), left_on=main_turn_id("held_from"), right_on="id", how="left", maintain_order="left")
        .join(last.lazy(), left_on=main_turn_id("held_to"), right_on="last_id", how="left", maintain_order="left")
        .join(windows.lazy(), on="sid", how="left", maintain_order="left")
        .select(
            *parts.collect_schema(),
            cost=pl.when(unpriced_turns < pl.col("resends")).then((writing + reading) * fit),
            unpriced_turns=unpriced_turns,
        )
    )


def results_carrying(selection: Selection, calls: pl.LazyFrame, measure: Measure) -> pl.LazyFrame:
    """These main-thread calls with `carrying`: what the selected turns paid to read each result from the cache."""
    read = token_rate("read", measure, selection.settings) * selection.is_selected
    results = calls.with_columns(tokens=selection.dataset.result_tokens)
    return with_carrying(results, selection.whole.turns.filter(IS_MAIN), first=read, later=read)
