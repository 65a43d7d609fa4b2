"""Says where to look for changes. File events are only a wake-up; a timer covers whatever they miss."""

import os
import time
from collections import deque
from threading import Event, Lock, Thread

from harbour_tui.transcripts.discovery import Scanner

TICK_SECONDS = 0.4
_RECENT_NS = 3600 * 10**9
_RECENT_FILES = 200
_FRESH_FOLDER_SECONDS = 30
_RETRY_SECONDS = 30
# How many of all the other paths are looked at on each tick. With no events, a month takes 2 s to go round.
_SWEPT_WITH_EVENTS, _SWEPT_WITHOUT = 100, 1000


class Watcher:
    def __init__(self, scanner: Scanner, stopped: Event) -> None:
        self._scanner, self._stopped = scanner, stopped
        self.woken = Event()
        self.problem: str | None = None
        self._lock = Lock()
        self._reported: set[str] = set()
        self._fresh: dict[str, float] = {}
        self._recent: list[str] = []
        self._sweep: deque[str] = deque()
        self._next_tick = 0.0
        self._thread = Thread(target=self._listen, name="watcher", daemon=True)

    @property
    def notices(self) -> list[str]:
        return [problem] if (problem := self.problem) else []

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        """watchfiles aborts the process if the interpreter ends beneath it."""
        if self._thread.is_alive():
            self._thread.join(2)

    def look(self) -> None:
        """Bring the scanner up to date with what was reported, and with the timer's share if that is due."""
        with self._lock:
            reported, self._reported = self._reported, set()
            self.woken.clear()
        now, scanner = time.monotonic(), self._scanner
        paths = {known for path in reported if (known := scanner.nearest_known(path))}
        if now >= self._next_tick:
            self._next_tick = now + TICK_SECONDS * 0.9
            self._fresh = {path: seen for path, seen in self._fresh.items() if now - seen < _FRESH_FOLDER_SECONDS}
            paths.update(self._swept(), scanner.roots, self._recent, self._fresh)
        folders_before = len(scanner.folders)
        scanner.look(paths)
        # A file written straight into a new folder is never reported, since the folder's watch comes too late.
        self._fresh |= dict.fromkeys(list(scanner.folders)[folders_before:][-_RECENT_FILES:], now)

    def _swept(self) -> list[str]:
        scanner = self._scanner
        if not self._sweep:
            self._sweep.extend([*scanner.folders, *scanner.files])
            since = time.time_ns() - _RECENT_NS
            recent = sorted((f for f in scanner.files.values() if f.mtime_ns > since), key=lambda f: -f.mtime_ns)
            self._recent = [file.path for file in recent[:_RECENT_FILES]]
        count = min(len(self._sweep), _SWEPT_WITHOUT if self.problem else _SWEPT_WITH_EVENTS)
        return [self._sweep.popleft() for _ in range(count)]

    def _listen(self) -> None:
        while not self._stopped.is_set():
            try:
                self._listen_until_roots_change()
            except Exception as error:  # out of watches, most often; watchfiles' own errors have no common base
                self.problem = f"File events are not available ({error}), so changes are found by a timer."
                self._stopped.wait(_RETRY_SECONDS)

    def _listen_until_roots_change(self) -> None:
        """A root that is made, or deleted and made again, needs a new watch."""
        from watchfiles import watch

        roots = self._roots()
        if not roots:
            self._stopped.wait(1)
            return
        options = {"debounce": 100, "step": 25, "rust_timeout": 2000}
        for changes in watch(*roots, watch_filter=None, stop_event=self._stopped, yield_on_timeout=True, **options):  # type: ignore[arg-type]
            self.problem = None
            if changes:
                with self._lock:
                    self._reported.update(path for _, path in changes)
                    self.woken.set()
            if self._roots() != roots or any(path in roots and kind.name == "deleted" for kind, path in changes):
                return

    def _roots(self) -> dict[str, int]:
        found = {}
        for root in self._scanner.roots:
            try:
                found[root] = os.stat(root).st_ino
            except OSError:
                continue
        return found
