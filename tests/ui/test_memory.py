"""A dataset can take hundreds of megabytes, a busy fleet brings one every few seconds, and Python seldom looks for
cycles. So the dashboard must let go of each without that help."""

import gc
import weakref
from dataclasses import replace

import pytest

from tests.ui.driving import opened


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(
    ("to_pane", "to_dialog"),
    [
        *((keys, "") for keys in ("1", "2", "3", "5", "6", "6 enter", "7", "8", "8 v", "8 v v")),
        *(("4 p", key) for key in ("enter", "ctrl+p", "question_mark")),
        ("2", "g"),
        ("8 v", "e"),
    ],
)
async def test_a_dataset_is_freed_once_a_newer_one_is_shown(demo, no_collector, to_pane, to_dialog):
    older = replace(demo, dataset=replace(demo.dataset))
    held = weakref.ref(older.dataset)
    async with opened(demo, size=(160, 48)) as operator:
        await operator.press(*to_pane.split())
        await operator.publish(older)
        del older
        if to_dialog:
            await operator.press(to_dialog)
            assert operator.app.screen.is_modal
            await operator.press("escape")
        await operator.publish(demo)
        assert held() is None
