"""Each screen that has no picture in `panes/`, and a few that do.

After `pytest tests/ui/test_screens.py --snapshot-update`, look at what changed.
"""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from harbour_tui.ui.screenshot import as_svg
from tests.ui.driving import opened


class Svg(SingleFileSnapshotExtension):
    file_extension, _write_mode = "svg", WriteMode.TEXT


# The keys that lead to each, and some text that shows it has come.
SCREENS = {
    "live": ("", "need you"),
    "sessions": ("3 j enter", "3 sessions"),
    "session": ("6 enter left 4 n n", "TIDE-41 stepper"),
    "call": ("3 j 4 w enter", "Exit code 1"),
    "context": ("5", "to carry"),
    "session-context": ("3 j 4 c g", "Tokens sent with each turn"),
    "tickets": ("6", "re-reads"),
    "ticket": ("6 enter j right", "read it first"),
    "pointers": ("6 f", "Files to start from"),
    "levers": ("7", "What to change"),
    "compare": ("8 v", "a session in b"),
    "handoffs": ("t t t 8 v v", "Hand-off point"),
}


@pytest.mark.parametrize("size", ["80x24", "160x48"])
@pytest.mark.parametrize("screen", SCREENS)
async def test_screen(demo, snapshot, screen, size):
    keys, sign = SCREENS[screen]
    async with opened(demo, size=tuple(map(int, size.split("x")))) as operator:
        await operator.press(*keys.split())
        await operator.until(sign)
        await operator.settle()
        assert as_svg(operator.app) == snapshot(extension_class=Svg)


@pytest.mark.parametrize("screen", ["call", "session-context", "ticket"])
async def test_a_screen_is_the_same_however_late_its_figures_come(demo, monkeypatch, screen):
    keys, sign = SCREENS[screen]
    pictures = []
    for patience in (0, 30):
        monkeypatch.setattr("harbour_tui.ui.app._FIRST_ANSWER_SECONDS", patience)
        async with opened(demo, size=(160, 48)) as operator:
            await operator.press(*keys.split())
            await operator.until(sign)
            await operator.settle()
            pictures.append(operator.sees)
    assert pictures[0] == pictures[1]
