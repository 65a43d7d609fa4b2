from dataclasses import replace
from datetime import timedelta

import pytest
from pytest import approx

from harbour_tui.analysis.levers.findings import combined_savings, total_saving
from harbour_tui.store.applied import AppliedMarks
from harbour_tui.store.trials import Trials
from harbour_tui.text.numbers import dollars
from harbour_tui.ui.panes.levers.listing import has_saving
from tests.analysis.levers.test_findings import pausing, plan_of, replay_of
from tests.loading import loaded
from tests.transcript import START
from tests.ui.driving import opened

NOW = START + timedelta(days=2)
ALL = {"since": START}


@pytest.fixture
def team(root, store):
    """Both pause for longer than their cache lasts, and user-a starts larger, so that two of the findings overlap."""
    pausing(root, range(1, 6), base=60_000)
    pausing(root, range(6, 11), person="user-b")
    return loaded(root, store=store)


def levers(snapshot, now=NOW, query=ALL):
    return opened(snapshot, now, (80, 24), query, pane="levers")


async def test_ticked_findings_have_their_true_total_and_the_steps_are_whole(team, root):
    plan = plan_of(root)
    first, second = plan.findings[:2]
    top = total_saving(combined_savings(replay_of(root), plan.findings[:3]), "cost")
    together = total_saving(combined_savings(replay_of(root), [first, second]), "cost")
    assert first.target == second.target == "user-a" and together < 0.95 * (
        first.saving("cost") + second.saving("cost")
    )
    async with levers(team) as operator:
        assert f"{dollars(top)} of" in operator.line_with("would be saved by the top 3 changes")
        assert all(hint in operator.sees for hint in ("b new trial", "x add to total", "a mark done", "v shows why"))
        await operator.press("x", "j", "x", "y")
        assert f"{dollars(together)} of" in operator.line_with("by the 2 changes ticked")
        assert operator.sees.count("[✓]") == 2
        assert f"their rows add up to {dollars(first.saving('cost') + second.saving('cost'))}, but" in operator.sees
        assert operator.app.clipboard == f"{second.title}. {second.advice.action} To undo: {second.advice.undo}"
        operator.app.clear_notifications()
        await operator.press("x")
        assert f"{dollars(first.saving('cost'))} of" in operator.line_with("by the change ticked")
        assert "their rows add up" not in operator.sees
        words = " ".join(operator.sees.replace("│", " ").split())
        assert f"do {second.advice.action} undo {second.advice.undo}" in words
        await operator.press("v")
        assert f"why {second.evidence}" in " ".join(operator.sees.replace("│", " ").split())


async def test_with_no_likely_saving_the_top_line_gives_a_bound_and_the_demo_shows_a_trial(demo):
    async with opened(
        replace(demo, trials=Trials(None), marks=AppliedMarks()), size=(80, 24), pane="levers"
    ) as operator:
        best, second = operator.app.focused.shown["saving"][:2]
        assert f"Up to {dollars(best)} of" in operator.line_with("could be saved by the top change")
        assert "…" not in operator.sees and "worth a trial" not in operator.sees
        await operator.press("x", "j", "x")
        assert f"Up to {dollars(best + second)} of" in operator.sees
        await operator.press("8", "7", "b")
        words = " ".join(operator.sees.split())
        assert words.index("A verdict would take") < words.index("toss a coin") < words.index("verdict will show on 8")
        assert "only until you quit" in words
        await operator.press("y", "8")
        assert "No verdict yet: 0 of" in operator.sees
        await operator.press("down", "7", "b", "8")  # it has begun already
        assert "No verdict yet: 0 of" in operator.sees
        await operator.press("7", "a", "8")
        assert "applied: " in operator.line_with("too early to tell")


@pytest.mark.parametrize(("saving", "is_claimed"), [(1.0, True), (None, True), (0.0, False), (-1.0, False)])
def test_a_finding_that_would_gain_nothing_claims_no_saving(saving, is_claimed):
    assert has_saving({"kind": "trial", "sessions": 5, "saving": saving}) == is_claimed


async def test_a_mark_keeps_the_prediction_and_outlasts_its_finding(team, root, store):
    first = plan_of(root).findings[0]
    async with levers(team) as operator:
        await operator.press("a")
        assert "applied user-a" in operator.sees and "the top 2 changes not yet applied" in operator.sees
        assert operator.app.view.dataset.applied["key"].to_list() == [first.key]
    mark = AppliedMarks(store).frame.row(0, named=True)
    assert (mark["at"], mark["person"], mark["action"]) == (NOW, "user-a", first.advice.action)
    assert mark["likely_cost"] == approx(first.saving("cost"))
    assert mark["likely_cost_per_1000_turns"] == approx(1000 * first.saving("cost") / 45)
    async with levers(loaded(root, store=store), NOW - timedelta(hours=1)) as operator:
        assert "the top 3 changes" in operator.sees and "applied user-a" not in operator.sees
    async with levers(loaded(root, store=store), query=ALL | {"person": "user-b"}) as operator:
        await operator.press("end")
        assert "It is not among the findings here" in operator.sees and first.advice.undo[:40] in operator.sees
        await operator.press("a")
    assert AppliedMarks(store).frame.is_empty()


async def test_a_finding_leads_to_a_session_whose_why_ends_with_it(team, root):
    first = plan_of(root).findings[0]
    async with levers(team) as operator:
        await operator.press("enter")
        assert operator.app.focused.shown["saving"].to_list() == approx([first.saving("cost") / 5] * 5)
        await operator.press("enter")
        assert f"{dollars(first.saving('cost') / 5)} here · {first.title}" in operator.sees
