"""One range and one scope for every pane."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.spend.usage import usage
from harbour_tui.settings.query import Query
from harbour_tui.ui.controls import Controls
from harbour_tui.ui.panes.catalogue import TABS
from harbour_tui.ui.ranges import days_in_words
from harbour_tui.ui.view import Launch
from tests.transcript import START, Transcript
from tests.ui.driving import ZONE, opened, snapshot_of

LATER = START + timedelta(hours=3)
DOLLAR = 200_000  # input tokens


def spend(folder, number, dollars, days_ago=0, **session):
    start = START - timedelta(days=days_ago)
    return Transcript(folder, number, start=start, **session).say(f"Task {number}").reply(input=dollars * DOLLAR).save()


def controls_on(folder, now=LATER, zone=ZONE, **query):
    snapshot = snapshot_of(folder, now=now)
    controls = Controls(Launch(Query(now, zone, **query), snapshot.inputs, frozen_clock=True))
    return controls, lambda: controls.view(snapshot)


def cost(view):
    return pytest.approx(usage(view.dataset, view.query)["cost"][-1])


async def test_the_scope_holds_on_every_pane_and_comes_off_a_step_at_a_time(tmp_path):
    spend(tmp_path, 1, 4, cwd="/srv/app", branch="APP-1")
    spend(tmp_path, 2, 2, cwd="/srv/app", branch="APP-2")
    spend(tmp_path, 3, 1, cwd="/srv/site", branch="WEB-3")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        await operator.press("enter", "down", "enter")
        for number in "1345678":
            await operator.press(number)
            assert "today › app › APP-2 " in operator.sees.splitlines()[1]
            assert cost(operator.app.pane.view) == 2
        await operator.press("escape")
        assert "today › app in" in operator.sees
        assert (operator.app.pane.TAB, cost(operator.app.pane.view)) == ("Changes", 6)
        await operator.press("2", "escape")
        assert "›" not in operator.sees
        assert (operator.selected["key"], cost(operator.app.pane.view)) == ("app", 7)


async def test_a_filter_from_the_command_line_is_a_step_too(tmp_path):
    spend(tmp_path, 1, 4, cwd="/srv/app")
    spend(tmp_path, 2, 1, cwd="/srv/site")
    async with opened(snapshot_of(tmp_path), LATER, pane="spend", query={"repo": "site"}) as operator:
        assert "today › site" in operator.sees
        assert "$1.00 spent" in operator.sees
        await operator.press("escape")
        assert "$5.00 spent" in operator.sees


def test_the_range_steps_in_length_and_to_the_periods_beside_it(tmp_path):
    for number, (dollars, days_ago) in enumerate([(1, 0), (2, 1), (4, 9)], 1):
        spend(tmp_path, number, dollars, days_ago)
    controls, view = controls_on(tmp_path)
    assert (view().range_name, cost(view()), controls.can_step(1)) == ("today", 1, False)
    controls.step_range(-1)
    assert (view().range_name, cost(view()), controls.can_step(1)) == ("yesterday", 2, True)
    controls.resize_range(view(), 3)
    assert (view().range_name, cost(view())) == ("last 7 days", 3)
    controls.step_range(-1)
    assert cost(view()) == 4
    controls.resize_range(view(), -2)
    assert view().range_name == "last 24 h"


@pytest.mark.parametrize(
    ("steps", "days", "before"),
    [
        (2, "Mon 7 Sep to Thu 10 Sep", ("last week", "Mon 31 Aug to Sun 6 Sep")),
        (4, "Tue 1 Sep to Thu 10 Sep", ("last month", "Sat 1 Aug to Mon 31 Aug")),
    ],
)
def test_the_range_keys_reach_calendar_weeks_and_months(tmp_path, steps, days, before):
    spend(tmp_path, 1, 1)
    controls, view = controls_on(tmp_path)
    controls.resize_range(view(), steps)
    assert days_in_words(view().query) == days
    controls.step_range(-1)
    assert (view().range_name, days_in_words(view().query)) == before


async def test_spend_dates_both_periods_and_sets_this_week_against_the_same_days_of_the_last(tmp_path):
    spend(tmp_path, 1, 3)
    spend(tmp_path, 2, 1, days_ago=7)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        await operator.press("t", "t")
        assert "Mon 7 Sep to Thu 10 Sep" in operator.sees
        assert "$3.00 spent, up $2.00 (200%) vs Mon 31 Aug to Thu 3 Sep" in operator.sees


async def test_a_digit_opens_context_on_the_scope_and_c_on_one_session(tmp_path):
    spend(tmp_path, 1, 3)
    spend(tmp_path, 2, 1)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24)) as operator:
        await operator.press("4", "5")
        assert "of $4.00 went on carried" in operator.sees
        await operator.press("4", "c")
        assert "Only this session: Task 1" in operator.sees
        assert "of $3.00 went on" in operator.sees


async def test_a_filter_that_finds_nothing_says_where_else_to_look(tmp_path):
    spend(tmp_path, 1, 3)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24)) as operator:
        await operator.press("slash", "z")
        assert "ctrl+p finds any session" in operator.sees


def test_a_whole_month_steps_to_a_whole_month(tmp_path):
    berlin = ZoneInfo("Europe/Berlin")
    since, until = (datetime(2026, month, 1, tzinfo=berlin).astimezone(UTC) for month in (4, 5))
    controls, view = controls_on(tmp_path, zone=berlin, since=since, until=until)
    controls.step_range(-1)
    assert view().range_name == "1 Mar to 31 Mar"


def test_with_nothing_today_it_opens_on_most_of_the_recent_spend(tmp_path):
    spend(tmp_path, 1, 1, days_ago=3)
    spend(tmp_path, 2, 50, days_ago=12)
    view = controls_on(tmp_path)[1]()
    assert (view.range_name, view.nothing_today, cost(view)) == ("last 30 days", True, 51)


def test_a_frozen_clock_hides_what_came_later(tmp_path):
    spend(tmp_path, 1, 1).wait(hours=5).say("More").edit("a.py", input=DOLLAR).save()
    spend(tmp_path, 2, 8, days_ago=-1)
    view = controls_on(tmp_path)[1]()
    session = view.dataset.sessions.row(0, named=True)
    assert (view.dataset.sessions.height, cost(view)) == (1, 1)
    assert (session["turns"], session["beats"], session["calls_to_productive"]) == (1, 1, None)
    assert session["last_at"] < START + timedelta(minutes=5)


async def test_every_pane_is_whole_at_80x24_twice_round(demo):
    keys = [*map(str, range(1, len(TABS) + 1)), "v"]
    async with opened(demo, size=(80, 24)) as operator:
        for key in keys * 2:
            await operator.press(key)
            tabs, scope, *pane, hints = operator.sees.splitlines()
            assert all(tab in tabs for tab in TABS)
            assert "today" in scope
            assert "in dollars" in scope
            assert "? help" in hints
            assert operator.app.pane.answered
            for box in operator.app.pane.query("Canvas"):
                if box.region.area:
                    assert operator.app.pane.region.contains_region(box.region), box
                    assert box.inner_size.height > 0, box
            assert pane[-1].strip()[:1] not in ("", "│")  # a box's edge, or a note below it
            assert [line[0] for line in pane].count("╭") == [line[0] for line in pane].count("╰")


def test_screenshot_presses_keys_first(cli):
    assert "By activity" in cli("screenshot", "spend", "--demo", "--keys", "g,home,down,down,down,enter").out
    assert "Hand-off point" in cli("screenshot", "changes", "--demo", "--since", "30d", "--keys", "v,v").out


@pytest.mark.parametrize(("keys", "status", "told"), [("g,entre", 2, "'entre'"), ("q", 1, "ended at 'q'")])
def test_screenshot_names_a_key_that_it_cannot_press(cli, tmp_path, keys, status, told):
    spend(tmp_path, 1, 1)
    outcome = cli("screenshot", "spend", tmp_path, "--keys", keys)
    assert (outcome.status, told in outcome.err) == (status, True)
