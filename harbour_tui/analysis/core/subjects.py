"""One row of a grouped report, as the sessions behind it."""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, PERIODS
from harbour_tui.analysis.core.measures import phase_shares, phase_spend
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.spend.sessions import with_spend
from harbour_tui.settings.query import Query


class Subject(NamedTuple):
    """Names one row of a grouped report, by its grouping and its key."""

    by: str  # role, repo, ticket, session, day, week or lever
    key: str


EVERYTHING = Subject("", ALL)
_SHORTEST_TREND = timedelta(days=7)


def selection_of(dataset: Dataset, query: Query, subject: Subject) -> Selection:
    """Returns the subject's turns: a whole session whatever the query, or else a part of what the query selects."""
    if subject.by == "session":
        named = dataset.sessions.filter(session=subject.key).sort("turns", "sid", descending=True)
        return Selection(dataset, query, named.head(1))
    return Selection.of(dataset, query).within(*subject)


def sessions_by_spend(selection: Selection) -> pl.DataFrame:
    """Returns the selection's sessions with their spend, keyed by id, the most expensive first."""
    keyed = with_spend(selection).with_columns(*phase_shares(), key="session")
    return keyed.sort("spend", "session", descending=[True, False], nulls_last=True)


def orientation_trend(dataset: Dataset, query: Query, subject: Subject) -> pl.DataFrame:
    """Returns each day's phase shares. A short range is extended back to a week, to have a trend."""
    since = min(query.since, min(query.until or query.now, query.now) - _SHORTEST_TREND) if query.since else None
    selection = selection_of(dataset, replace(query, since=since), EVERYTHING if subject.by in PERIODS else subject)
    days = selection.sums("day", ("phase",), query.measure).group_by("key").agg(phase_spend(query.measure))
    return days.with_columns(phase_shares()).sort("key")
