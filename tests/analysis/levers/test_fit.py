"""Findings fit the person's own past, the checkout and the set-up."""

import json
import os
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from pytest import approx

from harbour_tui.settings.model_aliases import ALIASES, resolve_alias
from harbour_tui.settings.prices import release_dates
from tests.analysis.levers.test_findings import QUERY, Session, found, pausing, plan_of
from tests.analysis.levers.test_followed import marked
from tests.checkout import Checkout
from tests.transcript import SONNET, START

ALIAS = Path(__file__).parents[2] / "reference" / "agent_faults" / "claude-haiku-alias"


def starting(folder, sizes, skills=(), version=lambda number: "2.1.200"):
    """A session every three days, so that the first are weeks before the last."""
    for number, size in enumerate(sizes):
        session = Session(folder, 72 * number, base=size)
        listed = ["- tides: Reads tables", *(skills if size > min(sizes) else ())]
        marked(session.attach("skill_listing", content="\n".join(listed)).work(2), version=version(number)).save()


def test_someone_alone_is_held_against_their_own_past_and_told_what_came_in(tmp_path):
    starting(tmp_path, [29_000] * 5 + [55_000] * 9, [f"- slides: {'x' * 26_000}"])
    [finding] = found(tmp_path, "trim-startup").values()
    assert finding.is_likely and finding.title == "user-a: start at 29k tokens as before, not 55k"
    assert "What came in or grew: skill slides (10k)." in finding.evidence
    assert finding.saving("cost") == approx(9 * 26_000 * (6.25 + 0.5) / 1e6, rel=1e-3)


def test_a_small_rise_that_came_with_an_upgrade_has_no_figure(tmp_path):
    starting(tmp_path, [29_000] * 5 + [35_000] * 8, version=lambda number: f"2.1.{100 + (number >= 5)}")
    [finding] = found(tmp_path, "trim-startup").values()
    assert finding.kind == "trial" and "It rose with version 2.1.101" in finding.evidence


def test_a_stale_install_is_no_level_to_go_back_to(tmp_path):
    sizes = [44_000, 28_000, 44_000, *[28_000] * 5, *[44_000] * 8]
    starting(tmp_path, sizes, version=lambda number: "2.1.17" if sizes[number] < 44_000 else "2.1.37")
    assert found(tmp_path, "trim-startup") == {}


def test_an_alias_means_the_newest_model_that_was_out():
    days = (date(2026, 2, 16), date(2026, 10, 6), date(2026, 10, 7))
    assert [resolve_alias("haiku", day) for day in days] == ["claude-haiku-4-5", "claude-haiku-4-5", "claude-haiku-5-5"]
    assert resolve_alias("haiku", days[0], ["claude-haiku-5-5-20261001"]) == "claude-haiku-5-5"
    families = tuple(f"claude-{alias}-" for alias in ALIASES)
    assert all(out for model, out in release_dates().items() if model.startswith(families))
    before = plan_of(ALIAS, replace(QUERY, until=START.replace(month=12, day=17)))
    assert [each.title for each in before.findings if each.change] == ["Run the `mine` subagent on claude-haiku-5-5"]
    assert found(ALIAS, "subagent-model") == {}


@pytest.fixture
def team(tmp_path):
    for number in range(1, 6):
        session = Session(tmp_path, number).read_file("big.py", "x" * 26_000).read_file("huge.py", "x" * 30_000)
        for kind in ("dev", "reviewer", "Plan", "Explore"):
            subagent = session.subagent(kind).say("Go.").read_file("a.py", input=10_000)
            (subagent.edit("a.py") if kind == "dev" else subagent).save()
            session.call("Agent", {"subagent_type": kind}, agent=kind)
        for _ in range(4):
            session.work(1).bash("npm run lint").bash("npm test")
        session.call("TodoWrite", {}).bash("sleep 30").bash("sleep 30").save()
    return tmp_path


