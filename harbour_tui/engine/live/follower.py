"""The thread behind the dashboard: it loads, then follows the disk, and publishes a snapshot after each change."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from threading import Event, Thread, current_thread

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.engine.inputs import ALL_HISTORY, HistorySpan
from harbour_tui.engine.live.cooldowns import AWAITED, FIGURES, LINES
from harbour_tui.engine.live.readers import MOST_READERS
from harbour_tui.engine.live.watcher import TICK_SECONDS, Watcher
from harbour_tui.engine.loader import Loader
from harbour_tui.engine.snapshot import Progress, Snapshot
from harbour_tui.engine.transcript_loader import reading_order

_log = logging.getLogger(__name__)
_SCAN_SECONDS = 0.3
_DRAWING_SECONDS = 2  # the longest that reading waits for the screen
_PROGRESS_SECONDS = 1
_LIVE_SECONDS = 120  # a session that was written so lately is likely to go on
_GIT_SECONDS = _SAVE_SECONDS = _LAST_SAVE_SECONDS = 30
_LAST_GIT_SECONDS = 2
_GIT_COOLDOWN_MULTIPLE, _LONGEST_GIT_SECONDS = 50, 600


class Follower:
    def __init__(self, loader: Loader, today: datetime, span: HistorySpan = ALL_HISTORY, links: bool = True) -> None:
        """Loads only the `span`, until the screen makes a `request` for more."""
        self._loader, self._today, self._wanted, self._cooldowns = loader, today, span, loader.cooldowns
        self._needs_links = links
        self._watched: str | None = None
        self._scanned, self._stopped, self._listening, self._drawn = Event(), Event(), Event(), Event()
        self._watcher = Watcher(loader.scanner, self._stopped)
        self._latest: Snapshot | None = None
        self._failure: Exception | None = None
        self._show: Callable[[Snapshot], object] = lambda _: None
        self._fail: Callable[[Exception], object] = lambda _: None
        self._reading = Thread(target=self._run_reporting_failure, args=(self._follow,), name="follower", daemon=True)
        self._git = Thread(target=self._run_reporting_failure, args=(self._follow_git,), name="git", daemon=True)
        self._saved_at = time.monotonic()

    def start_loading(self) -> None:
        """Starts reading before anyone listens, so that it goes on while the screen is being set up."""
        if self._reading.ident is None:
            self._reading.start()
            # Listing folders gives up the interpreter thousands of times, and crawls beside a busy thread.
            self._scanned.wait(_SCAN_SECONDS)

    def start(self, show: Callable[[Snapshot], object], fail: Callable[[Exception], object]) -> None:
        """Starts publishing. Any thread may call the callbacks. Answer each snapshot with `mark_drawn`."""
        self._show, self._fail = show, fail
        if self._failure:
            fail(self._failure)
        self._listening.set()
        self._watcher.wake()
        self.start_loading()

    def mark_drawn(self) -> None:
        """Says that the screen has dealt with the last snapshot, so that what that cost is known."""
        self._drawn.set()

    def request(self, span: HistorySpan, session: str | None = None) -> None:
        """Says what the screen looks at. A snapshot that covers the span follows, and the `session` never waits."""
        self._wanted, self._watched = span, session
        if session or not self._loader.span.covers(span):
            self._watcher.wake()

    def stop(self) -> None:
        """Returns once what has been read is in the store."""
        for event in (self._stopped, self._listening, self._drawn):
            event.set()
        self._watcher.wake()
        # A thread that is inside polars or watchfiles when the interpreter ends can abort the process.
        for thread, timeout in ((self._reading, _LAST_SAVE_SECONDS), (self._git, _LAST_GIT_SECONDS)):
            if thread.is_alive() and thread is not current_thread():
                thread.join(timeout)
                if thread.is_alive():
                    _log.warning("Gave up on the %s thread after %d s", thread.name, timeout)
        self._watcher.join()

    def _run_reporting_failure(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            _log.exception("The %s thread stopped", current_thread().name)
            self._failure = error
            self._fail(error)

    def _follow(self) -> None:
        self._load_first()
        while not self._stopped.is_set():
            lines_in = self._read_lines()
            figures_in = self._refresh_figures()
            if self._loader.must_save_now or time.monotonic() - self._saved_at > _SAVE_SECONDS:
                self._save()
            self._watcher.wait(min(lines_in, figures_in))
        self._loader.commit()
        self._loader.save()
        _log.info("Stopped following")

    def _load_first(self) -> None:
        """Shows today's sessions as soon as they are all in, and then loads the rest."""
        loader, span = self._loader, self._wanted
        loader.git_history.expect_links()
        loader.scan()
        self._scanned.set()
        sessions, todays = reading_order(loader.find(), self._today)
        _log.info("Sessions to read: %d, of which %d are today's", len(sessions), todays)
        loader.load_since(self._today)
        self._with_progress(self._reading_all(sessions, todays), first=todays)
        self._with_progress(loader.loading(span), first=None if sessions else 0)
        if self._stopped.is_set():
            return
        self._publish(snapshot := loader.snapshot(None, self._watcher.notices))
        _log.info("Loaded, and now following changes")
        self._watcher.start()
        self._git.start()
        self._save()
        for session in loader.scanner.written_since(time.time() - _LIVE_SECONDS)[: MOST_READERS // 2]:
            if not self._stopped.is_set():
                loader.readers.open(session)
                self._read_lines()
        self._publish(replace(self._latest or snapshot, activity=loader.activity))

    def _reading_all(self, sessions: list[SessionFiles], todays: int) -> Iterator[Progress]:
        if sessions and not todays:
            yield Progress(0, len(sessions))
        for done in self._loader.read(sessions, urgent=todays):
            yield Progress(done, len(sessions))

    def _with_progress(self, steps: Iterator[Progress], first: int | None = None) -> None:
        """Runs the steps, and publishes what is loaded after the step `first` and whenever that is due again."""
        shown_at = time.monotonic()
        for progress in steps:
            if self._stopped.is_set():
                break
            is_due = time.monotonic() - shown_at > _PROGRESS_SECONDS and not self._cooldowns.seconds_left(
                "progress", AWAITED
            )
            if progress.done == first or is_due:
                with self._cooldowns.timed("progress"):
                    self._loader.commit()
                    self._publish(self._loader.snapshot(progress, self._watcher.notices))
                shown_at = time.monotonic()
        self._loader.commit()

    def _read_lines(self) -> float:
        """Shows what sessions are doing, which builds no frame. Returns the seconds until it should look again."""
        if left := self._cooldowns.seconds_left("lines", AWAITED if self._watched else LINES):
            return left
        with self._cooldowns.timed("lines", charged_to="figures"):
            # The processes come first, so that no status is newer than the lines that it is shown with.
            named = self._loader.processes.keys()
            has_processes = self._loader.refresh_processes()
            if self._loader.processes.keys() - named:
                self._loader.load(self._loader.span)
            self._watcher.look()
            changed = self._loader.changes()
            for session in changed:
                _log.debug("%s: %s", "Changed" if session.files else "Gone", session.path)
            if (self._loader.read_changed(changed, FIGURES) or has_processes) and self._latest:
                self._publish(replace(self._latest, activity=self._loader.activity, processes=self._loader.processes))
        return TICK_SECONDS

    def _refresh_figures(self) -> float:
        """Publishes a new dataset if there is cause, and it is due. Returns the seconds until it may be."""
        loader, wanted = self._loader, self._wanted
        if not loader.span.covers(wanted):
            self._with_progress(self._while_wanted(loader.loading(loader.span.joined(wanted))))
            self._publish(loader.snapshot(None, self._watcher.notices))
        due = loader.readers.due(FIGURES if self._watched else LINES)  # only a huge session's own cooldown is long
        is_watched = self._watched and self._watched in due.values()
        multiple = AWAITED if is_watched or (due and self._has_new_session()) else FIGURES
        if left := self._cooldowns.seconds_left("figures", multiple):
            return left
        has_new_exports = loader.refresh_exports()
        has_new_notices = self._latest and self._latest.notices != (*loader.notices, *self._watcher.notices)
        if due or has_new_exports or has_new_notices or loader.has_changed_since(self._latest):
            with self._cooldowns.timed("figures"):
                loader.commit(due)
                loader.load(loader.span)  # a new session or ticket can need older ones
                self._publish(loader.snapshot(None, self._watcher.notices))
        return TICK_SECONDS

    def _has_new_session(self) -> bool:
        """Returns whether a session is being written that no dataset names yet, and so has no row on Live."""
        if self._latest is None:
            return False
        dataset = self._latest.dataset
        return not self._latest.activity.keys() <= dataset.once("sids", lambda: set(dataset.frames.sessions["sid"]))

    def _while_wanted(self, steps: Iterator[Progress]) -> Iterator[Progress]:
        """Yields the steps until the screen needs no more than is loaded, as when a range is only passed through."""
        for progress in steps:
            if self._loader.span.covers(self._wanted):
                return
            yield progress

    def _publish(self, snapshot: Snapshot) -> None:
        """Returns once the screen has drawn it, since the two would otherwise only slow each other."""
        self._latest = snapshot
        self._listening.wait()
        self._drawn.clear()
        if not self._stopped.is_set():
            self._show(snapshot)
            self._drawn.wait(_DRAWING_SECONDS)

    def _save(self) -> None:
        self._loader.save()
        self._saved_at = time.monotonic()

    def _follow_git(self) -> None:
        while not self._stopped.is_set():
            git, started = self._loader.git_history, time.monotonic()
            link = partial(git.update_links, is_stopped=self._stopped.is_set)
            jobs: list[Callable[[Dataset], bool]] = (
                [git.update_changes, link] if self._needs_links else [git.update_changes]
            )
            for update in jobs:
                if self._latest and not self._stopped.is_set() and update(self._latest.dataset):
                    _log.debug("Git has new history")
                    self._watcher.wake()
            # By the clock, since git's own processes are part of the cost.
            cooldown = min((time.monotonic() - started) * _GIT_COOLDOWN_MULTIPLE, _LONGEST_GIT_SECONDS)
            self._stopped.wait(max(_GIT_SECONDS, cooldown))
