"""Write the bundled price table from genai-prices: `python -m tests.tools.make_prices`."""

import json
import re
from importlib.metadata import version

from genai_prices import types
from genai_prices.data import providers

from harbour_tui.settings.prices import BUNDLED_TABLE, service_tier_named

# By provider, the models that it makes. Hosts' prices for others' models are left out, since a name does not say who
# served it. Claude Code needs prompt caching, which came with Claude 3.
WANTED = {
    "anthropic": r"claude-(?!2|v1)",
    "openai": r"gpt-(?!3)|codex-|o\d|chatgpt-",
    "google": r"gem(?:ini|ma)-(?!1|pro|flash-1)",
    "moonshotai": r"",
    "x-ai": r"",
    "deepseek": r"",
    "mistral": r"(?!deepseek|zai)",
    "zai": r"",
    "zhipuai": r"",
    "minimax": r"",
    "meta": r"",
    "cohere": r"",
    "perplexity": r"sonar|pplx-|r1-",
    "cursor": r"composer-",
    "arcee": r"trinity-",
    "typesafe": r"",
    "aws": r"(?:\w+\.)?amazon\.",
    "azure": r"phi-",
    "github-copilot": r"mai-",
    "cloudflare": r"@cf/cloudflare/",
}
NOT_FOR_CODE = (
    r"image|tts|live|transcribe|search|healthcare|law|audio|realtime|voice|voxtral|sonic|embed|rerank|ocr|banana|:free"
)

# What Anthropic's price list and release notes give, and genai-prices lacks.
FAST_OPUS_4 = {"rates": [30.0, 150.0, 3.0, 37.5, 60.0], "service_tier": "fast"}
PAST_FAST_RATES = {"claude-opus-4-6": FAST_OPUS_4, "claude-opus-4-7": FAST_OPUS_4}
EARLIER_RATES = {"claude-sonnet-5-5": ([2.0, 10.0, 0.2, 2.5, 4.0], "2026-10-07")}  # and the day that they ended
# An alias such as `haiku` means a new model from its day of release.
RELEASED = {
    "claude-haiku-4-5": "2025-10-15",
    "claude-haiku-5-5": "2026-10-07",
    "claude-sonnet-4-0": "2025-05-22",
    "claude-sonnet-4-5": "2025-09-29",
    "claude-sonnet-4-6": "2026-02-17",
    "claude-sonnet-5": "2026-06-30",
    "claude-sonnet-5-5": "2026-09-28",
    "claude-sonnet-5-6": "2026-12-21",
    "claude-opus-4-0": "2025-05-22",
    "claude-opus-4-1": "2025-08-05",
    "claude-opus-4-5": "2025-11-24",
    "claude-opus-4-6": "2026-02-05",
    "claude-opus-4-7": "2026-04-16",
    "claude-opus-4-8": "2026-05-28",
    "claude-opus-5": "2026-07-24",
    "claude-opus-5-5": "2026-09-22",
    "claude-opus-5-6": "2026-12-21",
}
PRICED_AS = {
    "claude-mythos-5": "claude-fable-5",
    "claude-mythos-5-1": "claude-fable-5-1",
    "gemini-3-flash": "gemini-3.5-flash",  # as Gemini CLI names it
    "gpt-reserve": "gpt-5.6-luna",  # on the word of one other tracker
}


def pattern(clause):
    """Returns a regular expression for names in lower case."""
    match clause:
        case types.ClauseOr():
            return "|".join(map(pattern, clause.or_))
        case types.ClauseAnd():
            return "^" + "".join(f"(?=.*?(?:{pattern(part)}))" for part in clause.and_)
        case types.ClauseEquals():
            return f"^{re.escape(clause.equals.lower())}$"
        case types.ClauseStartsWith():
            return f"^{re.escape(clause.starts_with.lower())}"
        case types.ClauseEndsWith():
            return f"{re.escape(clause.ends_with.lower())}$"
        case types.ClauseContains():
            return re.escape(clause.contains.lower())
        case types.ClauseRegex():
            return clause.regex
    raise ValueError(f"no translation for {clause!r}")


def word(name, match):
    """Returns the longest word of the name that every branch of its pattern spells out, or nothing."""
    branches = re.sub(r"\([^()]*\)", "()", match).split("|")
    shared = (one for one in re.findall("[a-z]+", name) if all(one in branch for branch in branches))
    return max(shared, key=len, default="")


