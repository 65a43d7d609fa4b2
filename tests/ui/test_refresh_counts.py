"""What a refresh costs is the number of its polars queries, so these tests count. They run the real engine, and only
watch it through Python's profiling hook."""

import sys
import threading
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.engine.demo import demo_inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from harbour_tui.ui import ahead
from harbour_tui.ui.controls import Controls
from harbour_tui.ui.view import Launch
from tests.transcript import START, Transcript
from tests.ui.driving import DEMO_NOW, following, opened

QUERY = pl.LazyFrame.collect.__name__
# The most queries that each pane may run on a new dataset, and that the engine may run to make one.
MOST = {"engine": 130, "1": 165, "2": 220, "3": 170, "4": 150, "5": 110, "6": 220, "7": 450, "8": 95}
MOST_WITH_OUTCOMES = MOST | {"2": 230, "4": 170, "6": 240}


@contextmanager
def counting():
    """Counts queries and calls of the replay, in this thread and in any that starts meanwhile."""
    counts = Counter()

    def count(frame, event, called):
        if event == "c_call" and called.__name__ in (QUERY, "collect_all") and "polars" in frame.f_code.co_filename:
            counts["queries"] += 1
        elif event == "call" and frame.f_code is Replay.savings.__code__:
            counts["replay"] += 1

    for hook in (sys.setprofile, threading.setprofile):
        hook(count)
    try:
        yield counts
    finally:
        for hook in (sys.setprofile, threading.setprofile):
            hook(None)


@pytest.fixture
def fleet():
    """The demo's sessions and one more, and a function that has that one write a turn."""
    with demo_inputs(DEMO_NOW) as inputs:
        session = Transcript(inputs.roots[0], start=DEMO_NOW - timedelta(minutes=1)).say("Go.").read_file("a.py").save()
        loader = Loader(inputs, Settings())
        loader.scan()
        loader.read_all(loader.find())

        def write():
            session.bash("make").save()
            loader.scanner.update([str(session.path)])
            assert loader.read_changed(loader.changes())

        write()
        loader.commit()
        yield loader, write


def test_a_new_line_runs_no_query(fleet):
    loader, write = fleet
    with counting() as counts:
        write()
    assert counts == {} and loader.activity


@pytest.mark.parametrize("has_links", [False, True])
async def test_a_refresh_of_each_pane_runs_few_queries_and_a_range_seen_before_none(fleet, has_links):
    (loader, write), found, most = fleet, {}, MOST_WITH_OUTCOMES if has_links else MOST
    if has_links:
        assert loader.git_history.update_links(loader.snapshot().dataset)
    controls = Controls(Launch(Query(DEMO_NOW, ZoneInfo("UTC")), loader.inputs, frozen_clock=True))
    async with opened(loader.snapshot(), size=(160, 48)) as operator:
        for key in "12345678":
            await operator.press(key)
            pane, question = operator.app.pane, operator.app.pane.question()
            write()
            with counting() as engine:
                loader.commit()
                view = controls.view(loader.snapshot())
            with counting() as first:
                pane.answer(view, question)
            for step in (1, -1):
                controls.resize_range(view, step)
                view = controls.view(view.snapshot)
            with counting() as again:
                pane.answer(view, question)
            found |= {"engine": engine["queries"], key: first["queries"]}
            assert again["queries"] <= 10 and not again["replay"], key
            assert key in "78" or not first["replay"], key
    assert {name: count for name, count in found.items() if not 0 < count <= most[name]} == {}


async def test_once_sessions_have_written_only_a_key_sets_off_work_ahead(tmp_path, monkeypatch):
    monkeypatch.setattr(ahead, "_BUSY_SECONDS", 0)
    session = Transcript(tmp_path).say("Go.").read_file("a.py").save()
    async with following(tmp_path, START + timedelta(minutes=1), size=(80, 24), pane="session") as operator:
        await operator.until("a.py")
        await operator.settle()
        await operator.app.workers.wait_for_complete()
        starts = []
        monkeypatch.setattr(ahead.WorkAhead, "start", lambda _, pane, view: starts.append(pane.id))
        session.bash("make tides").save()
        await operator.until("make tides")
        await operator.settle()
        assert starts == []
        await operator.press("2")
        assert set(starts) == {"spend"}


async def test_a_line_appended_to_the_open_session_runs_no_replay(tmp_path):
    session = Transcript(tmp_path).say("Go.").read_file("a.py").edit("a.py").save()
    with counting() as counts:
        async with following(tmp_path, START + timedelta(minutes=1), size=(80, 24), pane="session") as operator:
            await operator.until("a.py")
            await operator.settle()
            await operator.app.workers.wait_for_complete()
            before = counts.copy()
            session.bash("make tides").save()
            await operator.until("make tides")
            await operator.settle()
    assert counts["replay"] == before["replay"] > 0 and counts["queries"] > before["queries"]
