"""A session's state, from its process if that is known and from its last lines. docs/alerts.md gives the rules."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from harbour_tui.agents.processes import Process
from harbour_tui.agents.signs import WORKING_SIGNS
from harbour_tui.analysis.live.summary import Summary
from harbour_tui.frames.tables import among

WAITING, WORKING, IDLE, ENDED = "waiting", "working", "idle", "ended"
QUIET_AFTER, ENDED_AFTER = timedelta(minutes=2), timedelta(hours=1)
BLOCKED = ("permission", "question", "plan", "error", "quota")  # the reasons for waiting that need a person
_FAILURES = ("error", "quota")
_ASKED = {"question": "question", "approval": "plan"}
_WRITE_DELAY = timedelta(seconds=5)  # a process can write this long after its last change of status


class State(NamedTuple):
    """Holds a session's state and its reason. The reasons of each state are:

    - waiting: those in `BLOCKED`, replied, interrupted or dialog
    - working: responding, tool, subagent or retrying
    - idle: None
    - ended: error, killed, closed, silent or exported
    """

    name: str
    reason: str | None
    since: datetime  # when it asked, replied, called or failed; otherwise its last line
    needs_you: bool = False  # whatever its alerts


def state_of(summary: Summary, now: datetime, process: Process | None = None) -> State:
    if process and process.is_alive:
        summary = without_abandoned_work(summary, process)
        return _by_process(summary, now, process) or _by_lines(summary, now)
    return _ended(summary, now, process) or _by_lines(summary, now)


def without_abandoned_work(summary: Summary, process: Process | None) -> Summary:
    """Drops what a resumed session was doing before, unless its process says that it is blocked on that."""
    if process and process.is_alive and process.started and process.status != "waiting":
        return summary.resumed_at(process.started)
    return summary


def _ended(summary: Summary, now: datetime, dead: Process | None) -> State | None:
    last_at = summary.last_at
    if dead and _was_resumed_since(summary, dead):
        dead = None
    # A person who closes a session has seen its error.
    if summary.sign in _FAILURES and (summary.is_headless or (summary.closed and not summary.is_interactive)):
        return State(ENDED, "error", last_at, now - last_at < ENDED_AFTER)
    if summary.closed:
        return State(ENDED, "closed", last_at)
    if dead and dead.status in ("busy", "waiting") and (summary.sign != "replied" or summary.subagents(last_at)):
        since = max(last_at, dead.since or last_at)
        return State(ENDED, "killed", since, now - since < ENDED_AFTER)
    if dead:
        return State(ENDED, "closed", last_at)
    return State(ENDED, "silent", last_at) if summary.is_gone or now - last_at >= ENDED_AFTER else None


def _was_resumed_since(summary: Summary, dead: Process) -> bool:
    """Returns whether a process that left no file here has taken the session up since."""
    last_heard = dead.since or dead.started
    written = summary.prompted_at if dead.status in ("busy", None) else summary.last_turn_at
    return bool(last_heard and written and max(written, summary.prompted_at or written) > last_heard + _WRITE_DELAY)


def _by_process(summary: Summary, now: datetime, process: Process) -> State | None:
    """Returns the state that the process gives, if any. Its file or its transcript can be ahead of the other."""
    since, sign = process.since or summary.main_last_at, summary.sign
    if process.status == "waiting":
        asked = _ASKED[summary.asked.tool_kind] if summary.asked else None
        return _waiting(asked or process.waits_for or ("permission" if summary.awaiting_since else "question"), since)
    if process.status == "busy":
        return _working(summary, now)
    if process.status is None:
        return None
    if process.waits_for == "dialog" and (sign in WORKING_SIGNS or sign == "interrupted") and not summary.last_reply:
        return _waiting(_ASKED[summary.asked.tool_kind] if summary.asked else "dialog", since)
    if sign in WORKING_SIGNS and (summary.prompted_at or since) > since:
        return State(IDLE, None, summary.last_at)
    if sign in _FAILURES:
        return _waiting(sign, summary.sign_at)
    if not summary.is_interactive:
        return State(IDLE, None, summary.last_at)
    if sign in ("working", "retrying") and not summary.closed:  # a response that is stopped early leaves no line
        return _waiting("interrupted", since)
    return _waiting("interrupted" if sign == "interrupted" else "replied", summary.main_last_at)


def _by_lines(summary: Summary, now: datetime) -> State:
    sign, is_quiet = summary.sign, now - summary.last_at > QUIET_AFTER
    if summary.asked:
        return _waiting(_ASKED[summary.asked.tool_kind], summary.asked.at)
    if sign in BLOCKED:
        return _waiting(sign, summary.sign_at)
    if sign in ("working", "retrying") and not summary.closed:
        return _working(summary, now)
    if sign != "interrupted" and summary.subagents(now):
        return _working(summary, now)
    has_stopped = sign in ("replied", "interrupted") or summary.last_reply == "ended"
    if has_stopped or (summary.last_reply == "text" and now - summary.main_last_at >= QUIET_AFTER):
        if not summary.is_interactive:
            return State(IDLE, None, summary.last_at)
        return _waiting("interrupted" if sign == "interrupted" else "replied", summary.main_last_at)
    return State(IDLE, None, summary.last_at) if is_quiet and not summary.awaiting_since else _working(summary, now)


def _waiting(reason: str, since: datetime) -> State:
    return State(WAITING, reason, since, reason in BLOCKED)


def _working(summary: Summary, now: datetime) -> State:
    if summary.sign == "retrying":
        return State(WORKING, "retrying", summary.sign_at)
    call, is_under_way = summary.awaited, summary.sign in WORKING_SIGNS
    if (call and call.tool_kind == "subagent") or (not is_under_way and summary.subagents(now)):
        return State(WORKING, "subagent", call.at if call else summary.main_last_at)
    if call:
        return State(WORKING, "tool", call.at)
    return State(WORKING, "responding", summary.last_at)


def may_be_live(now: datetime, followed: Collection[int] = (), with_process: Collection[str] = ()) -> pl.Expr:
    """Returns a filter for the sessions that may be live. An export cannot tell what a session has done since."""
    is_recent = (pl.col("last_at") > now - ENDED_AFTER) | among(followed) | among(with_process, "session")
    return pl.col("source").is_null() & is_recent & (pl.col("started") <= now + QUIET_AFTER)
