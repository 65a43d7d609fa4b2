"""The store's parts. A segment is a folder of whole sessions: it appears and goes in one rename, and never changes."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import polars as pl

from harbour_tui.frames.edits import NO_EDITS
from harbour_tui.frames.tables import SCHEMAS, Frames, among
from harbour_tui.store.entries import TABLES as INDEXED
from harbour_tui.store.entries import index_entries
from harbour_tui.store.files import OWNER_FOLDER, sync_folder
from harbour_tui.store.parquet import (
    DamagedError,
    Manifest,
    Tables,
    checksums,
    conformed,
    read_manifest,
    read_unchecked,
    scan_table,
    write_tables,
)

# Raise it whenever more is stored, so that an older release leaves the store alone and drops no column.
FORMAT = 3
MANIFEST = "segment.json"
EDITS_TABLE = "edits"  # which is none of the frames, and which a segment with no edits lacks
_NAME = re.compile(r"\d{10}-[0-9a-f]{8}")
_MONTH = re.compile(r"\d{4}-\d\d")
_TEMPORARY = "scrap-"


class Segment:
    """Reads one segment. `name` is its path within the store: in a month's folder or, in format 1, at the top."""

    def __init__(self, store: Path, name: str, entries: pl.DataFrame | None = None) -> None:
        self.store, self.name, self.folder = store, name, store / name
        self.month = name.rpartition("/")[0]
        self._entries = entries

    @cached_property
    def _manifest(self) -> Manifest:
        manifest = read_manifest(self.folder / MANIFEST, FORMAT)
        written = {file.stem for file in self.folder.glob("*.parquet")} & {*SCHEMAS, EDITS_TABLE}
        if not written | {"files"} <= checksums(manifest).keys():
            raise DamagedError(MANIFEST)
        return manifest

    @property
    def entries(self) -> pl.DataFrame:
        """Returns its rows of the store's index."""
        if self._entries is None:
            self._entries = index_entries(self._read(INDEXED))
        return self._entries

    def entries_of(self, sids: set[int]) -> pl.DataFrame:
        return self.entries if sids == self.sids else self.entries.filter(among(sids))

    @cached_property
    def sids(self) -> set[int]:
        return set(self.entries["sid"].to_list())

    @cached_property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.folder.iterdir())

    def read(self, sids: Collection[int], tables: Collection[str] = SCHEMAS) -> Frames:
        # Tables of format 1 can only be brought up to date together.
        return self._read(tables if self.month else SCHEMAS, None if self.sids == sids else sids)

    @property
    def has_edits(self) -> bool:
        return EDITS_TABLE in checksums(self._manifest)

    def edits(self, sids: Collection[int]) -> pl.DataFrame:
        if not (sids and self.has_edits):
            return NO_EDITS
        return scan_table(self.folder, EDITS_TABLE, self._manifest).filter(among(sids)).collect()

    def _read(self, tables: Collection[str], sids: Collection[int] | None = None) -> Frames:
        written = [table for table in tables if table in checksums(self._manifest)]
        scans = (scan_table(self.folder, table, self._manifest) for table in written)
        found = pl.collect_all(scan if sids is None else scan.filter(among(sids)) for scan in scans)
        as_written = dict(zip(written, found, strict=True))
        return conformed(as_written if self.month else upgraded(as_written))

    def remove(self) -> None:
        remove_folder(self.store, self.folder)
        if self.month:
            with suppress(OSError):  # unless it holds others
                self.folder.parent.rmdir()


def upgraded(tables: Tables) -> Tables:
    from harbour_tui.store import format_1  # with masking and a reader, which today's tables do without

    return format_1.upgraded(tables)


def readable_tables(folder: Path) -> Tables:
    """Returns those of a damaged segment's tables that can still be read, brought up to date."""
    manifest = _manifest_if_readable(folder)
    tables = {table: _table_if_readable(folder, table, manifest) for table in SCHEMAS}
    return upgraded({table: rows for table, rows in tables.items() if rows is not None})


def readable_edits(folder: Path) -> pl.DataFrame | None:
    """Returns a damaged segment's edits, or None if it had some that are lost."""
    manifest = _manifest_if_readable(folder)
    had_edits = EDITS_TABLE in checksums(manifest) or (folder / f"{EDITS_TABLE}.parquet").exists()
    return _table_if_readable(folder, EDITS_TABLE, manifest) if had_edits else NO_EDITS


def _manifest_if_readable(folder: Path) -> Manifest:
    with suppress(DamagedError):
        return read_manifest(folder / MANIFEST, FORMAT)
    return {}


def _table_if_readable(folder: Path, table: str, manifest: Manifest) -> pl.DataFrame | None:
    with suppress(DamagedError):
        if table in checksums(manifest):
            return scan_table(folder, table, manifest).collect()
        return read_unchecked(folder / f"{table}.parquet")
    return None


def segment_names(store: Path) -> list[str]:
    """Returns the segments' names, oldest first. Of two that hold a session, the later one counts."""
    top = _listing(store)
    in_months = [f"{month}/{name}" for month in filter(_MONTH.fullmatch, top) for name in _listing(store / month)]
    names = [name for name in (*top, *in_months) if _NAME.fullmatch(name.rpartition("/")[2])]
    return sorted(names, key=lambda name: ("/" in name, name.rpartition("/")[2]))


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


@contextmanager
def drafts(store: Path, frames: Frames, edits: pl.DataFrame) -> Iterator[list[tuple[Path, Segment]]]:
    """Writes a hidden segment for each month that the sessions started in, and gives them to `publish`."""
    entries = index_entries(frames)
    by_month = entries.group_by(pl.col("started").dt.strftime("%Y-%m").alias("month"))
    number = max((int(name.rpartition("/")[2][:10]) for name in segment_names(store)), default=0) + 1
    written = []
    try:
        for (month,), own in by_month:
            part = frames if own.height == entries.height else frames.only(set(own["sid"]))
            name = f"{month}/{number:010}-{os.urandom(4).hex()}"
            tables = dict(part.tables())
            if (own_edits := edits.filter(among(own["sid"]))).height:
                tables[EDITS_TABLE] = own_edits
            written.append((write_draft(store, tables), Segment(store, name, own.select(entries.columns))))
        yield written
    finally:
        remove_temporary_folders(store)


def write_draft(store: Path, tables: Tables) -> Path:
    draft = store / f"{_TEMPORARY}{os.urandom(8).hex()}"
    draft.mkdir(OWNER_FOLDER)
    write_tables(draft / MANIFEST, tables.items(), format=FORMAT)
    return draft


def publish(draft: Path, folder: Path) -> None:
    folder.parent.mkdir(OWNER_FOLDER, exist_ok=True)
    draft.rename(folder)
    sync_folder(folder.parent)
    sync_folder(draft.parent)


def remove_folder(store: Path, folder: Path) -> None:
    shutil.rmtree(folder.rename(store / f"{_TEMPORARY}{os.urandom(8).hex()}"), ignore_errors=True)


def has_temporary_folders(store: Path) -> bool:
    return any(store.glob(f"{_TEMPORARY}*"))


def remove_temporary_folders(store: Path) -> None:
    """Removes them all. The caller holds the store's lock, so each is its own or a killed process's."""
    for folder in store.glob(f"{_TEMPORARY}*"):
        shutil.rmtree(folder, ignore_errors=True)
