"""Coming back to a pane, from another or from a dialog."""

import pytest
from textual import events

from harbour_tui.ui.dialogs.dialog import Dialog
from tests.ui.driving import opened


@pytest.mark.parametrize("keys", ["1", "3", "4", "5", "6", "7"])
async def test_a_pane_comes_back_as_it_was_left_whatever_the_size_meanwhile(demo, keys):
    away = "3" if keys == "1" else "1"
    async with opened(demo, size=(160, 48)) as operator:
        await operator.press(keys)
        large = operator.sees.splitlines()[:-1]  # the hints gain `esc`
    async with opened(demo) as operator:
        await operator.press(keys)
        first = operator.sees.splitlines()[:-1]
        await operator.press(away, keys)
        assert operator.sees.splitlines()[:-1] == first
        await operator.press(away)
        await operator.pilot.resize_terminal(160, 48)
        await operator.press(keys)
        assert operator.sees.splitlines()[:-1] == large


async def test_the_session_tabs_own_key_goes_to_the_most_expensive_session(demo):
    async with opened(demo, pane="session") as operator:
        most_expensive = operator.app.pane.subject
        await operator.press("1", "4")
        assert operator.app.pane.subject != most_expensive
        await operator.press("4")
        assert operator.app.pane.subject == most_expensive


def click_outside(dialog):
    return events.Click(dialog, 0, 0, 0, 0, 1, False, False, False)


async def test_two_clicks_outside_the_help_close_it(demo):
    async with opened(demo) as operator:
        await operator.press("question_mark")
        dialog = operator.app.screen
        for _ in range(2):
            dialog.post_message(click_outside(dialog))
        await operator.settle()
        assert len(operator.app.screen_stack) == 1


@pytest.mark.parametrize("keys", [["question_mark"], ["ctrl+p"], ["8", "v", "e"], ["4", "enter"]])
async def test_any_dialog_closes_once_when_asked_twice(demo, keys):
    async with opened(demo) as operator:
        await operator.press(*keys)
        dialog = operator.app.screen
        assert isinstance(dialog, Dialog)
        for _ in range(2):
            dialog.call_later(dialog.action_dismiss)
        await operator.settle()
        assert len(operator.app.screen_stack) == 1
