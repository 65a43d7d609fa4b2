"""The lines of the settings file that would give a model its price or its tier."""

import json
import re
from collections.abc import Collection
from itertools import takewhile

from harbour_tui.settings.model_names import plain_name
from harbour_tui.settings.prices import bundled_models, bundled_prices_of, split_service_tier

# Most of an agent's tokens are read from the cache, and makers differ widely in what that costs.
_RATES = ("input = PRICE", "output = PRICE", "cache_read = PRICE")


def price_lines(model: str, service_tiers: Collection[str | None]) -> list[str]:
    """Returns `like` its nearest relative in the table, or else rates to fill in for the tiers that its turns used."""
    heading = f"[prices.{_key(model)}]"
    if split_service_tier(model)[1]:
        return [heading, *_RATES]
    tiers = sorted({tier for tier in service_tiers if tier})
    if not bundled_prices_of(model) and (relative := _nearest_relative(plain_name(model), tiers)):
        return [heading, f"like = {json.dumps(relative)}"]
    return [heading, *_RATES, *(f"{tier} = {{ {', '.join(_RATES)} }}" for tier in tiers)]


def tier_line(model: str) -> str:
    return f"{_key(model)} = 1"


def _key(model: str) -> str:
    return json.dumps(plain_name(model), ensure_ascii=False)


def _nearest_relative(name: str, tiers: Collection[str]) -> str | None:
    """Returns the newest of the models whose names start most like it. Two words in common make a family."""

    def shared(other: str) -> int:
        pairs = zip(re.split(r"[-.]", name), re.split(r"[-.]", other), strict=False)
        return sum(takewhile(bool, (ours == theirs for ours, theirs in pairs)))

    family = (other for other in bundled_models() if shared(other) >= 2)
    able = (one for one in family if {price.service_tier for price in bundled_prices_of(one)} >= {None, *tiers})
    return max(able, key=lambda one: (shared(one), one), default=None)
