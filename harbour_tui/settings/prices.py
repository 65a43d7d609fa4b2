"""List prices in dollars a million tokens: the bundled table, and the user's additions to it."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cache
from math import isclose
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

from harbour_tui.settings.model_names import is_regional, plain_name

BUNDLED_TABLE = Path(__file__).with_name("prices.json")
FAST_TIERS = ("fast", "ultrafast")
SERVICE_TIERS = (*FAST_TIERS, "flex")
_REGIONAL_PREMIUM = 1.1
_LONG_CLAUDE_WINDOW = 1_000_000  # of a `[1m]` variant
_FREE = (":free", "-free")  # how hosts end the name of a model that they give away
# What OpenAI's tiers cost, as multiples of the standard rates. pi applies them to models that have no listed rate too.
_OPENAI_MULTIPLES = {2.0: "fast", 2.5: "fast", 0.5: "flex"}


class Rates(NamedTuple):
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    def times(self, factor: float) -> "Rates":
        return Rates(*(rate * factor for rate in self))


@dataclass(frozen=True)
class Price:
    """Holds one model's rates from one date on. A turn whose window passes `long_above` pays only `long_rates`."""

    model: str  # whose rates they are
    pattern: str  # the names that pay them
    rates: Rates
    since: date = date.min
    service_tier: str | None = None  # None is the standard one
    long_above: int | None = None
    long_rates: Rates | None = None
    hours: tuple[time, time] | None = None  # the part of each day (UTC) in which it holds

    def holds_at(self, at: datetime) -> bool:
        return self.since <= at.date() and (not self.hours or self.hours[0] <= at.time() < self.hours[1])


def service_tier_named(word: object) -> str | None:
    """Returns our name for a tier, or None for the standard one. OpenAI and Google also call fast "priority"."""
    return "fast" if word == "priority" else next((tier for tier in SERVICE_TIERS if tier == word), None)


@cache
def split_service_tier(model: str) -> tuple[str, str | None]:
    """Splits `gpt-5.5-fast` into its model and tier. A real name that ends so, like `grok-3-fast`, stays whole."""
    base, _, word = model.rpartition("-")
    if not (base and (tier := service_tier_named(word.lower()))):
        return model, None
    is_listed = bundled_prices_of(model) not in ((), bundled_prices_of(f"{base}-"))  # and not just by how it starts
    return (model, None) if is_listed else (base, tier)


def find_price(model: str, at: datetime, service_tier: str | None = None, own: Sequence[Price] = ()) -> Price | None:
    """Returns the price in force at that time (UTC), the user's own first.

    A tier with no rate costs the standard one, because Codex asks for tiers that a model does not have. It has no price
    if it was certainly served: Claude reports only the speed that it used, and a tier in a name is one that is on sale.
    """
    base, named = split_service_tier(model)
    if named:
        as_named = _in_force(prices_of(model, tuple(own)), at, None)
        return replace(as_named, service_tier=named) if as_named else _find(base, at, named, own)
    price = _find(model, at, service_tier, own)
    if price or not service_tier or "claude" in model.lower():
        return price
    return _find(model, at, None, own)


def changes_by_the_hour(model: str, own: Sequence[Price] = ()) -> bool:
    return any(price.hours for price in (*prices_of(model, tuple(own)), *bundled_prices_of(model)))


def _find(model: str, at: datetime, service_tier: str | None, own: Sequence[Price]) -> Price | None:
    theirs = _in_force(prices_of(model, tuple(own)), at, service_tier)
    return theirs or _in_force(bundled_prices_of(model), at, service_tier)


def _in_force(prices: Sequence[Price], at: datetime, service_tier: str | None) -> Price | None:
    """Returns the last of the prices that hold at that time and tier."""
    return next((p for p in reversed(prices) if p.service_tier == service_tier and p.holds_at(at)), None)


@cache
def prices_of(model: str, own: tuple[Price, ...]) -> tuple[Price, ...]:
    """Returns the user's prices for a model, at all dates and tiers."""

    def matching(name: str) -> tuple[Price, ...]:
        found = [price for price in own if re.search(price.pattern, name)]
        return tuple(price for price in found if price.pattern == found[0].pattern)

    return _by_spelling(model, matching)


