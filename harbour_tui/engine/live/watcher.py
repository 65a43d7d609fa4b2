"""Says where to look for changes. File events are only a wake-up; a timer covers whatever they miss."""

import logging
import os
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from harbour_tui.agents.scanner import Scanner

_log = logging.getLogger(__name__)
TICK_SECONDS = 0.4
_RECENT_NS = 3600 * 10**9
_RECENT_PATHS = 50
_FRESH_FOLDER_SECONDS = 30
_RETRY_SECONDS = 30
# How many of all the other paths are looked at on each tick. With no events, a month takes 2 s to go round.
_SWEPT_WITH_EVENTS, _SWEPT_WITHOUT = 50, 1000
_DEBOUNCE_MS, _STEP_MS, _TIMEOUT_MS = 50, 40, 500


class Watcher:
    def __init__(self, scanner: Scanner, stopped: Event) -> None:
        self._scanner, self._stopped = scanner, stopped
        self._woken = Event()
        self._problem: str | None = None
        self._lock = Lock()
        self._reported: set[str] = set()
        self._watch_is_new = False
        self._fresh: dict[str, float] = {}
        self._recent: list[str] = []
        self._sweep: deque[str] = deque()
        self._next_tick = 0.0
        self._thread = Thread(target=self._listen, name="watcher", daemon=True)

    @property
    def notices(self) -> list[str]:
        return [problem] if (problem := self._problem) else []

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        """Waits for the thread, since watchfiles aborts the process if the interpreter ends beneath it."""
        if self._thread.is_alive():
            self._thread.join(2)

    def wake(self) -> None:
        self._woken.set()

    def wait(self, seconds: float) -> None:
        """Returns once there is a reason to look, or the time is up."""
        if not self._stopped.is_set():
            self._woken.wait(min(seconds, TICK_SECONDS))
            self._woken.clear()

    def look(self) -> None:
        """Brings the scanner up to date with what was reported, and with the timer's share if that is due."""
        with self._lock:
            reported, self._reported = self._reported, set()
            watch_is_new, self._watch_is_new = self._watch_is_new, False
        now, scanner = time.monotonic(), self._scanner
        paths = {known for path in reported if (known := scanner.nearest_known(path))}
        # An event takes a while to arrive, so whatever was written lately is looked at without waiting for one.
        self._recent = list(dict.fromkeys([*paths, *self._recent]))[:_RECENT_PATHS]
        paths.update(self._recent)
        if watch_is_new:  # nothing that happened before it was reported
            paths.update(scanner.roots, scanner.folders, scanner.files)
        if now >= self._next_tick:
            self._next_tick = now + TICK_SECONDS * 0.9
            self._fresh = {path: seen for path, seen in self._fresh.items() if now - seen < _FRESH_FOLDER_SECONDS}
            paths.update(self._swept(), scanner.roots, self._fresh)
        folders_before = len(scanner.folders)
        scanner.update(paths)
        # A file written straight into a new folder is never reported, since the folder's watch comes too late.
        added = min(max(len(scanner.folders) - folders_before, 0), _RECENT_PATHS)
        self._fresh |= dict.fromkeys(islice(reversed(scanner.folders), added), now)

    def _swept(self) -> list[str]:
        scanner = self._scanner
        if not self._sweep:
            self._sweep.extend([*scanner.folders, *scanner.files])
            since = time.time_ns() - _RECENT_NS
            recent = sorted((f for f in scanner.files.values() if f.mtime_ns > since), key=lambda f: -f.mtime_ns)
            self._recent = [file.path for file in recent[:_RECENT_PATHS]]
        count = min(len(self._sweep), _SWEPT_WITHOUT if self._problem else _SWEPT_WITH_EVENTS)
        return [self._sweep.popleft() for _ in range(count)]

    def _listen(self) -> None:
        while not self._stopped.is_set():
            try:
                self._listen_until_roots_change()
            except Exception as error:  # out of watches, most often; watchfiles' own errors have no common base
                self._problem = _without_events(error)
                _log.warning("No file events; trying again in %d s", _RETRY_SECONDS, exc_info=True)
                self._stopped.wait(_RETRY_SECONDS)

    def _listen_until_roots_change(self) -> None:
        """Collects file events until a root is made, or deleted and made again, which needs a new watch."""
        roots = _inodes(self._scanner.roots)
        if not roots:
            self._stopped.wait(1)
            return
        _log.info("Watching %s", ", ".join(roots))
        with closing(_events(roots, self._stopped, _TIMEOUT_MS)) as events:
            for number, changes in enumerate(events):
                self._problem = None
                if changes or not number:
                    with self._lock:
                        self._reported.update(path for _, path in changes)
                        self._watch_is_new |= not number
                        self._woken.set()
                deleted = any(path in roots and kind.name == "deleted" for kind, path in changes)
                if deleted or _inodes(self._scanner.roots) != roots:
                    _log.info("A watched folder was made, moved or deleted")
                    return


def why_no_file_events(roots: Iterable[Path]) -> str | None:
    """Returns why the dashboard would have no file events for these roots, or None if it would have them."""
    try:
        with closing(_events(_inodes(map(os.path.realpath, roots)), Event(), timeout_ms=1)) as events:
            next(events)
    except Exception as error:
        return _without_events(error)
    return None


def _events(roots: Iterable[str], stopped: Event, timeout_ms: int) -> Generator[set[tuple[Any, str]], None, None]:
    from watchfiles import watch

    return watch(
        *roots,
        watch_filter=None,
        debounce=_DEBOUNCE_MS,
        step=_STEP_MS,
        stop_event=stopped,
        rust_timeout=timeout_ms,
        yield_on_timeout=True,
        force_polling=False,  # or it would poll on WSL, where our own timer already finds what events miss
    )


def _without_events(error: Exception) -> str:
    return f"File events are not available ({error}), so changes are found by a timer."


def _inodes(roots: Iterable[str]) -> dict[str, int]:
    found = {}
    for root in roots:
        try:
            found[root] = os.stat(root).st_ino
        except OSError:
            continue
    return found
