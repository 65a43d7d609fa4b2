"""Service tiers and prices for every agent, on small synthetic inputs whose costs were worked out apart from us."""

from pathlib import Path

import polars as pl
import pytest

from harbour_tui.frames.pricing import priced
from harbour_tui.settings.model import Settings
from harbour_tui.settings.prices import service_tier_costing
from tests.agents.opencode.sessions import Session, tokens
from tests.loading import loaded

FOLDER = Path(__file__).with_name("agent_faults")
RIGHT = {  # turns, tokens and cost
    "codex-fast-before-october": (4, 99_666, 0.45866),
    "codex-ultrafast": (4, 99_666, 0.978144),
    "codex-flex": (4, 99_666, 0.040756),
    "codex-model-alias": (4, 99_666, 0.0091732),
    "gemini-3-flash-alias": (4, 99_666, 0.068799),
    "opencode-fast-model": (3, 70_233, 0.4710375),
    "other-makers-models": (6, 200_466, 0.0732531),
    "pi-priority-tier": (4, 99_666, 0.163024),
    "pi-response-model": (3, 70_233, 0.182265),
}


@pytest.mark.parametrize("case", RIGHT)
def test_the_cost_with_the_store_empty_and_with_it_full(cli, case):
    for _ in range(2):
        ran = cli("report", "usage", FOLDER / case, "--format", "json")
        row = ran.rows["all"]
        assert (row["turns"], row["tokens"], row["cost"]) == pytest.approx(RIGHT[case])
        assert (row["unpriced_turns"], ran.err) == (0, "")


@pytest.mark.parametrize(
    ("case", "tier", "fast"),
    [
        ("codex-ultrafast", "ultrafast", True),
        ("codex-flex", "flex", False),
        ("opencode-fast-model", "fast", True),
        ("pi-priority-tier", "fast", True),
        ("pi-response-model", None, False),
    ],
)
def test_every_agent_s_tier_has_the_same_name(case, tier, fast):
    assert loaded(FOLDER / case).dataset.turns.select("service_tier", "fast").unique().rows() == [(tier, fast)]


@pytest.mark.parametrize(("case", "fast"), [("codex-fast-before-october", True), ("opencode-fast-model", False)])
def test_a_turn_that_was_stored_with_no_tier_costs_the_same(case, fast):
    turns = loaded(FOLDER / case).dataset.turns.with_columns(service_tier=pl.lit(None, pl.String), fast=fast)
    assert priced(turns, Settings()).collect()["cost"].sum() == pytest.approx(RIGHT[case][2])


@pytest.mark.parametrize(
    ("model", "cost", "tier"),
    [
        ("gpt-5.5", 5, None),
        ("gpt-5.5", 12.5, "fast"),
        ("gpt-5.5", 2.5, "flex"),
        ("gpt-5.5", 6, None),
        ("gpt-5.1-codex-mini", 0.5, "fast"),  # twice the standard, though it has no fast rate
        ("mystery", 5, None),
    ],
)
def test_pi_s_cost_shows_its_tier(model, cost, tier):
    assert service_tier_costing(model, (1_000_000, 0, 0, 0, 0), cost) == tier


@pytest.fixture
def house_model(root):
    """A turn with a recorded cost and no rate, one with neither, and one with both."""
    root.mkdir(exist_ok=True)
    session = Session("a").say("Go.").reply(tokens(50_000, 0), modelID="house", cost=0.5)
    session.reply(tokens(10, 0), modelID="house", cost=0).reply(tokens(100_000, 0), modelID="gpt-5.5", cost=9)
    return session.export(root / "ses_a.json")


def test_the_agent_s_cost_is_used_only_where_there_is_no_rate_and_that_is_said(cli, house_model):
    ran = cli("report", "usage", house_model, "--format", "json")
    assert (ran.rows["all"]["cost"], ran.rows["all"]["unpriced_turns"]) == (pytest.approx(1.0), 1)
    assert "no rate for 1 turn of house, so the cost that the agent recorded is used" in " ".join(ran.err.split())
    said = " ".join(cli("doctor", house_model).out.split())
    assert "the cost that the agent recorded is used: house: 1 turn, $0.50" in said


def test_a_rate_in_the_settings_beats_the_agent_s_cost(cli, house_model, tmp_path):
    (tmp_path / "settings.toml").write_text("[prices.house]\ninput = 100\noutput = 1")
    ran = cli("report", "usage", house_model, "--config", tmp_path / "settings.toml", "--format", "json")
    assert ran.rows["all"]["cost"] == pytest.approx(5.501)


@pytest.mark.parametrize(
    ("change", "saving"), [(("--model", "gpt-5.4"), 0.375 + 0.25), (("--trim-startup", "10k"), 0.1 + 0.05)]
)
def test_a_replay_moves_the_agent_s_cost_too(cli, house_model, change, saving):
    row = cli("whatif", house_model, *change, "--format", "json").rows["all"]
    assert row["saving_cost"] == pytest.approx(saving)


def test_another_model_is_replayed_at_the_standard_tier(cli):
    row = cli("whatif", FOLDER / "codex-ultrafast", "--model", "gpt-6.1-sol", "--format", "json").rows["all"]
    assert row["saving_cost"] == pytest.approx(RIGHT["codex-ultrafast"][2] - 2 * RIGHT["codex-flex"][2])


def test_doctor_leaves_a_model_s_name_whole_and_asks_for_its_cache_rate(cli):
    said = cli("doctor", FOLDER / "doctor-model-name").out
    assert '[prices."qwen3-coder-house"]' in said and '"qwen3-coder-house" = 1' in said
    assert "cache_read = PRICE" in said
