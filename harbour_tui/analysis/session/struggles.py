"""Finds a session's struggles: one check run three or more times in a beat, until it passes or is dropped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from harbour_tui.agents.calls.streaks import CallAttempt, streak

_FEWEST_RUNS = 3
_DROPPED_AFTER = 20  # turns in which it is not run


class CheckRun(NamedTuple):
    """Records one run of a check."""

    turn: int
    check: str
    error: str | None
    run: CallAttempt


@dataclass(frozen=True)
class Struggle:
    """Covers the turns from a check's first failure to its last run."""

    check: str
    failures: int
    passed: bool
    is_silent: bool  # nothing said that it failed, but its output never changed
    error: str | None  # of its last failure
    first_turn: int
    last_turn: int

    @property
    def outcome(self) -> str:
        return failure_words(self.failures, self.is_silent) + (", then passed" if self.passed else "")


def failure_words(count: int, is_silent: bool) -> str:
    """Returns how often a check failed, as in "failed 3 times"."""
    return f"{'gave the same output' if is_silent else 'failed'} {'once' if count == 1 else f'{count} times'}"


def struggles(attempts: Iterable[CheckRun]) -> Iterator[Struggle]:
    """Yields the struggles in one beat's runs. `fmt && lint` is a run of `lint`, and if it passes, it clears both."""
    unsettled: dict[str, list[CheckRun]] = {}
    for attempt in attempts:
        parts = attempt.check.split(" && ")
        has_passed = not attempt.run.failed and attempt.run.same_output is None
        for name, runs in list(unsettled.items()):
            if attempt.turn - runs[-1].turn > _DROPPED_AFTER:
                yield from _struggle(unsettled.pop(name), None)
            elif has_passed and name in parts:
                yield from _struggle(unsettled.pop(name), attempt)
        if not has_passed:
            unsettled.setdefault(parts[-1], []).append(attempt)
    for runs in unsettled.values():
        yield from _struggle(runs, None)


def _struggle(attempts: list[CheckRun], passing: CheckRun | None) -> Iterator[Struggle]:
    failed = [attempt for attempt in attempts if attempt.run.failed]
    last, passed = passing or attempts[-1], passing is not None
    if len(failed) + (not last.run.failed) >= _FEWEST_RUNS and failed[0].turn < last.turn:
        yield Struggle(failed[-1].check, len(failed), passed, False, failed[-1].error, failed[0].turn, last.turn)
    elif (same := streak([attempt.run for attempt in attempts])) >= _FEWEST_RUNS and not failed:
        yield Struggle(attempts[-1].check, same, passed, True, None, attempts[-same].turn, last.turn)
