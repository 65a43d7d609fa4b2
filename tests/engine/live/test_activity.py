"""What a session is doing is known before the dataset has it."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.live import sessions as live
from harbour_tui.analysis.live.activity import brought_up_to_date
from harbour_tui.analysis.live.totals import spent_in_range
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
    loader.scanner.look([*loader.scanner.roots, *loader.scanner.files])
    loader.read_on(loader.changes())
    return loader.snapshot()


def counted(loader):
    read_on(loader)
    loader.commit()
    return loader.snapshot()


def live_row(snapshot, now):
    query = Query(now, ZoneInfo("UTC"))
    return live.live_sessions(snapshot.dataset, spent_in_range(snapshot.dataset, query), query).row(0, named=True)


def test_it_says_what_the_next_census_will(root, loader):
    transcript = session(root, 1, 1)
    before = counted(loader)
    transcript.wait(minutes=10).call("Agent", {"prompt": "Look."}, None, input=2, read=500).save()
    transcript.subagent("a1").say("Look.").bash("pytest -q", None, input=4).save()
    now = transcript.now + timedelta(seconds=30)
    early = read_on(loader)
    assert early.has_figures_of(before)
    stale = live_row(before, now)
    amended = brought_up_to_date(early.activity, now, stale)
    assert (stale["state"], amended["call_summary"], amended["last_window"]) == ("idle", "pytest -q", 502)
    after = live_row(counted(loader), now)
    shown = [name for name in (*early.activity[stale["session"]], "state", "reason", "since") if name in after]
    assert {name: amended[name] for name in shown} == {name: after[name] for name in shown}


def test_a_question_shows_before_the_dataset_has_it(root, loader):
    transcript = session(root, 1, 1).bash("ls").save()
    stale = live_row(counted(loader), transcript.now)
    now = transcript.call("AskUserQuestion", {}, None).save().now
    amended = brought_up_to_date(read_on(loader).activity, now, stale)
    assert (stale["state"], amended["state"], amended["reason"], amended["since"]) == (
        "working",
        "waiting",
        "question",
        now,
    )


def test_a_census_that_has_caught_up_has_the_last_word():
    now = datetime.now(UTC)
    row = {"session": "a", "state": "running", "last_at": now, "call_summary": "ls"}
    assert brought_up_to_date({"a": {"last_at": now, "call_summary": "a fork's"}}, now, row) == row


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
    loader.scanner.look([str(transcript.path)])
    assert loader.read_on(loader.changes())
    glanced = loader.snapshot()
    assert (glanced.activity[transcript.id]["asked"], glanced.dataset.turns.height) == ("question", 60)
    loader.commit()
    assert loader.snapshot().activity == glanced.activity
    assert contents(loader.snapshot()) == contents(loaded(root))
