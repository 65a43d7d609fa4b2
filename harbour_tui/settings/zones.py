"""Finds a time zone. It is always one with a name, since polars takes no other."""

import os
import re
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from harbour_tui.errors import BadUsageError

_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)
_EXAMPLE = "a name like Europe/London or UTC"
# Dozens of zones share each abbreviation and each set of rules. These are the ones to name first.
_WELL_KNOWN = (
    *("America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Halifax"),
    *("America/Anchorage", "Pacific/Honolulu", "Europe/London", "Europe/Paris", "Europe/Athens", "Europe/Moscow"),
    *("Africa/Lagos", "Africa/Johannesburg", "Africa/Nairobi", "Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"),
    *("Asia/Karachi", "Asia/Kathmandu", "Asia/Jakarta", "Asia/Shanghai", "Asia/Hong_Kong", "Asia/Manila", "Asia/Seoul"),
    *("Asia/Tokyo", "Australia/Perth", "Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland"),
)


def find_zone(name: str | None) -> ZoneInfo:
    """Returns a zone by its name, its city or its offset, or this machine's own if none is named."""
    if name is None:
        return _local_zone()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return _zone_meant(name.strip())


def abbreviations(zone: ZoneInfo) -> set[str | None]:
    return {moment.astimezone(zone).tzname() for moment in _past_year()}


def _zone_meant(typed: str) -> ZoneInfo:
    if offset := _OFFSET.fullmatch(typed):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if zone := _zone_like(timezone(-ahead if offset[1] == "-" else ahead)):
            return zone
        raise BadUsageError(f"--tz: no time zone keeps the offset {typed} all year. Give {_EXAMPLE}.")
    word, names = typed.lower().replace(" ", "_"), sorted(available_timezones())
    meant = [name for name in names if name.lower() == word] or [name for name in names if _city(name) == word]
    if len({tuple(_offsets(ZoneInfo(name))) for name in meant}) == 1:
        return ZoneInfo(meant[-1])
    meant = meant or _abbreviated(typed.upper()) or _misspelt(word, names)
    hint = f"Did you mean {' or '.join(meant)}?" if meant else f"Give {_EXAMPLE}, or an offset like UTC+2."
    raise BadUsageError(f"--tz: {typed!r} is no time zone. {hint}")


def _city(name: str) -> str:
    return name.rpartition("/")[2].lower()


def _abbreviated(letters: str) -> list[str]:
    spellings = {letters, letters.removesuffix("T") + "ST"}  # PT is PST or PDT
    return [name for name in _WELL_KNOWN if spellings & abbreviations(ZoneInfo(name))]


def _misspelt(word: str, names: list[str]) -> list[str]:
    places = {_city(name): name for name in names if "/" in name and not name.startswith("Etc/")}
    return [places[city] for city in get_close_matches(_city(word), places, n=1, cutoff=0.8)]


def _local_zone() -> ZoneInfo:
    import tzlocal

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            name = tzlocal.get_localzone_name()
        # tzlocal passes over a TZ that is a rule and not a name, like IST-5:30.
        if name and (os.environ.get("TZ", name).lstrip(":") == name or _offsets(ZoneInfo(name)) == _offsets(None)):
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    if zone := _zone_like(None):
        return zone
    clock = f"TZ={os.environ['TZ']}" if "TZ" in os.environ else "this machine's clock"
    raise BadUsageError(f"No time zone keeps the same time as {clock}. Give --tz {_EXAMPLE}.")


def _zone_like(clock: tzinfo | None) -> ZoneInfo | None:
    """Returns a named zone that agreed with the clock on each day of the past year. None is this machine's clock."""
    wanted = _offsets(clock)
    return next((zone for zone in map(ZoneInfo, _plainest_first()) if _offsets(zone) == wanted), None)


def _plainest_first() -> Iterator[str]:
    yield "UTC"
    yield from (f"Etc/GMT{hours:+}" for hours in range(-14, 13))
    yield from _WELL_KNOWN
    yield from sorted(name for name in available_timezones() if "/" in name)


def _offsets(clock: tzinfo | None) -> list[timedelta | None]:
    return [moment.astimezone(clock).utcoffset() for moment in _past_year()]


def _past_year() -> list[datetime]:
    today = datetime.now(UTC).replace(hour=12, minute=0, second=0)
    return [today - timedelta(days=days) for days in range(366)]
