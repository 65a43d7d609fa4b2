"""Writes private files so that a crash leaves the old one or the new, and keeps other writers out meanwhile."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

OWNER_FILE, OWNER_FOLDER = 0o600, 0o700


def write_file(path: Path, content: bytes, mode: str = "wb") -> None:
    """Writes a file that only its owner can read, and waits for the disk so that no rename can outrun it."""
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, OWNER_FILE)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def replace_file(path: Path, content: bytes) -> None:
    """Replaces the file in one step, by way of a draft whose name ends in `.new`."""
    write_file(draft := path.with_suffix(".new"), content)
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Puts a rename on the disk before whatever it replaces is removed."""
    with suppress(OSError):  # Windows cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def file_lock(path: Path, seconds: float, mode: int = OWNER_FILE) -> Iterator[None]:
    """Holds the lock file, making its folder if need be. Raises TimeoutError after waiting that long for it."""
    from filelock import FileLock  # slow to import, and a start that finds nothing new does without it

    path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
    with FileLock(path, seconds, mode=mode):
        yield


def cause_of(error: OSError) -> str:
    return "another harbour-tui has locked it" if isinstance(error, TimeoutError) else error.strerror or str(error)
