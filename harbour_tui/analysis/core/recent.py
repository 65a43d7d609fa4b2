"""What is usual is judged by recent sessions, so that a year of history neither dulls it nor has to be loaded."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.frames.tables import among, overlaps
from harbour_tui.settings.query import Query

RECENT_PERIOD = timedelta(weeks=5)
COMPARABLE_PERIOD = timedelta(days=14)  # before that, the repo and the agent were not the same


def recent_since(started: pl.Series, now: datetime) -> datetime:
    """Returns when the recent period begins. It counts back from the latest start, so a long break leaves some."""
    latest = started.filter(started <= now).max()
    return (latest if isinstance(latest, datetime) else now) - RECENT_PERIOD


def recent_sessions(dataset: Dataset, now: datetime) -> pl.DataFrame:
    return dataset.sessions.filter(pl.col("last_at") >= recent_since(dataset.sessions["started"], now))


def sessions_on_same_tickets(
    dataset: Dataset, ranges: Sequence[tuple[datetime | None, datetime | None]]
) -> tuple[set[int], set[int]]:
    """Returns all sessions of the tickets worked on in these ranges, then those of their repos' ticketless work."""
    times = dataset.frames.times()
    ran = times.filter(pl.any_horizontal(overlaps(*each) for each in ranges))["sid"]
    work = pl.concat(rows.select("sid", "ticket") for rows in (dataset.sessions, dataset.beats))
    related = work.filter(pl.col("ticket").is_in(pl.col("ticket").filter(among(ran)).implode()))
    has_none = among(dataset.no_tickets, "ticket")
    return set(related.filter(~has_none)["sid"]), set(related.filter(has_none)["sid"])


def recent_or_in_range(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the sessions from the start of the range on, and the recent ones, whatever the filters."""
    if query.since is None:
        return dataset.sessions
    since = min(query.since, recent_since(dataset.sessions["started"], query.now))
    return dataset.sessions.filter(pl.col("last_at") >= since)
