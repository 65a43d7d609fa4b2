"""Loading, empty, failed, and the edges of time and size."""

from dataclasses import replace
from datetime import timedelta
from threading import Event

import pytest
from textual.events import Key

from harbour_tui.engine.inputs import HistorySpan, Inputs
from harbour_tui.engine.loader import load
from harbour_tui.engine.snapshot import Progress
from harbour_tui.settings.model import Settings
from harbour_tui.ui.app import ReadingFailed, SnapshotPublished
from harbour_tui.ui.controls import Controls
from tests.transcript import START, Transcript
from tests.ui.driving import following, opened, snapshot_of

EVERY_PANE = ("3", "enter", "4", "5", "6", "enter", "7", "8", "v", "v", "2", "enter", "1")


async def test_loading_shows_progress(tmp_path):
    async with opened(replace(snapshot_of(tmp_path), progress=Progress(3, 12))) as operator:
        assert "3 of 12 sessions" in operator.sees
        tabs, status, *_, hints = operator.sees.splitlines()
        assert ("2 Spend" in tabs, "reading 3 of 12" in status, "q quit" in hints) == (True, True, True)


async def test_empty_says_where_it_looked_and_offers_the_demo(tmp_path):
    async with opened(snapshot_of(tmp_path), size=(200, 40)) as operator:
        await operator.press(*EVERY_PANE, "t", "m", "s", "y", "c")
        assert str(tmp_path)[:60] in operator.sees
        assert "harbour-tui --demo" in operator.sees


async def test_a_failure_says_what_to_do(demo):
    async with opened(demo) as operator:
        operator.app.post_message(ReadingFailed(OSError("disk on fire")))
        await operator.until("disk on fire")
        assert "harbour-tui doctor" in operator.sees


async def test_slow_figures_hide_those_of_the_last_range(demo, monkeypatch):
    monkeypatch.setattr("harbour_tui.ui.widgets.notice._STALE_SECONDS", 0.001)
    async with opened(demo, pane="spend") as operator:
        pane, done = operator.app.pane, Event()
        answer = pane.answer
        monkeypatch.setattr(pane, "answer", lambda *asked: done.wait(30) and answer(*asked))
        await operator.pilot.press("T")
        await operator.until("Working it out")
        assert "autopilot" not in operator.sees
        done.set()
        await operator.settle()
        assert "autopilot" in operator.sees


@pytest.mark.parametrize("as_it_opens", [True, False])
async def test_figures_from_before_older_sessions_came_are_not_shown_again(tmp_path, monkeypatch, as_it_opens):
    monkeypatch.setattr("harbour_tui.ui.widgets.notice._STALE_SECONDS", 60)
    Transcript(tmp_path).say("Work").reply(input=100_000).save()
    whole = snapshot_of(tmp_path)
    recent = replace(whole, span=HistorySpan(START - timedelta(days=90), None))
    first = replace(whole, progress=Progress(1, 2)) if as_it_opens else recent
    async with opened(first, START + timedelta(days=60 * as_it_opens, hours=1), pane="spend") as operator:
        app, done, answer = operator.app, Event(), operator.app.pane.answer
        assert "$0.50" in operator.sees
        monkeypatch.setattr(app.pane, "answer", lambda *asked: done.wait(30) and answer(*asked))
        if as_it_opens:  # on all time, since nothing is recent
            app.post_message(SnapshotPublished(recent))
        else:
            app.post_message(Key("T", "T"))
        await operator.until("Loading older sessions")
        app.post_message(SnapshotPublished(whole))
        await app.history_loaded.wait()
        await operator.pilot.pause()
        meanwhile = operator.sees
        done.set()
        await operator.settle()
        assert ("Working it out" in meanwhile, "$0.50" in meanwhile) == (True, False)
        assert "$0.50" in operator.sees


async def test_the_unrecorded_estimate_waits_for_older_sessions_too(tmp_path):
    Transcript(tmp_path).say("Work").reply([{"type": "text", "text": "x" * 40_000}], output=1, stop=None).save()
    whole = snapshot_of(tmp_path)
    async with opened(whole, START + timedelta(hours=1), pane="spend") as operator:
        await operator.press("T")
        status = operator.sees.splitlines()[1]
        assert "not recorded" in status
        operator.app.post_message(SnapshotPublished(replace(whole, span=HistorySpan(START, None))))
        await operator.until("Loading older sessions")
        assert "not recorded" not in operator.sees
        await operator.publish(whole)
        assert operator.sees.splitlines()[1] == status


