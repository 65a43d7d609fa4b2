"""A period's spend beside the one before: each group's row, why the total moved, and where the month is heading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

import polars as pl
from dateutil.relativedelta import relativedelta

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, grouped
from harbour_tui.analysis.core.measures import (
    ESTIMATES,
    NOT_RECORDED,
    SESSION_COUNT,
    collect_streaming,
    percent,
    stably_rounded,
    total,
)
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_keys import KEY_AS_TEXT
from harbour_tui.analysis.stats.factors import FACTORS, split_change
from harbour_tui.settings.query import PERIODS, Query
from harbour_tui.settings.times import midnight

MOVER_GROUPS = ("person", "ticket", "model")
_MOST_MOVERS = 3
_INSTANT = timedelta(microseconds=1)
_NOISE = 1e-9
_LEAST_DAYS_TO_FORECAST = 3
# For each factor: its words when it raised the spend, and when it lowered it.
_REASONS = {
    "sessions": ("more sessions", "fewer sessions"),
    "turns": ("longer sessions", "shorter sessions"),
    "window": ("more text per request", "less text per request"),
    "caching": ("more new text", "less new text"),
    "price": ("more expensive models", "cheaper models"),
}


class ChangeReason(NamedTuple):
    factor: str
    words: str
    change: float
    before: float | None = None  # the factor itself, such as the turns per session
    after: float | None = None


@dataclass(frozen=True)
class SpendChange:
    """Holds a period's spend against the one before, in the query's measure."""

    spend: float
    before: float
    reasons: tuple[ChangeReason, ...]  # the largest first; they add up to `change`
    partial: bool  # the first turn of all is over a day into the period before
    earlier: Query  # the period before

    @property
    def change(self) -> float:
        return self.spend - self.before


class MonthForecast(NamedTuple):
    month: date  # its first day
    so_far: float
    heading_for: float


def period_before(query: Query) -> Query | None:
    """Returns a period as long, a whole number of days earlier. For today so far, it is yesterday to this hour."""
    if not query.since or query.since >= query.now:
        return None
    # By the wall clock, so that a change of the clocks leaves midnight at midnight.
    start, end = (at.astimezone(query.zone) for at in (query.since, min(query.until or query.now, query.now)))
    back = timedelta(days=-((start - end) // timedelta(days=1)))
    if query.until and start.weekday() == 0 and query.until.astimezone(query.zone) - start == timedelta(weeks=1):
        back = timedelta(weeks=1)  # a calendar week so far is set against the same days of the one before
    since, until = start - back, end - back
    if query.until and _starts_month(start) and _starts_month(after := query.until.astimezone(query.zone)):
        months = relativedelta(after.date(), start.date())  # and so are calendar months
        since, until = start - months, end - months
    return replace(query, since=since.astimezone(UTC), until=until.astimezone(UTC))


def _starts_month(at: datetime) -> bool:
    return (at.day, at.time()) == (1, time())


def spend_change(dataset: Dataset, query: Query) -> SpendChange | None:
    """Compares the range with the period before. Returns None if there is none, or nothing is known of it."""
    if not (earlier := _known_period_before(dataset, query)):
        return None
    before, after = (_factors(Selection.of(dataset, period)) for period in (earlier, query))
    parts = split_change(before, after) or {"sessions": after[-1] - before[-1]}
    was, became = _levels(before), _levels(after)
    reasons = (
        ChangeReason(name, _REASONS[name][change < 0], change, was[name], became[name])
        for name, change in parts.items()
        if abs(change) > _NOISE
    )
    first = dataset.first_turn_at
    partial = bool(first and earlier.since and first - timedelta(days=1) > earlier.since)
    ranked = tuple(sorted(reasons, key=lambda reason: -abs(reason.change)))
    return SpendChange(after[-1], before[-1], ranked, partial, earlier)


def largest_changes(dataset: Dataset, query: Query, by: str) -> pl.DataFrame:
    """Returns the few rows that moved most, up or down: `key`, `spend`, `before` and `change`."""
    query = replace(query, by=by)
    earlier = _known_period_before(dataset, query)
    before = _spend_by_key(dataset, earlier or query).select("key", before=pl.col("spend").cast(pl.Float64))
    return (
        _spend_by_key(dataset, query)
        .join(before, on="key", how="full", coalesce=True)
        .fill_null(0)
        .with_columns(change=pl.col("spend") - pl.col("before"))
        .filter(stably_rounded(pl.col("change")) != 0, earlier is not None)
        .sort(stably_rounded(pl.col("change").abs()), "key", descending=[True, False])
        .head(_MOST_MOVERS)
        .collect()
    )


def spend_rows(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each key under `query.by`, and the row `all`.

    `spend`, `before`, `change` and the list `by_day` are in the query's measure. `before` and
    `change` are null where there is no period to compare with. `by_day` has a figure for each of `days_of`.
    """
    selection, measure, days = Selection.of(dataset, query), query.measure, days_of(dataset, query)
    turns = selection.categorised(query.by, "day")
    sessions = selection.sums(query.by, ("sid",), *{measure, "cost", "tokens", *ESTIMATES})
    figures = [
        total(measure).cast(pl.Float64).alias("spend"),
        *map(total, ("cost", *ESTIMATES, "tokens", "unpriced_turns")),
        SESSION_COUNT,
    ]
    rows, spend = grouped(sessions, figures, query, "spend", "tokens"), pl.col("spend")
    comparable = query.by not in PERIODS and _known_period_before(dataset, query) is not None
    return (
        rows.join(_spend_before(dataset, query), on="key", how="left", maintain_order="left")
        .with_columns(
            share_pct=percent(spend, spend.last()),
            before=pl.when(comparable).then(pl.col("before").fill_null(0)).otherwise("before"),
            by_day=_spend_by_day(turns, measure, rows["key"], [day.isoformat() for day in days]),
        )
        .with_columns(NOT_RECORDED, change=spend - pl.col("before"))
    )


