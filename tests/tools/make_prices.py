"""Write the bundled price table from genai-prices: `python -m tests.tools.make_prices`."""

import json
import re
from importlib.metadata import version

from genai_prices import types
from genai_prices.data import providers

from harbour_tui.settings.prices import BUNDLED_TABLE

KINDS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")


def pattern(clause):
    match clause:
        case types.ClauseOr():
            return "|".join(map(pattern, clause.or_))
        case types.ClauseEquals():
            return f"^{re.escape(clause.equals)}$"
        case types.ClauseStartsWith():
            return f"^{re.escape(clause.starts_with)}"
        case types.ClauseContains():
            return re.escape(clause.contains)
        case types.ClauseRegex():
            return clause.regex
    raise ValueError(f"no translation for {clause!r}")


def entry(prices, constraint=None, **flags):
    rates = [getattr(prices, kind) for kind in KINDS]
    if constraint:
        flags["since"] = constraint.start_date.isoformat()
    if not isinstance(rates[0], types.TieredPrices):
        return {"rates": [float(rate) for rate in rates], **flags}
    (tier,) = rates[0].tiers
    return {
        "rates": [float(rate.base) for rate in rates],
        "long_above": tier.start,
        "long_rates": [float(rate.tiers[0].price) for rate in rates],
        **flags,
    }


def cached_models():
    """Anthropic's models that have prompt caching, which Claude Code needs."""
    (anthropic,) = (provider for provider in providers if provider.id == "anthropic")
    return [m for m in anthropic.models if isinstance(m.prices, list) or getattr(m.prices, "cache_read_mtok", None)]


def table():
    lines = []
    for model in cached_models():
        dated = model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]
        prices = [entry(price.prices, price.constraint) for price in dated]
        fast = [variant for variant in model.price_variants or [] if variant.when == {"speed": "fast"}]
        prices += [entry(variant.prices, variant.constraint, fast=True) for variant in fast]
        lines.append(json.dumps({"model": model.id, "pattern": pattern(model.match), "prices": prices}))
    source = f"genai-prices {version('genai-prices')} (MIT), by Pydantic"
    return f'{{"source": "{source}", "models": [\n' + ",\n".join(lines) + "\n]}\n"


if __name__ == "__main__":
    BUNDLED_TABLE.write_text(table(), encoding="utf-8")
