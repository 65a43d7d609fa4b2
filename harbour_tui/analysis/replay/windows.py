"""What a change does to the token counts of main threads' turns, which come in order, a session at a time.

Beside a turn's own columns there are `opens`, for its session's first turn, `startup`, the size of that turn's window,
`long`, the share of its cache writes that last an hour, and `same_model`, if the turn before had its model.
"""

import polars as pl

from harbour_tui.analysis.context.carried import main_turn_id
from harbour_tui.analysis.replay.changes import LIFETIMES

READ, WRITE, WINDOW, STARTUP = (pl.col(name) for name in ("cache_read", "cache_write", "window", "startup"))
MAIN_TURN = main_turn_id("turn")


def before(value: pl.Expr) -> pl.Expr:
    """Returns the value in the turn before, if there is one."""
    return pl.when(~pl.col("opens")).then(value.shift())


def with_gaps(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Adds the `gap` in seconds since the turn before, and the `lifetime` of the latest cache write before it."""
    latest_write = pl.when(pl.col("opens") | pl.col("cache_seconds").is_not_null()).then(pl.int_range(pl.len()))
    return turns.with_columns(
        gap=(pl.col("at") - before(pl.col("at"))).dt.total_milliseconds() / 1000,
        lifetime=before(pl.col("cache_seconds").gather(latest_write.forward_fill())),
    )


def with_lifetime(turns: pl.LazyFrame, seconds: pl.Expr) -> pl.LazyFrame:
    """Gives turns another cache lifetime, unless `seconds` is null. What is not read from the cache is written."""
    gap, old, cached = pl.col("gap"), pl.col("lifetime"), READ + WRITE
    follows_on = ~pl.col("compacted") & pl.col("same_model")
    read = (
        pl.when(follows_on, old < gap, gap <= seconds)
        .then(pl.min_horizontal(before(cached), cached))
        .when(follows_on, seconds < gap, gap <= old)
        .then(0)
        .otherwise(READ)
    )
    return turns.with_columns(
        cache_read=read,
        cache_write=cached - read,
        long=pl.coalesce((seconds == LIFETIMES["1h"]).cast(pl.Float64), "long"),
        lifetime=pl.when(old.is_not_null()).then(pl.coalesce(seconds, old)),
    )


def without_rewrites(turns: pl.LazyFrame, is_kept: pl.Expr) -> pl.LazyFrame:
    """Makes those turns read all that the turn before had cached, as far as they wrote it again."""
    moved = pl.when(is_kept).then((before(WINDOW - pl.col("input")) - READ).clip(0, WRITE)).fill_null(0)
    return turns.with_columns(cache_read=READ + moved, cache_write=WRITE - moved)


def without_startup(turns: pl.LazyFrame, tokens: pl.Expr) -> pl.LazyFrame:
    """Takes the last `tokens` of each session's first window out of all its windows."""
    turns = turns.with_columns(kept=(STARTUP - tokens).clip(0))
    off_read = (pl.min_horizontal(READ, STARTUP) - pl.col("kept")).clip(0)
    return shortened(turns, pl.min_horizontal(STARTUP - pl.col("kept"), WINDOW), off_read).with_columns(startup="kept")


def without_history(turns: pl.LazyFrame, tokens: pl.Expr, of_them_cached: pl.Expr) -> pl.LazyFrame:
    """Takes `tokens` of what came after the start-up out of each window."""
    lost = pl.min_horizontal(tokens, (WINDOW - STARTUP).clip(0))
    return shortened(turns, lost, pl.min_horizontal(of_them_cached, lost, (READ - STARTUP).clip(0)))


def shortened(turns: pl.LazyFrame, tokens: pl.Expr, off_read: pl.Expr) -> pl.LazyFrame:
    """Takes tokens off each turn's cache read, then off its cache write, and then off its uncached input."""
    rest = pl.col("lost") - pl.col("off_read")
    off_write = pl.when(WRITE > 0).then(pl.min_horizontal(rest, WRITE)).otherwise(0)
    return turns.with_columns(lost=tokens, off_read=off_read).with_columns(
        window=WINDOW - pl.col("lost"),
        cache_read=READ - pl.col("off_read"),
        cache_write=WRITE - off_write,
        input=(pl.col("input") - rest + off_write).clip(0),
    )
