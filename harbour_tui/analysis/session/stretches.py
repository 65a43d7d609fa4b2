"""Cuts a long beat into stretches, where the transcript itself marks a turn of events. A turn is never split."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from harbour_tui.agents.calls.streaks import CallAttempt
from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.session.struggles import Attempt, Struggle, struggles
from harbour_tui.text.numbers import counted

IS_STRETCH = pl.col("kind") == "stretch"
SHIPPED = ("commit", "pull-request")
_LONG_BEAT = 12  # turns, with its subagents'
_LOOSE_TURNS = 2  # so few, with no mark of their own, join the stretch beside them
_TELLING_PROMPT = 20  # characters; a shorter one, such as "yes" or "1", does not say what the work was
_LABELS = {"todo": "to-do", "commit": "commit", "pull-request": "pull request"}


class _Step(NamedTuple):
    """Holds the columns of `steps` that are needed here."""

    index_in_list: int
    key: str
    kind: str
    under: int | None
    column: int
    thread: str
    turn: int | None
    spend: float | None
    summary: str | None
    program: str | None
    tool_kind: str | None
    call_class: str | None
    status: str | None
    size: int | None
    check: str | None
    error: str | None
    same_output: bool | None
    milestone: str | None
    milestone_name: str | None


class _Mark(NamedTuple):
    """Says which to-do item, commit or struggle some turns belong to."""

    kind: str
    words: str = ""
    source: Struggle | str | None = None  # or the key of the call, which tells apart two commits of one name


_UNMARKED = _Mark("other")


@dataclass
class _Piece:
    mark: _Mark
    turns: list[list[_Step]] = field(default_factory=list)

    @property
    def is_short(self) -> bool:
        return _count_turns([step for turn in self.turns for step in turn]) <= _LOOSE_TURNS


@dataclass(frozen=True)
class Stretch:
    """Describes a run of turns within one beat."""

    key: str
    beat: int
    kind: str  # todo, commit, pull-request, struggle, other, or beat for a whole one that is not cut
    words: str  # the transcript's own, if they are known
    did: str  # what it mostly did, where it has no words
    struggle: Struggle | None
    is_continued: bool  # something else came between it and its start
    rows: range  # of `steps`
    turns: int  # with its subagents'
    spend: float | None
    beat_did: str = ""  # what its whole beat did, where the prompt is too short to tell

    @property
    def name(self) -> str:
        if self.struggle:
            name = f"{self.words} {self.struggle.outcome}"
        elif self.kind == "other":
            name = self.did
        else:
            label = _LABELS.get(self.kind, f"beat {self.beat}")
            name = f"{label} “{self.words}”" if self.words else f"{label}: {self.did}"
            if self.kind == "beat" and self.words and self.beat_did:
                name += f": {self.beat_did}"
        return f"{name} (continued)" if self.is_continued else name


def stretches_of(steps: pl.DataFrame) -> list[Stretch]:
    """Returns a session's stretches in order.

    A beat with no label, or a short one with no struggle, is one stretch of kind `beat`.
    """
    rows = (_Step(index, *row) for index, row in enumerate(steps.select(_Step._fields[1:]).iter_rows()))
    found: list[Stretch] = []
    for number, listed in groupby(rows, attrgetter("under")):
        beat, *under = listed
        if number is None or not under:
            continue
        turns = [list(turn) for _, turn in groupby(under, attrgetter("column"))]
        marks = _marks(turns)
        is_cut = _count_turns(under) >= _LONG_BEAT or any(mark.kind == "struggle" for mark in marks)
        pieces = _pieces(turns, marks) if is_cut else []
        if len(pieces) < 2 and all(piece.mark == _UNMARKED for piece in pieces):
            pieces = [_Piece(_Mark("beat", beat.summary or ""), turns)]
        seen: set[_Mark] = set()
        did = _work_of(under) if number and len(beat.summary or "") < _TELLING_PROMPT else ""
        for piece in pieces:
            found += _stretch(number, piece, piece.mark in seen, did)
            seen |= {piece.mark} - {_UNMARKED}
    return found


def with_stretch_rows(steps: pl.DataFrame, stretches: list[Stretch]) -> pl.DataFrame:
    """Adds a row of kind `stretch` above the rows of each, and gives them all its key as their `stretch`."""
    cut = [stretch for stretch in stretches if stretch.kind != "beat"]
    keys: list[str | None] = [None] * steps.height
    for stretch in cut:
        keys[stretch.rows.start : stretch.rows.stop] = [stretch.key] * len(stretch.rows)
    steps = steps.with_columns(pl.Series("stretch", keys, pl.String))
    if not cut:
        return steps
    starts = [stretch.rows.start for stretch in cut]
    headings = steps[starts, ["stretch", "position", "at", "time", "column", "under"]].with_columns(
        pl.Series("summary", [stretch.name for stretch in cut], pl.String),
        pl.Series("spend", [stretch.spend for stretch in cut], pl.Float64),
        pl.Series("turns", [stretch.turns for stretch in cut], pl.UInt32),
        key="stretch",
        beat="under",
        kind=pl.lit("stretch"),
        thread=pl.lit(MAIN_THREAD),
        depth=pl.lit(0, steps.schema["depth"]),
    )
    places = pl.Series([*starts, *range(steps.height)]).to_frame("place").with_row_index()
    return pl.concat([headings, steps], how="diagonal_relaxed")[places.sort("place", "index")["index"]]


def _own_calls(turn: list[_Step]) -> Iterator[_Step]:
    return (step for step in turn if step.kind == "call" and step.thread == MAIN_THREAD)


def _marks(turns: list[list[_Step]]) -> list[_Mark]:
    """Returns each turn's label. A commit wins over a struggle, the shorter struggle first, and that over a to-do."""
    marks, todo, edits = [], _UNMARKED, 0
    attempts: list[Attempt] = []
    shipped: dict[int, _Mark] = {}
    for number, turn in enumerate(turns):
        mark = todo
        for call in _own_calls(turn):
            edits += call.call_class == "edit" and call.status == "ok"
            if call.check and call.status in ("ok", "failed"):
                run = CallAttempt(
                    edits, call.status == "failed" or call.error is not None, call.size or 0, call.same_output
                )
                attempts.append(Attempt(number, call.check, call.error, run))
            if call.milestone == "todo":
                mark = todo = _Mark("todo", call.milestone_name or "", call.milestone_name or call.key)
            elif call.milestone == "todo-done":
                todo = _UNMARKED
        for call in turn if mark == _UNMARKED else _own_calls(turn):  # a subagent's commit is part of its to-do
            if call.milestone in SHIPPED and call.status != "pending":
                shipped[number] = _Mark(call.milestone, call.milestone_name or "", call.key)
        marks.append(mark)
    for struggle in sorted(struggles(attempts), key=lambda each: each.first_turn - each.last_turn):
        for number in range(struggle.first_turn, struggle.last_turn + 1):
            marks[number] = _Mark("struggle", struggle.check, struggle)
    return [shipped.get(number, mark) for number, mark in enumerate(marks)]


