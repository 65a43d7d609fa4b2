"""The bundled table against genai-prices, from which it is made."""

from datetime import UTC, date, datetime
from itertools import product

import pytest
from genai_prices import Usage, calc_price

from harbour_tui.settings.prices import BUNDLED_TABLE, find_price
from tests.tools.make_prices import cached_models, table
from tests.transcript import Transcript


def test_the_table_is_what_the_tool_writes():
    assert BUNDLED_TABLE.read_text(encoding="utf-8") == table()


def test_every_model_costs_what_genai_prices_says(tmp_path, report):
    """Either side of a dated change of price, and of each long-context tier."""
    days = (datetime(2026, 3, 12, 12, tzinfo=UTC), datetime(2026, 3, 13, 12, tzinfo=UTC))
    expected = {}
    for number, (model, day, window) in enumerate(product(cached_models(), days, (100_000, 100_001, 200_001))):
        usage = {"input": 1000, "output": 700, "read": window - 9000, "write": 3000, "write_1h": 5000}
        session = Transcript(tmp_path, number, start=day).say("Go.").reply(model=model.id, **usage).save()
        theirs = Usage(
            input_tokens=window,
            output_tokens=700,
            cache_read_tokens=usage["read"],
            cache_write_tokens=8000,
            cache_write_1h_tokens=5000,
        )
        expected[session.id] = float(
            calc_price(theirs, model.id, provider_id="anthropic", genai_request_timestamp=day).total_price
        )
    rows = report("usage", "--by", "session", "--no-store")
    assert len(expected) > 100 and {key: rows[key]["cost"] for key in expected} == pytest.approx(expected)


def test_fast_mode_has_its_own_rate_or_none():
    day = date(2026, 9, 1)
    theirs = calc_price(Usage(input_tokens=1000), "claude-opus-5", price_context={"speed": "fast"}).total_price
    assert find_price("claude-opus-5", day, fast=True).rates.input == float(theirs * 1000) == 10
    assert find_price("claude-haiku-4-5", day, fast=True) is None


@pytest.mark.parametrize(
    "name", ["us.anthropic.claude-opus-4-6-v1:0", "claude-opus-4-6@20260101", "claude-opus-4-6[1m]", "Claude-Opus-4-6"]
)
def test_a_host_s_spelling_is_the_same_model(name):
    assert find_price(name, date(2026, 9, 1), fast=False).rates == (5, 25, 0.5, 6.25, 10)


@pytest.mark.parametrize("name", ["claude-opus-5-9", "gpt-6", ""])
def test_an_unknown_model_is_not_priced_as_its_neighbour(name):
    assert find_price(name, date(2026, 9, 1), fast=False) is None
