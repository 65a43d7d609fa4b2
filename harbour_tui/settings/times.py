"""The ways of writing a moment on the command line."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from harbour_tui.errors import BadUsageError
from harbour_tui.settings.zones import abbreviations

_SPAN = re.compile(r"(?:last |past )?(\d{1,5}) ?([a-z]+)(?: ago)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_CLOCK = re.compile(r"\d\d?(:\d\d|(\.\d\d)? ?[AP]M)")
_MINUTES = {
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60),
    **dict.fromkeys(("d", "day", "days"), 24 * 60),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7 * 24 * 60),
}
_MONTHS = {
    **dict.fromkeys(("M", "mo", "mos", "month", "months"), 1),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years"), 12),
}
_FORMS = (
    "a date (2026-11-24), a month (2026-11), a time (2026-11-24T15:00 or 15:00), today, yesterday, "
    "this or last week or month, or a span (90m, 24h, 7d, 3mo)"
)


class _AmbiguousError(ValueError):
    """Signals that the text is a date or a time, but could be more than one."""


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def parse_moment(text: str, option: str, now: datetime, zone: ZoneInfo, *, end: bool = False) -> datetime:
    """Parses a date, a month, a time, or a span ago like `7d`. With `end`, a date or a month stands for its end."""
    words = " ".join(text.split())
    try:
        moment = (
            now
            if words.lower() == "now"
            else _parse_time_ago(words, now, zone) or _parse_calendar_time(words, now, zone, end)
        )
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except _AmbiguousError as error:
        raise BadUsageError(f"{option}: {text!r} is ambiguous. {error}") from None
    except (ValueError, ArithmeticError):
        raise BadUsageError(f"{option}: cannot read {text!r}. Give {_FORMS}.") from None


def _parse_time_ago(words: str, now: datetime, zone: ZoneInfo) -> datetime | None:
    if not (span := _SPAN.fullmatch(words)):
        return None
    count, unit = int(span[1]), span[2] if span[2] == "M" else span[2].lower()
    if unit in _MONTHS:
        return _add_months(now.astimezone(zone), -count * _MONTHS[unit])
    return now - timedelta(minutes=count * _MINUTES[unit]) if unit in _MINUTES else None


def _add_months(moment: datetime, months: int) -> datetime:
    from dateutil.relativedelta import relativedelta

    return moment + relativedelta(months=months)


def _parse_calendar_time(words: str, now: datetime, zone: ZoneInfo, end: bool) -> datetime:
    today = now.astimezone(zone).date()
    if period := re.fullmatch(r"(this|last)[ -](week|month)", words.lower()):
        steps = (1 if end else 0) - (1 if period[1] == "last" else 0)
        if period[2] == "week":
            return midnight(today + timedelta(days=-today.weekday(), weeks=steps), zone)
        return _add_months(datetime(today.year, today.month, 1), steps)
    words = words.upper().replace("TODAY", str(today)).replace("YESTERDAY", str(today - timedelta(days=1)))
    words = _YEAR_FIRST.sub(lambda found: f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}", words)
    with suppress(ValueError):
        if len(words) <= len("2026-01-31"):
            return midnight(date.fromisoformat(words) + timedelta(days=1 if end else 0), zone)
        return datetime.fromisoformat(words)
    if _YEAR_FIRST.match(words):
        date.fromisoformat(words[:10])  # dateutil would swap the parts of 2026-13-01 to make it a date
    return _parse_free_form(words, today, zone, end)


def _parse_free_form(words: str, today: date, zone: ZoneInfo, end: bool) -> datetime:
    # dateutil fills in what is left out, so a part was given if it comes out the same from two defaults.
    first, second = (_read(words, zone, default) for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 31, 1)))
    has_year, has_month, has_time = first.year == second.year, first.month == second.month, first.hour == second.hour
    has_day = first.day == second.day
    if has_time and not (has_year or has_month or has_day) and _CLOCK.match(words):
        return datetime.combine(today, first.timetz())
    if not has_month or words.isdigit() or (has_time and not (has_day and _CLOCK.search(words))):
        raise ValueError(words)
    moment = _read(words, zone, default := datetime(today.year, 1, 1))
    if not _YEAR_FIRST.match(words):
        others = (_read(words, zone, default, dayfirst=True), _read(words, zone, default, yearfirst=True))
        if len(days := sorted({str(reading.date()) for reading in (moment, *others)})) > 1:
            raise _AmbiguousError(f"Write {' or '.join(days)}.")
    if not has_year and moment.date() > today:
        raise _AmbiguousError("Add the year.")
    if has_time or not end:
        return moment
    return moment + timedelta(days=1) if has_day else _add_months(moment, 1)


def _read(words: str, zone: ZoneInfo, default: datetime, dayfirst: bool = False, yearfirst: bool = False) -> datetime:
    from dateutil.parser import parse

    def zone_of(letters: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if letters and letters not in abbreviations(zone):
            raise _AmbiguousError(f"In place of {letters}, write an offset like +02:00, or give --tz.")
        return zone

    words = re.sub(r"(UTC|GMT) ?(?=[+-])", "", words)  # dateutil takes GMT+2 to be behind Greenwich
    return parse(words, default=default, tzinfos=zone_of, dayfirst=dayfirst, yearfirst=yearfirst)
