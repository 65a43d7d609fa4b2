"""What only the dataset knows of live sessions: what they have spent, and at what rates. They are plain values."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from harbour_tui.agents.records import SHORT_CACHE
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, UNPRICED_TURNS, count_where, token_rate, total
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

PACE_PERIOD = timedelta(minutes=10)  # what a session is spending now is what it spent in this long
RECENT, RECENT_STEPS = timedelta(minutes=30), 15


@dataclass(frozen=True, slots=True)
class LastTurn:
    """Describes a session's last turn on its main thread."""

    key: str
    at: datetime
    model: str
    branch: str | None
    ticket: str | None
    read: float | None  # what a token costs to read from the cache
    write: float | None  # and to write to it again
    cached: int
    cache_expires: datetime | None
    first_model: str  # of the session, which estimates of tokens go by
    largest_window: int  # on this model


@dataclass(frozen=True, slots=True)
class LiveFigures:
    """Holds a session's spend in the query's measure, whatever the range. The defaults are for one with no turn."""

    so_far: float | None = 0.0
    unpriced_turns: int = 0
    pace: float | None = None
    recent: tuple[float, ...] = (0.0,) * RECENT_STEPS  # in even steps of time
    last_turn: LastTurn | None = None


def minute_of(now: datetime) -> datetime:
    """Returns the start of the minute. Figures that move with the clock are worked out again when it changes."""
    return now.replace(second=0, microsecond=0)


def main_turns_with_renewal(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Keeps the main turns, each with the time at which its session's cache was last `renewed_at` between turns."""
    renews = (pl.col("side_call") == "cache-warm") & ~IS_SUBAGENT
    return turns.with_columns(renewed_at=pl.when(renews).then("at").max().over("sid")).filter(IS_MAIN)


def cache_expires() -> pl.Expr:
    """Returns when the cache expires, over one session's `main_turns_with_renewal`.

    It lives as long as it was last written for. It is null for a cache that is never written, since its provider keeps
    it as long as it can and does not say how long.
    """
    lifetime = pl.duration(seconds=pl.col("cache_seconds").drop_nulls().last().fill_null(SHORT_CACHE))
    last_use = pl.max_horizontal("at", "renewed_at").last()
    return pl.when(pl.col("cache_write").sum() > 0).then(last_use + lifetime).alias("cache_expires")


def live_figures(dataset: Dataset, sids: Collection[int], query: Query) -> dict[int, LiveFigures]:
    """Returns the figures by `sid`, for those of these sessions that have made a turn."""
    if not sids:
        return {}
    at, now, measure = pl.col("at"), query.now, query.measure
    turns = dataset.turns.lazy().filter(among(sids)).filter(at <= now)
    spend, is_paced = pl.col(measure).cast(pl.Float64), at > now - PACE_PERIOD
    whole = turns.group_by("sid").agg(total(measure).cast(pl.Float64), UNPRICED_TURNS)
    step = ((at - (now - RECENT)) / (RECENT / RECENT_STEPS)).cast(pl.Int64).clip(0, RECENT_STEPS - 1)
    steps = turns.filter(at >= now - RECENT, spend.is_not_null()).group_by("sid", step=step, is_paced=is_paced)
    recent: dict[int, list[float]] = {sid: [0.0] * RECENT_STEPS for sid in sids}
    paces: dict[int, float] = {}
    for sid, number, counts_in_pace, spent in steps.agg(spend.sum()).sort("step", "is_paced").collect().rows():
        recent[sid][number] += spent
        if counts_in_pace:
            paces[sid] = paces.get(sid, 0) + spent
    last_turns = _last_turns(turns, dataset, query)
    return {
        sid: LiveFigures(so_far, unpriced, paces.get(sid), tuple(recent[sid]), last_turns.get(sid))
        for sid, so_far, unpriced in whole.collect().rows()
    }


def _last_turns(turns: pl.LazyFrame, dataset: Dataset, query: Query) -> dict[int, LastTurn]:
    read, write = (token_rate(kind, query.measure, dataset.settings) for kind in ("read", "write"))
    last = (
        main_turns_with_renewal(turns)
        .with_columns(pl.col("branch").replace("HEAD", None), read=read, write=write)
        .group_by("sid")
        .agg(
            pl.col("key", "at", "model", "branch", "ticket", "read").last(),
            pl.col("write").filter(pl.col("cache_write") > 0).last(),
            (pl.col("cache_read") + pl.col("cache_write")).last(),
            cache_expires(),
            first_model=pl.col("model").first(),
            largest_window=pl.col("window").filter(pl.col("model") == pl.col("model").last()).max(),
        )
    )
    return {sid: LastTurn(*values) for sid, *values in last.collect().rows()}


def spent_after(
    dataset: Dataset, query: Query, sid: int, thread: str, position: int, with_its_turn: bool = False
) -> tuple[int, float | None]:
    """Returns how many turns a thread has made after a call, and their spend. A dataset is asked only once."""

    def compute() -> tuple[int, float | None]:
        its_turn = count_where(pl.col("position") <= position)
        turns = dataset.turns.lazy().filter(sid=sid).filter(thread=thread)
        after = turns.filter(pl.col("turn") > its_turn - int(with_its_turn))
        count, spend = after.select(pl.len(), total(query.measure)).collect().row(0)
        return count, spend

    return dataset.once(("spent after", query.measure, sid, thread, position, with_its_turn), compute)
