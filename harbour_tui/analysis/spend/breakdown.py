"""What lies behind the rows of a grouping: their spend over time, their main session, and their parts."""

from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.groups import largest_first, value_of
from harbour_tui.analysis.core.measures import collect_streaming, stably_rounded
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_keys import KEY_AS_TEXT, QUARTER_HOUR

_STEPS = (("1h", timedelta(days=3)), ("1d", timedelta(days=70)), ("1w", timedelta(weeks=70)), ("1mo", timedelta.max))


class GroupsOverTime(NamedTuple):
    """Holds the spend by key, in even steps from the first turn to the last."""

    every: str  # 1h, 1d, 1w or 1mo
    starts: list[datetime]  # on the wall clock
    spend: pl.DataFrame  # key, start, spend


def parts(selection: Selection, by: str) -> pl.DataFrame:
    """Returns each group's `key`, `spend` and `unpriced_turns`, largest first."""
    rows = selection.sums(by, (), selection.query.measure)
    return largest_first(rows.select("key", spend=selection.query.measure, unpriced_turns="unpriced_turns"), "spend")


def main_sessions(selection: Selection, by: str) -> pl.DataFrame:
    """Returns, for each `key`, the row of the session that spent most on it."""
    if by == "session" and not selection.sessions["session"].is_duplicated().any():
        return selection.sessions.with_columns(key=value_of(by))
    spent = selection.categorised(by).group_by("key", "sid").agg(spend=pl.col(selection.query.measure).sum())
    largest = spent.sort(stably_rounded(pl.col("spend")), "sid").unique("key", keep="last").select(KEY_AS_TEXT, "sid")
    return largest.join(selection.candidates.lazy(), on="sid").collect()


def over_time(selection: Selection, by: str) -> GroupsOverTime:
    query = selection.query
    first, last = selection.turns.select(first=pl.min("at"), last=pl.max("at")).collect().row(0)
    every = next(name for name, longest in _STEPS if not first or last - first <= longest)
    start = pl.col("at").dt.convert_time_zone(query.zone.key).dt.replace_time_zone(None).dt.truncate(every)
    quarters = selection.categorised(by).group_by("key", QUARTER_HOUR).agg(pl.sum(query.measure))
    steps = quarters.group_by("key", start=start).agg(spend=pl.sum(query.measure))
    spend = collect_streaming(steps.with_columns(KEY_AS_TEXT))
    starts = pl.datetime_range(pl.min("start"), pl.max("start"), every)
    return GroupsOverTime(every, spend.select(starts).to_series().to_list() if first else [], spend)
