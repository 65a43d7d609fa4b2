from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.agents.processes import Process
from harbour_tui.analysis.live.states import state_of
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.analysis.spend.sessions import with_states
from harbour_tui.frames.as_of import as_of
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import Harbour, Transcript


@pytest.fixture
def session(tmp_path):
    return Transcript(tmp_path).say("Go")


def state(session, at=None, process=None, **later):
    """Returns its name, reason and start, having checked that a report agrees."""
    dataset = replace(loaded(session.save().folder).dataset, processes={session.id: process} if process else {})
    now = (at or session.now) + timedelta(**later)
    (summary,) = summaries(dataset, dataset.sessions["sid"].to_list(), now).values()
    found = state_of(summary, now, process)
    row = with_states(dataset, dataset.sessions, Query(now, ZoneInfo("UTC"), "cost", "role"))
    assert row.select("state", "reason", "needs_you").row(0) == (found.name, found.reason, found.needs_you)
    return found[:3]


def request(session, source="repl_main_thread"):
    return session.line(type="api-request", querySource=source)


def fail(session, words, **more):
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": words}]}
    return session.line(type="assistant", message=message, isApiErrorMessage=True, **more)


def close(session):
    session.lines.append({"type": "cost-state", "modelUsage": {}})
    return session


def process_of(session, status, waits_for=None, is_alive=True):
    return Process(session.id, 1, status, waits_for, session.now, is_alive=is_alive)


@pytest.mark.parametrize(("tool", "reason"), [("AskUserQuestion", "question"), ("ExitPlanMode", "plan")])
def test_an_unanswered_question_or_plan_waits_even_in_a_fleet(tmp_path, tool, reason):
    worker = Harbour(tmp_path).launch("plan").call(tool, {}, None)
    assert state(worker, seconds=1) == state(worker, minutes=59) == ("waiting", reason, worker.now)
    assert state(worker, minutes=60) == ("ended", "silent", worker.now)
    assert state(worker.result("Yes"))[0] == "working"


def test_a_reply_waits_for_its_person_and_an_away_summary_changes_nothing(session):
    replied = session.reply().now
    session.wait(minutes=3).line(type="system", subtype="away_summary", content="So far…")
    assert state(session) == ("waiting", "replied", replied)
    assert state(session.say("More"))[0] == "working"


def test_text_with_no_stop_reason_has_ended_after_two_minutes(session):
    session.reply(stop=None)
    assert [state(session, seconds=later)[0] for later in (119, 120)] == ["working", "waiting"]


def test_a_call_that_awaits_its_result_is_work(session):
    assert state(session.bash("make", None), minutes=30) == ("working", "tool", session.now)
    session.result("done")
    assert [state(session, seconds=later)[0] for later in (120, 121)] == ["working", "idle"]


def test_a_worker_that_has_finished_is_idle(tmp_path):
    assert state(Harbour(tmp_path).launch("plan").reply(), minutes=3)[0] == "idle"


def test_a_headless_run_waits_for_nobody(tmp_path):
    assert state(Transcript(tmp_path).say("Go", entrypoint="sdk-cli").reply(), minutes=3)[0] == "idle"


def test_nor_does_a_session_that_was_closed(session):
    assert state(session.reply().say("<command-name>/exit</command-name>"), minutes=3)[:2] == ("ended", "closed")


def test_a_frozen_clock_sees_what_had_happened_by_then(session):
    called = session.bash("make", None).now
    asked = session.wait(minutes=10).result("done").call("AskUserQuestion", {}, None).now
    replied = session.wait(minutes=10).result("Yes").reply().now
    prompted = session.wait(hours=3).say("More").now
    session.wait(minutes=10).reply()
    assert state(session, called, minutes=5) == ("working", "tool", called)
    assert state(session, asked, minutes=5) == ("waiting", "question", asked)
    assert state(session, replied, minutes=5) == ("waiting", "replied", replied)
    assert state(session, replied, hours=2) == ("ended", "silent", replied)
    assert state(session, prompted, minutes=1) == ("working", "responding", prompted)


def test_rows_cut_at_a_frozen_clock_still_show_a_call_under_way(session):
    now = session.bash("make", None).now + timedelta(minutes=5)
    session.wait(minutes=10).result("Stopped").say("Never mind").reply().save()
    whole = loaded(session.folder).dataset
    cut = replace(whole, frames=as_of(whole.frames, now, whole.settings))
    (summary,) = summaries(cut, cut.sessions["sid"].to_list(), now).values()
    assert state_of(summary, now)[:2] == ("working", "tool")


