"""Finds the exports among the scanned folders, and reads each again when it is replaced."""

import os
from collections.abc import Set
from pathlib import Path

from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames
from harbour_tui.store.exports import is_export, read_export
from harbour_tui.store.parquet import DamagedError, NewerFormatError


class Exports:
    def __init__(self) -> None:
        self.problems: dict[str, str] = {}  # by folder
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._sids: dict[str, set[int]] = {}

    def update(self, listed: Set[str], ledger: Ledger) -> bool:
        """`listed` are the folders that may have become exports. True if an export has changed."""
        changed = False
        for folder in sorted({*listed, *self._stamps}):
            stamp = _stamp(folder)
            if stamp != self._stamps.get(folder, ()):
                changed = True
                self._stamps[folder] = stamp
                self.problems.pop(folder, None)
                # One that has gone, or is damaged, keeps what it last showed.
                if stamp and (frames := self._read(folder)):
                    ledger.put(frames, self._sids.get(folder, ()))
                    self._sids[folder] = frames.sids()
        return changed

    def _read(self, folder: str) -> Frames | None:
        try:
            return read_export(Path(folder))
        except NewerFormatError as error:
            self.problems[folder] = f"The export in {folder} {error}. Upgrade to read it."
        except DamagedError as error:
            self.problems[folder] = f"The export in {folder} is damaged or half copied ({error}). Copy it again."
        except OSError as error:
            self.problems[folder] = f"Could not read the export in {folder}: {error.strerror}"
        return None


def _stamp(folder: str) -> tuple[int, ...]:
    """Empty unless the folder is an export, or part of one."""
    if not is_export(Path(folder)):
        return ()
    try:
        with os.scandir(folder) as entries:
            found = [entry.stat() for entry in entries]
    except OSError:
        return (0,)
    return tuple(sorted(number for file in found for number in (file.st_mtime_ns, file.st_ctime_ns, file.st_size)))
