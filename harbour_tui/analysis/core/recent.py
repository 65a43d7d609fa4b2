"""What is usual is judged by recent sessions, so that a year of history neither dulls it nor has to be loaded."""

from datetime import datetime, timedelta

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

RECENT = timedelta(weeks=5)


def recent_since(started: pl.Series, now: datetime) -> datetime:
    """Counted back from the latest of these starts, so that a long break leaves some."""
    latest = started.filter(started <= now).max()
    return (latest if isinstance(latest, datetime) else now) - RECENT


def recent_sessions(dataset: Dataset, now: datetime) -> pl.DataFrame:
    return dataset.sessions.filter(pl.col("last_at") >= recent_since(dataset.sessions["started"], now))


def on_same_tickets(dataset: Dataset, since: datetime, until: datetime | None) -> set[int]:
    """Every session of any ticket that was worked on in this time."""
    ran = dataset.sessions.filter(pl.col("last_at") >= since, pl.col("started") <= until if until else True)
    work = pl.concat(rows.select("sid", "ticket") for rows in (dataset.sessions, dataset.beats))
    tickets = work.filter(among(ran["sid"]))["ticket"].drop_nulls()
    return set(work.filter(among(set(tickets) - dataset.no_tickets, "ticket"))["sid"])


def recent_or_in_range(dataset: Dataset, query: Query) -> pl.DataFrame:
    """The sessions from the start of the range on, and the recent ones, whatever the filters."""
    if query.since is None:
        return dataset.sessions
    since = min(query.since, recent_since(dataset.sessions["started"], query.now))
    return dataset.sessions.filter(pl.col("last_at") >= since)
