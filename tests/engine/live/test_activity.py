"""What a session is doing is known before the dataset has it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.alerts.status import alerts
from harbour_tui.analysis.live.sessions import live_sessions
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.engine.demo import samples_folder
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.file import load_settings
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.loading import contents, keep_lines, loaded, session, spent
from tests.transcript import Transcript


@pytest.fixture
def loader(root):
    return Loader(Inputs((root,)), Settings())


def read_on(loader):
    loader.scanner.update([*loader.scanner.roots, *loader.scanner.files])
    loader.read_changed(loader.changes())
    return loader.snapshot()


def counted(loader):
    read_on(loader)
    loader.commit()
    return loader.snapshot()


def live_row(snapshot, now):
    (row,) = live_sessions(snapshot.dataset, Query(now, ZoneInfo("UTC")), snapshot.activity)
    return row


def test_it_says_what_the_next_dataset_will(root, loader):
    transcript = session(root, 1, 1)
    before = counted(loader)
    transcript.wait(minutes=10).call("Agent", {"prompt": "Look."}, None, input=2, read=500).save()
    transcript.subagent("a1").say("Look.").bash("pytest -q", None, input=4).save()
    now = transcript.now + timedelta(seconds=30)
    early = read_on(loader)
    assert early.has_figures_of(before)
    stale, fresh = live_row(before, now), live_row(early, now)
    assert (stale.state.name, fresh.summary.last_call.summary, fresh.summary.window) == ("idle", "pytest -q", 502)
    after = live_row(loaded(root), now)
    assert (fresh.summary, fresh.state) == (after.summary, after.state)


def test_readers_and_frames_give_the_samples_the_same_summaries():
    loader = Loader(Inputs((samples_folder() / "projects",)), Settings())
    loader.scan()
    loader.readers.read(loader.changes())
    loader.commit()
    snapshot = loader.snapshot()
    assert len(snapshot.activity) > 10
    assert snapshot.activity == summaries(snapshot.dataset, set(snapshot.activity), datetime(2030, 1, 1, tzinfo=UTC))


def test_a_question_shows_before_the_dataset_has_it(root, loader):
    transcript = session(root, 1, 1).bash("ls").save()
    assert live_row(counted(loader), transcript.now).state.name == "working"
    now = transcript.call("AskUserQuestion", {}, None).save().now
    assert live_row(read_on(loader), now).state == ("waiting", "question", now, True)


def test_so_does_an_alert_in_a_session_that_had_ended(root, loader):
    transcript = session(root, 1, 1)
    before = counted(loader)
    transcript.wait(hours=3).say("Again.")
    for _ in range(3):
        transcript.bash("make", "Exit code 1", error=True)
    query = Query(transcript.save().now, ZoneInfo("UTC"))
    early = read_on(loader)
    (alert,) = alerts(before.dataset, query, live_sessions(before.dataset, query, early.activity))
    assert (alert.kind, alert.count) == ("failing", 3)


def test_a_new_line_asks_the_dataset_nothing(root, loader):
    transcript = session(root, 1, 1).bash("ls").save()
    query, before = Query(transcript.now, ZoneInfo("UTC")), counted(loader)
    alerts(before.dataset, query, live_sessions(before.dataset, query, before.activity))
    transcript.call("AskUserQuestion", {}, None).save()
    rowless = SimpleNamespace(once=before.dataset.once, settings=before.dataset.settings)
    (row,) = live_sessions(rowless, query, read_on(loader).activity, {})
    assert (row.state.reason, alerts(rowless, query, [row])) == ("question", [])


def test_a_dataset_with_later_lines_has_the_last_word(root, loader):
    transcript = session(root, 1, 1).bash("ls").save()
    outdated = counted(loader).activity
    now = transcript.bash("make").save().now
    assert live_row(replace(loaded(root), activity=outdated), now).summary.last_call.summary == "make"


@pytest.mark.parametrize("fate", ["cut", "emptied", "deleted"])
def test_a_turn_stays_that_left_its_file_before_any_census_had_it(root, loader, fate):
    transcript = session(root, 1, 1)
    counted(loader)
    transcript.reply(input=2).save()
    assert spent(read_on(loader)) == 1
    if fate == "deleted":
        transcript.path.unlink()
    else:
        keep_lines(transcript, slice(3 if fate == "cut" else 0))
    assert spent(counted(loader)) == 3


def test_a_new_line_shows_the_latest_call_at_once_and_changes_no_figure(root):
    transcript = Transcript(root).say("Go.")
    for _ in range(60):
        transcript.bash("ls")
    loader = Loader(Inputs((root,)), load_settings(None))
    transcript.save()
    counted(loader)
    transcript.call("AskUserQuestion", {}, None).save()
    loader.scanner.update([str(transcript.path)])
    assert loader.read_changed(loader.changes())
    glanced = loader.snapshot()
    (summary,) = glanced.activity.values()
    assert (summary.asked.tool_kind, glanced.dataset.turns.height) == ("question", 60)
    loader.commit()
    assert loader.snapshot().activity == glanced.activity
    assert contents(loader.snapshot()) == contents(loaded(root))
