"""The store under kills, rivals, damage and bad disks."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.file import load_settings
from harbour_tui.store import store as store_module
from harbour_tui.store.damaged import parts
from harbour_tui.store.segments import segment_names
from tests.loading import contents, every_step, keep_lines, loaded, session, spent, texts_in
from tests.transcript import Transcript

_KILLED_AT_FIRST_SYNC = """
import os, sys
from harbour_tui.cli.main import main
os.fsync = lambda _: os._exit(9)
main()
"""
_STORES_EACH_ON_A_SIGNAL = """
import sys
from pathlib import Path
from tests.loading import loaded
print(flush=True)
sys.stdin.readline()
for folder in sys.argv[2:]:
    assert not loaded(Path(folder), store=Path(sys.argv[1])).notices
"""


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_process_killed_as_it_writes_leaves_the_next_start_right(root, store):
    gone = session(root, 1, 1)
    loaded(root, store=store)
    gone.path.unlink()
    session(root, 2, 2)
    assert subprocess.run([sys.executable, "-c", _KILLED_AT_FIRST_SYNC, "report", "usage", root]).returncode == 9
    assert list(store.glob("scrap-*"))
    snapshot = loaded(root, store=store)
    assert (spent(snapshot), snapshot.notices) == (3, ())
    assert not list(store.glob("scrap-*"))


def test_the_store_is_right_at_every_step_of_a_write_and_a_compaction(root, store, tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "_MOST_SEGMENTS", 2)
    for number in (1, 2):
        transcript = session(root, number, number)
        loaded(root, store=store)
        transcript.path.unlink()
    session(root, 3, 4)
    with every_step(store, tmp_path) as left:
        loaded(root, store=store)
    assert len(segment_names(store)) == 1
    assert len(left) > 20
    assert {(spent(snapshot), snapshot.notices) for snapshot in (loaded(root, store=copy) for copy in left)} == {
        (7, ())
    }


def test_two_processes_at_once_lose_nothing(root, store):
    folders = [session(root / str(number), number, 1 << number).folder for number in range(20)]
    rivals = [
        subprocess.Popen(
            [sys.executable, "-c", _STORES_EACH_ON_A_SIGNAL, store, *share],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for share in (folders[:12], folders[:7:-1])
    ]
    for rival in rivals:
        rival.stdout.readline()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda rival: rival.communicate(b"\n") and rival.returncode, rivals)) == [0, 0]
    shutil.rmtree(root)
    assert spent(loaded(root, store=store)) == (1 << 20) - 1
    assert len(segment_names(store)) <= 8


def test_a_slow_writer_does_not_erase_what_another_stored_meanwhile(root, store):
    transcript = session(root, 1, 1)
    slow = Loader(Inputs((root,), store=store), load_settings(None))
    slow.scan()
    list(slow.read(slow.find()))
    slow.commit()
    transcript.reply(input=2).save()
    loaded(root, store=store)
    keep_lines(transcript, slice(3))
    slow.save()
    assert spent(loaded(root, store=store)) == 3


@pytest.mark.parametrize("name", ["segment.json", "files.parquet", "turns.parquet", "calls.parquet"])
@pytest.mark.parametrize("damage", ["flipped", "emptied", "deleted"])
def test_a_damaged_part_is_set_aside_named_and_rebuilt(root, store, name, damage, no_trial_reads):
    session(root, 1, 1, 2)
    whole = contents(loaded(root, store=store))
    part = store / segment_names(store)[0]
    content = bytearray((part / name).read_bytes())
    content[len(content) // 2] ^= 0xFF
    (part / name).write_bytes(content if damage == "flipped" else b"")
    if damage == "deleted":
        (part / name).unlink()
    damaged = sorted(files_in(part).values())
    snapshot = loaded(root, store=store)
    assert contents(snapshot) == whole
    [notice] = snapshot.notices
    assert name in notice
    assert str(store / "damaged" / part.name) in notice
    assert sorted(files_in(store / "damaged").values()) == damaged
    assert parts(store) == [store / "damaged" / part.name]
    shutil.rmtree(root)
    again = loaded(root, store=store)
    assert (spent(again), again.notices) == (3, ())


@pytest.mark.parametrize("name", ["calls.parquet", "files.parquet"])
def test_spend_with_no_transcript_survives_damage_to_another_table(root, store, name):
    path = session(root, 1, 1, 2).path
    loaded(root, store=store)
    path.unlink()
    (store / segment_names(store)[0] / name).write_bytes(b"")
    assert [spent(loaded(root, store=store)) for _ in range(2)] == [3, 3]


def test_with_no_manifest_to_check_them_by_only_the_tables_that_can_be_read_are_kept(root, store):
    path = session(root, 1, 1, 2).path
    loaded(root, store=store)
    path.unlink()
    part = store / segment_names(store)[0]
    (part / "segment.json").unlink()
    (part / "calls.parquet").write_bytes((part / "calls.parquet").read_bytes()[:-9])
    snapshot = loaded(root, store=store)
    assert (spent(snapshot), snapshot.dataset.calls.height) == (3, 0)


@pytest.mark.parametrize("content", [b"", b"{}", b'{"format": 2}', None])
def test_sound_tables_survive_the_loss_of_their_manifest(root, store, content, no_trial_reads):
    path = session(root, 1, 1, 2).path
    loaded(root, store=store)
    path.unlink()
    whole = contents(loaded(root, store=store))
    manifest = store / segment_names(store)[0] / "segment.json"
    manifest.unlink() if content is None else manifest.write_bytes(content)
    assert [contents(loaded(root, store=store)) for _ in range(2)] == [whole, whole]


@pytest.mark.parametrize("mark", ['{"format": 4}', '{"format": 3, "rules": 999}'])
def test_a_store_from_a_newer_version_is_left_untouched(root, store, cli, mark):
    transcript = session(root, 1, 1)
    loaded(root, store=store)
    (store / "store.json").write_text(mark)
    before = files_in(store)
    transcript.reply(input=2).save()
    outcome = cli("report", "usage", root, "--format", "json")
    assert outcome.rows["all"]["input"] == 3
    assert outcome.err.count("from a newer harbour-tui") == 1
    assert cli("forget", "--yes").status == 1
    assert files_in(store) == before


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("mkdir", errno.EROFS)])
def test_a_full_or_read_only_disk_costs_one_warning(root, store, cli, monkeypatch, call, code):
    gone = session(root, 1, 1)
    loaded(root, store=store)
    gone.path.unlink()
    session(root, 2, 2)
    before = files_in(store)

    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, call, refuse)
    outcome = cli("report", "usage", root, "--format", "json")
    assert outcome.rows["all"]["input"] == 3
    [warning] = outcome.err.splitlines()
    assert os.strerror(code) in warning
    assert files_in(store) == before


def test_a_file_in_the_place_of_the_store_costs_one_warning(root, store):
    session(root, 1, 1)
    store.parent.mkdir(parents=True)
    store.write_text("mine")
    snapshot = loaded(root, store=store)
    assert (spent(snapshot), len(snapshot.notices), store.read_text()) == (1, 1, "mine")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_its_owner_can_read_it(root, store):
    session(root, 1, 1)
    loaded(root, store=store)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (store, *store.rglob("*"))} == {0o700, 0o600}


def test_neither_the_store_nor_an_export_holds_secrets_results_or_whole_prompts(root, store, cli, tmp_path):
    key = "sk-ant-" + "a1B2" * 8
    transcript = Transcript(root).say(f"Use {key}. {'So on. ' * 60} PRIVATE ending")
    transcript.bash(f"curl -H 'Authorization: Bearer {key}' https://example.com/?token={key}", "PRIVATE result")
    transcript.bash("cat > notes.txt <<'EOF'\nPRIVATE heredoc\nEOF").call("Grep", {"pattern": key})
    transcript.call("Write", {"file_path": "/srv/app/a.py", "content": "PRIVATE content"})
    transcript.call("Edit", {"file_path": "/srv/app/a.py", "old_string": "PRIVATE old", "new_string": "PRIVATE new"})
    transcript.reply([{"type": "text", "text": "PRIVATE answer"}]).compact("PRIVATE summary").save()
    assert cli("export", tmp_path / "export", root).status == 0
    for folder in (store, tmp_path / "export"):
        held = texts_in(folder)
        assert "Use sk-" in held
        assert "a1B2" not in held
        assert "PRIVATE" not in held
