import asyncio

import pytest

from harbour_tui.engine.demo import demo_inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from tests.ui.driving import DEMO_NOW


@pytest.fixture(scope="session")
def demo():
    with demo_inputs(DEMO_NOW) as inputs:
        yield load(inputs, Settings(), links=True)


@pytest.fixture(autouse=True)
def no_chosen_theme(monkeypatch):
    for name in ("COLORFGBG", "HARBOUR_TUI_THEME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_waiting_for_an_idle_processor(monkeypatch):
    """`settle` already waits for all the work that a step starts."""
    monkeypatch.setattr("textual.pilot.wait_for_idle", lambda *_: asyncio.sleep(0))
