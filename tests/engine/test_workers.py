import os
import subprocess
import sys

import pytest

from harbour_tui.engine import workers
from harbour_tui.engine.head_start import head_start
from harbour_tui.engine.loader import load
from harbour_tui.engine.sources import Sources
from harbour_tui.facts.columns import SEPARATOR
from harbour_tui.facts.reader import SessionReader
from harbour_tui.settings.file import load_settings
from tests.engine.loading import contents, loaded, session, spent
from tests.transcript import Transcript


def no_processes(*_):
    raise OSError("no semaphores here")


@pytest.mark.parametrize("pool", [workers.ProcessPoolExecutor, no_processes])
def test_worker_processes_or_the_lack_of_them_change_no_figure(root, monkeypatch, pool):
    for number in range(5):
        session(root, number, 1 << number)
    alone = contents(loaded(root))
    for name, value in {"ProcessPoolExecutor": pool, "_WORTH_A_POOL_BYTES": 0, "_BATCH_SESSIONS": 2}.items():
        monkeypatch.setattr(workers, name, value)
    assert contents(loaded(root)) == alone


@pytest.mark.skipif(sys.platform != "linux", reason="only there are files released")
def test_only_a_very_large_read_releases_its_files_from_the_cache(root, monkeypatch):
    paths = [session(root, number, 1 << number).path for number in range(3)]
    released = []
    monkeypatch.setattr(os, "posix_fadvise", lambda descriptor, *_: released.append(os.fstat(descriptor).st_ino))
    kept = contents(loaded(root))
    assert released == []
    monkeypatch.setattr(workers, "_FLOODS_THE_CACHE_BYTES", 0)
    assert contents(loaded(root)) == kept
    assert sorted(released) == sorted(path.stat().st_ino for path in paths)


def test_a_text_can_hold_what_packed_texts_are_separated_by(root):
    session(root, 1, 1)
    Transcript(root, 2).say("Go").bash(f"printf 'a{SEPARATOR}b'").bash("").bash("ls é").save()
    commands = loaded(root).census.calls.filter(tool="Bash")["command"]
    assert commands.to_list() == [f"printf 'a{SEPARATOR}b'", "", "ls é"]


@pytest.mark.parametrize("since", ["nothing", "a turn", "a session"])
def test_a_head_start_changes_no_figure_whatever_has_been_written_since(root, monkeypatch, since):
    first, *_ = [session(root, number, 1 << number) for number in range(5)]
    monkeypatch.setattr(workers, "_WORTH_A_POOL_BYTES", 0)
    monkeypatch.setattr(workers, "_BATCH_SESSIONS", 2)
    sources, settings = Sources((root,)), load_settings(None)
    begun = head_start(sources, settings)
    if since == "a turn":
        first.reply(input=32).save()
        begun.scanner.look([str(first.path)])
    elif since == "a session":
        session(root, 5, 32)
    assert contents(load(sources, settings, git=False, begun=begun)) == contents(loaded(root))


def test_workers_that_are_forked_change_no_figure(root, cli):
    """Only a process that has yet to import polars forks."""
    for number in range(5):
        session(root, number, 1 << number)
    arguments = ["report", "usage", str(root), "--no-store", "--format", "csv"]
    program = (
        "from harbour_tui.cli.main import main; from harbour_tui.engine import workers;"
        "workers._WORTH_A_POOL_BYTES, workers._BATCH_SESSIONS = 0, 2; main()"
    )
    forked = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)
    assert forked.stdout.splitlines() == cli(*arguments).out.splitlines()


def test_a_fault_in_reading_one_session_costs_only_that_one(root, monkeypatch):
    faulty, read = str(session(root, 1, 1).path), SessionReader.read
    session(root, 2, 2)
    monkeypatch.setattr(SessionReader, "read", lambda reader, one: 1 / 0 if one.path == faulty else read(reader, one))
    snapshot = loaded(root)
    assert spent(snapshot) == 2
    assert snapshot.bad_files == [f"{faulty}: could not be understood (ZeroDivisionError); please report this"]
