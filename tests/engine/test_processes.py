"""Process files, held against real processes of the test's own."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.live.sessions import live_sessions
from harbour_tui.engine.inputs import HistorySpan, Inputs
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.loader import Loader, load
from harbour_tui.engine.processes import ProcessFiles, proven_process
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.engine.live.test_follower import Audience
from tests.transcript import Transcript, session_id

SESSION = session_id(1)


@pytest.fixture
def child():
    with subprocess.Popen([sys.executable, "-S", "-c", "open(0).read()"], stdin=subprocess.PIPE) as process:
        yield process


@pytest.fixture
def files(tmp_path):
    return ProcessFiles(Inputs((tmp_path / "projects",)))


def publish(folder, pid, /, **fields):
    now = int(time.time() * 1000)
    usual = {"pid": pid, "sessionId": SESSION, "startedAt": now, "statusUpdatedAt": now, "tmux": "work:@1.%2"}
    path = folder / "sessions" / f"{pid}.json"
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(usual | {"status": "waiting", "waitingFor": "permission prompt"} | fields))
    return draft.replace(path)


def told(files):
    files.update(())
    return {session: (process.status, process.is_alive) for session, process in files.processes.items()}


def test_a_death_is_noticed_with_no_change_to_the_file_and_outlasts_it(tmp_path, files, child):
    path = publish(tmp_path, child.pid)
    assert told(files) == {SESSION: ("waiting", True)}
    assert not files.update(())
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert told(files) == {SESSION: ("waiting", False)}
    path.unlink()
    assert told(files) == {SESSION: ("waiting", False)}


def test_clearing_or_leaving_closes_the_session(tmp_path, files, child):
    publish(tmp_path, child.pid)
    told(files)
    path = publish(tmp_path, child.pid, sessionId="next", status="idle")
    assert told(files) == {SESSION: (None, False), "next": ("idle", True)}
    path.unlink()
    assert told(files)["next"] == (None, False)


def test_of_two_files_for_one_session_the_blocked_process_speaks(tmp_path, files, child):
    publish(tmp_path, child.pid)
    publish(tmp_path, os.getpid(), status="idle")
    assert told(files) == {SESSION: ("waiting", True)}
    child.communicate()
    assert told(files) == {SESSION: ("idle", True)}


def test_an_open_menu_is_no_block(tmp_path, files, child):
    publish(tmp_path, child.pid, waitingFor="dialog open")
    assert told(files) == {SESSION: ("idle", True)}
    assert files.processes[SESSION].waits_for == "dialog"


@pytest.mark.parametrize("fields", [{"pidDomain": "linux:other:pid:[1]"}, {"sessionId": 7}, {"pid": [1]}])
def test_a_foreign_file_is_no_witness(tmp_path, files, child, fields):
    publish(tmp_path, child.pid, **fields)
    assert told(files) == {}


@pytest.mark.parametrize("content", [b"", b'{"pid": 1, "sess', b"[]", b"\xff\xfe\x00", b'{"a":' * 9000])
def test_nor_is_a_damaged_one(tmp_path, files, child, content):
    publish(tmp_path, child.pid).write_bytes(content)
    assert told(files) == {}


def test_nor_a_key_or_a_link_to_one(tmp_path, files, child):
    path = publish(tmp_path, child.pid)
    path.symlink_to(path.rename(path.with_suffix(".key")))
    assert told(files) == {}


def test_a_frozen_clock_ignores_them(tmp_path, child):
    publish(tmp_path, child.pid)
    assert told(ProcessFiles(Inputs((tmp_path / "projects",), now=datetime.now(UTC)))) == {}


def test_a_process_is_proven_only_while_its_file_names_the_session_and_its_start(tmp_path, files, child):
    def seen(**fields):
        publish(tmp_path, child.pid, **fields)
        files.update(())
        return files.processes[SESSION]

    assert proven_process(process := seen()).pid == child.pid
    publish(tmp_path, child.pid, sessionId="next")
    assert proven_process(process) is None
    assert not (reused := seen(startedAt=time.time() * 1000 - 600_000)).is_alive
    assert proven_process(reused) is None
    assert proven_process(seen(startedAt=None)) is None
    assert proven_process(seen(startedAt=time.time() * 1000 + 600_000)) is None


@pytest.mark.parametrize("root", ["", "projects", "projects/app"])
def test_a_report_finds_them_from_above_or_below_the_projects_folder(cli, tmp_path, child, root):
    Transcript(tmp_path / "projects/app").say("Go").bash("git push", None).save()
    publish(tmp_path, child.pid)
    row = cli("report", "sessions", tmp_path / root, "--format", "json").rows[SESSION]
    assert (row["state"], row["reason"], row["needs_you"]) == ("waiting", "permission", True)


def test_the_dashboard_loads_a_stored_session_of_any_age_and_follows_its_process(tmp_path, child):
    now, projects = datetime.now(UTC), tmp_path / "projects"
    Transcript(projects, start=now - timedelta(days=200)).say("Go").bash("git push", None).save()
    Transcript(projects, 2, start=now).say("<command-name>/clear</command-name>").save()
    inputs = Inputs((projects,), store=tmp_path / "store")
    load(inputs, Settings(), git=False)

    def listed(snapshot):
        query = Query(datetime.now(UTC), ZoneInfo("UTC"), "cost", "role")
        sessions = live_sessions(snapshot.dataset, query, snapshot.activity, snapshot.processes)
        return [(each.state.reason, each.summary.awaited and each.summary.awaited.summary) for each in sessions]

    audience = Audience(Follower(Loader(inputs, Settings()), now, HistorySpan(now, None, now=now)))
    try:
        assert listed(audience.until(lambda _: True)) == []
        publish(tmp_path, child.pid)
        audience.until(lambda snapshot: listed(snapshot) == [("permission", "git push")])
        child.kill()
        audience.until(lambda snapshot: listed(snapshot) == [("killed", "git push")])
    finally:
        audience.follower.stop()


def test_doctor_counts_the_files_and_says_why_some_are_ignored(cli, tmp_path, child):
    def said(*options):
        return " ".join(cli("doctor", tmp_path / "projects", *options).out.split())

    Transcript(tmp_path / "projects").say("Go").reply().save()
    assert "Process files: none" in said()
    publish(tmp_path, child.pid).with_suffix(".key").touch()
    publish(tmp_path, 7, pidDomain="other:1")
    publish(tmp_path, 8).write_text("{")
    assert "Process files: 3 read, 2 ignored (1 damaged or unreadable, 1 from another machine or container)." in said()
    assert "Process files: not read under --now." in said("--now", "2030-01-01")


def test_a_stored_session_whose_transcript_has_gone_has_ended(cli, tmp_path):
    def state():
        row = cli("report", "sessions", tmp_path, "--format", "json").rows[SESSION]
        return row["state"], row["reason"]

    session = Transcript(tmp_path, start=datetime.now(UTC) - timedelta(minutes=1)).say("Go").bash("make", None).save()
    assert state() == ("working", "tool")
    session.path.unlink()
    assert state() == ("ended", "silent")
    assert "working" not in cli("status", tmp_path).out
