"""One side of a comparison, as it is typed: FROM..TO, GROUP=VALUE, or else a path."""

import os
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from harbour_tui.errors import BadUsageError
from harbour_tui.settings.query import ACTION_GROUPS, PERIODS, SESSION_GROUPS, WORK_GROUPS, Query
from harbour_tui.settings.times import midnight, parse_moment

_GROUPS = (*SESSION_GROUPS, *WORK_GROUPS, *ACTION_GROUPS, *PERIODS)


class SideQuery(NamedTuple):
    query: Query
    group: str | None = None  # that it is one row of, unless it is a period


def parse_side(option: str, side: str, query: Query) -> SideQuery | None:
    """Returns what a side selects, or None for a path. The query's range and filters narrow it further."""
    if os.path.exists(os.path.expanduser(side)):
        return None
    group, equals, value = (part.strip() for part in side.partition("="))
    if equals and group.isalpha():
        return _group(option, group.lower(), value, query)
    start, dots, end = side.partition("..")
    if start[-1:] in ("/", "\\") or end[:1] in ("/", "\\"):
        return None
    if not dots:
        try:
            parse_moment(side, option, query.now, query.zone)
        except BadUsageError:
            return None
        raise BadUsageError(f"{option} {side} is no folder. A period is FROM..TO, like {side}.. or {side}..{side}")
    since = parse_moment(start, option, query.now, query.zone) if start else None
    until = parse_moment(end, option, query.now, query.zone, end=True) if end else None
    if since and until and since >= until:
        raise BadUsageError(f"{option} {side}: {start} is not before {end}.")
    return _period(query, since, until)


def _group(option: str, group: str, value: str, query: Query) -> SideQuery:
    if group not in _GROUPS:
        raise BadUsageError(f"{option}: {group} is no group. Give one of {', '.join(_GROUPS)}.")
    if not value:
        raise BadUsageError(f"{option}: {group}= has no value. `report usage --by {group}` lists them.")
    if group in PERIODS:
        day = parse_moment(value, option, query.now, query.zone).astimezone(query.zone).date()
        first = {"day": day, "week": day - timedelta(days=day.weekday()), "month": day.replace(day=1)}[group]
        end = first + timedelta(days={"day": 1, "week": 7, "month": 31}[group])
        end = end.replace(day=1) if group == "month" else end
        return _period(query, midnight(first, query.zone), midnight(end, query.zone))
    if (narrowed := getattr(query, group)) and narrowed.lower() != value.lower():
        raise BadUsageError(f"{option}: {group}={value} is outside the filter on {group} {narrowed}. Drop the filter.")
    wanted: dict[str, Any] = {group: value}
    return SideQuery(replace(query, **wanted), group)


def _period(query: Query, since: datetime | None, until: datetime | None) -> SideQuery:
    since = max(filter(None, (since, query.since)), default=None)
    return SideQuery(replace(query, since=since, until=min(filter(None, (until, query.until)), default=None)))