@pytest.mark.parametrize("progress", [Progress(0, 0), Progress(246, 246)])
async def test_the_count_never_looks_complete_while_more_is_coming(demo, progress):
    async with opened(replace(demo, progress=progress)) as operator:
        assert "reading…" in operator.sees.splitlines()[1]


async def test_with_nothing_today_it_opens_on_the_latest_range_that_has_something(tmp_path):
    Transcript(tmp_path).say("Old work").reply().save()
    async with opened(snapshot_of(tmp_path), START + timedelta(days=3)) as operator:
        assert "Nothing today, so last 7 days" in operator.sees
        assert "Old work" in operator.sees


async def test_today_rolls_over_at_midnight_though_nothing_is_written(tmp_path, monkeypatch):
    late = START.replace(hour=23, minute=50)
    Transcript(tmp_path, start=late).say("Late work").reply(input=1000).wait(minutes=11).reply(input=7).save()
    monkeypatch.setattr("harbour_tui.ui.app._TICK_SECONDS", 0.2)
    monkeypatch.setattr(Controls, "now", lambda _: late + timedelta(minutes=5))
    async with following(tmp_path, late, measure="units", pane="spend", frozen_clock=False) as operator:
        await operator.until(" 1.0k units spent")
        monkeypatch.setattr(Controls, "now", lambda _: late + timedelta(minutes=12))
        await operator.until(" 7 units spent")


async def test_the_status_line_counts_what_is_in_doubt(tmp_path):
    session = Transcript(tmp_path).say("Hi").reply(model="mystery-1").reply(stop=None).save()
    with session.path.open("a") as file:
        file.write("{broken\n")
    async with opened(snapshot_of(tmp_path), START + timedelta(hours=1), size=(140, 40)) as operator:
        assert "1 turn unpriced · 1 line skipped" in operator.sees
        await operator.press("question_mark")
        assert "mystery-1 has no price" in operator.sees


async def test_a_session_whose_transcript_is_gone_shows_in_every_pane(tmp_path):
    session = Transcript(tmp_path / "projects").say("Vanished").read_file("a.py", "the old text").edit("a.py").save()
    inputs = Inputs((tmp_path / "projects",), store=tmp_path / "store")
    load(inputs, Settings())
    session.path.unlink()
    async with opened(load(inputs, Settings()), START + timedelta(hours=3)) as operator:
        assert "† Vanished" in operator.sees
        await operator.press("4", "j")
        assert "† transcript gone" in operator.sees
        await operator.press("enter")
        await operator.until("The transcript no longer holds it.")
        for keys in (("escape", "5"), ("6",)):
            await operator.press(*keys)
            assert "a.py" in operator.sees


@pytest.mark.parametrize("size", [(20, 6), (40, 12), (300, 90)])
async def test_every_pane_takes_any_size(demo, size):
    async with opened(demo, size=size) as operator:
        for key in EVERY_PANE:
            await operator.press(key)
            assert len(operator.sees.splitlines()) == size[1]


async def test_a_range_with_no_sessions_says_so_on_every_pane(demo):
    async with opened(demo, query={"until": START}) as operator:
        for key in ("2", "3", "5", "6", "7"):
            await operator.press(key)
            assert "t widens it" in operator.sees


async def test_a_filter_that_matches_nothing_says_what_is_there(demo):
    async with opened(demo, query={"role": "reveiw"}) as operator:
        assert "No session matches --role reveiw. Did you mean" in operator.sees


async def test_no_color_means_no_colour(demo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(demo) as operator:
        for key in EVERY_PANE:
            await operator.press(key)
            styles = {segment.style for strip in operator.app.screen._compositor.render_strips() for segment in strip}
            colours = {colour for style in styles if style for colour in (style.color, style.bgcolor) if colour}
            assert all(colour.is_default for colour in colours)
            assert any(style and style.reverse for style in styles)
