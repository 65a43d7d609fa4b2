from dataclasses import replace
from datetime import timedelta

import pytest

from harbour_tui.analysis.live.states import state_of, states
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.frames.as_of import as_of
from tests.loading import loaded
from tests.transcript import Harbour, Transcript


@pytest.fixture
def session(tmp_path):
    return Transcript(tmp_path).say("Go")


def state(session, at=None, **later):
    dataset = loaded(session.save().folder).dataset
    now = (at or session.now) + timedelta(**later)
    (summary,) = summaries(dataset, dataset.sessions["sid"].to_list(), now).values()
    return states(dataset, dataset.sessions, now)["state"].item(), *state_of(summary, now)[1:]


@pytest.mark.parametrize(("tool", "reason"), [("AskUserQuestion", "question"), ("ExitPlanMode", "approval")])
def test_an_unanswered_question_or_plan_waits_even_in_a_fleet(tmp_path, tool, reason):
    worker = Harbour(tmp_path).launch("plan").call(tool, {}, None)
    assert state(worker, seconds=1) == state(worker, minutes=59) == ("waiting", reason, worker.now)
    assert state(worker, minutes=60) == ("ended", None, worker.now)
    assert state(worker.result("Yes"))[0] == "working"


def test_a_reply_waits_for_its_person_and_an_away_summary_changes_nothing(session):
    replied = session.reply().now
    session.wait(minutes=3).line(type="system", subtype="away_summary", content="So far…")
    assert state(session) == ("waiting", "reply", replied)
    assert state(session.say("More"))[0] == "working"


def test_text_with_no_stop_reason_has_ended_after_two_minutes(session):
    session.reply(stop=None)
    assert [state(session, seconds=later)[0] for later in (119, 120)] == ["working", "waiting"]


def test_a_call_that_awaits_its_result_is_work(session):
    assert state(session.bash("make", None), minutes=30) == ("working", "call", session.now)
    session.result("done")
    assert [state(session, seconds=later)[0] for later in (120, 121)] == ["working", "idle"]


def test_a_worker_that_has_finished_is_idle(tmp_path):
    assert state(Harbour(tmp_path).launch("plan").reply(), minutes=3)[0] == "idle"


def test_a_headless_run_waits_for_nobody(tmp_path):
    assert state(Transcript(tmp_path).say("Go", entrypoint="sdk-cli").reply(), minutes=3)[0] == "idle"


def test_nor_does_a_session_that_was_closed(session):
    assert state(session.reply().say("<command-name>/exit</command-name>"), minutes=3)[:2] == ("idle", "closed")


def test_a_frozen_clock_sees_what_had_happened_by_then(session):
    began = session.now
    called = session.bash("make", None).now
    asked = session.wait(minutes=10).result("done").call("AskUserQuestion", {}, None).now
    replied = session.wait(minutes=10).result("Yes").reply().now
    prompted = session.wait(hours=3).say("More").now
    session.wait(minutes=10).reply()
    assert state(session, began, hours=-1)[0] == "ended"
    assert state(session, called, minutes=5) == ("working", "call", called)
    assert state(session, asked, minutes=5) == ("waiting", "question", asked)
    assert state(session, replied, minutes=5) == ("waiting", "reply", replied)
    assert state(session, replied, hours=2) == ("ended", None, replied)
    assert state(session, prompted, minutes=1) == ("working", None, prompted)


def test_rows_cut_at_a_frozen_clock_still_show_a_call_under_way(session):
    now = session.bash("make", None).now + timedelta(minutes=5)
    session.wait(minutes=10).result("Stopped").say("Never mind").reply().save()
    whole = loaded(session.folder).dataset
    cut = replace(whole, frames=as_of(whole.frames, now, whole.settings))
    (summary,) = summaries(cut, cut.sessions["sid"].to_list(), now).values()
    assert state_of(summary, now)[:2] == ("working", "call")