@cache
def bundled_prices_of(model: str) -> tuple[Price, ...]:
    """Returns the table's prices for a model, at all dates and tiers."""
    return () if model.lower().endswith(_FREE) else _by_spelling(model, _bundled_matching)


@cache
def _listed_window(model: str) -> int | None:
    listed = _bundled_model(model.lower()) or _bundled_model(plain_name(split_service_tier(model)[0]))
    return listed["window"] if listed else None


def window_limit(model: str, largest_seen: int = 0) -> int | None:
    """Returns the most tokens that a model's window can hold, or None if that is not known.

    A transcript seldom names Claude's `[1m]` variant, but a window that has passed the usual limit shows it.
    """
    limit = _LONG_CLAUDE_WINDOW if model.lower().endswith("[1m]") else _listed_window(model)
    if limit and limit < largest_seen and plain_name(model).startswith("claude-"):
        limit = _LONG_CLAUDE_WINDOW
    return limit if limit and largest_seen <= limit else None


def bundled_models() -> list[str]:
    return [model["model"] for model in _bundled_table()]


@cache
def release_dates() -> dict[str, date | None]:
    """Returns the day on which each model of the table came out, where the table says."""
    return {m["model"]: date.fromisoformat(m["released"]) if "released" in m else None for m in _bundled_table()}


def _by_spelling(model: str, matching: Callable[[str], tuple[Price, ...]]) -> tuple[Price, ...]:
    """Returns the prices for a model's very spelling as they stand, or else those for its plain name."""
    if as_spelt := matching(model.lower()):
        return as_spelt
    prices = matching(plain_name(model))
    return tuple(map(_regional, prices)) if is_regional(model) else prices


@cache
def _bundled_table() -> list[dict[str, Any]]:
    models: list[dict[str, Any]] = json.loads(BUNDLED_TABLE.read_bytes())["models"]
    return models


def _bundled_model(name: str) -> dict[str, Any] | None:
    # Compiling every pattern would slow the status line, so each has a word that any name it matches must hold.
    return next((m for m in _bundled_table() if m["word"] in name and re.search(m["pattern"], name)), None)


def _bundled_matching(name: str) -> tuple[Price, ...]:
    model = _bundled_model(name)
    return tuple(_bundled_price(model, price) for price in model["prices"]) if model else ()


def _bundled_price(model: dict[str, Any], price: dict[str, Any]) -> Price:
    hours = price.get("hours")
    return Price(
        model["model"],
        model["pattern"],
        Rates(*price["rates"]),
        date.fromisoformat(price["since"]) if "since" in price else date.min,
        price.get("service_tier"),
        price.get("long_above"),
        Rates(*price["long_rates"]) if "long_rates" in price else None,
        (time.fromisoformat(hours[0]), time.fromisoformat(hours[1])) if hours else None,
    )


def _regional(price: Price) -> Price:
    long_rates = price.long_rates.times(_REGIONAL_PREMIUM) if price.long_rates else None
    return replace(price, rates=price.rates.times(_REGIONAL_PREMIUM), long_rates=long_rates)


def service_tier_in_name(model: str) -> str | None:
    """Returns the tier at the end of a model's id, if the rest of the id is a model that is sold at that tier."""
    base, tier = split_service_tier(model)
    return tier if tier and any(price.service_tier == tier for price in bundled_prices_of(base)) else None


def service_tier_costing(model: str, counts: Sequence[int], cost: float) -> str | None:
    """Returns the tier at which the counts, in the order of `Rates`, come to the cost that the agent recorded.

    The rates of any date will do, since the agent's own table may be older or newer than the turn.
    """
    listed = [
        (price.service_tier, sum(map(mul, counts, rates)) / 1e6)
        for price in bundled_prices_of(model)
        for rates in filter(None, (price.rates, price.long_rates))
    ]
    standard = [total for tier, total in listed if tier is None]
    multiples = _OPENAI_MULTIPLES.items() if "gpt-" in model else ()
    listed += [(tier, total * multiple) for multiple, tier in multiples for total in standard]
    # The standard rates come first in the table, so they win a tie.
    return next((tier for tier, total in listed if isclose(total, cost, rel_tol=1e-4)), None)
