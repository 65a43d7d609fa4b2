"""The thread behind the dashboard: it loads, then follows the disk, and publishes a snapshot after each change."""

import logging
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from threading import Event, Lock, Thread, current_thread

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.engine.inputs import ALL_HISTORY, Span
from harbour_tui.engine.live.pace import Clock, Pace, is_huge
from harbour_tui.engine.live.reach import Reach
from harbour_tui.engine.live.watcher import Watcher
from harbour_tui.engine.loader import Loader
from harbour_tui.engine.reading_order import reading_order
from harbour_tui.engine.snapshot import Progress, Snapshot

_log = logging.getLogger(__name__)
_SCREEN_STARTS_SECONDS, _FIRST_PAINT_SECONDS = 2, 0.5
_FIRST_PROGRESS_SECONDS = 1
_SCAN_SECONDS = 0.3
_SLOWEST_PROGRESS_SECONDS = 1.5
_GIT_SECONDS = _SAVE_SECONDS = _LAST_SAVE_SECONDS = 30
_LAST_GIT_SECONDS = 2


class Follower:
    def __init__(self, loader: Loader, today: datetime, span: Span = ALL_HISTORY, clock: Clock | None = None) -> None:
        """Of the store it takes only the `span`, until it is asked to `reach` further back."""
        self._loader, self._today, self._clock = loader, today, clock or Clock()
        self._reach = Reach(loader, span, self._clock.now())
        self._scanned, self._stopped, self._history_changed = Event(), Event(), Event()
        self._heard = Event()
        self._watcher = Watcher(loader.scanner, self._stopped)
        self._latest: Snapshot | None = None
        self._failure: Exception | None = None
        self._telling = Lock()
        self._tell: Callable[[], object] = lambda: None
        self._reading = Thread(target=self._guarded, args=(self._follow,), name="follower", daemon=True)
        self._git = Thread(target=self._guarded, args=(self._consult_git,), name="git", daemon=True)
        self._saved_at = time.monotonic()
        self._uncounted = self._has_waited = self._has_loaded = False

    def begin(self) -> None:
        """Starts reading before anyone listens, so that it goes on while the screen is being set up."""
        if self._reading.ident is None:
            self._reading.start()
            # Listing folders gives up the interpreter thousands of times, and crawls beside a busy thread.
            self._scanned.wait(_SCAN_SECONDS)

    def start(self, publish: Callable[[Snapshot], object], fail: Callable[[Exception], object]) -> None:
        """The callbacks may be called from any thread, and at once if there is already something to tell."""
        with self._telling:
            self._tell = partial(self._tell_latest, publish, fail)
            self._tell()
        self._heard.set()
        self.begin()

    def reach(self, span: Span) -> None:
        """Says what the screen needs now. If the last snapshot did not cover that, one follows that does."""
        self._reach.want(span)
        if self._reach.is_short():
            self._watcher.wake()

    def stop(self) -> None:
        """Returns once what has been read is in the store."""
        self._stopped.set()
        self._watcher.wake()
        # A thread that is inside polars or watchfiles when the interpreter ends can abort the process.
        for thread, patience in ((self._reading, _LAST_SAVE_SECONDS), (self._git, _LAST_GIT_SECONDS)):
            if thread.is_alive() and thread is not current_thread():
                thread.join(patience)
                if thread.is_alive():
                    _log.warning("Gave up on the %s thread after %d s", thread.name, patience)
        self._watcher.join()

    def _tell_latest(self, publish: Callable[[Snapshot], object], fail: Callable[[Exception], object]) -> None:
        if self._stopped.is_set():
            return
        if self._failure:
            fail(self._failure)
        elif self._latest:
            publish(self._latest)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            _log.exception("The %s thread stopped", current_thread().name)
            with self._telling:
                self._failure = error
                self._tell()

    def _follow(self) -> None:
        self._load()
        pace = Pace(self._clock)
        while not self._stopped.is_set():
            self._watcher.wait()
            self._catch_up(pace)
            self._clock.sleep(pace.rest(), unless=self._stopped)
        self._loader.commit()
        self._loader.save()
        _log.info("Stopped following")

    def _publish(self, progress: Progress | None = None) -> None:
        with self._telling:
            self._latest = self._loader.snapshot(progress, self._watcher.notices)
            self._tell()

    def _save(self) -> None:
        self._loader.save()
        self._saved_at = time.monotonic()

    def _load(self) -> None:
        opening = self._reach.wanted
        self._loader.scan()
        self._scanned.set()
        unread = self._loader.find()
        if recall := self._loader.recall:
            unread += self._loader.take_stored(recall.first(self._today))
        sessions, todays, growing = reading_order(unread, self._today)
        total = len(sessions) + len(growing) + sum(map(len, self._reach.lots(opening)))
        _log.info("Sessions to read: %d, of which %d are today's", total, todays + len(growing))
        self._read(sessions, todays, total)
        for done, session in enumerate(growing, len(sessions)):
            if not self._stopped.is_set():
                self._publish(Progress(done, total))
                self._loader.refresh([session])
        self._take(opening, len(sessions) + len(growing))
        self._has_loaded = True
        if not self._stopped.is_set():
            _log.info("Loaded, and now following changes")
            self._watcher.start()
            self._git.start()
        self._save()

    def _take(self, span: Span, done: int = 0) -> None:
        """It gives up if the screen stops needing more, as when a range is only passed through."""
        is_opening, lots = not self._has_loaded, self._reach.lots(span)
        total = done + sum(map(len, lots))
        self._reach.note_taking(span)
        # What bears on the lots comes last, and what is loaded by then can be shown first.
        for sids in [*lots, set()] if self._loader.recall and self._loader.recall.left() else ():
            if self._stopped.is_set() or not (is_opening or self._reach.is_short()):
                span = self._loader.span
                break
            if self._loader.snapshot().dataset.frames.sessions.height:
                self._publish(Progress(done, total))
                if is_opening:
                    self._let_it_be_drawn()
            self._loader.read_all(self._loader.take_stored(sids))
            done += len(sids)
        if not self._stopped.is_set():
            self._reach.take(span)
            self._publish()

    def _read(self, sessions: list[SessionFiles], todays: int, total: int) -> None:
        """Shows today's as soon as they are all read, and then the rest, ever less often."""
        if sessions:
            self._publish(Progress(0, total))
        started = time.monotonic()
        show_at = started + _FIRST_PROGRESS_SECONDS
        for done in self._loader.read(sessions, urgent=todays):
            if self._stopped.is_set():
                break
            if done < len(sessions) and (done == todays or time.monotonic() >= show_at):
                self._loader.commit()
                self._publish(Progress(done, total))
                if done == todays:
                    self._let_it_be_drawn()
                now = time.monotonic()
                show_at = now + min((now - started) / 3, _SLOWEST_PROGRESS_SECONDS)
        self._loader.commit()

    def _let_it_be_drawn(self) -> None:
        """The first screen needs this process more than the older sessions do."""
        if not self._has_waited:
            self._has_waited = True
            self._heard.wait(_SCREEN_STARTS_SECONDS)
            self._stopped.wait(_FIRST_PAINT_SECONDS)

    def _catch_up(self, pace: Pace) -> None:
        """What sessions are doing is told at once. The dataset costs far more, so it follows as the pace allows."""
        if self._reach.is_short():
            self._take(self._loader.span.joined(self._reach.wanted))
        elif self._reach.give_back(self._clock.now()):
            self._publish()
        self._watcher.look()
        changed = self._loader.changes()
        if (growing := list(filter(is_huge, changed))) and self._loader.glance(growing):
            self._publish()
        ordinary, huge = pace.due(changed)
        for session in (*ordinary, *huge):
            _log.debug("%s: %s", "Changed" if session.files else "Gone", session.path)
        if ordinary:
            with pace.looking():
                self._loader.read_on(ordinary)
            self._uncounted = True
            self._publish()
        # A session that has just started, or been resumed, has no line on screen until the dataset has it.
        if huge or (self._uncounted and (self._loader.has_newcomers() or pace.rebuilds_dataset())):
            self._uncounted = False
            self._loader.commit()
            self._reach.take_related()
            self._publish()
        for session in huge:
            with pace.reading(session):
                self._loader.refresh([session])
        imported = self._loader.refresh_exports()
        unsaid = self._latest and self._latest.notices != (*self._loader.notices, *self._watcher.notices)
        if huge or imported or unsaid or self._history_changed.is_set():
            self._history_changed.clear()
            self._reach.take_related()
            self._publish()
        if self._loader.holds_only_copy or time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _consult_git(self) -> None:
        while not self._stopped.is_set():
            if self._latest and self._loader.git_history.consult(self._latest.dataset):
                _log.debug("Git has new history")
                self._history_changed.set()
                self._watcher.wake()
            self._stopped.wait(_GIT_SECONDS)
