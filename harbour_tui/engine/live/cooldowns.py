"""The one rule for when to refresh: after a job, wait some multiple of what it cost before doing it again."""

import time
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median_low

# The multiples. Figures also pay for the lines read since they were last refreshed, so that the two together stay under
# a tenth of a core, however busy the fleet or slow the machine.
LINES, FIGURES = 24, 11
AWAITED = 1  # for what the operator is waiting to see
_LONGEST_SECONDS = 30


@dataclass
class _Job:
    ended: float = 0
    costs: deque[float] = field(default_factory=lambda: deque(maxlen=3))  # so that one slow run is no rule
    charged: float = 0  # what other jobs have cost since it last ran


class Cooldowns:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._costliest_within = 0.0

    def seconds_left(self, name: Hashable, multiple: float) -> float:
        """Returns the seconds until the job is due, which are 0 once it is."""
        if not (job := self._jobs.get(name)):
            return 0
        cooldown = min((median_low(job.costs) + job.charged) * multiple, _LONGEST_SECONDS)
        return max(0, job.ended + cooldown - time.monotonic())

    @contextmanager
    def timed(self, name: Hashable, charged_to: Hashable = None) -> Iterator[None]:
        """Records what the job costs, as the whole process's CPU time, so that drawing counts.

        The most expensive job within it is left out, so that one huge session slows no other.
        """
        started, beside, self._costliest_within = time.process_time(), self._costliest_within, 0
        yield
        now, whole = time.monotonic(), time.process_time() - started
        cost, self._costliest_within = whole - self._costliest_within, max(beside, whole)
        self._jobs = {other: job for other, job in self._jobs.items() if job.ended > now - 2 * _LONGEST_SECONDS}
        job = self._jobs.setdefault(name, _Job())
        job.ended, job.charged = now, 0
        job.costs.append(cost)
        if payer := self._jobs.get(charged_to):
            payer.charged += cost
