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
from harbour_tui.analysis.session.struggles import CheckRun, Struggle, struggles
from harbour_tui.text.numbers import counted

IS_STRETCH = pl.col("kind") == "stretch"
SHIPPED = ("commit", "pull-request")
_LONG_BEAT = 12  # turns, with its subagents'
_FEW_TURNS = 2  # so few, with no label of their own, join the stretch beside them
_SHORTEST_CLEAR_PROMPT = 20  # characters; a shorter one, such as "yes" or "1", does not say what the work was
_KIND_NAMES = {"todo": "to-do", "commit": "commit", "pull-request": "pull request"}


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


class _Label(NamedTuple):
    """Says which to-do item, commit or struggle some turns belong to."""

    kind: str
    words: str = ""
    source: Struggle | str | None = None  # or the key of the call, which tells apart two commits of one name


_UNLABELLED = _Label("other")


@dataclass
class _Segment:
    label: _Label
    turns: list[list[_Step]] = field(default_factory=list)

    @property
    def has_few_turns(self) -> bool:
        return _count_turns([step for turn in self.turns for step in turn]) <= _FEW_TURNS


@dataclass(frozen=True)
class Stretch:
    """Describes a run of turns within one beat."""

    key: str
    beat: int
    kind: str  # todo, commit, pull-request, struggle, other, or beat for a whole one that is not cut
    words: str  # the transcript's own, if they are known
    activity: str  # what it mostly did, where it has no words
    struggle: Struggle | None
    is_continued: bool  # something else came between it and its start
    rows: range  # of `steps`
    turns: int  # with its subagents'
    spend: float | None
    beat_activity: str = ""  # what its whole beat did, where the prompt is too short to tell

    @property
    def name(self) -> str:
        if self.struggle:
            name = f"{self.words} {self.struggle.outcome}"
        elif self.kind == "other":
            name = self.activity
        else:
            label = _KIND_NAMES.get(self.kind, f"beat {self.beat}")
            name = f"{label} “{self.words}”" if self.words else f"{label}: {self.activity}"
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
        labels = _labels(turns)
        is_cut = _count_turns(under) >= _LONG_BEAT or any(label.kind == "struggle" for label in labels)
        segments = _segments(turns, labels) if is_cut else []
        if len(segments) < 2 and all(segment.label == _UNLABELLED for segment in segments):
            segments = [_Segment(_Label("beat", beat.summary or ""), turns)]
        seen: set[_Label] = set()
        activity = _beat_activity(under) if number and len(beat.summary or "") < _SHORTEST_CLEAR_PROMPT else ""
        for segment in segments:
            found += _stretch(number, segment, segment.label in seen, activity)
            seen |= {segment.label} - {_UNLABELLED}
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


def _labels(turns: list[list[_Step]]) -> list[_Label]:
    """Returns each turn's label. A commit wins over a struggle, the shorter struggle first, and that over a to-do."""
    labels, todo, edits = [], _UNLABELLED, 0
    attempts: list[CheckRun] = []
    shipped: dict[int, _Label] = {}
    for number, turn in enumerate(turns):
        label = todo
        for call in _own_calls(turn):
            edits += call.call_class == "edit" and call.status == "ok"
            if call.check and call.status in ("ok", "failed"):
                run = CallAttempt(
                    edits, call.status == "failed" or call.error is not None, call.size or 0, call.same_output
                )
                attempts.append(CheckRun(number, call.check, call.error, run))
            if call.milestone == "todo":
                label = todo = _Label("todo", call.milestone_name or "", call.milestone_name or call.key)
            elif call.milestone == "todo-done":
                todo = _UNLABELLED
        for call in turn if label == _UNLABELLED else _own_calls(turn):  # a subagent's commit is part of its to-do
            if call.milestone in SHIPPED and call.status != "pending":
                shipped[number] = _Label(call.milestone, call.milestone_name or "", call.key)
        labels.append(label)
    for struggle in sorted(struggles(attempts), key=lambda each: each.first_turn - each.last_turn):
        for number in range(struggle.first_turn, struggle.last_turn + 1):
            labels[number] = _Label("struggle", struggle.check, struggle)
    return [shipped.get(number, label) for number, label in enumerate(labels)]


def _segments(turns: list[list[_Step]], labels: list[_Label]) -> list[_Segment]:
    runs: list[_Segment] = []
    for turn, label in zip(turns, labels, strict=True):
        if not runs or _follows_compaction(turn):
            runs.append(_Segment(label))
        elif label.kind in SHIPPED and runs[-1].label == _UNLABELLED:  # a commit names the work that led to it
            runs[-1].label = label
        elif label != runs[-1].label:
            runs.append(_Segment(label))
        runs[-1].turns.append(turn)
    for first, second in pairwise(runs[:2]):
        is_lead_in = first.label == _UNLABELLED and first.has_few_turns and second.label.kind == "todo"
        if is_lead_in and not _follows_compaction(second.turns[0]):
            runs[:2] = [_Segment(second.label, first.turns + second.turns)]
    segments: list[_Segment] = []
    for run in runs:
        is_new = run.label.kind == "struggle" or (
            run.label != _UNLABELLED and all(run.label != p.label for p in segments)
        )
        joins_the_last = not is_new and run.has_few_turns and not _follows_compaction(run.turns[0])
        # A struggle takes in no others, so that its figures are its own.
        if segments and joins_the_last and segments[-1].label.kind != "struggle":
            segments[-1].turns += run.turns
        else:
            segments.append(run)
    return segments


def _follows_compaction(turn: list[_Step]) -> bool:
    return any(step.kind == "compaction" for step in turn)


def _count_turns(steps: list[_Step]) -> int:
    return len({(step.thread, step.turn) for step in steps if step.kind in ("call", "reply")})


def _stretch(beat: int, segment: _Segment, is_continued: bool, beat_activity: str) -> Iterator[Stretch]:
    """Yields the turns as a stretch. A compaction's row stays outside it, so that it shows while that is folded."""
    steps = [step for turn in segment.turns for step in turn]
    if first := next((step for step in steps if step.kind != "compaction"), None):
        kind, words, source = segment.label
        priced = [step.spend for step in steps if step.spend is not None]
        yield Stretch(
            f"stretch:{first.key}",
            beat,
            kind,
            words,
            "" if words else _main_activity(steps),
            source if isinstance(source, Struggle) else None,
            is_continued,
            range(first.index_in_list, steps[-1].index_in_list + 1),
            _count_turns(steps),
            sum(priced) if priced else None,
            beat_activity,
        )


def _beat_activity(steps: list[_Step]) -> str:
    """Names a beat by its commit, or else by what it mostly did. Stray commands alone would say nothing."""
    made = [step for step in steps if step.milestone == "commit" and step.status != "pending"]
    if name := next((step.milestone_name for step in made if step.milestone_name), None):
        return f"commit “{name}”" + (f" and {len(made) - 1:,} more" if made[1:] else "")
    is_informative = (call.check or call.tool_kind in ("edit", "read", "subagent") for call in _own_calls(steps))
    return _main_activity(steps) if any(is_informative) else ""


def _main_activity(steps: list[_Step]) -> str:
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
