"""Finds the exports among the scanned folders, and opens each again when it is replaced."""

import os
from collections.abc import Set
from pathlib import Path

from harbour_tui.frames.commits import RepoHistory
from harbour_tui.store.exports import Export, is_export
from harbour_tui.store.parquet import DamagedError, NewerFormatError


class ExportFolders:
    def __init__(self, with_outcomes: bool = True) -> None:
        self._with_outcomes = with_outcomes
        self._histories: dict[str, RepoHistory] = {}
        self.history = RepoHistory()  # the links and outcomes in them all
        self.problems: dict[str, str] = {}  # by folder
        self._stamps: dict[str, tuple[int, ...]] = {}

    def changed(self, listed: Set[str]) -> dict[str, Export | None]:
        """Returns the exports that have changed, by folder. `listed` are the folders that may have become exports.

        One that has gone or cannot be read is None, and keeps what it last showed.
        """
        found = {}
        for folder in sorted({*listed, *self._stamps}):
            stamp = _stamp(folder)
            if stamp != self._stamps.get(folder, ()):
                self._stamps[folder] = stamp
                self.problems.pop(folder, None)
                found[folder] = self._open(folder) if stamp else None
        if found and self._histories:
            self.history = RepoHistory.of_all(list(self._histories.values()))
        return found

    def _open(self, folder: str) -> Export | None:
        try:
            export = Export(Path(folder))
            if self._with_outcomes:
                self._histories[folder] = export.history()
            return export
        except NewerFormatError as error:
            self.problems[folder] = f"The export in {folder} {error}. Upgrade to read it."
        except DamagedError as error:
            self.problems[folder] = f"The export in {folder} is damaged or half copied ({error}). Copy it again."
        except OSError as error:
            self.problems[folder] = f"Could not read the export in {folder}: {error.strerror}"
        return None


def _stamp(folder: str) -> tuple[int, ...]:
    """Returns numbers that change with the export, or none if the folder is not even part of one."""
    if not is_export(Path(folder)):
        return ()
    try:
        with os.scandir(folder) as entries:
            found = [entry.stat() for entry in entries]
    except OSError:
        return (0,)
    return tuple(sorted(number for file in found for number in (file.st_mtime_ns, file.st_ctime_ns, file.st_size)))
