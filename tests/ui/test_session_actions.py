"""Going to a session's tmux pane and stopping its process, with a stand-in for each."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from datetime import timedelta

import pytest

from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_any_size import EDGES
from tests.ui.wandering import draw_at

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell and signals")
SOON = START + timedelta(minutes=1)
THEIR_SERVER = "/tmp/a b,c/work"


class Client:
    """A process of our own, with a transcript and a process file that names it."""

    def __init__(self, folder, process):
        self.projects, self.process = folder / "projects", process
        session = Transcript(self.projects / "app").say("Push it").bash("git push", None).save()
        self._file = folder / "sessions" / f"{process.pid}.json"
        self._file.parent.mkdir()
        self._said = {"sessionId": session.id, "startedAt": int(time.time() * 1000)}
        self.says(status="waiting", waitingFor="permission prompt", tmux="$(id); -x.y:@3.%7")

    def says(self, **fields):
        self._said |= fields
        self._file.write_text(json.dumps(self._said))


@pytest.fixture
def client(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | {"TMUX": f"{THEIR_SERVER},1,0"}) as process:
        yield Client(tmp_path, process)


@pytest.fixture
def tmux(tmp_path, monkeypatch):
    """Returns a function that gives each command that tmux was run with."""
    program, log = tmp_path / "bin" / "tmux", tmp_path / "tmux.log"
    program.parent.mkdir()
    log.touch()
    program.write_text(
        f'#!/bin/sh\nIFS="|"; echo "$*" >> "{log}"\n[ -z "$FAILS" ] || {{ echo "$FAILS" >&2; exit 1; }}\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda: [line.split("|") for line in log.read_text().splitlines()]


def notes(operator):
    return " ".join(note.message for note in operator.app._notifications)


@pytest.mark.parametrize(
    ("ours", "keys", "last"),
    [
        (f"{THEIR_SERVER},1,4", ["o"], "switch-client"),
        (f"{THEIR_SERVER},1,4", ["enter", "o"], "switch-client"),
        ("/tmp/another,1,0", ["o"], "attach-session"),
        ("", ["o"], "attach-session"),
    ],
)
async def test_it_goes_to_the_pane_on_the_sessions_own_server(client, tmux, monkeypatch, ours, keys, last):
    monkeypatch.setenv("TMUX", ours)
    async with opened(snapshot_of(client.projects), SOON) as operator:
        monkeypatch.setattr(operator.app, "suspend", nullcontext)
        assert "git push" in operator.line_with("▲ permission")
        await operator.press(*keys)
    assert tmux() == [["-S", THEIR_SERVER, command, "-t", "%7"] for command in ("select-window", "select-pane", last)]


async def test_it_says_why_it_cannot_go(client, tmux, monkeypatch):
    async def reason(**fields):
        client.says(**fields)
        await operator.publish(snapshot_of(client.projects))
        operator.app.clear_notifications()
        await operator.press("o")
        return notes(operator)

    async with opened(snapshot_of(client.projects), SOON) as operator:
        for fields in ({"tmux": None}, {"tmux": "work:@1.%1", "sessionId": "another"}):
            assert "no tmux pane" in await reason(**fields) and operator.app.pane.id == "session"
            await operator.press("escape")
        assert "which tmux pane" in await reason(tmux="work:@1.%1;", sessionId=operator.selected["session"])
        assert not tmux()
        monkeypatch.setenv("FAILS", "can't find pane: %1")
        assert "can't find pane: %1" in await reason(tmux="work:@1.%1")
        monkeypatch.setenv("PATH", "")
        assert "tmux could not be run" in await reason()


async def test_a_process_is_stopped_only_after_a_yes(client):
    async with opened(snapshot_of(client.projects), SOON) as operator:
        await operator.press("K")
        assert f"Process {client.process.pid} will end" in operator.sees
        draw_at(operator.app, EDGES)
        await operator.press("enter", "K", "escape")
        assert client.process.poll() is None and not notes(operator)
        await operator.press("K", "y")
        assert client.process.wait(30) == -signal.SIGTERM


async def test_a_process_that_takes_up_another_session_meanwhile_is_left_alone(client):
    async with opened(snapshot_of(client.projects), SOON) as operator:
        await operator.press("K")
        client.says(sessionId="after-clear")
        await operator.press("y")
        assert "left alone" in notes(operator)
    client.process.stdin.close()
    assert client.process.wait(30) == 0


async def test_the_keys_are_offered_only_while_they_can_act(client):
    async with opened(snapshot_of(client.projects), SOON, size=(160, 40)) as operator:
        assert "o go to it" in operator.sees and "K stop" in operator.sees
        client.process.communicate()
        await operator.publish(snapshot_of(client.projects))
        assert "o go to it" not in operator.sees and "K stop" not in operator.sees
        for key in "oK":
            operator.app.clear_notifications()
            await operator.press(key)
            assert notes(operator) == "It has ended. r copies the command that resumes it."


async def test_a_permission_whose_call_never_comes_still_rings(client, monkeypatch):
    client.says(status="busy")  # its only call is from before it started
    async with opened(snapshot_of(client.projects), SOON, notifies=True) as operator:
        await operator.app.workers.wait_for_complete()
        rung = asyncio.Event()
        monkeypatch.setattr(operator.app, "bell", rung.set)
        client.says(status="waiting")
        await operator.publish(snapshot_of(client.projects))
        await asyncio.wait_for(rung.wait(), 30)
