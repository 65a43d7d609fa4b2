"""`screenshot --isolated`, and a `--now` that hides everything."""

import json
import os
import shutil
import socket
from datetime import UTC, datetime

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.isolation import without_locations
from harbour_tui.engine.loader import load
from harbour_tui.settings.locations import default_settings_path
from harbour_tui.settings.model import Settings
from tests.checkout import Checkout
from tests.transcript import Transcript

BUDGET = "[budgets]\nsession = 0.0001\n"


@pytest.fixture
def transcripts(tmp_path):
    """Sessions that tie in every figure, one of them with a bad line, and a log with no times."""
    folder = tmp_path / "here"
    for number in range(1, 7):
        session = Transcript(folder / "app", number, cwd=str(tmp_path / "app")).say(f"Fix APP-{number}.")
        session.read_file("tides.py").edit("tides.py").reply().save()
    with session.path.open("a") as file:
        file.write("{broken\n")
    undated = Transcript(folder, 7).say("Go.").reply()
    for line in undated.lines:
        del line["timestamp"]
    undated.save()
    return folder


@pytest.fixture
def draw(cli, tmp_path):
    def svg(pane, *args):
        outcome = cli("screenshot", pane, "--isolated", *args, "-o", tmp_path / "screen.svg")
        assert outcome.status == 0, outcome.err
        return (tmp_path / "screen.svg").read_text(encoding="utf-8")

    return svg


@pytest.mark.parametrize(
    "screen", ["live --keys ?", "live", "spend", "session", "tickets", "levers", "changes", "live --now 2020-01-01"]
)
def test_another_machine_draws_the_same(cli, draw, transcripts, tmp_path, scratch_home, monkeypatch, screen):
    pane, *args = *screen.split(), "--size", "160x48"
    here = draw(pane, transcripts, *args)
    assert not any(scratch_home.iterdir())

    moved = shutil.move(transcripts, scratch_home / "a much longer name")
    for number, file in enumerate(sorted(moved.rglob("*.jsonl"))):
        os.utime(file, (1.7e9 + number, 1.7e9 + number))
    Checkout(tmp_path / "app").commit({"tides.py": "x", "CLAUDE.md": "Be brief."})
    default_settings_path().parent.mkdir(parents=True)
    default_settings_path().write_text(BUDGET)
    (scratch_home / "claude").mkdir()
    (scratch_home / "claude" / "settings.json").write_text(json.dumps({"model": "haiku"}))
    assert cli("trial", "start", "mine", moved, "--size", "10").status == 0
    variables = {"TZ": "Asia/Tokyo", "HARBOUR_TUI_THEME": "blue", "NO_COLOR": "1", "COLORFGBG": "0;15", "COLUMNS": "50"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(socket, "gethostname", lambda: "another")
    monkeypatch.chdir(moved.parent)
    assert draw(pane, moved.name, *args) == here
    assert os.environ["NO_COLOR"] == "1"


def test_neither_the_machine_nor_the_folder_is_named(transcripts):
    snapshot = without_locations(load(Inputs((transcripts,), isolated=True), Settings()))
    assert set(snapshot.dataset.sessions["machine"]) == {"this machine"}
    assert "the first is transcripts/app/00000006-" in snapshot.warnings()[0]


def test_the_clock_stops_at_the_last_line(draw, transcripts):
    last = ["--now", "2026-09-10T09:00:06"]
    assert draw("live", transcripts, "--since", "1h") == draw("live", transcripts, "--since", "1h", *last)


def test_the_demo_stops_at_its_own_end(draw):
    assert draw("live", "--demo") == draw("live", "--demo", "--now", "2026-11-24T16:00")


def test_what_the_command_line_names_still_counts(draw, transcripts, tmp_path):
    (tmp_path / "given.toml").write_text(BUDGET)
    Checkout(tmp_path / "app").commit({"tides.py": "x"}, hours=6 / 3600)  # at the last line
    default_settings_path().parent.mkdir(parents=True)
    default_settings_path().write_text("not settings")
    given = [], ["--config", tmp_path / "given.toml"], ["--tz", "Asia/Tokyo"], ["--theme", "light"]
    assert len({draw("live", transcripts, *args) for args in given}) == len(given)
    assert draw("tickets", transcripts) != draw("tickets", transcripts, "--checkout", tmp_path / "app")


@pytest.mark.parametrize("command", ["screenshot live", "report usage --since 7d", "summary", "status", "doctor"])
def test_a_clock_that_hides_every_session_is_said(cli, tmp_path, command):
    Transcript(tmp_path).say("Go.").reply().save()
    for _ in ("read", "stored"):
        early = cli(*command.split(), tmp_path, "--now", "2026-09-01T12:00", "--tz", "Asia/Tokyo")
        assert early.status == 0 and "hides every" not in early.out
        assert "hides every session. The first starts at 2026-09-10 18:00:01 (Asia/Tokyo)." in early.err
        assert "No transcripts" not in early.err and "transcripts yet" not in early.out
    Transcript(tmp_path, 2, start=datetime(2026, 1, 1, tzinfo=UTC)).say("Go.").reply().save()
    for _ in ("read", "stored"):
        assert "hides every" not in cli(*command.split(), tmp_path, "--now", "2026-09-01T12:00").err
