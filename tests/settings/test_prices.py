"""The bundled table against genai-prices, from which it is made."""

import re
from datetime import UTC, datetime
from itertools import product

import polars as pl
import pytest
from genai_prices import Usage, calc_price

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.errors import UserError
from harbour_tui.frames.pricing import priced
from harbour_tui.settings.file import load_settings
from harbour_tui.settings.model import Settings
from harbour_tui.settings.prices import BUNDLED_TABLE, find_price, window_limit
from harbour_tui.store.parquet import conformed
from tests.tools.make_prices import service_tier, table, wanted_models
from tests.transcript import Transcript

DAY = datetime(2026, 9, 1)


def test_the_table_is_what_the_tool_writes():
    assert BUNDLED_TABLE.read_text(encoding="utf-8") == table()


def test_every_model_costs_what_genai_prices_says():
    """Either side of a dated change of price and of each long-context tier, and in and out of peak hours."""
    days = [datetime(*day, tzinfo=UTC) for day in ((2026, 3, 12, 0, 29), (2026, 3, 13, 0, 30), (2026, 12, 1, 9, 59))]
    cases = product(wanted_models(), days, (100_000, 100_001, 200_001, 272_001))
    turns, expected = [], []
    for (provider, model), day, window in cases:
        name = next((name for name in (model.id, model.id.replace("regional.", "us.")) if model.is_match(name)), None)
        if not name or (name == "claude-sonnet-5-5" and day.month < 10):
            continue  # genai-prices lacks its first rates, which have a test below
        theirs = Usage(
            input_tokens=window,
            output_tokens=700,
            cache_read_tokens=window - 9000,
            cache_write_tokens=8000,
            cache_write_1h_tokens=5000,
        )
        cost = model.get_prices(day).calc_price(theirs)
        expected.append((provider, name, day, pytest.approx(float(cost["input_price"] + cost["output_price"]))))
        turns.append({"model": name, "at": day, "window": window, "cache_read": window - 9000})
    counts = {"input": 1000, "output": 700, "cache_write": 8000, "cache_write_1h": 5000}
    frame = conformed({"turns": pl.DataFrame(turns).with_columns(**counts)}).turns
    ours = priced(frame, Settings()).collect()["cost"]
    assert len(expected) > 3000
    assert [(*case, cost) for case, cost in zip(expected, ours, strict=True) if cost != case[-1]] == []


def test_every_tier_s_rate_is_what_genai_prices_says():
    usage = Usage(input_tokens=3000, cache_read_tokens=2000, output_tokens=100)
    cases = [(p, m.id, v) for p, m in wanted_models() for v in m.price_variants or [] if service_tier(v)]
    assert len(cases) > 50
    for (provider, model, variant), day in product(cases, (datetime(2026, 11, 20), datetime(2027, 3, 1))):
        theirs = calc_price(usage, model, provider_id=provider, genai_request_timestamp=day, price_context=variant.when)
        rates = find_price(model, day, service_tier(variant)).rates
        ours = (1000 * rates.input + 2000 * rates.cache_read + 100 * rates.output) / 1e6
        assert ours == pytest.approx(float(theirs.total_price)), (model, variant.when, day)


def test_a_tier_was_the_same_multiple_before_genai_prices_checked_it():
    days = datetime(2026, 8, 20), datetime(2026, 8, 21), datetime(2026, 10, 12)
    rates = [[find_price("gpt-5.6-sol", day, tier).rates.output for day in days] for tier in (None, "fast", "flex")]
    assert rates == [[30, 20, 20], [60, 40, 40], [15, 10, 10]]


@pytest.mark.parametrize(
    ("model", "tier", "rate"),
    [
        ("gpt-5.5-fast", None, 12.5),
        ("openai/gpt-5.5-flex", None, 2.5),
        ("claude-opus-4-8-fast", None, 10),
        ("grok-3-fast", None, 5),  # a model of its own
        ("kimi-k2.6-fast", None, None),  # a host's, at a price that we do not have
        ("gpt-5.5", "ultrafast", 5),  # asked for, but not on sale
        ("claude-haiku-4-5", "fast", None),
        ("deepseek/deepseek-r1:free", None, None),
    ],
)
def test_a_tier_changes_the_price_only_where_it_has_a_rate(model, tier, rate):
    price = find_price(model, DAY, tier)
    assert (price and price.rates.input) == rate


