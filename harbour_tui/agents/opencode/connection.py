"""Opens another program's SQLite database without writing to it, holding up its writer, or making a file beside it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from harbour_tui.text.files import size_and_time

if TYPE_CHECKING:
    from sqlite3 import Connection

_BUSY_TIMEOUT_SECONDS = 0.1


@contextmanager
def open_read_only(path: str) -> Iterator["Connection"]:
    """Opens the database, and raises whatever goes wrong as an OSError."""
    import sqlite3  # only for those who have a database

    try:
        with _connected(path) as database:
            database.text_factory = lambda value: value.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from error


@contextmanager
def _connected(path: str) -> Iterator["Connection"]:
    """Connects without making the log (-wal) or writing to its index (-shm), as plain read-only mode would."""
    import sqlite3

    before, log = size_and_time(path), size_and_time(f"{path}-wal")
    if log[0] and not os.path.exists(f"{path}-shm"):
        yield _private_copy(path, before, log)
        return
    at_rest = not log[0] and not size_and_time(f"{path}-journal")[0]
    address = f"{Path(path).absolute().as_uri()}?mode=ro&{'immutable' if at_rest else 'readonly_shm'}=1"
    with closing(sqlite3.connect(address, _BUSY_TIMEOUT_SECONDS, uri=True)) as database:
        database.execute("begin")  # so that all its tables are seen at one moment
        yield database
    if at_rest and size_and_time(path) != before:
        raise OSError(None, "it changed while it was being read")


@lru_cache(maxsize=1)
def _private_copy(path: str, *_sizes_and_times: tuple[int, int]) -> "Connection":
    """Returns a copy to read. SQLite cannot read a log that has lost its index without making another."""
    import shutil
    import sqlite3
    from tempfile import TemporaryDirectory

    private = sqlite3.connect("", check_same_thread=False)  # it has no name on disk, and goes with the process
    with TemporaryDirectory() as folder:
        copy = os.path.join(folder, "copy")
        for suffix in ("", "-wal"):
            shutil.copyfile(path + suffix, copy + suffix)
        with closing(sqlite3.connect(copy)) as database:
            database.backup(private)
    return private
