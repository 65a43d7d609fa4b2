"""Retries files that could not be read, since one may become readable with no change to its size or its time."""

import os
import time

import polars as pl

from harbour_tui.agents.agent import SessionFiles, is_inside_a_file

_RETRY_SECONDS = 10


class Retries:
    def __init__(self) -> None:
        self._failed: dict[str, tuple[SessionFiles, list[str]]] = {}
        self._tried: dict[str, int | None] = {}

    def note(self, sessions: list[SessionFiles], files: pl.DataFrame) -> None:
        """Notes which of these sessions, which have just been read, have a problem in `files`."""
        bad = set(files.filter(pl.col("problem").is_not_null())["path"])
        for session in sessions:
            self._failed.pop(session.path, None)
            if paths := [file.path for file in session.files if file.path in bad]:
                self._failed[session.path] = session, paths

    def has_failed(self, session: SessionFiles) -> bool:
        return session.path in self._failed

    def due(self) -> list[SessionFiles]:
        """Returns the sessions to try again: once after a failure, and whenever a file opens or has new permissions."""
        before = self._tried
        self._tried = {path: _opened(path) for _, paths in self._failed.values() for path in paths}
        return [
            session
            for session, paths in self._failed.values()
            if any(self._tried[path] not in (None, before.get(path)) for path in paths)
        ]


def _opened(path: str) -> int | None:
    if is_inside_a_file(path):  # we cannot open it to see, so it is tried again by the clock
        return int(time.monotonic() // _RETRY_SECONDS)
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fstat(file.fileno()).st_ctime_ns
    except OSError:
        return None
