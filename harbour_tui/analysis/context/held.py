"""Cuts what whole sessions carried down to what a selection's turns held, whenever it entered."""

import polars as pl

from harbour_tui.analysis.context.carried import main_turns, with_carrying
from harbour_tui.analysis.context.carrying import PricedTurns, in_runs, runs_of
from harbour_tui.analysis.context.growth import carried_between
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import TURN_GROUPS, Attribution, Measure


def held_by_selection(selection: Selection, items: pl.LazyFrame, by: str = ALL) -> pl.LazyFrame:
    """Returns each item, by its `enters` and `resends`, once for each run of selected turns that held it.

    It gets that run's `key`, and its `resends` are those in the run, from the turn `held_from` on.
    """
    if not selection.wanted and by not in TURN_GROUPS:
        return selection.keyed(items, by).with_columns(held_from="enters")
    return in_runs(items, runs_of(selection.keyed_turns(by).filter(IS_MAIN)).drop("turn_zero"))


def priced_main_turns(turns: pl.LazyFrame, measure: Measure, settings: Settings, *kept: str) -> PricedTurns:
    """Adds `found`: the share of a turn's window that was in the cache already."""
    write, read = (token_rate(kind, measure, settings) for kind in ("write", "read"))
    found = pl.col("cache_read") / pl.col("window").clip(1)
    return PricedTurns(
        turns.filter(IS_MAIN).select("sid", "turn", "window", *kept, write=write, read=read, found=found)
    )


def with_costs(entered: pl.LazyFrame, priced: PricedTurns, growing: pl.LazyFrame | None = None) -> pl.LazyFrame:
    """Returns the entries once for each run that held them, with what that run `carried`, and the `cost` of that.

    The cost leaves out its `unpriced_turns`, and has yet to be multiplied by its session's `fit`. A session can find
    its base in the cache already, and then only reads that part. Entries sized by growth need all the `growing` turns.
    """
    parts, tokens, resends = in_runs(entered, priced.runs.lazy()), pl.col("tokens"), pl.col("resends")
    parts = parts.with_columns(carried=tokens * resends) if growing is None else carried_between(growing, parts)
    written = tokens * (1 - priced.at_first("found") * (pl.col("block") == "base"))
    return parts.with_columns(unpriced_turns=priced.unpriced_turns).with_columns(
        cost=pl.when(pl.col("unpriced_turns") < resends).then(priced.cost(written, pl.col("carried") / resends))
    )


def growing_turns(dataset: Dataset, sessions: pl.DataFrame, attribution: Attribution) -> pl.LazyFrame | None:
    return main_turns(dataset, sessions) if attribution == "growth" else None


def fit_factors(parts: pl.DataFrame, priced: PricedTurns) -> pl.DataFrame:
    """Returns each session's `fit`, which scales its costs down where its estimates exceed its windows."""
    windows, carried = priced.turns.lazy().group_by("sid"), parts.lazy().group_by("sid")
    fit = (pl.col("window") / pl.col("carried")).fill_nan(1).clip(0, 1)
    return carried.agg(pl.sum("carried")).join(windows.agg(pl.sum("window")), on="sid").select("sid", fit=fit).collect()


def scaled_to_fit(parts: pl.DataFrame, fits: pl.DataFrame) -> pl.DataFrame:
    return parts.with_columns(pl.col("cost") * pl.col("sid").replace_strict(fits["sid"], fits["fit"], default=1.0))


def held_entries(
    selection: Selection,
    entered: pl.LazyFrame,
    attribution: Attribution,
    by: str = ALL,
    fits: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Returns the sessions' `window_entries`, once for each `key` whose turns held them. `entry` numbers them.

    Each has the `cost` of carrying it, which leaves out its `unpriced_turns`. For only some entries, give the `fits`.
    """
    priced = priced_main_turns(selection.keyed_turns(by), "cost", selection.settings, "key")
    growing = growing_turns(selection.dataset, selection.sessions, attribution)
    parts = with_costs(entered.with_row_index("entry"), priced, growing).collect()
    parts = scaled_to_fit(parts, fit_factors(parts, priced) if fits is None else fits)
    if priced.runs.select("sid", "key").is_unique().all():  # as in any range of time, so there is nothing to add up
        return parts
    sums = ("resends", "carried", "unpriced_turns")
    return parts.group_by("entry", "key", maintain_order=True).agg(
        pl.exclude(*sums, "cost").first(), pl.col(sums).sum(), total("cost")
    )


def results_carrying(selection: Selection, calls: pl.LazyFrame, measure: Measure) -> pl.LazyFrame:
    """Adds `carrying` to these main-thread calls: what the selected turns paid to read each result from the cache."""
    read = token_rate("read", measure, selection.settings) * selection.is_selected
    results = calls.with_columns(tokens=selection.dataset.result_tokens)
    return with_carrying(results, selection.whole.turns.filter(IS_MAIN), first=read, later=read)