def _pieces(turns: list[list[_Step]], marks: list[_Mark]) -> list[_Piece]:
    runs: list[_Piece] = []
    for turn, mark in zip(turns, marks, strict=True):
        if not runs or _follows_compaction(turn):
            runs.append(_Piece(mark))
        elif mark.kind in SHIPPED and runs[-1].mark == _UNMARKED:  # a commit names the work that led to it
            runs[-1].mark = mark
        elif mark != runs[-1].mark:
            runs.append(_Piece(mark))
        runs[-1].turns.append(turn)
    for first, second in pairwise(runs[:2]):
        is_lead_in = first.mark == _UNMARKED and first.is_short and second.mark.kind == "todo"
        if is_lead_in and not _follows_compaction(second.turns[0]):
            runs[:2] = [_Piece(second.mark, first.turns + second.turns)]
    pieces: list[_Piece] = []
    for run in runs:
        is_new = run.mark.kind == "struggle" or (run.mark != _UNMARKED and all(run.mark != p.mark for p in pieces))
        is_loose = not is_new and run.is_short and not _follows_compaction(run.turns[0])
        # A struggle takes in no others, so that its figures are its own.
        if pieces and is_loose and pieces[-1].mark.kind != "struggle":
            pieces[-1].turns += run.turns
        else:
            pieces.append(run)
    return pieces


def _follows_compaction(turn: list[_Step]) -> bool:
    return any(step.kind == "compaction" for step in turn)


def _count_turns(steps: list[_Step]) -> int:
    return len({(step.thread, step.turn) for step in steps if step.kind in ("call", "reply")})


def _stretch(beat: int, piece: _Piece, is_continued: bool, beat_did: str) -> Iterator[Stretch]:
    """Yields the turns as a stretch. A compaction's row stays outside it, so that it shows while that is folded."""
    steps = [step for turn in piece.turns for step in turn]
    if first := next((step for step in steps if step.kind != "compaction"), None):
        kind, words, source = piece.mark
        priced = [step.spend for step in steps if step.spend is not None]
        yield Stretch(
            f"stretch:{first.key}",
            beat,
            kind,
            words,
            "" if words else _mostly(steps),
            source if isinstance(source, Struggle) else None,
            is_continued,
            range(first.index_in_list, steps[-1].index_in_list + 1),
            _count_turns(steps),
            sum(priced) if priced else None,
            beat_did,
        )


def _work_of(steps: list[_Step]) -> str:
    """Names a beat by its commit, or else by what it mostly did. Stray commands alone would say nothing."""
    made = [step for step in steps if step.milestone == "commit" and step.status != "pending"]
    if name := next((step.milestone_name for step in made if step.milestone_name), None):
        return f"commit “{name}”" + (f" and {len(made) - 1:,} more" if made[1:] else "")
    tells = (call.check or call.tool_kind in ("edit", "read", "subagent") for call in _own_calls(steps))
    return _mostly(steps) if any(tells) else ""


def _mostly(steps: list[_Step]) -> str:
    """Returns what some turns mostly did, such as "edited state.go and 2 more files"."""
    calls = list(_own_calls(steps))
    delegated = _count_turns([step for step in steps if step.thread != MAIN_THREAD])
    ways = [("edit", "edited", "file"), ("shell", "ran", "command"), ("read", "read", "file")]
    if sum(call.tool_kind == "read" for call in calls) >= sum(call.tool_kind == "shell" for call in calls):
        ways[1:] = ways[2], ways[1]
    ways.insert(0 if 2 * delegated > _count_turns(steps) else len(ways), ("subagent", "delegated", "task"))
    for tool_kind, verb, noun in (*ways, ("search", "searched for", "pattern")):
        names = [call.summary or "" for call in calls if call.tool_kind == tool_kind and call.status != "refused"]
        if noun == "command":
            names = [call.program or "" for call in calls if call.tool_kind == "shell" and call.status != "refused"]
        elif noun == "file":
            names = [name.rpartition("/")[2].partition(":")[0] for name in names]
        if counts := Counter(names):
            if not (name := counts.most_common(1)[0][0]):
                return f"{verb} {counted(len(names), noun)}"
            return f"{verb} {name}" + (f" and {counted(len(counts) - 1, f'more {noun}')}" if len(counts) > 1 else "")
    return f"made {counted(len(calls), 'call')}" if calls else "replied"
