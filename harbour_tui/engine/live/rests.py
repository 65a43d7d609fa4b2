"""The one rule for when to refresh: after a job, wait some multiple of what it cost before doing it again."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

# The multiples. Lines and figures together stay under a tenth of a core, however busy the fleet or slow the machine.
LINES, FIGURES = 29, 17
AWAITED = 1  # for what the operator is waiting to see
_LONGEST_SECONDS = 15


class Rests:
    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[float, float]] = {}  # when each job ended, and what it cost
        self._charged = 0.0

    def left(self, job: Hashable, multiple: float) -> float:
        """Returns the seconds until the job is due, which are 0 once it is."""
        ended, cost = self._last.get(job, (0, 0))
        return max(0, ended + min(cost * multiple, _LONGEST_SECONDS) - time.monotonic())

    @contextmanager
    def doing(self, job: Hashable) -> Iterator[None]:
        """Its cost is the whole process's, so that drawing counts. A job within it pays for itself, so that one huge
        session slows no other."""
        started = time.process_time() - self._charged
        yield
        now, cost = time.monotonic(), time.process_time() - self._charged - started
        self._charged += cost
        self._last = {other: last for other, last in self._last.items() if last[0] > now - _LONGEST_SECONDS}
        self._last[job] = now, cost
