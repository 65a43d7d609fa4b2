"""A format 1 store and export, as the first release wrote them from the synthetic transcripts beside them.

Their four sessions' turns have inputs that are powers of two. The third transcript has lost its first turn, of 256.
"""

import errno
import os
import shutil
from pathlib import Path

import orjson
import polars as pl
import pytest

from harbour_tui.facts.paths import sid_of
from harbour_tui.store.parquet import write_tables
from harbour_tui.store.segments import segment_names
from tests.loading import contents, every_step, loaded, spent, texts_in
from tests.transcript import session_id

WRITTEN = Path(__file__).with_name("format_1") / "two_months"
AS_STORED = 1023 + 2048  # that release took the fourth session's three responses, which share an id, for one


@pytest.fixture(autouse=True)
def old_store(root, store):
    """With its paths, and the `sid` that each gives, changed to those of `root`."""
    shutil.copytree(WRITTEN / "store", store)
    for folder in store.glob("0*"):
        tables = {file.stem: pl.read_parquet(file) for file in folder.glob("*.parquet")}
        here = pl.col("^(main_)?path$").str.replace("/synthetic/projects", str(root), literal=True)
        tables = {name: frame.with_columns(here) for name, frame in tables.items()}
        sids = {sid: sid_of(path) for sid, path in tables["files"].select("sid", "main_path").rows()}
        moved = ((name, frame.with_columns(pl.col("sid").replace(sids))) for name, frame in tables.items())
        write_tables(folder / "segment.json", moved, format=1)


def with_transcripts(folder):
    shutil.copytree(WRITTEN / "projects", folder, dirs_exist_ok=True)


def rows_but_for(number, snapshot):
    frames = snapshot.dataset.frames
    kept = frames.without(set(frames.sessions.filter(session=session_id(number))["sid"]))
    return {
        table: frame.sort("sid", maintain_order=True).to_dicts() for table, frame in kept.tables() if table != "files"
    }


def test_with_its_transcripts_gone_it_opens_whole_and_is_laid_out_by_month(root, store):
    first, second = loaded(root, store=store), loaded(root, store=store)
    assert (spent(first), first.dataset.sessions.height, first.notices) == (AS_STORED, 4, ())
    assert contents(second) == contents(first)
    assert {name.partition("/")[0] for name in segment_names(store)} == {"2026-09", "2026-10"}
    assert orjson.loads((store / "store.json").read_bytes())["format"] == 3


@pytest.mark.parametrize("place", ["", "moved"])
def test_with_its_transcripts_it_equals_a_fresh_read_but_for_the_turn_that_they_lost(root, store, place):
    with_transcripts(root / place)
    fresh = loaded(root)
    for _ in range(2):
        migrated = loaded(root, store=store)
        assert rows_but_for(3, migrated) == rows_but_for(3, fresh)
        assert spent(migrated) == spent(fresh) + 256


def test_transcripts_that_come_back_are_read_again(root, store):
    loaded(root, store=store)
    with_transcripts(root)
    assert rows_but_for(3, loaded(root, store=store)) == rows_but_for(3, loaded(root))


def test_what_was_stored_unmasked_is_masked_in_every_file(root, store):
    shutil.copytree(store / segment_names(store)[0], store / "damaged" / "0000000000-00000000")
    assert all(f"Sw0rdfish{which}" in texts_in(store) for which in ("A1", "B2", "C3", "D4"))
    loaded(root, store=store)
    assert "Sw0rdfish" not in texts_in(store)
    assert "mysql -p" in texts_in(store / "damaged")


def test_it_is_whole_after_a_kill_at_any_step(root, store, tmp_path):
    old = {file.relative_to(store): file.read_bytes() for file in store.rglob("*") if file.is_file()}
    with every_step(store, tmp_path) as left:
        loaded(root, store=store)
    assert len(left) > 20
    for copy in left:
        if orjson.loads((copy / "store.json").read_bytes())["format"] == 1:  # so the first release would open it
            assert all((copy / name).read_bytes() == content for name, content in old.items())
        snapshot = loaded(root, store=copy)
        assert (spent(snapshot), snapshot.notices) == (AS_STORED, ())
        assert "Sw0rdfish" not in texts_in(copy)


def test_on_a_full_disk_it_is_read_where_it_lies(root, store, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    names = segment_names(store)
    monkeypatch.setattr(os, "fsync", refuse)
    snapshot = loaded(root, store=store)
    assert (spent(snapshot), len(snapshot.notices), segment_names(store)) == (AS_STORED, 1, names)


def test_an_old_segment_with_an_empty_manifest_is_migrated_too(root, store, no_trial_reads):
    (store / segment_names(store)[0] / "segment.json").write_bytes(b"")
    assert [spent(loaded(root, store=store)) for _ in range(2)] == [AS_STORED] * 2
    assert "Sw0rdfish" not in texts_in(store)


def test_the_old_export_is_masked_as_it_is_read(cli, tmp_path):
    assert spent(loaded(WRITTEN / "export")) == AS_STORED
    assert cli("export", tmp_path / "again", WRITTEN / "export", "--no-store").status == 0
    assert "Sw0rdfish" not in texts_in(tmp_path / "again")


def test_beside_its_transcripts_the_old_export_adds_only_the_lost_turn(root):
    with_transcripts(root)
    assert spent(loaded(root, WRITTEN / "export")) == spent(loaded(root)) + 256