def days_of(dataset: Dataset, query: Query) -> list[date]:
    """Returns each day of the range, less those before the first turn of all or after both the last and today."""
    first, last = dataset.first_turn_at, dataset.last_turn_at
    if first is None or last is None:
        return []
    last = max(last, query.now - _INSTANT) if query.since else last
    last = min(last, query.until - _INSTANT) if query.until else last
    start, end = (at.astimezone(query.zone).date() for at in (max(first, query.since or first), last))
    return [start + timedelta(days=number) for number in range((end - start).days + 1)]


def month_forecast(dataset: Dataset, query: Query) -> MonthForecast | None:
    """Returns this month's spend, whatever the range, if the rest of it goes at the last seven days' pace.

    A week holds each weekday once. It is None where there are too few days to go by, or the month has no spend yet.
    """
    first = dataset.first_turn_at
    if first is None or query.now - first < timedelta(days=_LEAST_DAYS_TO_FORECAST):
        return None
    month = query.now.astimezone(query.zone).date().replace(day=1)
    start, end = (midnight(day, query.zone) for day in (month, (month + timedelta(days=31)).replace(day=1)))
    recent = max(first, query.now - timedelta(days=7))
    turns = Selection.of(dataset, replace(query, since=None, until=None)).turns.filter(pl.col("at") < query.now)
    sums = {name: pl.col(query.measure).filter(pl.col("at") >= at).sum() for name, at in (("a", start), ("b", recent))}
    so_far, last_week = turns.select(**sums).collect().row(0)
    to_come = last_week * ((end - query.now) / (query.now - recent))
    return MonthForecast(month, so_far, so_far + to_come) if so_far else None


def _known_period_before(dataset: Dataset, query: Query) -> Query | None:
    """Returns the period before, unless it ends before the first turn of all: then its spend is unknown, not 0."""
    first, last = dataset.first_turn_at, dataset.last_turn_at
    earlier = period_before(replace(query, now=max(query.now, last))) if last else None
    return earlier if earlier and first and earlier.until and first < earlier.until else None


def _spend_by_key(dataset: Dataset, query: Query) -> pl.LazyFrame:
    turns = Selection.of(dataset, query).categorised(query.by)
    return turns.group_by("key").agg(spend=pl.sum(query.measure)).with_columns(KEY_AS_TEXT)


def _spend_before(dataset: Dataset, query: Query) -> pl.DataFrame:
    if not (earlier := _known_period_before(dataset, query)):
        return pl.DataFrame(schema={"key": pl.String, "before": pl.Float64})
    rows = grouped(
        _spend_by_key(dataset, earlier).collect(), [pl.sum("spend").cast(pl.Float64).alias("before")], query, "before"
    )
    return rows.tail(1) if query.by in PERIODS else rows


def _factors(selection: Selection) -> tuple[float, ...]:
    spend = pl.col(selection.query.measure)
    untiered = (pl.col("units") / pl.col("tier")).filter(pl.col("tier") > 0).sum().alias("untiered")
    figures = (SESSION_COUNT, pl.len(), pl.col("tokens").sum(), untiered, spend.sum().alias("spend"))
    return selection.turns.filter(spend.is_not_null()).select(figures).collect().row(0)


def _levels(sums: tuple[float, ...]) -> dict[str, float | None]:
    """Returns each factor, which is one of these sums over the one before it."""
    steps = zip(FACTORS, pairwise((1, *sums)), strict=True)
    return {name: above / below if below else None for name, (below, above) in steps}


def _spend_by_day(turns: pl.LazyFrame, measure: str, keys: pl.Series, days: Sequence[str]) -> pl.Series:
    """Returns a list for each key, with its spend on each of these days."""
    if not days:
        return pl.Series([[]] * len(keys), dtype=pl.List(pl.Float64))
    spent = collect_streaming(turns.group_by("key", "day").agg(pl.sum(measure).cast(pl.Float64)))
    whole = spent.group_by("day").agg(pl.sum(measure)).with_columns(key=pl.lit(ALL, pl.Categorical))
    across = pl.Series("day", days, pl.Categorical).to_frame()
    every = keys.cast(pl.Categorical).to_frame().join(across, how="cross", maintain_order="left_right")
    filled = every.join(pl.concat([spent, whole], how="diagonal"), on=["key", "day"], how="left", maintain_order="left")
    return filled[measure].fill_null(0).reshape((len(keys), len(days))).arr.to_list()
