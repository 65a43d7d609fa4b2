"""The model of restarting: what a compaction takes, as measured, and where a change would add one."""

from dataclasses import dataclass
from itertools import count
from math import inf

import polars as pl

from harbour_tui.analysis.core.measures import OUTPUT_TOKENS
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.windows import READ, STARTUP, WINDOW, before, shortened
from harbour_tui.fleets.vocabulary import UPPER_PHASES

USUAL_SUMMARY = 4_000  # tokens, where there is no compaction to measure
_SETTLING_TURNS = 20  # after a compaction, in which reading again shows as faster growth


@dataclass(frozen=True)
class RestartCost:
    """Holds what one compaction takes, in tokens."""

    measured: int  # the compactions that these are the medians of
    summary: float
    kept: float  # in the next window, beyond the start-up: the summary, and whatever the agent puts back
    reading: float  # that has to be done again
    cached: float  # the share of the start-up that the next turn still finds in the cache
    growth: float  # of the window, in an ordinary turn
    output: float  # of an ordinary turn

    @property
    def turns(self) -> float:
        """Returns how many turns the reading takes."""
        return self.reading / self.growth if self.growth else 0


def measure_restart(selection: Selection, turns: pl.DataFrame) -> RestartCost:
    """Measures the compactions in whole sessions' main turns. With none, the reading is that of a new session."""
    compacted, step = pl.col("compacted"), pl.col("step")
    fresh, place = compacted | pl.col("opens"), pl.int_range(pl.len())
    turns = turns.select(
        *("sid", "compacted", "row", "window", "startup", "cache_read"),
        output=OUTPUT_TOKENS,
        step=pl.when(~compacted).then(WINDOW - before(WINDOW)).clip(0),
        stretch=fresh.cum_sum(),
        age=place - pl.when(fresh).then(place).forward_fill(),
        follows_compaction=pl.when(fresh).then(compacted).forward_fill(),
    )
    settled = step.filter(pl.col("age") > _SETTLING_TURNS).mean()
    usual, growth, output = (
        turns.select(usual=pl.coalesce(settled, step.mean()), growth=step.mean(), output=pl.median("output"))
        .fill_null(0)
        .row(0)
    )
    early = step.slice(1, _SETTLING_TURNS)
    after = (
        turns.filter("follows_compaction")
        .group_by("stretch")
        .agg(
            kept=(WINDOW - STARTUP).first(),
            reading=early.sum() - early.count() * usual,
            cached=(READ / STARTUP.clip(1)).first().clip(0, 1),
        )
    )
    if after.is_empty():
        turns = turns.with_columns(selection.dataset.turns["phase"].gather(turns["row"]))
        orienting = turns.group_by("sid").agg(step.filter(pl.col("phase").shift().is_in(UPPER_PHASES)).sum())
        reading = orienting.select(step.median()).item() or 0
        return RestartCost(0, USUAL_SUMMARY, USUAL_SUMMARY, reading, 1, growth, output)
    blocks = selection.dataset.rows_of(selection.dataset.blocks, selection.sessions)
    size = blocks.filter(pl.col("size") > 0, block="summaries").select(pl.col("size").median()).collect().item()
    summary = size / selection.dataset.usual_bytes_per_token(selection.sessions) if size else USUAL_SUMMARY
    kept, reading, cached = after.select(pl.col("kept", "reading", "cached").median()).row(0)
    return RestartCost(after.height, summary, max(kept, summary), max(reading, 0), cached, growth, output)


def with_restarts(turns: pl.LazyFrame, restart: RestartCost, limit: pl.Expr, break_limit: pl.Expr) -> pl.LazyFrame:
    """Adds a compaction where a window would pass `limit`, or is over `break_limit` when its cache runs out.

    Recorded compactions stay. An added one is charged to the turn after it, which `restarts` marks.
    """
    is_break, restarts, old = pl.col("gap") > pl.col("lifetime"), pl.col("restarts"), pl.col("summarised")
    frame = turns.collect()
    turns = frame.hstack(_place_restarts(frame, restart, limit, pl.when(is_break).then(break_limit))).lazy()
    # Whatever stops the turn from reading the cache would stop the compaction, unless that comes before the break.
    is_warm = (READ / before(WINDOW).clip(1) > 0.5) | (is_break & (old > break_limit))
    turns = turns.with_columns(restarts=old > 0, warm=is_warm.fill_null(False))
    forgotten = pl.min_horizontal("dropped", READ - STARTUP)
    off_read = pl.when(restarts).then(READ - STARTUP * restart.cached).otherwise(forgotten).clip(0)
    reading_again = restart.turns * (STARTUP + restart.kept + restart.reading / 2)
    return shortened(turns, pl.col("dropped"), off_read).with_columns(
        cache_read=READ + old * pl.col("warm") + restarts * reading_again,
        input=pl.col("input") + old * ~pl.col("warm"),
        output=pl.col("output") + restarts * (restart.summary + restart.turns * restart.output),
    )


def _place_restarts(turns: pl.DataFrame, restart: RestartCost, limit: pl.Expr, break_limit: pl.Expr) -> pl.DataFrame:
    """Returns the tokens `dropped` from each turn's window, and the window `summarised` just before it, or 0."""
    fresh, stretch = pl.col("opens") | pl.col("compacted"), pl.col("stretch")
    is_over = (pl.col("limit") < WINDOW) | (pl.col("break_limit") < pl.col("previous"))
    affected = (
        turns.lazy()
        .select(
            stretch=fresh.cum_sum(),
            previous=pl.when(~fresh).then(WINDOW.shift()).otherwise(0),
            window=WINDOW,
            floor=STARTUP + restart.kept + restart.reading,
            limit=limit.cast(pl.Float64).fill_null(inf),
            break_limit=break_limit.cast(pl.Float64).fill_null(inf),
        )
        .with_row_index()
        .filter(pl.when(is_over).then(stretch).forward_fill() == stretch)
        .group_by(stretch)
        .agg(pl.col("index", "floor", "limit", "previous").first(), "window", "break_limit")
        .collect()
    )
    # Each compaction moves the next, so from the first in a stretch this goes a turn at a time.
    drops: dict[int, float] = {}
    summarised: dict[int, float] = {}
    for _, first, floor, most, previous, windows, break_limits in affected.iter_rows():
        dropped = 0.0
        for at, window, most_at_break in zip(count(first), windows, break_limits, strict=False):
            held = previous - dropped
            if (window - dropped > most or held > most_at_break) and held > floor:
                drops[at] = dropped = previous - floor
                summarised[at] = held
            if dropped and window - dropped < floor:  # it shrank by itself, as after a rewind
                drops[at] = dropped = max(0.0, window - floor)
            previous = window

    def column(values: dict[int, float]) -> pl.Expr:
        empty = pl.Series(dtype=pl.Float64).clear(turns.height)
        return pl.lit(empty.scatter(list(values), list(values.values())) if values else empty)

    return turns.select(
        dropped=pl.coalesce(column(drops), pl.when(fresh).then(0)).forward_fill(),
        summarised=column(summarised).fill_null(0),
    )
