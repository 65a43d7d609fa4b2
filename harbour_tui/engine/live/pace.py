"""How often to refresh, so that a busy fleet costs a bounded share of a core and a huge session delays no other."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event

from harbour_tui.agents.agent import SessionFiles

_SHARE, _HUGE_SHARE = 0.08, 0.07  # of one core, with the screen's work
_LINES_SHARE = 0.06  # the most that reading new lines takes of it
_SHORTEST_REST_SECONDS = 0.3
_LONGEST_REST_SECONDS, _LONGEST_HUGE_REST_SECONDS = 5, 15
_SAVED_REST_SECONDS = 2  # of a quiet spell count as rest taken, so that a short burst is read at once
_HUGE_BYTES = 32 << 20


def is_huge(session: SessionFiles) -> bool:
    return session.size >= _HUGE_BYTES


class Clock:
    """Time as the pace knows it, in seconds."""

    def now(self) -> float:
        return time.monotonic()

    def worked(self) -> float:
        """By the whole process."""
        return time.process_time()

    def sleep(self, seconds: float, unless: Event) -> None:
        unless.wait(seconds)


class Pace:
    """A huge session's figures rest on their own, since they take all its rows labelled again."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: dict[str, SessionFiles] = {}
        self._rests_until: dict[str, float] = {}
        self._looked: float | None = None  # how long the lines since the last rest took to read
        self._rested_at, self._rebuilt_at, self._counted = 0.0, 0.0, self._clock.worked()

    def rest(self) -> float:
        """The seconds to wait before looking for lines again. Lines pay only for their own reading."""
        looked, self._looked = self._looked, None
        if looked is None or not self._owed():
            return 0
        return min(max(looked / _LINES_SHARE, _SHORTEST_REST_SECONDS), _LONGEST_REST_SECONDS)

    @contextmanager
    def looking(self) -> Iterator[None]:
        started = self._clock.worked()
        yield
        self._looked = self._clock.worked() - started

    def rebuilds_dataset(self) -> bool:
        """Whether to take one now."""
        if self._owed() and self._clock.now() < self._rebuilt_at + _LONGEST_REST_SECONDS:
            return False
        self._rebuilt_at = self._clock.now()
        return True

    def _owed(self) -> float:
        """The seconds of rest, for all that the process has done."""
        now, worked = self._clock.now(), self._clock.worked() - self._counted
        self._counted += worked
        rested_at = max(self._rested_at, now - _SAVED_REST_SECONDS) + worked / _SHARE
        self._rested_at = min(rested_at, now + 2 * _LONGEST_REST_SECONDS)
        return max(self._rested_at - now, 0)

    def due(self, changed: Iterable[SessionFiles]) -> tuple[list[SessionFiles], list[SessionFiles]]:
        """The ordinary sessions and the huge ones to read now. The others are kept for a later call."""
        self._waiting |= {session.path: session for session in changed}
        now = self._clock.now()
        self._rests_until = {path: until for path, until in self._rests_until.items() if until > now}
        due = [self._waiting.pop(path) for path in list(self._waiting) if path not in self._rests_until]
        return [s for s in due if not is_huge(s)], [s for s in due if is_huge(s)]

    @contextmanager
    def reading(self, huge: SessionFiles) -> Iterator[None]:
        started = self._clock.worked()
        yield
        worked = self._clock.worked() - started
        self._counted += worked
        self._rests_until[huge.path] = self._clock.now() + min(worked / _HUGE_SHARE, _LONGEST_HUGE_REST_SECONDS)
