"""What the range has cost, who spent it and when. Every sum is of the turns made in the range."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import group_key, grouped
from harbour_tui.analysis.core.measures import ESTIMATES, NOT_RECORDED, phase_shares, phase_spend, total, totals_by
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import TIME
from harbour_tui.settings.query import MEASURES, Query
from harbour_tui.settings.times import midnight

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_UNPRICED = pl.col("unpriced_turns").sum()
_STEPS = [
    *(timedelta(minutes=minutes) for minutes in (1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720)),
    *(_DAY * days for days in (1, 7, 28)),
]


def spent_in_range(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Sums the range's turns by session, model and phase, which leaves few enough rows to regroup at once."""
    turns = Selection.of(dataset, query).turns
    return totals_by(turns, ("sid", "model", "phase"), *MEASURES, *ESTIMATES).collect()


def spend_by(dataset: Dataset, spent: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Returns the spend by model, person, role or repo, as in the usage report."""
    labels = dataset.sessions.select("sid", "person", "role", "repo")
    rows = spent.join(labels, on="sid").with_columns(group_key(query))
    return grouped(rows, [total(query.measure), _UNPRICED], query, query.measure)


def range_totals(spent: pl.DataFrame, query: Query) -> dict[str, Any]:
    sums = map(total, (*MEASURES, *ESTIMATES))
    figures = spent.lazy().select(*phase_spend(query.measure), *sums, _UNPRICED, sessions=pl.col("sid").n_unique())
    return figures.with_columns(*phase_shares(), NOT_RECORDED).collect().row(0, named=True)


def spend_projection(dataset: Dataset, spend: float | None, query: Query) -> dict[str, float | None]:
    """Returns the spend of the `last_hour`, whatever the range.

    Where the range is today, `on_course` is what its `spend` comes to if the last hour's pace holds until midnight.
    """
    now = query.now
    past_hour = Selection.of(dataset, replace(query, since=now - _HOUR, until=None)).turns
    last_hour = past_hour.filter(pl.col("at") <= now).select(total(query.measure)).collect().item()
    today = now.astimezone(query.zone).date()
    begins, ends = (midnight(day, query.zone) for day in (today, today + _DAY))
    is_today = query.since == begins and (query.until is None or query.until >= now)
    if not (last_hour and is_today) or spend is None:
        return {"last_hour": last_hour, "on_course": None}
    return {"last_hour": last_hour, "on_course": spend + last_hour * ((ends - now.astimezone(UTC)) / _HOUR)}


@dataclass(frozen=True, eq=False)
class SpendOverTime:
    """Holds the range's spend by phase, in even steps of time."""

    start: datetime  # on the wall clock, without a zone, so that days begin at midnight across a change of time
    step: timedelta
    count: int
    spend: pl.DataFrame  # step, phase, spend


def spend_over_time(dataset: Dataset, query: Query, most_steps: int) -> SpendOverTime:
    """Sums the spend in steps from the first turn, or an hour ago if earlier, to now or the range's end."""
    turns = Selection.of(dataset, query).turns.select("at", "phase", spend=query.measure).collect()
    first = turns.select(pl.col("at").min()).item()
    last = min(query.now, query.until - timedelta.resolution) if query.until else query.now
    earliest = min(first or last, last - _HOUR)
    begins, ends = (moment.astimezone(query.zone).replace(tzinfo=None) for moment in (earliest, last))
    span = max(ends - begins, _HOUR)  # when the clocks go back, an hour ago reads the same as now
    step = next(
        (step for step in _STEPS if span / step + 1 <= most_steps),
        timedelta(days=span.days // max(1, most_steps - 1) + 1),
    )
    day = datetime.combine(begins.date(), datetime.min.time())
    start = day + (begins - day) // step * step
    # Only the edges are put on the wall clock: there are far fewer of them than of turns.
    count = (begins + span - start) // step + 1
    edges = [(start + step * at).replace(tzinfo=query.zone).astimezone(UTC) for at in range(1, count)]
    steps = pl.Series(edges, dtype=TIME).sort().search_sorted(turns["at"], side="right").cast(pl.Int64)
    spend = turns.with_columns(step=steps).group_by("phase", "step").agg(pl.col("spend").sum())
    return SpendOverTime(start, step, count, spend)
