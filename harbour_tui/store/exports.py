"""Frames for other tools and other machines: a folder of Parquet files that is replaced whole or not at all.

A new export is first completed in a subfolder, and then moved up file by file. Until its manifest has moved too, a
reader takes each table from whichever of the two places has it.
"""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from harbour_tui.errors import UserError
from harbour_tui.facts.paths import sid_of
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.commits import LINKS, SUBJECTS, RepoHistory
from harbour_tui.frames.outcomes import EVIDENCE
from harbour_tui.frames.tables import SCHEMAS, Frames, among
from harbour_tui.store.files import OWNER_FILE, OWNER_FOLDER, file_lock
from harbour_tui.store.lists import as_lists
from harbour_tui.store.parquet import (
    DamagedError,
    Manifest,
    NewerFormatError,
    checksums,
    conformed,
    read_manifest,
    scan_table,
    with_schema,
    write_tables,
)
from harbour_tui.store.segments import upgraded

FORMAT = 1  # exports only gain columns, so that a team need not upgrade together
MANIFEST = "harbour-export.json"
TABLES = tuple(table for table in SCHEMAS if table != "files")
DRAFT, INCOMING, _LOCK = ".harbour-draft", ".harbour-incoming", ".harbour-lock"
GIT_TABLES = {"links": pl.Schema({**LINKS, "subject": pl.String()}), "outcomes": EVIDENCE}
_TABLE_FILES = frozenset(f"{table}.parquet" for table in (*TABLES, *GIT_TABLES))
FILE_NAMES = _TABLE_FILES | {MANIFEST, INCOMING}  # a folder with none of these is no export
_TRIES, _LOCK_SECONDS = 5, 60


def is_export(folder: Path) -> bool:
    """Returns whether the folder is an export or part of one, as while it is being copied."""
    try:
        names = set(os.listdir(folder))
    except OSError:
        return os.path.exists(folder / MANIFEST)
    if folder.name in (DRAFT, INCOMING):
        return False
    has_only_tables = all(name.startswith((".", *TABLES, *GIT_TABLES)) for name in names)
    return MANIFEST in names or INCOMING in names or (has_only_tables and not names.isdisjoint(_TABLE_FILES))


@contextmanager
def locked(folder: Path, source: str) -> Iterator[None]:
    """Keeps other writers out, so that the export can be read, added to and replaced. Raises UserError."""
    try:
        with file_lock(folder / _LOCK, _LOCK_SECONDS, _mode_of(folder / _LOCK)):
            _move_in(folder)
            check_destination(folder, source)
            yield
    except OSError as error:
        raise write_error(folder, error) from None


def write_error(folder: Path, error: OSError) -> UserError:
    return UserError(f"{folder}: cannot write the export: {error.strerror or error}")


def replace_export(folder: Path, tables: Mapping[str, pl.DataFrame], source: str, forgotten: Set[str]) -> None:
    """Replaces the export, under the caller's lock. `forgotten` are digests of sessions that must not come back."""
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(OWNER_FOLDER)
    try:
        write_tables(draft / MANIFEST, tables.items(), format=FORMAT, source=source, forgotten=sorted(forgotten))
        _take_permissions(draft, folder)
        draft.rename(folder / INCOMING)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _move_in(folder)


def remove_sessions(folder: Path, sessions: Collection[str], forgotten: Set[str]) -> None:
    """Removes the sessions, and leaves all else as it was written. Raises UserError, or as `Export` does."""
    source = _manifest(folder).get("source", "")
    with locked(folder, source):
        tables = {table: scan.collect() for table, scan in _scans(folder).items()}
        kept = ~among(sessions, "session")
        tables = {table: rows.filter(kept) if "session" in rows.columns else rows for table, rows in tables.items()}
        replace_export(folder, tables, source, forgotten_in(folder) | forgotten)


def check_destination(folder: Path, source: str) -> None:
    """Raises UserError unless the folder is new, empty or this source's export, as a PATH can be taken for it."""
    try:
        names = set(os.listdir(folder))
    except FileNotFoundError:
        return
    except OSError as error:
        raise write_error(folder, error) from None
    if names.isdisjoint((MANIFEST, _LOCK)) and any(not name.startswith(".") for name in names):
        raise UserError(f"{folder} holds other files. Export to a new or empty folder, or over an earlier export.")
    if names.isdisjoint((MANIFEST, INCOMING)):
        return
    elsewhere = "Export to another folder, or delete this one first."
    try:
        theirs = _manifest(folder).get("source")
    except NewerFormatError as error:
        raise UserError(f"The export in {folder} {error}, so it is left alone. {elsewhere}") from None
    except (DamagedError, OSError):
        raise UserError(f"{folder} holds an export that does not say whose it is. {elsewhere}") from None
    if theirs != source:
        raise UserError(
            f"{folder} holds the export of {theirs}, and this one is of {source}. {elsewhere} "
            f"If they are one machine, give --source {theirs}."
        )


def _mode_of(path: Path) -> int:
    return path.stat().st_mode & 0o777 if path.exists() else OWNER_FILE


def _take_permissions(draft: Path, folder: Path) -> None:
    """Gives the draft's files the permissions of those they replace, or the manifest's for a new table."""
    if not (folder / MANIFEST).exists():
        return
    for new in (*draft.iterdir(), draft):
        old = folder if new == draft else folder / (new.name if (folder / new.name).exists() else MANIFEST)
        with suppress(OSError, AttributeError):  # a group that is not ours, or Windows
            os.chown(new, -1, old.stat().st_gid)
        new.chmod(_mode_of(old))