def test_only_readers_get_a_figure_and_the_rest_are_one_trial_one_step_down(team, cli):
    plan = plan_of(team)
    reader, others = (each for each in plan.findings if each.lever == "subagent-model")
    assert (reader.kind, reader.target, reader.saving("cost")) == ("change", "Explore", approx(5 * (5 - 1) / 100))
    assert (others.kind, others.target) == ("trial", "Plan, dev, reviewer")
    assert {change.model for change in others.changes} == {SONNET}
    page = cli("summary", team).out
    assert "`Explore` subagent" in page and "reviewer" not in page
    # A mark is of one target, as it always was, and the row is marked once they all are.
    keys = [f"subagent-model:{kind}" for kind in ("dev", "reviewer", "Plan")]
    assert plan.as_listed(pl.DataFrame({"key": keys[:1]}))["key"].to_list() == keys[:1]
    assert plan.as_listed(pl.DataFrame({"key": keys}))["key"].to_list() == [others.key]


def test_the_checkout_is_looked_at_first(team, tmp_path_factory, report):
    def rows(*args):
        return report("levers", "--by", "target", *args)

    blind = rows()
    assert blind["large-results:files"]["target"] == "app:big.py, app:huge.py"
    assert {"extra-turns:npm run lint, npm test", "extra-turns:polling"} <= blind.keys()
    assert "No checkout was read" in blind["extra-turns:polling"]["evidence"]
    assert not any(row["risk"].startswith("low") for row in blind.values())
    app = Checkout(tmp_path_factory.mktemp("git") / "app")
    files = {
        "CLAUDE.md": "Check with `npm run lint && npm test`.\n\nNever poll: wait once, with a long timeout.\n",
        ".claude/agents/builder.md": "---\nname: dev\nmodel: opus\n---\nBuild.",
        ".claude/agents/reviewer.md": "---\nmodel: sonnet\n---\nReview.",
        ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [{"matcher": "TodoWrite"}]}}),
        "big.py": "Split up.",
    }
    app.commit(files, hours=7)
    seen = rows("--checkout", app.folder)
    assert [key for key in seen if key.startswith(("large", "extra"))] == [
        "large-results:app:huge.py",
        "extra-turns:to-do lists",
    ]
    assert "Do not deny its tools, which are used in .claude/settings.json" in seen["extra-turns:to-do lists"]["action"]
    trial = seen["subagent-model:one step down"]
    assert trial["target"] == "Plan, dev" and '.claude/agents/builder.md pins "model: opus"' in trial["action"]
    assert rows("--checkout", app.folder, "--now", (START + timedelta(hours=6)).isoformat()).keys() == blind.keys()


def test_steps_name_this_users_settings_and_what_to_take_out(tmp_path_factory, monkeypatch, cli):
    folder = tmp_path_factory.mktemp("moved")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", os.fspath(folder))
    pausing(folder / "projects" / "-app", range(1, 6))
    pausing(elsewhere := tmp_path_factory.mktemp("theirs"), range(6, 11), person="user-b")

    def steps(settings):
        (folder / "settings.json").write_text(settings)
        rows = cli("report", "levers", folder / "projects", elsewhere, "--by", "target", "--format", "json").rows
        return {row["target"]: row["action"] for row in rows.values() if row["lever"] == "cache-rewrites"}

    both = steps(json.dumps({"env": {"ENABLE_PROMPT_CACHING_1H": "1", "FORCE_PROMPT_CACHING_5M": "1"}}))
    assert f"Take out FORCE_PROMPT_CACHING_5M in {folder.as_posix()}/settings.json" in both["user-a"]
    assert folder.name not in both["user-b"] and "FORCE_PROMPT_CACHING_5M if it is set" in both["user-b"]
    assert list(steps(json.dumps({"env": {"ENABLE_PROMPT_CACHING_1H": "1"}}))) == ["user-b"]
    monkeypatch.setenv("FORCE_PROMPT_CACHING_5M", "1")
    assert "Take out FORCE_PROMPT_CACHING_5M in your shell's environment" in steps("{not JSON")["user-a"]
