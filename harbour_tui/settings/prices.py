"""List prices in dollars a million tokens: the bundled table, and the user's additions to it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

BUNDLED_TABLE = Path(__file__).with_name("prices.json")
# Bedrock and Vertex wrap the same names: us.anthropic.claude-opus-4-6-v1:0, claude-sonnet-4-5@20250929.
_HOST_WRAPPING = re.compile(r"^(?:[\w-]+[./])*?(?=claude-)|-v\d+(?::\d+)?$|\[1m\]$")


class Rates(NamedTuple):
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


@dataclass(frozen=True)
class Price:
    """One model's rates from one date on. A turn whose window passes `long_above` pays `long_rates` on everything."""

    pattern: str
    rates: Rates
    since: date = date.min
    fast: bool = False
    long_above: int | None = None
    long_rates: Rates | None = None


@cache
def bundled_prices() -> tuple[Price, ...]:
    return tuple(
        Price(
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
    for table in (tuple(own), bundled_prices()):
        if in_force := [p for p in _prices_of(model, table) if p.fast == fast and p.since <= day]:
            return max(in_force, key=lambda price: price.since)
    return None


@cache
def _prices_of(model: str, table: tuple[Price, ...]) -> list[Price]:
    names = (model.lower(), _HOST_WRAPPING.sub("", model.lower()).replace("@", "-"))
    matching = [price for price in table if any(re.search(price.pattern, name) for name in names)]
    return [price for price in matching if price.pattern == matching[0].pattern]