def entry(prices, constraint=None, **flags):
    """Where a provider has no rate for its cache, those tokens are plain input."""
    write = prices.cache_write_mtok or prices.input_mtok
    read = prices.input_mtok if prices.cache_read_mtok is None else prices.cache_read_mtok
    rates = [prices.input_mtok, prices.output_mtok or 0, read, write, prices.cache_write_1h_mtok or write]
    if isinstance(constraint, types.TimeOfDateConstraint):
        hours = constraint.start_time, constraint.end_time
        if hours[0] >= hours[1] or any(time.minute % 30 or time.utcoffset() for time in hours):
            raise ValueError(f"prices can change only on the half-hour, within a day in UTC: {constraint}")
        flags["hours"] = [f"{time:%H:%M}" for time in hours]
    elif constraint:
        flags["since"] = constraint.start_date.isoformat()
    if not isinstance(rates[0], types.TieredPrices):
        return {"rates": [float(rate) for rate in rates], **flags}
    (tier,) = rates[0].tiers
    return {
        "rates": [float(getattr(rate, "base", rate)) for rate in rates],
        "long_above": tier.start,
        "long_rates": [float(rate.tiers[0].price if isinstance(rate, types.TieredPrices) else rate) for rate in rates],
        **flags,
    }


def dated_prices(model):
    return model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]


def wanted_models():
    """Returns each with its provider's id. A model that two providers list is the first one's."""
    by_id, found = {provider.id: provider for provider in providers}, {}
    for provider, wanted in WANTED.items():
        for model in by_id[provider].models:
            name, has_rates = model.id.lower(), all(dated.prices.input_mtok for dated in dated_prices(model))
            if has_rates and re.match(wanted, name) and not re.search(NOT_FOR_CODE, name):
                found.setdefault(name, (provider, model))
    return list(found.values())


def service_tier(variant):
    return service_tier_named(variant.when.get("speed") or variant.when.get("service_tier"))


def since(price):
    return price.get("since", "")


def backdated(first, standard):
    """Returns a tier's prices up to its first. That is dated by when genai-prices checked it, and not by when the tier
    went on sale, so before then the tier costs the same multiple of the standard rates."""
    earlier = [price for price in standard if since(price) <= since(first)]
    prices = []
    for then in earlier:
        price = {key: value for key, value in first.items() if key != "since"}
        scales = [old / new for old, new in zip(then["rates"], earlier[-1]["rates"], strict=True)]
        for key in price.keys() & {"rates", "long_rates"}:
            price[key] = [round(rate * scale, 9) for rate, scale in zip(first[key], scales, strict=True)]
        prices.append(price | ({"since": since(then)} if since(then) else {}))
    return prices


def prices_of(model):
    """Returns the standard prices and then each tier's. A later one overrides an earlier one."""
    standard = [entry(price.prices, price.constraint) for price in dated_prices(model)]
    if model.id in EARLIER_RATES:
        rates, ended = EARLIER_RATES[model.id]
        standard[:1] = [{"rates": rates}, standard[0] | {"since": ended}]
    tiers = {}
    for variant in model.price_variants or []:
        if tier := service_tier(variant):
            price = entry(variant.prices, variant.constraint, service_tier=tier)
            tiers.setdefault(tier, {})[since(price)] = price
    if model.id in PAST_FAST_RATES:
        tiers.setdefault("fast", {"": PAST_FAST_RATES[model.id]})
    prices = list(standard)
    for by_date in tiers.values():
        first, *later = sorted(by_date.values(), key=since)
        prices += [*backdated(first, standard), *later]
    return prices


def table():
    models = {
        model.id.lower(): (pattern(model.match), model.context_window, prices_of(model)) for _, model in wanted_models()
    }
    for name, twin in PRICED_AS.items():
        models.setdefault(name, (f"^{re.escape(name)}$", None, models[twin][2]))
    lines = [
        json.dumps(
            {"model": name, "word": word(name, match), "pattern": match, "window": window, "prices": own}
            | ({"released": RELEASED[name]} if name in RELEASED else {})
        )
        for name, (match, window, own) in models.items()
    ]
    source = f"genai-prices {version('genai-prices')} (MIT), by Pydantic, with additions from Anthropic's price list"
    return f'{{"source": "{source}", "models": [\n' + ",\n".join(lines) + "\n]}\n"


if __name__ == "__main__":
    BUNDLED_TABLE.write_text(table(), encoding="utf-8")
