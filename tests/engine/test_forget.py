import io
import shutil

import polars as pl
import pytest

from tests.engine.loading import loaded, spent
from tests.transcript import Transcript


@pytest.fixture(autouse=True)
def history(root, store):
    """On 10, 11 and 12 September. The second runs on to the 13th, and is stored in two versions."""
    Transcript(root / "client", 1).say("Client work.").reply(input=1).save()
    long = Transcript(root / "client", 2).wait(days=1).say("Client work.").reply(input=2).save()
    loaded(root, store=store)
    long.wait(days=2).reply(input=4).save()
    Transcript(root / "own", 3).wait(days=2).say("My work.").reply(input=8).save()
    loaded(root, store=store)
    shutil.rmtree(root / "client")


def test_by_path_it_takes_every_version_off_the_disk(root, store, cli):
    assert cli("forget", root / "client", "--yes").out == "Forgot 2 sessions (2026-09-10 to 2026-09-13).\n"
    assert spent(loaded(root, store=store)) == 8
    assert not any("client" in pl.read_parquet(file).write_csv().lower() for file in store.rglob("*.parquet"))


def test_by_date_it_takes_the_sessions_that_had_ended(root, store, cli):
    assert cli("forget", "--until", "2026-09-11", "--yes").out == "Forgot 1 session (2026-09-10).\n"
    assert spent(loaded(root, store=store)) == 14


def test_it_says_that_a_transcript_on_disk_will_come_back(root, store, cli):
    assert "1 transcript still on disk" in cli("forget", "--yes").out
    assert spent(loaded(root, store=store)) == 8


@pytest.mark.parametrize(("answer", "left"), [("y\n", 8), ("n\n", 15), ("", 15)])
def test_it_asks_first(root, store, cli, monkeypatch, answer, left):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert "For 2 of them, the store has the only record" in cli("forget", root / "client").err
    assert spent(loaded(root, store=store)) == left


def test_a_mistake_forgets_nothing(root, store, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "add --yes" in cli("forget").err
    assert "no such file or folder" in cli("forget", root / "clint", "--yes").err
    assert "nothing was forgotten" in cli("forget", "--until", "2026-01-01", "--yes").out
    assert cli("forget", "--demo", "--yes").status == 2
    assert spent(loaded(root, store=store)) == 15
