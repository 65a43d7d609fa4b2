"""The dashboard as a process on a terminal, and the ways that it can end."""

import json
import os
import select
import signal
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.transcript import Transcript

termios = pytest.importorskip("termios", reason="It needs a pseudo-terminal.")

SCREEN_ON, SCREEN_OFF, MOUSE_ON, MOUSE_OFF = b"\x1b[?1049h", b"\x1b[?1049l", b"\x1b[?1003h", b"\x1b[?1003l"
PROGRAM = [sys.executable, "-m", "harbour_tui"]


class Terminal:
    def __init__(self):
        self.ours, self.theirs = os.openpty()
        termios.tcsetwinsize(self.theirs, (40, 160))
        self.modes, self.written, self.process = termios.tcgetattr(self.theirs), b"", None

    def run(self, *args, stderr=None, controlling=True):
        """Only a process's controlling terminal sends it SIGHUP."""
        self.process = subprocess.Popen(
            [*PROGRAM, *map(str, args)],
            stdin=self.theirs,
            stdout=self.theirs,
            stderr=stderr or self.theirs,
            preexec_fn=(lambda: os.login_tty(os.dup(0))) if controlling and not stderr else os.setsid,
        )

    def until(self, sign):
        while sign not in self.written:
            assert select.select([self.ours], [], [], 60)[0], self.written[-2000:]
            self.written += os.read(self.ours, 1 << 16)

    def close(self):
        os.close(self.ours)
        self.ours = None

    def ends_restored(self):
        self.until(SCREEN_OFF)
        status = self.process.wait(60)
        assert self.written.rindex(MOUSE_OFF) > self.written.rindex(MOUSE_ON)
        assert termios.tcgetattr(self.ours) == self.modes
        return status


@pytest.fixture
def terminal():
    terminal = Terminal()
    yield terminal
    terminal.process.kill()
    terminal.process.wait()
    for end in filter(None, (terminal.ours, terminal.theirs)):
        os.close(end)


def session(folder, number, prompt):
    return Transcript(folder, number, start=datetime.now(UTC)).say(prompt).reply().save()


@pytest.fixture
def unstored(terminal, tmp_path, cli):
    """Runs the dashboard until it shows a new session. Gives a way to count the turns that are then in the store."""

    def start(*args, **how):
        first = session(tmp_path, 1, "Aardvark")
        terminal.run(tmp_path, *args, **how)
        terminal.until(b"Aardvark")
        second = session(tmp_path, 2, "Zeppelin")
        terminal.until(b"Zeppelin")

        def stored_turns():
            for transcript in (first, second):
                transcript.path.unlink()
            return json.loads(cli("report", "usage", tmp_path, "--format", "json").out)[-1]["turns"]

        return stored_turns

    return start


def test_the_demo_runs_and_ctrl_c_restores_the_terminal(terminal):
    terminal.run("--demo", controlling=False)
    terminal.until(b"TIDE-")
    os.write(terminal.ours, b"\x03")
    assert terminal.ends_restored() == 0


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 1), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_stores_what_was_read_and_restores_the_terminal(terminal, unstored, name, status):
    stored_turns = unstored()
    terminal.process.send_signal(signal.Signals[name])
    assert terminal.ends_restored() == status
    assert stored_turns() == 2


@pytest.mark.parametrize(("controlling", "status"), [(True, 129), (False, 0)])
def test_closing_the_terminal_stores_what_was_read_with_or_without_a_signal(terminal, unstored, controlling, status):
    stored_turns = unstored("-v", controlling=controlling)
    terminal.close()
    assert terminal.process.wait(60) == status
    assert stored_turns() == 2


def test_a_signal_during_the_first_load_ends_it_cleanly(terminal, tmp_path):
    session(tmp_path, 1, "Aardvark")
    terminal.run(tmp_path, "-v", stderr=subprocess.PIPE)
    with terminal.process.stderr as log:
        assert any(b"Sessions to read" in line for line in log)
        terminal.process.terminate()
        assert terminal.ends_restored() == 143
        assert b"Stopped following" in log.read()


def test_the_log_can_go_to_a_file_and_holds_no_transcript_text(terminal, unstored, scratch_home):
    with (scratch_home / "log").open("w") as file:
        unstored("-v", stderr=file)
    os.write(terminal.ours, b"q")
    assert terminal.ends_restored() == 0
    log = (scratch_home / "log").read_text()
    assert "harbour_tui.engine.live.follower: Sessions to read: 1" in log
    assert not any(text in log for text in ("Aardvark", "Zeppelin", "\x1b"))
    assert b"harbour_tui." not in terminal.written


def test_a_log_on_the_terminal_waits_until_the_screen_has_gone(terminal, unstored):
    unstored("-v")
    os.write(terminal.ours, b"q")
    terminal.until(b"Stopped following")
    during, _, after = terminal.written.partition(SCREEN_ON)[2].partition(SCREEN_OFF)
    assert b"harbour_tui." not in during
    assert b"Sessions to read" in after


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_one_off_demo_clears_its_scratch_folder_on_a_signal(tmp_path, name):
    script = f"""
import signal
from harbour_tui.cli import main
from harbour_tui.cli.commands import report
signal.signal(signal.{name}, signal.SIG_DFL)
def load(options, inputs, *_, **__):
    print(len(list(inputs.roots[0].iterdir())))
    try:
        signal.raise_signal(signal.{name})
    finally:
        signal.raise_signal(signal.{name})
report.load_and_warn = load
main.main()
"""
    command = [sys.executable, "-c", script, "report", "usage", "--demo"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stderr) == (128 + signal.Signals[name], b"")
    assert int(done.stdout) > 0
    assert list(tmp_path.iterdir()) == []


def test_an_event_reaches_the_terminal_from_any_pane_and_the_title_is_restored(terminal, unstored, tmp_path):
    unstored()
    os.write(terminal.ours, b"2 ")
    Transcript(tmp_path, 3, start=datetime.now(UTC)).say("Quokka").call("AskUserQuestion", {}, None).save()
    terminal.until(b"Quokka: asks a question\a")
    os.write(terminal.ours, b"q")
    terminal.until(b"\x1b[23;0t")
    assert terminal.ends_restored() == 0
    assert "\x1b]2;▲ 1 needs you · harbour-tui\a".encode() in terminal.written


def test_keys_typed_together_act_in_order(terminal, unstored):
    unstored()
    os.write(terminal.ours, b"/quiz\r")
    terminal.until("No live session has “quiz”".encode())
    os.write(terminal.ours, b"q")
    assert terminal.ends_restored() == 0
