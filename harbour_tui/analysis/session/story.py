"""What happened in a session: its most expensive stretch and struggle, what it shipped, and how it ended."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import attrgetter

import polars as pl

from harbour_tui.agents.processes import Process
from harbour_tui.analysis.live.problems import Problem
from harbour_tui.analysis.live.sessions import has_given_up
from harbour_tui.analysis.live.states import ENDED, ENDED_AFTER, IDLE, WORKING, state_of
from harbour_tui.analysis.live.summary import Summary
from harbour_tui.analysis.session.stretches import SHIPPED, Stretch, stretches_of


@dataclass(frozen=True)
class Story:
    """Holds what happened in a session.

    In `most_expensive` and `struggles`, a stretch that was continued has the figures of all its parts.
    """

    stretches: list[Stretch]
    most_expensive: Stretch | None  # None if the session is all one stretch
    most_expensive_beat: Stretch | None  # if it has several, and that one is cut into stretches
    struggles: list[Stretch]  # the most expensive first
    commits: int
    pull_requests: int
    last_shipped: tuple[str, str | None] | None  # its kind and its name
    edited_since: bool  # its last commit
    last_edit_at: datetime | None
    last_check_passed: bool | None  # None if it ran none after its last edit, or its output does not say


@dataclass(frozen=True)
class Ending:
    """Says how a session ended, or where it stands."""

    how: str  # gave-up, working, cut-off, or a reason for waiting as in `State`
    is_over: bool
    left_failing: Problem | None


def story_of(steps: pl.DataFrame) -> Story:
    stretches = stretches_of(steps)
    wholes: list[Stretch] = []
    latest: dict[object, int] = {}
    for part in stretches:
        same = part.beat, part.struggle or part.words
        if part.is_continued and same in latest:
            start = wholes[latest[same]]
            spend = start.spend if part.spend is None else (start.spend or 0) + part.spend
            wholes[latest[same]] = replace(start, turns=start.turns + part.turns, spend=spend)
        else:
            latest[same] = len(wholes)
            wholes.append(part)
    wholes.sort(key=lambda whole: (whole.spend or 0, whole.turns), reverse=True)
    shipped, edited_since, last_edit, passed = [], False, None, None
    columns = ("milestone", "milestone_name", "status", "call_class", "check", "error", "same_output")
    for row, (kind, name, status, call_class, check, error, same_output) in enumerate(steps[columns].iter_rows()):
        if call_class == "edit" and status == "ok":
            edited_since, last_edit, passed = True, row, None
        if check and status in ("ok", "failed"):
            passed = False if status == "failed" or error is not None else True if same_output is None else None
        if kind in SHIPPED and status != "pending":
            shipped.append((kind, name))
            edited_since = False
    commits = sum(kind == "commit" for kind, _ in shipped)
    return Story(
        stretches,
        wholes[0] if len(wholes) > 1 else None,
        _most_expensive_beat(steps, stretches),
        [whole for whole in wholes if whole.struggle],
        commits,
        len(shipped) - commits,
        shipped[-1] if shipped else None,
        edited_since,
        None if last_edit is None else steps["at"][last_edit],
        passed,
    )


def _most_expensive_beat(steps: pl.DataFrame, stretches: list[Stretch]) -> Stretch | None:
    beats = [list(parts) for _, parts in groupby(stretches, attrgetter("beat"))]
    parts = max(beats, key=lambda parts: sum(part.spend or 0 for part in parts), default=[])
    if len(beats) < 2 or len(parts) < 2:
        return None
    prompt = steps["summary"][steps["under"].index_of(parts[0].beat) or 0] or ""
    turns, spend = sum(part.turns for part in parts), sum(part.spend or 0 for part in parts)
    return replace(parts[0], kind="beat", words=prompt, struggle=None, turns=turns, spend=spend)


def ending_of(summary: Summary, now: datetime, process: Process | None) -> Ending:
    """Returns how a session ended.

    It gave up if the `gave-up` alert stands, or stood until the session was closed or an hour had passed.
    """
    state = state_of(summary, now, process)
    is_over = state.name == ENDED
    if is_over and state.reason != "killed":
        now = min(now, summary.last_at + ENDED_AFTER / 2)
        summary = replace(summary, is_gone=False, closed=summary.closed and not summary.is_interactive)
        state = state_of(summary, now)
    if has_given_up(summary, state, now):
        how = "gave-up"
    elif summary.sign in ("error", "quota", "interrupted") and state.name != WORKING:
        how = summary.sign
    elif state.name == WORKING or state.reason == "killed":
        how = "cut-off" if is_over else "working"
    elif state.name in (IDLE, ENDED):
        how = "replied" if _has_replied(summary) else "cut-off" if is_over else "idle"
    else:
        how = "interrupted" if state.reason == "dialog" else state.reason or "replied"
    return Ending(how, is_over, summary.left_failing if how == "gave-up" else None)


def _has_replied(summary: Summary) -> bool:
    """Returns whether it ended with a reply. Where no sign was stored, a last turn that made no call is one."""
    if summary.sign is None and summary.last_turn_at and not summary.awaited:
        return not summary.last_main_call or summary.last_main_call.at < summary.last_turn_at
    return summary.last_reply is not None or summary.sign == "replied"
