"""Which changes are events, and that each is one only once."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.agents.processes import Process
from harbour_tui.analysis.alerts.status import LiveStatus
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.notify.events import EventDetector
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.transcript import Transcript

KEY = "sk-ant-api03-" + "Qx7" * 20


class Watch:
    """Reads on as the follower does. Each look gives the new events' kinds and reasons."""

    def __init__(self, folder):
        self.loader, self.events = Loader(Inputs((folder,)), Settings()), EventDetector(2, lambda: self.seconds)
        self.seconds = 0
        self.loader.scan()

    def look(self, session, process=None):
        loader = self.loader
        loader.scanner.update([str(session.save().path), *loader.scanner.roots])
        loader.read_changed(loader.changes())
        loader.commit()
        query = Query(session.now + timedelta(seconds=1), ZoneInfo("UTC"))
        processes = {session.id: process} if process else {}
        status = LiveStatus.of(loader.snapshot().dataset, query, loader.activity, processes)
        self.last = self.events.new(status, loader.activity, query)
        return [(event.kind, event.reason) for event in self.last]


@pytest.fixture
def watch(tmp_path):
    return Watch(tmp_path)


@pytest.fixture
def session(tmp_path, watch):
    session = Transcript(tmp_path).say("Go").bash("ls")
    assert watch.look(session) == []
    return session


def process_of(session, status, **rest):
    return Process(session.id, 1, status, since=session.now, **rest)


def test_what_held_at_the_start_is_no_event(tmp_path, watch):
    session = Transcript(tmp_path).say("Go").call("AskUserQuestion", {}, None)
    Transcript(tmp_path, 2).say("Go").wait(minutes=5).reply().save()
    assert watch.look(session.wait(minutes=6)) == watch.look(session) == []


def test_each_question_is_one_event_though_no_work_is_seen_between(watch, session):
    for _ in range(2):
        assert watch.look(session.call("AskUserQuestion", {}, None)) == [("blocked", "question")]
        assert watch.look(session) == []
        session.result("Yes")


def test_a_session_that_starts_blocked_is_an_event(tmp_path, watch, session):
    new = Transcript(tmp_path, 2).say("Plan it").call("ExitPlanMode", {}, None)
    assert watch.look(new) == [("blocked", "plan")]
    assert (watch.last[0].session, watch.last[0].text) == (new.id, "Plan it: has a plan to approve")


def test_a_wait_is_one_event_whichever_witness_comes_first(watch, session):
    waiting = process_of(session.wait(seconds=9), "waiting", waits_for="permission")
    assert watch.look(session, waiting) == []
    assert watch.look(session.call("ExitPlanMode", {}, None), waiting) == [("blocked", "plan")]
    assert watch.look(session, waiting) == []
    assert watch.look(session.result("Go on").call("AskUserQuestion", {}, None)) == [("blocked", "question")]
    assert watch.look(session, process_of(session.wait(seconds=9), "waiting", waits_for="question")) == []


def test_a_second_prompt_for_permission_and_a_kill_are_events(watch, session):
    for command in ("rm a", "rm b"):
        waiting = process_of(session.bash(command, None), "waiting", waits_for="permission")
        assert watch.look(session, waiting) == [("blocked", "permission")]
        assert watch.last[0].text == f"Go: needs permission for Bash {command}"
        session.result("")
    dead = process_of(session, "busy", is_alive=False)
    assert watch.look(session, dead) == [("killed", "killed")]
    assert watch.look(session, dead) == []


def test_an_api_failure_is_an_event(watch, session):
    session.reply(model="<synthetic>", input=0).lines[-1]["isApiErrorMessage"] = True
    assert watch.look(session) == [("failed", "error")]
    assert watch.look(session) == []


def test_an_alert_that_lapses_and_returns_is_one_event(watch, session):
    seen = [watch.look(session.bash("make", "Exit code 1", error=True)) for _ in range(4)]
    assert seen == [[], [], [("alert", "failing")], []]
    watch.look(session, process_of(session, "waiting"))
    assert watch.look(session) == []


@pytest.mark.parametrize(("minutes", "expected"), [(0, []), (5, [("finished", None)])])
@pytest.mark.parametrize("closes", [False, True])
def test_only_a_long_job_is_an_event_as_it_finishes(watch, session, minutes, expected, closes):
    session.wait(minutes=minutes).reply()
    process = process_of(session, "idle", is_alive=not closes)
    assert watch.look(session, process) == expected
    assert watch.look(session, process) == []


def test_the_wait_for_a_prompt_is_no_part_of_a_job(watch, session):
    assert watch.look(session.reply()) == []
    assert watch.look(session.wait(minutes=30).say("Thanks").reply()) == []


def test_an_event_holds_no_secret_and_no_control_code(tmp_path, watch, session):
    split = f"{KEY[:6]}\x1b[0m{KEY[6:]}"
    new = Transcript(tmp_path, 2).say("a\x1b]0;x\x07b\x9c\a").bash(f"echo {split}\nls", None)
    watch.look(new, process_of(new, "waiting", waits_for="permission"))
    [event] = watch.last
    assert event.text.isprintable()
    assert "echo" in event.text
    assert "Qx7Qx7" not in event.text


@pytest.mark.parametrize(("call_comes", "text"), [(True, " for Bash git push"), (False, "")])
def test_a_permission_waits_for_its_call_for_under_a_second(watch, session, call_comes, text):
    waiting = process_of(session.wait(seconds=9), "waiting", waits_for="permission")
    assert watch.look(session, waiting) == watch.look(session, waiting) == []
    assert 0 < watch.events.due_in() < 1
    if call_comes:
        session.bash("git push", None)
    else:
        watch.seconds += watch.events.due_in()
    watch.look(session, waiting)
    assert [event.text for event in watch.last] == [f"Go: needs permission{text}"]
    assert watch.look(session, waiting) == [] and watch.events.due_in() is None


def test_an_event_does_not_repeat_its_sessions_name(tmp_path, watch, session):
    new = Transcript(tmp_path, 2).say("permission").bash("git push", None)
    watch.look(new, process_of(new, "waiting", waits_for="permission"))
    assert watch.last[0].text == "permission: needs your approval for Bash git push"
