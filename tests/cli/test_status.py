"""`status`, once and with --follow."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from tests.cli.test_terminal import PROGRAM, Terminal
from tests.engine.test_processes import publish
from tests.transcript import START, Transcript

SOON = ("--now", (START + timedelta(minutes=1)).isoformat())
TITLE_SAVED, TITLE_RESTORED = b"\x1b[22;0t", b"\x1b[23;0t"


def asking(folder, number, start=START):
    return Transcript(folder, number, start=start).say("#(id) 100% #{pid}").call("AskUserQuestion", {}, None).save()


def test_the_line_has_the_counts_and_todays_cost_and_no_transcript_text(cli, tmp_path):
    blocked = asking(tmp_path, 1)
    Transcript(tmp_path, 2).say("Go").bash("make", None, input=200_000).save()
    Transcript(tmp_path, 3).say("Go").reply().save()
    Transcript(tmp_path, 4, start=START - timedelta(days=3)).say("Old").reply(input=100_000).save()
    for _ in ("read", "stored"):
        assert cli("status", tmp_path, *SOON).out == "▲ 1 needs you · 1 working · 1 your turn · $1.00 today\n"
    row = cli("status", tmp_path, *SOON, "--format", "json").rows["all"]
    assert (row["need_you"], row["working"], row["your_turn"], row["sessions"]) == (1, 1, 1, [blocked.id])
    assert cli("status", tmp_path, *SOON, "--since", "7d").out.endswith("· $1.50\n")


def test_with_no_sessions_it_is_still_one_line(cli, tmp_path):
    done = cli("status", tmp_path)
    assert (done.status, done.out, done.err) == (0, "$0.00 today\n", "")


def test_a_tickets_budget_counts_its_stored_sessions(cli, tmp_path):
    old = Transcript(tmp_path, 1, branch="ENT-1-fix", start=START - timedelta(days=3))
    old.say("Fix ENT-1").reply(input=200_000).save()
    Transcript(tmp_path, 2, branch="ENT-1-fix").say("Fix ENT-1").bash("ls").save()
    (settings := tmp_path / "settings.toml").write_text('ticket_keys = ["ENT"]\n[budgets]\nticket = 0.5\n')
    for _ in ("read", "stored"):
        assert cli("status", tmp_path, *SOON, "--config", settings).out.startswith("▲ 1 needs you")


def test_a_large_result_is_held_against_stored_sessions(cli, tmp_path):
    for number in range(2, 14):
        Transcript(tmp_path, number, start=START - timedelta(days=3)).say("Old").bash("ls", "a").reply().save()
    Transcript(tmp_path).say("Go").bash("cat log", "word " * 20_000).bash("make", None).save()
    for _ in ("read", "stored"):
        assert cli("status", tmp_path, *SOON).out.startswith("▲ 1 needs you")


@pytest.fixture
def following(tmp_path):
    """With stdout on a pipe and stderr on a terminal, once it has seen the session that was blocked already."""
    asking(tmp_path / "projects", 1, datetime.now(UTC) - timedelta(seconds=10))
    terminal = Terminal()
    command = [*PROGRAM, "status", "--follow", tmp_path]
    # A shell starts a background job with SIGINT ignored, and the test's own child would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal.theirs, preexec_fn=heed) as terminal.process:
        try:
            terminal.until(b"1 needs you")
            yield terminal
        finally:
            terminal.process.kill()
            for end in (terminal.ours, terminal.theirs):
                os.close(end)


def test_it_prints_only_json_to_a_pipe_and_ends_when_that_closes(following, tmp_path):
    new = asking(tmp_path, 2, datetime.now(UTC) - timedelta(seconds=10))
    event = json.loads(following.process.stdout.readline())
    text = "#(id) 100% #{pid}: asks a question"
    assert event == {"kind": "blocked", "reason": "question", "session": new.id, "text": text}
    following.process.stdout.close()
    following.until(TITLE_RESTORED)
    assert following.process.wait(60) == 0
    assert following.written.startswith(TITLE_SAVED)
    assert following.written.count(b"asks a question") == 1
    assert b"2 need you" in following.written


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 0), ("SIGTERM", 143)])
def test_a_signal_ends_it_and_restores_the_title(following, name, status):
    following.process.send_signal(signal.Signals[name])
    following.until(TITLE_RESTORED)
    assert following.process.wait(60) == status
    assert following.process.stdout.read() == b""


def test_a_permission_whose_call_never_comes_is_still_told(following, tmp_path):
    new = Transcript(tmp_path / "projects", 2, start=datetime.now(UTC) - timedelta(seconds=10)).say("Push").save()
    publish(tmp_path, os.getpid(), sessionId=new.id)
    assert json.loads(following.process.stdout.readline())["text"] == "Push: needs permission"
