"""No size and no order of keys makes a pane or dialog fail, even in a way that the dashboard would outlive.

Set `HARBOUR_TUI_TEST_SEED` to take other walks.
"""

import importlib
import os
import pkgutil
from datetime import timedelta

import pytest

from harbour_tui import ui
from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.panes.catalogue import PANES
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.wandering import draw_at, resize, wander

SEED = os.environ.get("HARBOUR_TUI_TEST_SEED", "0")
DIALOGS = {
    "TextDialog": ("live", ["question_mark"]),
    "JumpDialog": ("live", ["ctrl+p"]),
    "GroupPicker": ("spend", ["g"]),
    "SidesDialog": ("compare", ["e"]),
    "CallDialog": ("session", ["p", "enter"]),
}
EDGES = [*((width, 40) for width in range(1, 15)), *((100, height) for height in range(1, 13)), (1, 1), (1000, 300)]
pytestmark = pytest.mark.usefixtures("no_waiting_for_an_idle_processor")


@pytest.mark.parametrize("pane", PANES)
async def test_a_pane_takes_any_sizes_and_keys(demo, pane):
    async with opened(demo, size=(160, 48), pane=pane) as operator:
        draw_at(operator.app, EDGES)
        await wander(operator, f"{SEED} {pane}", steps=8)
        assert operator.app.is_running


@pytest.mark.parametrize("keys", [["v"], ["v", "slash", "e", "enter"]])
async def test_the_conversation_takes_any_sizes_and_keys(demo, keys):
    async with opened(demo, pane="session") as operator:
        await operator.press(*keys)
        assert operator.app.focused.id == "conversation"
        draw_at(operator.app, EDGES)
        await resize(operator, 1, 1)
        await wander(operator, f"{SEED} {keys}", steps=10)


@pytest.mark.parametrize("dialog", DIALOGS)
async def test_a_dialog_takes_any_sizes_and_keys(demo, dialog):
    pane, keys = DIALOGS[dialog]
    async with opened(demo, pane=pane) as operator:
        await operator.press(*keys)
        assert type(operator.app.screen).__name__ == dialog
        draw_at(operator.app, EDGES)
        await resize(operator, 1, 1)
        await wander(operator, f"{SEED} {dialog}", steps=5)


def test_every_dialog_is_tried():
    def kinds(base):
        return {name for kind in base.__subclasses__() for name in (kind.__name__, *kinds(kind))}

    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        importlib.import_module(module.name)
    assert kinds(Dialog) == {*DIALOGS, "ConfirmDialog"}  # which needs a process, as in test_session_actions.py


@pytest.mark.parametrize("sessions", [0, 1])
async def test_no_rows_or_one_take_any_sizes_and_keys(tmp_path, sessions):
    if sessions:
        Transcript(tmp_path, branch="ENT-7-fix-login").say("Go").read_file("a.py").save()
    async with opened(snapshot_of(tmp_path), START + timedelta(hours=1)) as operator:
        for key in "2345678vv1":
            await operator.press(key)
            draw_at(operator.app, EDGES)
        await wander(operator, f"{SEED} {sessions}", steps=10, may_leave=True)


async def test_tickets_fit_a_terminal_that_has_been_split(demo):
    async with opened(demo, size=(80, 48), pane="tickets") as operator:
        narrow = operator.sees
    async with opened(demo, size=(160, 48), pane="tickets") as operator:
        await resize(operator, 80, 48)
        assert operator.sees == narrow


async def test_several_lines_are_pasted_as_one(demo):
    async with opened(demo, pane="compare") as operator:
        operator.app.copy_to_clipboard("one\ntwo")
        for key in ("slash", "ctrl+p", "e"):
            await operator.press(key, "ctrl+v")
            assert operator.app.focused.value == "one two"
            await operator.press("escape")
