"""What the status line, the hook and the dashboard say alike of a cache and a quota."""

from datetime import UTC, datetime, timedelta, tzinfo

from harbour_tui.agents.host_records import CachedPrompt
from harbour_tui.settings.model import Settings
from harbour_tui.settings.prices import find_price
from harbour_tui.text.numbers import duration

_DAY_SECONDS, _WEEK_MINUTES = 86_400, 10_080
_LEAST_ELAPSED = 0.05  # of a window, before its pace means anything


def rewrite_cost(cache: CachedPrompt, settings: Settings, now: float) -> float | None:
    """Returns what writing the prompt to the cache again costs, at list price."""
    price = find_price(cache.model, datetime.fromtimestamp(now, UTC), "fast" if cache.fast else None, settings.prices)
    if not price or not cache.tokens:
        return None
    rates = price.long_rates if price.long_rates and cache.tokens > (price.long_above or 0) else price.rates
    return cache.tokens * (rates.cache_write_1h if cache.is_long else rates.cache_write) / 1e6


def runs_out_at(window_minutes: int, used_pct: float, resets_at: float | None, now: float) -> float | None:
    """Returns when a quota is used up at its mean pace so far, or None if it resets first or it is too soon to say."""
    if resets_at is None or not 0 < used_pct < 100:
        return None
    elapsed = now - (resets_at - window_minutes * 60)
    at = now + elapsed * (100 - used_pct) / used_pct
    return at if elapsed >= _LEAST_ELAPSED * window_minutes * 60 and at < resets_at else None


def window_name(minutes: int) -> str:
    return "week" if abs(minutes - _WEEK_MINUTES) <= 1 else duration(timedelta(minutes=minutes))


def time_of_day(at: float, now: float, zone: tzinfo | None = None) -> str:
    """Returns a time of day, since a countdown would be wrong until the line is next drawn."""
    return f"{datetime.fromtimestamp(at, zone):{'%H:%M' if abs(at - now) < _DAY_SECONDS * 0.75 else '%a %H:%M'}}"
