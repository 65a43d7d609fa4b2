"""A part of the dashboard that fails says so, and costs nothing else."""

import asyncio
import logging

import pytest

from harbour_tui.cli.process.log import _FORMATTER
from harbour_tui.engine.on_request import OnRequestLoader
from harbour_tui.settings.query import Query
from harbour_tui.ui.app import Dashboard
from harbour_tui.ui.dialogs.call import CallDialog
from harbour_tui.ui.panes.spend.groups import GroupPicker
from harbour_tui.ui.panes.spend.pane import SpendPane
from harbour_tui.ui.panes.tickets.matrix import Matrix
from harbour_tui.ui.screenshot import settle
from harbour_tui.ui.view import Launch
from tests.ui.driving import DEMO_NOW, ZONE, opened

SAID = "words of a transcript"


def broken(*_):
    raise ValueError(SAID)


def as_logged(record):
    return record.getMessage() + _FORMATTER.formatException(record.exc_info)


async def press(operator, *keys):
    for key in keys:
        await operator.pilot.press(key)
        await settle(operator.app, operator.pilot)


@pytest.mark.parametrize(
    ("method", "key"),
    [
        ("question", "down"),
        ("answer", "down"),
        ("show", "down"),
        ("action_step_group", "right"),
        ("on_table_chosen", "enter"),
        ("selected_subject", "2"),
    ],
)
async def test_a_pane_says_that_it_failed_and_can_be_left_and_used_again(demo, monkeypatch, method, key):
    async with opened(demo, pane="spend") as operator:
        with monkeypatch.context() as patch:
            patch.setattr(SpendPane, method, broken)
            await press(operator, key)
            assert ("This pane has failed" in operator.sees, f"ValueError: {SAID}" in operator.sees) == (True, True)
            await press(operator, "6")
            assert ("What its sessions read" in operator.sees, "failed" in operator.sees) == (True, False)
        await press(operator, "2", "down")
        assert (" spent" in operator.sees, "This pane has failed" in operator.sees) == (True, False)


async def test_a_drawing_that_fails_costs_its_box_and_is_logged_once_without_its_text(demo, monkeypatch, caplog):
    monkeypatch.setattr(Matrix, "_marks", broken)
    async with opened(demo) as operator:
        with caplog.at_level(logging.ERROR, "harbour_tui"):
            await press(operator, "6", "d", "d")
        assert f"This could not be drawn. ValueError: {SAID}" in operator.sees
        assert "7 sessions from" in operator.sees
    [logged] = map(as_logged, caplog.records)
    assert ("in broken" in logged, "in draw" in logged, SAID in logged) == (True, True, False)


@pytest.mark.parametrize(
    ("dialog", "method", "pane", "keys"),
    [
        (GroupPicker, "compose", "spend", "g"),
        (GroupPicker, "on_mount", "spend", "g"),
        (GroupPicker, "action_next", "spend", "g g"),
        (CallDialog, "_read", "session", "p enter"),
    ],
)
async def test_a_dialog_that_fails_leaves_a_note_in_its_place(demo, monkeypatch, dialog, method, pane, keys):
    monkeypatch.setattr(dialog, method, broken)
    async with opened(demo, pane=pane) as operator:
        await press(operator, *keys.split())
        await operator.until(SAID)
        await press(operator, "6")
        assert "What its sessions read" in operator.sees


async def test_a_worker_that_fails_leaves_a_note_and_its_frames(demo, monkeypatch, caplog):
    monkeypatch.setattr(OnRequestLoader, "pointers", broken)
    async with opened(demo, pane="tickets") as operator:
        await press(operator, "f")
        await operator.until(SAID)
        assert "What its sessions read" in operator.sees
    assert "in broken" in as_logged(caplog.records[-1])


async def test_a_dialogs_choice_that_fails_is_said(demo, monkeypatch):
    monkeypatch.setattr(SpendPane, "_group_by", broken)
    async with opened(demo, pane="spend") as operator:
        await press(operator, "g", "enter")
        await operator.until(SAID)
        await press(operator, "6")
        assert "What its sessions read" in operator.sees


async def test_a_fault_before_it_opens_ends_it_with_a_short_message(demo, monkeypatch, capsys):
    monkeypatch.setattr(Dashboard, "on_mount", broken)
    app = Dashboard(Launch(Query(DEMO_NOW, ZONE), demo.inputs))
    await asyncio.wait_for(app.run_async(headless=True), 30)
    said = capsys.readouterr().err
    assert (app.return_code, "stopped on a fault" in said, "Traceback" in said) == (1, True, False)
