"""Works out a turn's service tier where the agent has no field for it."""

from collections.abc import Sequence
from math import isclose
from operator import mul

from harbour_tui.settings.prices import bundled_prices_of, split_service_tier

# What OpenAI's tiers cost, as multiples of the standard rates. pi applies them to models that have no listed rate too.
_OPENAI_MULTIPLES = {2.0: "fast", 2.5: "fast", 0.5: "flex"}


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