def _move_in(folder: Path) -> None:
    """Moves the incoming files up, the manifest last. This also finishes what a killed export began."""
    incoming = folder / INCOMING
    if incoming.is_dir():
        for file in sorted(incoming.iterdir(), key=lambda file: file.name == MANIFEST):
            file.replace(folder / file.name)
        incoming.rmdir()


class Export:
    """Holds the bytes of an export as it stood when it was opened, and unpacks only what is asked for."""

    def __init__(self, folder: Path) -> None:
        """Opens the export. Raises DamagedError, NewerFormatError or OSError."""
        for attempt in range(1, _TRIES + 1):
            try:
                self._open(folder)
                return
            except DamagedError:  # perhaps it was replaced as we read
                if attempt == _TRIES:
                    raise
                time.sleep(0.02 * (attempt - 1))

    def read(self, sids: Collection[int] | None = None, tables: Collection[str] = SCHEMAS) -> Frames:
        """Returns these sessions, or all."""
        wanted = self.entries if sids is None else self.entries.filter(among(sids))
        sid = pl.col("session").replace_strict(wanted["session"], wanted["sid"], return_dtype=pl.Int64)
        rows = among(wanted["session"], "session") if wanted.height < self.entries.height else pl.lit(True)
        scans = {name: scan.filter(rows).with_columns(sid=sid) for name, scan in self._scans.items() if name in tables}
        found = dict(zip(scans, pl.collect_all(scans.values()), strict=True))
        if self._is_first_release:
            found = upgraded(found)
        return conformed({table: as_lists(frame) for table, frame in found.items()})

    def dispatches(self, sids: Collection[int]) -> pl.DataFrame:
        senders = self.entries.filter("dispatches", among(sids))["sid"].to_list()
        return self.read(senders, ("touches",) if senders else ()).touches.filter(action="dispatch")

    def history(self) -> RepoHistory:
        """Returns its links and outcomes. Raises DamagedError."""
        try:
            links, outcomes = (
                with_schema(self._git_scans[table].collect(), schema) if table in self._git_scans else schema.to_frame()
                for table, schema in GIT_TABLES.items()
            )
        except pl.exceptions.PolarsError:
            raise DamagedError("its links and outcomes", "are not those of an export") from None
        subjects = links.select(SUBJECTS.names()).drop_nulls()
        return RepoHistory(links=links.drop("subject"), outcomes=outcomes, subjects=subjects)

    def _open(self, folder: Path) -> None:
        manifest = _manifest(folder)
        # A table that the manifest does not list is one that an older release did not write.
        written = {"sessions", "turns"} | checksums(manifest).keys()
        self._scans = {table: _scan(folder, table, manifest) for table in TABLES if table in written}
        self._git_scans = {table: _scan(folder, table, manifest) for table in GIT_TABLES if table in written}
        try:
            # Its paths are another machine's, so no transcript can be opened.
            sessions = self._scans["sessions"] = self._scans["sessions"].with_columns(gone=True)
            columns = sessions.collect_schema()
            self._is_first_release = "reader_version" not in columns
            for scan in self._scans.values():
                scan.select("session").collect_schema()
            first_turns = self._scans["turns"].group_by("session").agg(pl.min("at"))
            entries = sessions.join(first_turns, on="session", how="left").select(
                "session",
                first_at=pl.min_horizontal("started", "at"),
                last_at="last_at",
                dispatches=pl.col("fleet") != PLAIN,
                # The first release kept no ticket keys, and its tables can only be brought up to date together.
                is_stale=pl.col("ticket_keys").is_null() if "ticket_keys" in columns else pl.lit(True),
            )
            self.entries = entries.collect()
        except pl.exceptions.PolarsError:
            raise DamagedError("its tables", "are not those of an export") from None
        sids = [sid_of(f"{folder}\n{name}") for name in self.entries["session"]]
        self.entries = self.entries.with_columns(sid=pl.Series(sids, dtype=pl.Int64))


def exported_sessions(folder: Path) -> list[str]:
    """Returns the ids of an export's sessions. Raises as `Export` does."""
    try:
        return _scan(folder, "sessions", _manifest(folder)).select("session").collect()["session"].to_list()
    except pl.exceptions.PolarsError:
        raise DamagedError("its tables", "are not those of an export") from None


def exported_columns(folder: Path) -> dict[str, list[str]]:
    """Returns each table's columns as they were written. Raises as `Export` does."""
    return {table: scan.collect_schema().names() for table, scan in _scans(folder).items()}


def forgotten_in(folder: Path) -> set[str]:
    with suppress(DamagedError, TypeError):
        return set(map(str, _manifest(folder).get("forgotten", ())))
    return set()


def _scans(folder: Path) -> dict[str, pl.LazyFrame]:
    manifest = _manifest(folder)
    return {table: _scan(folder, table, manifest) for table in checksums(manifest) if table.isidentifier()}


def _manifest(folder: Path) -> Manifest:
    try:
        return read_manifest(folder / INCOMING / MANIFEST, FORMAT)
    except DamagedError:
        return read_manifest(folder / MANIFEST, FORMAT)


def _scan(folder: Path, table: str, manifest: Manifest) -> pl.LazyFrame:
    try:
        return scan_table(folder / INCOMING, table, manifest)
    except DamagedError:
        return scan_table(folder, table, manifest)
