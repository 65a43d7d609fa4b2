from datetime import timedelta

import pytest
from pytest import approx

from harbour_tui.analysis.levers.plan import together as saved_together
from harbour_tui.store.applied import Marks
from harbour_tui.text.numbers import dollars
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
    top, _ = saved_together(replay_of(root), plan.findings[:3])
    together = saved_together(replay_of(root), [first, second])[0].cost
    assert first.target == second.target == "user-a" and together < 0.95 * (
        first.saving("cost") + second.saving("cost")
    )
    async with levers(team) as operator:
        assert f"The top 3 together: {dollars(top.cost)} of" in operator.sees
        assert all(hint in operator.sees for hint in ("x tick", "a applied", "y copy"))
        await operator.press("x", "j", "x", "y")
        assert f"2 ticked: {dollars(together)} of" in operator.sees and operator.sees.count("[✓]") == 2
        assert f"{dollars(first.saving('cost') + second.saving('cost') - together)} overlaps" in operator.sees
        assert operator.app.clipboard == f"{second.title}. {second.advice.action} To undo: {second.advice.undo}"
        operator.app.clear_notifications()
        await operator.press("x")
        assert f"1 ticked: {dollars(first.saving('cost'))} of" in operator.sees
        words = " ".join(operator.sees.replace("│", " ").split())
        assert f"do {second.advice.action} undo {second.advice.undo}" in words


async def test_a_mark_keeps_the_prediction_and_outlasts_its_finding(team, root, store):
    first = plan_of(root).findings[0]
    async with levers(team) as operator:
        await operator.press("a")
        assert "applied 12 Sep user-a" in operator.sees and "The top 2 not yet applied" in operator.sees
        assert operator.app.view.dataset.applied["key"].to_list() == [first.key]
    mark = Marks(store).frame.row(0, named=True)
    assert (mark["at"], mark["person"], mark["action"]) == (NOW, "user-a", first.advice.action)
    assert mark["likely_cost"] == approx(first.saving("cost"))
    assert mark["likely_cost_per_1000_turns"] == approx(1000 * first.saving("cost") / 45)
    async with levers(loaded(root, store=store), NOW - timedelta(hours=1)) as operator:
        assert "The top 3 together" in operator.sees and "applied 1" not in operator.sees
    async with levers(loaded(root, store=store), query=ALL | {"person": "user-b"}) as operator:
        await operator.press("end")
        assert "It has no row of its own" in operator.sees and first.advice.undo[:40] in operator.sees
        await operator.press("a")
    assert Marks(store).frame.is_empty()


async def test_a_finding_leads_to_a_session_whose_why_ends_with_it(team, root):
    first = plan_of(root).findings[0]
    async with levers(team) as operator:
        await operator.press("enter")
        assert operator.app.focused.shown["saving"].to_list() == approx([first.saving("cost") / 5] * 5)
        await operator.press("enter")
        assert f"{dollars(first.saving('cost') / 5)} to save here · {first.title}" in operator.sees
