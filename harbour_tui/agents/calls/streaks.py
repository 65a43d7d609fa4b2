"""When one call counts as failing again and again. The dashboard and the status line both go by this."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class CallAttempt(NamedTuple):
    edits: int  # that the session had made by then
    failed: bool  # by its exit status, or by its words where a pipe hides that
    size: int  # of its output
    same_output: bool | None  # as in `CallRow`


def streak(runs: Sequence[CallAttempt]) -> int:
    """Returns how many of the last runs got nowhere.

    Behind a pipe, those are runs with one output. Unless that names an error, an edit is a reason to run it again.
    """
    count = 0
    for number, run in enumerate(runs):
        if run.same_output is None:
            count = count + 1 if run.failed else 0
        else:
            repeats = run.same_output and (run.failed or run.edits == runs[number - 1].edits)
            count = count + 1 if repeats else 1
    return count


def is_looping(runs: Sequence[CallAttempt], failures: int) -> bool:
    """Returns whether a call keeps failing. If edits change the error, the streak may run twice as long."""
    latest = pairwise(runs[-failures:])
    progresses = any(b.edits > a.edits and b.size != a.size and not b.same_output for a, b in latest)
    is_known = bool(runs) and (runs[-1].failed or bool(runs[-1].same_output))
    return is_known and streak(runs) >= failures * (2 if progresses else 1)
