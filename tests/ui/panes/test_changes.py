import re
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from harbour_tui.frames.applied import APPLIED
from harbour_tui.store.applied import AppliedMarks
from harbour_tui.ui.screenshot import as_svg
from tests.analysis.changes.test_changes import per_1000, team
from tests.transcript import START
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg

LATER = START + timedelta(days=4, hours=20)


@pytest.fixture(scope="module")
def trimmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trimmed")
    team(folder, bases=(40_000, 25_000))
    return snapshot_of(folder)


async def test_enter_compares_the_change_whatever_the_range(trimmed, snapshot):
    async with opened(trimmed, LATER, size=(80, 24)) as operator:
        await operator.press("8")
        assert "user-a" in operator.line_with("start-up 40k → 25k") and "dimmed: outside" in operator.sees
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
        await operator.press("enter")
        assert "user-a before" in operator.sees and "6 sessions against 6" in operator.sees
        assert "clearly lower" in operator.sees and "-38%" in operator.line_with("start-up size")
        await operator.press("e", *"person=user-a", "tab", *"person=user-b", "enter")
        assert "12 sessions against 12" in operator.sees
        await operator.press("escape")
        before, after = (per_1000(trimmed.dataset, half) for half in (slice(6), slice(6, 12)))
        assert f"user-a, start-up 40k → 25k: a turn costs {1 - after / before:.1%} less" in operator.sees
        assert "All 6 sessions from" in operator.sees


async def test_a_change_that_costs_more_says_so_and_an_old_date_has_its_day_and_year(tmp_path):
    team(tmp_path, bases=(25_000, 40_000))
    async with opened(snapshot_of(tmp_path), START + timedelta(days=400), (80, 24), pane="changes") as operator:
        row = next(line for line in operator.sees.splitlines() if "│" in line and "25k → 40k" in line)
        assert re.search(rf"\d+ {START:%b %Y} +user-a .* costs \$[\d.]+ more", row) and "-$" not in operator.sees
        before, after = (per_1000(snapshot_of(tmp_path).dataset, half) for half in (slice(6), slice(6, 12)))
        assert f"a turn costs {after / before - 1:.1%} more" in operator.sees


async def test_an_applied_lever_has_its_prediction_beside_what_happened(trimmed):
    marks = [
        {"key": who, "lever": "trim-startup", "target": who, "person": who, "title": f"trim {who}"}
        | {"at": START + timedelta(hours=hour), "likely_cost_per_1000_turns": 33.0}
        for who, hour in (("user-a", 5.5), ("user-b", 109.5))
    ]
    marked = replace(trimmed, marks=AppliedMarks())
    for mark in marks:
        marked.marks.add(pl.DataFrame([mark], APPLIED))
    async with opened(marked, LATER) as operator:
        await operator.press("8")
        assert "trim user-b: too early to tell" in operator.sees and "2 sessions since" in operator.sees
        assert "prediction was that it saves $33.00" in operator.sees
        assert "saves $" in operator.line_with("applied: trim user-a")
        await operator.press("down", "enter")
        assert "6 sessions against 6" in operator.sees


@pytest.mark.parametrize(
    ("pane", "answer"),
    [
        ("changes", r"user-c, start-up 45k → 24k: a turn costs 45.2% less"),
        ("compare", r"\$[\d.]+ a session in b, against \$[\d.]+ in a: no clear difference"),
        ("handoffs", r"\$[\d.]+ a turn, and restarting sooner would not pay"),
    ],
)
async def test_each_page_leads_with_its_answer(demo, pane, answer):
    async with opened(demo, size=(80, 24), pane=pane) as operator:
        assert re.match(answer, operator.sees.splitlines()[2].strip())
