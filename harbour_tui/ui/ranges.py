"""The ranges that the dashboard steps through, and what each is called."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query
from harbour_tui.settings.times import midnight

TODAY, ALL_TIME = "today", "all time"
SPANS = {"last 24 h": timedelta(days=1), "last 7 days": timedelta(days=7), "last 30 days": timedelta(days=30)}
WEEK, MONTH = "this week", "this month"
RANGES = (TODAY, "last 24 h", WEEK, "last 7 days", MONTH, "last 30 days", ALL_TIME)
ONE_BACK = {TODAY: "yesterday", WEEK: "last week", MONTH: "last month"}
_RECENT_DAYS = 7
_MOST = 0.5


def named_range(query: Query, name: str) -> Query:
    if name == ALL_TIME:
        return replace(query, since=None, until=None)
    today = query.now.astimezone(query.zone).date()
    if name in (WEEK, MONTH):
        by, key = ("week", str(today - timedelta(today.weekday()))) if name == WEEK else ("month", f"{today:%Y-%m}")
        return within_period(replace(query, since=None, until=None), by, key)
    since = midnight(today, query.zone) if name == TODAY else query.now - SPANS[name]
    return replace(query, since=since, until=midnight(today + timedelta(days=1), query.zone))


def stepped(query: Query, periods: int, length: timedelta | None = None) -> Query:
    """Moves a range by so many periods. Whole days and months stay whole, across a change of clocks too."""
    if not query.since:
        return query
    since, until = (at.astimezone(query.zone) for at in (query.since, query.until or query.now))
    length = length or until - since
    if length.days >= 28 and query.until and all((at.day, at.time()) == (1, time()) for at in (since, until)):
        months = 12 * (until.year - since.year) + until.month - since.month
        if length == until - since:
            start, end = (_months_on(at, periods * months) for at in (since, until))
            return replace(query, since=start.astimezone(UTC), until=end.astimezone(UTC))
    start = since + periods * length
    return replace(query, since=start.astimezone(UTC), until=(start + length).astimezone(UTC))


def within_period(query: Query, by: str, key: str) -> Query:
    """Returns the part of the range that lies in one day, week or month, named as in a report."""
    first = date.fromisoformat(f"{key}-01" if by == "month" else key)
    after = first + timedelta(days={"day": 1, "week": 7, "month": 31}[by])
    since, until = (midnight(day, query.zone) for day in (first, after.replace(day=1) if by == "month" else after))
    return replace(query, since=max(since, query.since or since), until=min(until, query.until or until))


def opening_range(dataset: Dataset, query: Query) -> str:
    """Returns today or, with nothing today, the shortest range that holds most of the last days' spend."""
    turns = Selection.of(dataset, named_range(query, ALL_TIME)).turns.select("at", "units").collect()
    if turns.is_empty() or (turns["at"] >= named_range(query, TODAY).since).any():
        return TODAY
    recent = turns.filter(pl.col("at").dt.date().rank("dense", descending=True) <= _RECENT_DAYS)
    for name in SPANS:
        held = recent.filter(pl.col("at") >= named_range(query, name).since)
        if float(held["units"].sum()) > _MOST * float(recent["units"].sum()):
            return name
    return ALL_TIME


def range_words(query: Query) -> str | None:
    def word(at: datetime, end: bool) -> str:
        local = at.astimezone(query.zone)
        clock = f" {local:%H:%M}" if local.hour or local.minute else ""
        day = local - timedelta(days=1 if end and not clock else 0)
        return _day_name(day, query) + clock

    since, until = (word(at, end) if at else None for at, end in ((query.since, False), (query.until, True)))
    if since and until:
        return since if since == until else f"{since} to {until}"
    return f"since {since}" if since else f"until {until}" if until else None


def days_in_words(query: Query) -> str:
    """Names the days that the range has reached, with weekdays, which tell seven days from a calendar week."""
    if not query.since:
        return ""
    end = max(query.since, min(query.until or query.now, query.now) - timedelta(microseconds=1))
    days = (at.astimezone(query.zone).date() for at in (query.since, end))
    return " to ".join(dict.fromkeys(f"{day:%a} {_day_name(day, query)}" for day in days))


def _day_name(day: date, query: Query) -> str:
    return f"{day.day} {day:%b}" if day.year == query.now.year else f"{day.day} {day:%b %Y}"


def _months_on(first_day: datetime, months: int) -> datetime:
    year, month = divmod(first_day.year * 12 + first_day.month - 1 + months, 12)
    return first_day.replace(year=year, month=month + 1)