def test_a_frozen_clock_sees_each_retry_failure_and_close_of_the_past(session):
    sent = request(session).now
    retried = request(session.wait(minutes=5)).now
    failed = fail(session.wait(minutes=5), "API Error: 529").now
    stopped = request(session.wait(minutes=5).say("Again")).wait(minutes=5).say("[Request interrupted by user]").now
    closed = close(request(session.wait(minutes=5).say("More")).reply()).now
    request(session.wait(minutes=5).say("Resumed")).reply()
    assert [state(session, at, minutes=4)[:2] for at in (sent, retried, failed, stopped, closed, session.now)] == [
        ("working", "responding"),
        ("working", "retrying"),
        ("waiting", "error"),
        ("waiting", "interrupted"),
        ("ended", "closed"),
        ("waiting", "replied"),
    ]


def test_a_request_on_the_side_is_no_work(session):
    assert state(request(request(session).reply(), "prompt_suggestion"))[:2] == ("waiting", "replied")


@pytest.mark.parametrize(
    ("words", "more", "reason"),
    [
        ("You've hit your session limit · resets 3pm", {}, "quota"),
        ("Refused", {"quotaLimits": {"status": "rejected"}}, "quota"),
        ("API Error: Request rejected (429)", {"error": "rate_limit"}, "error"),
        ("API Error: Server is limiting requests (not your usage limit)", {"quotaLimits": 3}, "error"),
    ],
)
def test_a_spent_quota_is_told_from_throttling(session, words, more, reason):
    assert state(fail(session, words, **more)) == ("waiting", reason, session.now)
    assert state(close(session))[:2] == state(session, hours=2)[:2] == ("ended", "closed")


def test_a_headless_run_that_failed_has_ended_in_error(tmp_path):
    run = close(fail(Transcript(tmp_path).say("Go", entrypoint="sdk-cli"), "API Error: 529"))
    assert state(run) == state(run, hours=2) == ("ended", "error", run.now)


def test_a_background_subagent_keeps_its_session_working_until_it_replies(session):
    helper = request(session.subagent("a1").say("Audit"), "agent:builtin")
    session.call("Agent", {"prompt": "Audit"}, "Started", agent="a1").reply()
    helper.save()
    assert state(session, minutes=3)[:2] == ("working", "subagent")
    helper.wait(minutes=5).reply().save()
    assert [state(session, minutes=later)[1] for later in (3, 6)] == ["subagent", "replied"]


@pytest.mark.parametrize(
    ("tool", "status", "waits_for", "expected"),
    [
        ("Bash", "waiting", "permission", ("waiting", "permission")),
        ("ExitPlanMode", "waiting", "permission", ("waiting", "plan")),
        ("Bash", "waiting", "question", ("waiting", "question")),
        ("Bash", "busy", None, ("working", "tool")),
        ("Agent", "busy", None, ("working", "subagent")),
        ("Bash", None, None, ("working", "tool")),
    ],
)
def test_a_live_process_says_what_a_call_waits_for_and_never_ends(session, tool, status, waits_for, expected):
    session.call(tool, {}, None)
    assert state(session, process=process_of(session, status, waits_for), days=9)[:2] == expected


def test_a_resumed_session_is_not_closed(session):
    close(session.reply())
    assert state(session, process=process_of(session, "idle"), days=9)[:2] == ("waiting", "replied")


def test_a_response_that_is_stopped_before_its_first_line_was_interrupted(session):
    request(session).wait(seconds=9)
    assert state(session, process=process_of(session, "idle")) == ("waiting", "interrupted", session.now)


def test_a_process_that_died_at_work_was_killed_unless_the_session_went_on(session):
    dead = process_of(session.bash("make", None), "busy", is_alive=False)
    assert state(session, process=dead) == state(session, process=dead, hours=2) == ("ended", "killed", session.now)
    session.wait(minutes=5).say("[Request interrupted by user]").wait(minutes=1).say("Go on").reply()
    assert state(session, process=dead)[:2] == ("waiting", "replied")
    assert state(session, process=process_of(session, "idle", is_alive=False))[:2] == ("ended", "closed")


@pytest.mark.parametrize("tool", ["Bash", "AskUserQuestion", "Agent"])
@pytest.mark.parametrize(
    ("status", "waits_for", "expected"),
    [
        ("idle", "dialog", ("waiting", "dialog")),
        ("idle", None, ("waiting", "interrupted")),
        (None, None, ("waiting", "interrupted")),
        ("busy", None, ("working", "responding")),
    ],
)
def test_a_call_from_before_its_process_started_is_not_in_flight(session, tool, status, waits_for, expected):
    resumed = request(session).call(tool, {}, None).wait(minutes=1).now
    process = Process(session.id, 1, status, waits_for, resumed, started=resumed)
    assert state(session, process=process, seconds=1)[:2] == expected


@pytest.mark.parametrize("waits_for", [None, "dialog"])
def test_a_process_that_is_not_busy_is_never_working(session, waits_for):
    process = process_of(session.reply(), "idle", waits_for)
    assert state(session, process=process)[:2] == ("waiting", "replied")
    request(session.wait(minutes=1).say("More")).bash("make", None)
    assert state(session, process=process)[0] != "working"