def test_the_settings_can_price_each_tier_or_a_name_that_ends_in_one(settings):
    own = settings(
        '[prices."gpt-5.5-fast"]\ninput = 7\noutput = 1\n'
        "[prices.mine]\ninput = 2\noutput = 1\nflex = {input=1, output=1}\nultrafast = {input=9, output=1}"
    ).prices
    cases = ("gpt-5.5-fast", "fast"), ("mine", "flex"), ("mine", "ultrafast"), ("mine", "fast"), ("mine-flex", None)
    assert [find_price(model, DAY, tier, own).rates.input for model, tier in cases] == [7, 1, 9, 2, 1]


@pytest.mark.parametrize(
    ("model", "day", "tier", "rates"),
    [
        ("claude-opus-4-6", DAY, "fast", (30, 150, 3, 37.5, 60)),
        ("claude-opus-4-7", DAY, "fast", (30, 150, 3, 37.5, 60)),
        ("claude-mythos-5", DAY, None, (10, 50, 1, 12.5, 20)),
        ("claude-mythos-5-1-20260901", DAY, None, (10, 50, 0.25, 12.5, 20)),
        ("claude-sonnet-5-5", datetime(2026, 10, 6), None, (2, 10, 0.2, 2.5, 4)),
        ("claude-sonnet-5-5", datetime(2026, 10, 7), None, (2, 10, 0.1, 2.5, 4)),
    ],
)
def test_the_rates_that_genai_prices_lacks(model, day, tier, rates):
    assert find_price(model, day, tier).rates == rates


@pytest.mark.parametrize(
    ("spelling", "model"),
    [
        ("global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-fable-5-v1:0", "claude-fable-5"),
        ("anthropic/claude-fable-5.1", "claude-fable-5-1"),
        ("anthropic/claude-4.5-sonnet-20250929", "claude-sonnet-4-5"),
        ("openrouter/anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet"),
        ("projects/p/locations/global/publishers/anthropic/models/claude-opus-5-5@default", "claude-opus-5-5"),
        ("claude-sonnet-4@20250514", "claude-sonnet-4-0"),
        ("databricks-claude-opus-5", "claude-opus-5"),
        ("Claude-Opus-5-5[1M]", "claude-opus-5-5"),
        ("openai/gpt-5.5", "gpt-5.5"),
        ("models/gemini-2.5-pro", "gemini-2.5-pro"),
        ("moonshotai.kimi-k2.5", "kimi-k2.5"),
    ],
)
def test_a_host_s_spelling_is_the_same_model(spelling, model):
    assert find_price(spelling, DAY) == find_price(model, DAY) is not None
    assert Settings(tiers={model.removesuffix("-0"): 0.07}).tier(spelling) == 0.07


@pytest.mark.parametrize("region", ["us", "eu", "apac", "us-gov"])
@pytest.mark.parametrize("model", ["opus-4-6-v1", "sonnet-4-5-20250929-v1:0", "sonnet-4-20250514-v1:0", "opus-5-5"])
def test_bedrock_s_regions_cost_what_genai_prices_says(region, model):
    name = f"{region}.anthropic.claude-{model}"
    theirs = calc_price(Usage(input_tokens=1000), f"us.anthropic.claude-{model}", provider_id="aws").total_price
    for spelling in (name, f"arn:aws:bedrock:x:1:inference-profile/{name}"):
        assert find_price(spelling, DAY).rates.input == pytest.approx(float(theirs * 1000))


@pytest.mark.parametrize("name", ["claude-opus-5-9", "anthropic/claude-opus-5.9", "gpt-5.3-codex-spark", ""])
def test_an_unknown_model_is_not_priced_as_its_neighbour(name):
    assert find_price(name, DAY) is None


