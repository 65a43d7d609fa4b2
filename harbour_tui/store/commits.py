"""What was read of each repo's commits, and linked to sessions: a private file for each repo, beside the store.

A file is a zip of Parquet tables, which checks each one and is replaced in one step, so readers take no lock.
"""

import io
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import orjson
import polars as pl

from harbour_tui.errors import UserError
from harbour_tui.frames.commits import RepoCommits
from harbour_tui.frames.tables import among
from harbour_tui.store.digests import digest
from harbour_tui.store.files import cause_of, file_lock, replace_file
from harbour_tui.store.parquet import DamagedError, NewerFormatError, read_manifest

FORMAT = 1
_MANIFEST = "manifest.json"
_LOCK_SECONDS = 20
_FILES = {each.name: f"{each.name}.parquet" for each in fields(RepoCommits)} | {"landings": "fates.parquet"}
_HASH_TABLES = ("lines", "linked_lines")
_COMMIT_TABLES = ("commits", "refs", "lines", "landings")
_READ_ERRORS = (BadZipFile, EOFError, KeyError, TypeError, ValueError, RuntimeError, pl.exceptions.PolarsError)


class StoredCommits(NamedTuple):
    repo: RepoCommits = RepoCommits()
    stamp: str = ""  # of the branches and sessions that it is up to date with
    key_id: str = ""  # of the key that its lines are hashed under


class CommitFiles:
    """Reads and writes the repos' files. Only `forget` raises: any other failure becomes a notice."""

    def __init__(self, store: Path) -> None:
        self.folder = store.with_name("commits")
        self.notices: dict[str, str] = {}  # by repo

    def read(self, repo: str, hashes: bool = True) -> StoredCommits:
        with self._guarded(repo):
            return _read(self._path(repo), hashes)
        return StoredCommits()

    def has(self, repo: str) -> bool:
        return os.path.isfile(self._path(repo))

    def update(self, repo: str, change: Callable[[StoredCommits], StoredCommits]) -> None:
        """Writes what `change` makes of the file. It is read under the lock, as another process may have written."""
        with self._guarded(repo), self._locked():
            _write(self._path(repo), change(_read_or_empty(self._path(repo))))

    def forget(self, sessions: Collection[str]) -> None:
        """Drops these sessions' links, and each commit that no other link needs. Raises OSError or UserError."""
        if not self.folder.is_dir():
            return
        with self._locked():
            for path in self.folder.glob("*.zip"):
                try:
                    stored = _read_or_empty(path)
                except NewerFormatError as error:
                    raise UserError(f"Not all was forgotten. {path} {error}, so it is left alone.") from None
                left = stored.repo.without(sessions)
                if left.links.is_empty():
                    path.unlink()
                elif left.links.height < stored.repo.links.height:
                    theirs = among(list(set(stored.repo.links["commit"]) - set(left.links["commit"])), "commit")
                    dropped = {name: getattr(left, name).filter(~theirs) for name in _COMMIT_TABLES}
                    left = replace(left, **dropped, branches=left.branches.clear())
                    _write(path, StoredCommits(left, key_id=stored.key_id))

    def _path(self, repo: str) -> Path:
        return self.folder / f"{digest(repo)}.zip"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with file_lock(self.folder / "lock", _LOCK_SECONDS):
            for draft in self.folder.glob("*.new"):  # a killed process's
                draft.unlink()
            yield

    @contextmanager
    def _guarded(self, repo: str) -> Iterator[None]:
        path = self._path(repo)
        try:
            yield
        except DamagedError:
            self.notices[repo] = f"{path} was damaged, so the commits of {repo} are read from git again."
        except NewerFormatError as error:
            self.notices[repo] = f"{path} {error}, so it is left alone, and the links in {repo} are not kept."
        except OSError as error:
            self.notices[repo] = f"Could not use {path} ({cause_of(error)}), so the links in {repo} are not kept."


def _read(path: Path, hashes: bool = True) -> StoredCommits:
    if not path.exists():
        return StoredCommits()
    with open(path, "rb") as file:
        try:
            archive = ZipFile(file)
            about = read_manifest(path, FORMAT, archive.read(_MANIFEST))
            wanted = (name for name in _FILES if hashes or name not in _HASH_TABLES)
            tables = {name: pl.read_parquet(archive.read(_FILES[name])) for name in wanted}
            return StoredCommits(RepoCommits(**tables), about["stamp"], about["key_id"])
        except (*_READ_ERRORS, OSError):  # a damaged offset is a failure to seek
            raise DamagedError(path.name) from None


def _read_or_empty(path: Path) -> StoredCommits:
    with suppress(DamagedError):
        return _read(path)
    return StoredCommits()


def _write(path: Path, stored: StoredCommits) -> None:
    with ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(_MANIFEST, orjson.dumps({"format": FORMAT, "stamp": stored.stamp, "key_id": stored.key_id}))
        for name, file in _FILES.items():
            getattr(stored.repo, name).write_parquet(table := io.BytesIO(), compression_level=1, statistics=False)
            archive.writestr(file, table.getvalue())
    replace_file(path, content.getvalue())
