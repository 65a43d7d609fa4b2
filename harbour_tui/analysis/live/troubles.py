"""Finds where a session goes round in circles, or gets nowhere, in its open beat. docs/levers.md gives the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from operator import attrgetter

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.facts.rows import CallRow, SessionFacts, TouchRow, TurnRow
from harbour_tui.facts.tail import TAIL_ROWS
from harbour_tui.settings.model import AlertLimits

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FAILED = ("failed", "refused")
_SAME_CALL = attrgetter("thread", "tool", "tool_kind", "command", "command_size", "summary")
_SAME_READ = attrgetter("thing", "thread", "first_line", "last_line", "size")


def moment(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


@dataclass(frozen=True, slots=True)
class Call:
    """A call as it stood. Its row belongs to a reader, which goes on changing it."""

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
    def of(row: CallRow) -> "Call":
        at = moment(row.at)
        return Call(row.key, row.position, at, row.tool, row.tool_kind, row.summary, row.status, row.item, row.size)


@dataclass(frozen=True, slots=True)
class Trouble:
    """A run of calls in one thread."""

    cause: str  # the same for as long as the run lasts, even once its first call has left the tail
    subject: str
    count: int
    last_call: str
    thread: str
    position: int  # of its first call
    since: datetime


def failing(beat: Sequence[CallRow], recent: Sequence[CallRow], opened: int, limits: AlertLimits) -> Iterator[Trouble]:
    """An edit followed by a different error is how tests get fixed, so a streak like that may run twice as long."""
    streaks: dict[tuple[object, ...], list[tuple[CallRow, int]]] = {
        _SAME_CALL(c): [] for c in recent if c.status in _FAILED
    }
    began, edits = dict.fromkeys(streaks, opened), 0
    for call in beat if streaks else ():
        edits += call.call_class == "edit" and call.status == "ok"
        if (same := _SAME_CALL(call)) in streaks:
            if call.status == "ok":
                streaks[same], began[same] = [], call.position
            elif call.status in _FAILED:
                streaks[same].append((call, edits))
    for same, streak in streaks.items():
        latest = pairwise(streak[-limits.failures :])
        progresses = any(later > earlier and one.size != other.size for (one, earlier), (other, later) in latest)
        if streak and len(streak) >= limits.failures * (2 if progresses else 1):
            first, last = streak[0][0], streak[-1][0]
            subject = last.summary if last.tool_kind == "shell" else f"{last.tool} {last.summary}".strip()
            yield _trouble(f"{began[same]}:{same}", subject, len(streak), first, last.key)


def rereading(tail: SessionFacts, recent: Sequence[CallRow], compacted: int, limits: AlertLimits) -> Iterator[Trouble]:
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
        yield _trouble(f"{edited.get(first.thing, began)}:{_SAME_READ(first)}", subject, len(run), first, run[-1].call)


def orienting(
    tail: SessionFacts, beat: Sequence[CallRow], turn: TurnRow | None, opened: int, limits: AlertLimits
) -> Trouble | None:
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
    return _trouble(str(opened), "", len(main), main[0], main[-1].key)


def _trouble(cause: str, subject: str, count: int, first: CallRow | TouchRow, last_call: str) -> Trouble:
    return Trouble(cause, subject, count, last_call, first.thread, first.position, moment(first.at))