def test_another_maker_s_tier_follows_from_its_price():
    models = ("claude-mythos-5", "gpt-5-codex", "gpt-5.5-pro", "gemini-2.5-pro", "codex-auto-review")
    assert [Settings().tier(model) for model in models] == [1, 0.25, 1, 0.25, None]


@pytest.fixture
def settings(tmp_path):
    def saved(text):
        (tmp_path / "settings.toml").write_text(text)
        return load_settings(tmp_path / "settings.toml")

    return saved


def test_a_model_is_priced_like_another_at_every_date_and_speed(settings):
    own = settings(
        '[prices.mine]\nlike = "claude-sonnet-4-6"\n[prices.quick]\nlike = "anthropic/claude-opus-5.5"\n'
        "[prices.claude-sonnet-4-6]\ninput = 1\noutput = 2\nsince = 2026-02-01"
    )
    days = (datetime(2026, 1, 1), datetime(2026, 2, 1), DAY)
    assert [find_price("mine", day, None, own.prices).rates.input for day in days] == [3, 1, 1]
    assert (find_price("quick", DAY, "fast", own.prices).rates.input, own.tier("mine")) == (8, 0.6)


def test_a_price_for_a_region_s_own_spelling_is_not_raised(settings):
    own = settings('[prices]\nclaude-x = {input=10, output=1}\n"eu.anthropic.claude-x" = {input=20, output=1}').prices
    found = [find_price(f"{place}.anthropic.claude-x", DAY, None, own).rates.input for place in ("global", "us", "eu")]
    assert found == pytest.approx([10, 11, 20])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('like = "claude-opsu-5-5"', "prices.x.like: 'claude-opsu-5-5' has no rates.*claude-opus-5-5"),
        ('like = "x"', "prices.x.like: 'x' has no rates"),
        ('like = "claude-opus-5"\ninput = 3', "prices.x.like: .*no other key"),
        ("like = 3", "prices.x.like: must be text"),
        ('liek = "claude-opus-5"', "prices.x.liek: no such setting.*like"),
    ],
)
def test_a_mistake_in_like_is_named(settings, text, cause):
    with pytest.raises(UserError, match=cause):
        settings(f"[prices.x]\n{text}")


def test_the_warning_s_lines_price_the_model(tmp_path, settings):
    Transcript(tmp_path).reply(model="us.anthropic.claude-opus-5-9-v1:0", input=1_000_000).save()
    (warning,) = load(Inputs((tmp_path,)), Settings(), git=False).warnings()
    lines = re.findall("`(.*?)`", warning)
    assert lines == ['[prices."claude-opus-5-9"]', 'like = "claude-opus-5-6"']
    mended = load(Inputs((tmp_path,)), settings("\n".join(lines)), git=False)
    assert (mended.warnings(), mended.dataset.turns["cost"].sum()) == ([], pytest.approx(4.4))


@pytest.mark.parametrize(("unpriced", "mostly"), [(100, True), (101, False)])
def test_dollars_stand_for_the_spend_until_over_a_tenth_is_unpriced(tmp_path, unpriced, mostly):
    Transcript(tmp_path).reply(input=900).reply(model="mystery", input=unpriced).save()
    assert load(Inputs((tmp_path,)), Settings(), git=False).dataset.mostly_priced() is mostly


@pytest.mark.parametrize(
    ("model", "largest_seen", "limit"),
    [
        ("claude-haiku-4-5-20251001", 150_000, 200_000),
        ("us.anthropic.claude-opus-4-6-v1:0", 0, 1_000_000),
        ("claude-sonnet-4-5", 200_000, 200_000),
        ("claude-sonnet-4-5[1m]", 0, 1_000_000),
        ("claude-sonnet-4-5", 200_001, 1_000_000),
        ("claude-opus-4-6", 1_000_001, None),
        ("gpt-4o", 100_000, 128_000),
        ("gpt-4o", 130_000, None),
        ("a-model-of-our-own", 0, None),
    ],
)
def test_a_window_has_a_limit_only_where_one_is_known(model, largest_seen, limit):
    assert window_limit(model, largest_seen) == limit
