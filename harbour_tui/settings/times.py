"""Time zones, and the ways of writing a moment on the command line."""

import re
import warnings
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from harbour_tui.settings.errors import BadUsageError, suggest

_AGO = re.compile(r"(\d{1,5}) ?([mhdw])")
_LOOSE_DATE = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def find_zone(name: str | None) -> ZoneInfo:
    """The named zone, in any letter case; this machine's own if none is named."""
    if name is None:
        return _local_zone()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() in zones:
            return ZoneInfo(zones[name.lower()])
        hint = suggest(name, zones.values())
        hint = hint if hint.startswith("Did") else "Give a name like Europe/London or UTC."
        raise BadUsageError(f"--tz: {name!r} is no time zone. {hint}") from None


def _local_zone() -> ZoneInfo:
    import tzlocal

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (KeyError, ValueError, OSError):
        # A zone with no name, like TZ=XYZ-2: keep its offset. The Etc zones' signs are reversed.
        hours = round((datetime.now().astimezone().utcoffset() or timedelta()) / timedelta(hours=1))
        return ZoneInfo(f"Etc/GMT{-hours:+d}" if hours and -12 <= hours <= 14 else "UTC")


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def parse_moment(text: str, option: str, now: datetime, zone: ZoneInfo, *, end: bool = False) -> datetime:
    """A date, a time, `today`, `yesterday` or a span like `7d`. With `end`, a date stands for the end of that day."""
    word, today = text.strip().lower(), now.astimezone(zone).date()
    word = _LOOSE_DATE.sub(lambda found: f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}", word)
    try:
        if word == "now":
            return now
        if ago := _AGO.fullmatch(word):
            return now - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", word):
            clock = time.fromisoformat(word if word[2] == ":" else f"0{word}")
            return datetime.combine(today, clock, zone).astimezone(UTC)
        day = {"today": today, "yesterday": today - timedelta(days=1)}.get(word)
        if day or len(word) <= len("2026-01-31"):
            return midnight((day or date.fromisoformat(word)) + timedelta(days=end), zone)
        moment = datetime.fromisoformat(word.upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        forms = "a date (2026-11-24), a time (2026-11-24T15:00 or 15:00), today, yesterday, or a span (90m, 24h, 7d)"
        raise BadUsageError(f"{option}: cannot read {text!r}. Give {forms}.") from None
