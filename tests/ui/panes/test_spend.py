"""The Spend pane, and what every table does."""

from datetime import timedelta

import pytest

from harbour_tui.ui.panes.spend.groups import GROUPS
from harbour_tui.ui.screenshot import as_svg
from tests.transcript import START, Transcript
from tests.ui.driving import DEMO_NOW, opened, snapshot_of
from tests.ui.test_scope import DOLLAR, LATER, spend
from tests.ui.test_screens import Svg


async def test_from_a_person_to_a_ticket_to_a_session_and_back(tmp_path):
    spend(tmp_path, 1, 4, cwd="/home/one/app", branch="APP-1")
    spend(tmp_path, 2, 2, cwd="/home/one/app", branch="APP-2")
    spend(tmp_path, 3, 2, cwd="/home/two/app", branch="APP-3")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        assert operator.line_with("│ one").replace("■", "").split()[2:4] == ["$6.00", "75%"]
        assert operator.sees.splitlines()[2].startswith("  $8.00 spent") and "Each hour" in operator.sees
        await operator.press("v")
        assert "$4.00" in operator.line_with("APP-1")
        await operator.press("enter", "down", "enter", "enter")
        assert operator.app.pane.subject.key.startswith("00000002")
        await operator.press("escape", "escape")
        assert operator.selected["key"] == "APP-2"


async def test_it_says_why_the_total_moved(tmp_path):
    for number, days_ago in enumerate((0, 1, 2, 13), 1):
        spend(tmp_path, number, 2, days_ago)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        await operator.press("t", "t", "t")
        assert "$6.00 spent, up $4.00 (200%) vs Thu 27 Aug to Thu 3 Sep" in operator.sees
        assert "more sessions +$4.00" in operator.sees


async def test_what_running_the_tests_costs(tmp_path):
    Transcript(tmp_path).say("Go").bash("pytest -q", input=3 * DOLLAR).edit("a.py", input=DOLLAR).save()
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        await operator.press("g", "home", "down", "down", "down", "enter")
        assert "$3.00" in operator.line_with("running tests")
        await operator.press("enter")
        assert (operator.selected["key"], operator.selected["spend"]) == ("pytest", pytest.approx(3))


async def test_every_group_adds_up_and_a_day_narrows_the_range(demo):
    async with opened(demo, pane="spend", query={"since": START}) as operator:
        whole = operator.app.focused.shown["spend"][-1]
        for _ in GROUPS:
            await operator.press("right")
            assert operator.app.focused.shown["spend"][:-1].sum() == pytest.approx(whole)
        await operator.press("g", "end", "up", "up", "enter")
        day = operator.selected
        await operator.press("enter")
        assert f"› {day['key']}" in operator.sees
        assert operator.app.focused.shown["spend"][-1] == pytest.approx(day["spend"])


async def test_a_long_list_keeps_its_total_in_view_and_subtotals_a_filter(tmp_path):
    for number in range(1, 31):
        spend(tmp_path, number, number, branch=f"APP-{number}")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        assert "$465" in operator.line_with("│ all")
        assert f" {operator.sees.count('│ APP-')} of 30 ↓" in operator.sees
        await operator.press("end")
        assert "$1.00" in operator.line_with("│ APP-1 ")
        await operator.press("slash", *"app-3", "enter")
        assert "/app-3 keeps 2 of 30: $33.00" in operator.sees


async def test_a_legend_that_was_cut_comes_back_when_the_terminal_widens(tmp_path):
    for number in range(1, 8):
        spend(tmp_path, number, number, branch=f"{number}-a-branch-with-a-long-name")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        assert "long-name" not in operator.line_with("the rest")
        await operator.pilot.resize_terminal(200, 24)
        await operator.settle()
        assert operator.line_with("the rest").count("long-name") == 4


async def test_a_small_screen_has_a_short_head_and_room_for_its_last_box(demo):
    async with opened(demo, size=(80, 24), pane="spend") as operator:
        tops = [row for row, line in enumerate(operator.sees.splitlines()) if line.startswith("╭")]
        assert (len(tops), tops[0]) == (2, 5) and tops[1] <= 16
        assert operator.line_with("╭").strip("╭─╮ ") == "By person · Tue 24 Nov"


@pytest.mark.parametrize("look", ["light", "NO_COLOR", "dark"])
async def test_screen(demo, snapshot, monkeypatch, look):
    size = (160, 48) if look == "dark" else (80, 24)
    if look == "NO_COLOR":
        monkeypatch.setenv(look, "1")
    async with opened(demo, size=size, theme=look, query={"since": DEMO_NOW - timedelta(days=2)}) as operator:
        await operator.press("2")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
