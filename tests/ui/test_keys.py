"""The keys that every pane shares."""

from datetime import timedelta
from threading import Event

import pytest
from textual.events import Key

from harbour_tui.ui.panes.catalogue import PANES, pane_class
from harbour_tui.ui.panes.spend.groups import GroupPicker
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of

LATER = START + timedelta(hours=3)


def sessions(folder, count):
    """Session n costs n * 100 units, so the last is the dearest."""
    return [Transcript(folder, n).say(f"Task {n:02}").reply(input=100 * n).save() for n in range(1, count + 1)]


async def test_selection_and_scroll_survive_a_refresh(tmp_path):
    written = sessions(tmp_path, 40)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24)) as operator:
        await operator.press("pagedown", "pagedown", "j")
        table = operator.app.focused
        chosen, top = operator.selected["title"], table.mark.top
        assert top > 0
        written[0].reply(input=1_000_000).save()
        await operator.publish(snapshot_of(tmp_path))
        assert table.shown["title"][0] == "Task 01"
        assert (operator.selected["title"], table.mark.top) == (chosen, top)


async def test_filter_ignores_case_and_esc_clears_it(tmp_path):
    sessions(tmp_path, 12)
    async with opened(snapshot_of(tmp_path), LATER) as operator:
        await operator.press("slash", *"TASK 11", "enter")
        assert operator.app.focused.shown["title"].to_list() == ["Task 11"]
        await operator.press("slash", *"q?", "enter")
        assert "No row has “q?”" in operator.sees
        await operator.press("escape")
        assert operator.app.focused.shown.height == 12


async def test_sort_and_reverse(tmp_path):
    sessions(tmp_path, 3)
    async with opened(snapshot_of(tmp_path), LATER) as operator:
        assert operator.selected["title"] == "Task 03"
        await operator.press("s")
        assert operator.selected["title"] == "Task 01"
        assert "session▲" in operator.sees
        await operator.press("S")
        assert operator.selected["title"] == "Task 03"


async def test_range_and_measure(tmp_path):
    Transcript(tmp_path, 1).say("New").reply(input=1000, output=200).save()
    Transcript(tmp_path, 2, start=START - timedelta(days=3)).say("Old").reply(input=6000).save()
    async with opened(snapshot_of(tmp_path), LATER, pane="spend") as operator:
        assert "$0.01 spent" in operator.line_with("1 session") and "Thu 10 Sep" in operator.sees
        await operator.press("m")
        assert "2.0k units spent" in operator.line_with("1 session")
        await operator.press("t", "t", "t")
        assert "last 7 days" in operator.sees
        assert "8.0k units spent" in operator.line_with("2 sessions") and "Thu 3 Sep to Thu 10 Sep" in operator.sees
        await operator.press("m", "T", "T", "T", "[", "[", "[")
        assert "6.0k tokens spent" in operator.line_with("1 session") and "Mon 7 Sep" in operator.sees


async def test_pause_freezes_the_screen_but_not_the_reading(tmp_path):
    sessions(tmp_path, 1)
    async with opened(snapshot_of(tmp_path), LATER) as operator:
        await operator.press("space")
        Transcript(tmp_path, 2).say("Meanwhile").reply().save()
        await operator.publish(snapshot_of(tmp_path))
        assert "paused" in operator.sees
        assert "Meanwhile" not in operator.sees
        await operator.press("space")
        assert "Meanwhile" in operator.sees


async def test_the_mouse_selects_opens_and_changes_pane(tmp_path):
    sessions(tmp_path, 3)
    async with opened(snapshot_of(tmp_path), LATER) as operator:
        await operator.click("Task 01")
        assert operator.selected["title"] == "Task 01"
        await operator.click("Task 02", times=2)
        assert operator.app.pane.subject.key.startswith("00000002")
        await operator.click("Orientation")
        assert "By week" in operator.sees


@pytest.mark.parametrize("pane", ["live", "tickets"])
async def test_g_opens_the_choice_of_group_from_a_pane_that_has_none(demo, pane):
    async with opened(demo, size=(80, 24), pane=pane) as operator:
        await operator.press("g")
        assert operator.app.pane.id == "spend" and isinstance(operator.app.screen, GroupPicker)
        await operator.press("escape", "escape")
        assert operator.app.pane.id == pane


async def test_a_click_on_a_hint_does_what_its_key_does(demo):
    async with opened(demo, size=(80, 24)) as operator:
        await operator.click("m measure")
        await operator.click("range")
        assert "Showing last 24 h in units" in operator.sees
        await operator.click("? help")
        assert "On this pane" in operator.sees


async def test_the_palette_jumps_to_a_session(demo):
    async with opened(demo) as operator:
        await operator.press("ctrl+p", *"runbook e95a")
        assert "e95a2edc" in operator.line_with("Write an on-call runbook")
        await operator.press("enter")
        await operator.until("first productive call")
        assert operator.app.pane.subject.key.startswith("e95a2edc")


async def test_keys_typed_in_a_burst_act_in_order(demo):
    async with opened(demo) as operator:
        for key in ("3", "j", "enter", "slash", *"tide-52", "enter", "enter", "ctrl+p", "pageup", "escape", "p"):
            operator.app.post_message(Key(key, key if len(key) == 1 else None))
        await operator.settle()
        assert "TIDE-52 implementation · " in operator.sees
        assert operator.selected["productive"]


async def test_enter_waits_for_a_slow_pane(demo, monkeypatch):
    may_answer, answer = Event(), pane_class("orientation").answer
    monkeypatch.setattr(
        pane_class("orientation"), "answer", staticmethod(lambda *asked: may_answer.wait() and answer(*asked))
    )
    async with opened(demo) as operator:
        try:
            operator.app.post_message(Key("3", "3"))
            await operator.until("Working it out")
            await operator.app.keys_done.wait()
            operator.app.post_message(Key("enter", None))
            await operator.pilot.pause()
            assert not operator.app.keys_done.is_set()
        finally:
            may_answer.set()
        await operator.settle()
        assert operator.app.pane.id == "sessions"


async def test_a_pane_is_as_it_was_left(demo):
    async with opened(demo) as operator:
        await operator.press("4", "dollar_sign")
        left_on = operator.selected["key"]
        await operator.press("1", "4")
        assert operator.selected["key"] == left_on
        await operator.press("8")
        await operator.click("Hand-offs")
        assert "Hand-off point" in operator.sees


async def test_session_keys(tmp_path):
    session = Transcript(tmp_path).say("One").read_file("a.py").edit("a.py")
    session.say("Two").read_file("b.py", input=900).edit("b.py").save()
    async with opened(snapshot_of(tmp_path), LATER) as operator:
        await operator.press("4", "n")
        assert operator.selected["summary"] == "Two"
        await operator.press("p")
        assert operator.selected["turn"] == 4
        await operator.press("p")
        assert operator.selected["turn"] == 2
        await operator.press("dollar_sign")
        assert operator.selected["turn"] == 3
        await operator.press("left", "N")
        assert operator.selected["summary"] == "One"
        await operator.press("F")
        session.bash("make").save()
        await operator.publish(snapshot_of(tmp_path))
        await operator.press("y")
        assert operator.app.clipboard == "make"
        await operator.press("k")
        assert "following" not in operator.sees


@pytest.mark.parametrize("pane", PANES)
async def test_help_has_the_keys_and_the_panes_terms(demo, pane):
    async with opened(demo, size=(160, 80), pane=pane) as operator:
        await operator.press("question_mark")
        assert "Dollars at list price, units or tokens" in operator.sees
        assert "Words ─" in operator.sees
        assert pane_class(pane).TERMS
