"""Finds where a session is in a loop, or gets nowhere, in its open beat. docs/alerts.md gives the rules."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from operator import attrgetter

from harbour_tui.agents.calls.streaks import CallAttempt, is_looping, streak
from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.facts.rows import SAME_CALL, CallRow, SessionFacts, TouchRow, TurnRow
from harbour_tui.facts.tail import TAIL_ROWS
from harbour_tui.settings.model import AlertLimits

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FAILED = ("failed", "refused")
_SAME_CALL = attrgetter("thread", *SAME_CALL)
_SAME_CHECK = attrgetter("thread", "check")
_SAME_READ = attrgetter("thing", "thread", "first_line", "last_line", "size")


def from_microseconds(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


@dataclass(frozen=True, slots=True)
class LiveCall:
    """Holds a copy of a call as it stood, since its reader goes on changing the row."""

    key: str
    position: int
    at: datetime
    tool: str
    tool_kind: str
    summary: str
    status: str
    item: str
    size: int

    @staticmethod
    def of(row: CallRow) -> "LiveCall":
        at = from_microseconds(row.at)
        return LiveCall(row.key, row.position, at, row.tool, row.tool_kind, row.summary, row.status, row.item, row.size)


@dataclass(frozen=True, slots=True)
class Problem:
    """Describes a run of calls in one thread that fail, repeat or get nowhere."""

    cause: str  # the same for as long as the run lasts, even once its first call has left the tail
    subject: str
    count: int
    last_call: str
    thread: str
    position: int  # of its first call
    since: datetime
    is_silent: bool = False  # nothing said that it failed, but its output never changed


def failing(beat: Sequence[CallRow], recent: Sequence[CallRow], opened: int, limits: AlertLimits) -> Iterator[Problem]:
    """Yields each call that keeps failing, or keeps giving the same output."""
    suspects = {_SAME_CALL(call) for call in recent if _has_failed(call) or call.same_output}
    for same, (calls, runs) in _runs_of(suspects, _SAME_CALL, beat).items():
        if is_looping(runs, limits.failures):
            last = calls[-1]
            subject = last.summary if last.tool_kind == "shell" else f"{last.tool} {last.summary}".strip()
            yield _streak(same, subject, calls, runs, opened)


def left_failing(
    beat: Sequence[CallRow], recent: Sequence[CallRow], opened: int, is_interactive: bool, limits: AlertLimits
) -> Problem | None:
    """Returns the check that the main thread would leave failing if it stopped now.

    A later edit may have mended it, and a later run of the same program speaks for it. A person who reads the reply
    needs no alert for one failure, and nor does a run that changed nothing.
    """
    programs = set()
    for last in reversed(recent):
        if last.call_class == "edit" and last.status == "ok" and not last.check:
            break
        if last.thread != MAIN_THREAD or not last.check or (program := last.check.partition(" ")[0]) in programs:
            continue
        programs.add(program)
        if last.status in ("pending", "refused") or not (_has_failed(last) or last.same_output):
            continue
        # A run that was refused says nothing of the check.
        made = [call for call in beat if call.status != "refused"]
        for same, (calls, runs) in _runs_of({_SAME_CHECK(last)}, _SAME_CHECK, made).items():
            failures = takewhile(attrgetter("failed"), reversed(runs))
            count = max(streak(runs), len(list(failures)))
            if count >= limits.failures or (not is_interactive and runs[-1].failed and runs[-1].edits):
                return _streak(same, last.check, calls, runs, opened, count)
    return None


def _has_failed(call: CallRow) -> bool:
    return call.status in _FAILED or call.error is not None


def _runs_of(
    wanted: Set[object], identity: Callable[[CallRow], object], beat: Sequence[CallRow]
) -> dict[object, tuple[list[CallRow], list[CallAttempt]]]:
    """Returns each time that the wanted calls had a result."""
    found: dict[object, tuple[list[CallRow], list[CallAttempt]]] = {}
    edits = 0
    for call in beat if wanted else ():
        edits += call.call_class == "edit" and call.status == "ok"
        if (same := identity(call)) in wanted and call.status != "pending":
            calls, runs = found.setdefault(same, ([], []))
            calls.append(call)
            runs.append(CallAttempt(edits, _has_failed(call), call.size, call.same_output))
    return found


def _streak(
    same: object, subject: str, calls: list[CallRow], runs: list[CallAttempt], opened: int, count: int = 0
) -> Problem:
    count = count or streak(runs)
    began = calls[-count - 1].position if count < len(calls) else opened
    problem = _problem(f"{began}:{same}", subject, count, calls[-count], calls[-1].key)
    return replace(problem, is_silent=not runs[-1].failed)


def rereading(tail: SessionFacts, recent: Sequence[CallRow], compacted: int, limits: AlertLimits) -> Iterator[Problem]:
    """Finds reads of the same lines, with a result of the same size, and no edit or compaction in between."""
    began = max(compacted, tail.beats[-1].position - 1 if tail.beats else -1)
    touches = [touch for touch in tail.touches if touch.position > began and touch.repo]
    reads = [touch for touch in touches if touch.action == "read" and touch.first_line is not None and touch.size > 0]
    edited = {touch.thing: touch.position for touch in touches if touch.action == "edit"}
    keys = {call.key for call in recent}
    runs: dict[object, dict[str, TouchRow]] = {_SAME_READ(read): {} for read in reads if read.call in keys}
    for read in reads if runs else ():
        if (same := _SAME_READ(read)) in runs and read.position > edited.get(read.thing, began):
            runs[same][read.call] = read
    repeats = [[*run.values()] for run in runs.values() if run and len(run) >= limits.rereads]
    # One call can read several files, and is still one cause.
    for run in {run[0].call: run for run in sorted(repeats, key=lambda run: run[0].thing, reverse=True)}.values():
        first = run[0]
        is_whole = (first.first_line, first.last_line) == (1, None)
        subject = first.thing.partition(":")[2] + ("" if is_whole else f":{first.first_line}-{first.last_line or ''}")
        yield _problem(f"{edited.get(first.thing, began)}:{_SAME_READ(first)}", subject, len(run), first, run[-1].call)


def orienting(
    tail: SessionFacts, beat: Sequence[CallRow], turn: TurnRow | None, opened: int, limits: AlertLimits
) -> Problem | None:
    """Returns the main thread's calls in the beat, if they are many and none was productive."""
    main = [call for call in beat if call.thread == MAIN_THREAD]
    # A turn with no call is an answer. A beat that is longer than the tail may have been productive before it.
    if not max(1, limits.orienting_calls) <= len(main) < TAIL_ROWS or (turn and turn.position > main[-1].position):
        return None
    if tail.beats:  # nothing in the bootstrap is productive
        own = [call for call in main if call.position >= tail.beats[-1].position]
        launched = min((call.position for call in own if call.agent or "subagent" in call.acts), default=None)
        delegated = [] if launched is None else [call for call in beat if call.position >= launched]
        if any(call.own_output for call in (*own, *delegated)):
            return None
    return _problem(str(opened), "", len(main), main[0], main[-1].key)


def _problem(cause: str, subject: str, count: int, first: CallRow | TouchRow, last_call: str) -> Problem:
    return Problem(cause, subject, count, last_call, first.thread, first.position, from_microseconds(first.at))
