"""The thread behind the dashboard: it loads, then follows the disk, and publishes a snapshot after each change."""

import time
from collections.abc import Callable
from datetime import datetime
from threading import Event, Thread, current_thread

from harbour_tui.engine.loader import Loader
from harbour_tui.engine.snapshot import Progress, Snapshot
from harbour_tui.engine.watcher import Watcher

_PROGRESS_SECONDS = 0.25
_COMMIT_SECONDS = 2.0
_GIT_SECONDS = _SAVE_SECONDS = _LAST_SAVE_SECONDS = 30
# After a refresh, rest this many times as long as it took: a busy fleet then costs a bounded share of a core.
_REST_RATIO = 8
_LONGEST_REST_SECONDS = 20
_FIRST_SCREEN_BYTES = 40 << 20


class Follower:
    def __init__(self, loader: Loader, today: datetime) -> None:
        self._loader, self._today = loader, today
        self._stopped = Event()
        self._history_changed = Event()
        self._watcher = Watcher(loader.scanner, self._stopped)
        self._latest: Snapshot | None = None
        self._thread: Thread | None = None
        self._saved_at = time.monotonic()

    def start(self, publish: Callable[[Snapshot], object], fail: Callable[[Exception], object]) -> None:
        """Both callbacks are called from the follower's thread."""
        self._deliver = publish
        self._thread = Thread(target=self._run, args=(fail,), name="follower", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns once what has been read is in the store."""
        self._stopped.set()
        self._watcher.wake()
        if self._thread and self._thread is not current_thread():
            self._thread.join(_LAST_SAVE_SECONDS)
        self._watcher.join()

    def _run(self, fail: Callable[[Exception], object]) -> None:
        try:
            self._load()
            Thread(target=self._consult_git, name="git", daemon=True).start()
            while not self._stopped.is_set():
                self._watcher.wait()
                self._stopped.wait(min(self._catch_up() * _REST_RATIO, _LONGEST_REST_SECONDS))
            self._loader.commit()
            self._loader.save()
        except Exception as error:
            if not self._stopped.is_set():
                fail(error)

    def _publish(self, progress: Progress | None = None) -> None:
        if not self._stopped.is_set():
            self._latest = self._loader.snapshot(progress, self._watcher.notices)
            self._deliver(self._latest)

    def _save(self) -> None:
        self._loader.save()
        self._saved_at = time.monotonic()

    def _load(self) -> None:
        """Today's sessions come first, read in this process, since workers take a while to start."""
        sessions = self._loader.find()
        size = first = 0
        for session in sessions:
            size += session.size
            if session.mtime_ns < self._today.timestamp() * 1e9 or size > _FIRST_SCREEN_BYTES:
                break
            first += 1
        self._publish(Progress(0, len(sessions)))
        shown = committed = time.monotonic()
        for before, part in ((0, sessions[:first]), (first, sessions[first:])):
            for done in self._loader.read(part):
                if self._stopped.is_set():
                    return
                now = time.monotonic()
                if not before + done > first or now - committed > _COMMIT_SECONDS:
                    self._loader.commit()
                    committed, shown = now, 0
                if now - shown > _PROGRESS_SECONDS and before + done < len(sessions):
                    self._publish(Progress(before + done, len(sessions)))
                    shown = now
        self._loader.commit()
        self._publish()
        self._watcher.start()
        self._save()

    def _catch_up(self) -> float:
        """Returns the seconds of work that it took."""
        self._watcher.look()
        changed = self._loader.changes()
        started = time.thread_time()
        if changed:
            self._loader.refresh(changed)
        imported = self._loader.refresh_exports()
        unsaid = self._latest and self._latest.notices != (*self._loader.notices, *self._watcher.notices)
        if changed or imported or unsaid or self._history_changed.is_set():
            self._history_changed.clear()
            self._publish()
        if self._loader.holds_only_copy or time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()
        return time.thread_time() - started

    def _consult_git(self) -> None:
        while not self._stopped.is_set():
            if self._latest and self._loader.historian.consult(self._latest.census):
                self._history_changed.set()
            self._stopped.wait(_GIT_SECONDS)
