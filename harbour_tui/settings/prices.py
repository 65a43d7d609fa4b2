"""List prices in dollars a million tokens: the bundled table, and the user's additions to it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harbour_tui.settings.model_names import is_regional, plain_name

BUNDLED_TABLE = Path(__file__).with_name("prices.json")
_REGIONAL_PREMIUM = 1.1
FAST_TIERS = ("fast", "ultrafast")
SERVICE_TIERS = (*FAST_TIERS, "flex")


def service_tier_named(word: object) -> str | None:
    """Our name for a maker's tier, which is None for the standard one. OpenAI and Google also call fast "priority"."""
    return "fast" if word == "priority" else next((tier for tier in SERVICE_TIERS if tier == word), None)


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
    """One model's rates from one date on. A turn whose window passes `long_above` pays `long_rates` on everything."""

    model: str  # whose rates they are
    pattern: str  # the names that pay them
    rates: Rates
    since: date = date.min
    fast: bool = False
    long_above: int | None = None
    long_rates: Rates | None = None


@cache
def bundled_prices() -> tuple[Price, ...]:
    return tuple(
        Price(
            model["model"],
            model["pattern"],
            Rates(*price["rates"]),
            date.fromisoformat(price["since"]) if "since" in price else date.min,
            price.get("fast", False),
            price.get("long_above"),
            Rates(*price["long_rates"]) if "long_rates" in price else None,
        )
        for model in json.loads(BUNDLED_TABLE.read_bytes())["models"]
        for price in model["prices"]
    )


def find_price(model: str, day: date, fast: bool, own: Sequence[Price] = ()) -> Price | None:
    """The price in force that day, the user's own first. Fast mode with no listed rate has no price."""
    for prices in (prices_of(model, tuple(own)), bundled_prices_of(model)):
        if in_force := [p for p in prices if p.fast == fast and p.since <= day]:
            return max(in_force, key=lambda price: price.since)
    return None


@cache
def bundled_prices_of(model: str) -> tuple[Price, ...]:
    """Hashing the whole table for `prices_of` costs more than the rest of pricing a day."""
    return prices_of(model, bundled_prices())


@cache
def prices_of(model: str, table: tuple[Price, ...]) -> tuple[Price, ...]:
    """Its prices at all dates and speeds. A price for the very spelling comes first, and is taken as it stands."""
    if as_spelt := _matching(model.lower(), table):
        return as_spelt
    prices = _matching(plain_name(model), table)
    return tuple(map(_regional, prices)) if is_regional(model) else prices


def _matching(name: str, table: tuple[Price, ...]) -> tuple[Price, ...]:
    matching = [price for price in table if re.search(price.pattern, name)]
    return tuple(price for price in matching if price.pattern == matching[0].pattern)


def _regional(price: Price) -> Price:
    long_rates = price.long_rates.times(_REGIONAL_PREMIUM) if price.long_rates else None
    return replace(price, rates=price.rates.times(_REGIONAL_PREMIUM), long_rates=long_rates)
