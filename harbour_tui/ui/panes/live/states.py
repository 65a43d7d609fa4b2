"""How Live words and colours a session's state. Only what is blocked or has failed is red."""

from datetime import datetime, timedelta
from functools import lru_cache

from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.live.problems import LiveCall
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import WAITING, WORKING
from harbour_tui.full_text.entries import LastWords
from harbour_tui.reports.alerts import ALERT_WORDS
from harbour_tui.text.numbers import counted, duration
from harbour_tui.ui.drawing.lines import Line, plain, width_of
from harbour_tui.ui.drawing.markdown import plain_lines
from harbour_tui.ui.drawing.names import call_text
from harbour_tui.ui.panes.live.board import StatusBoard

NEEDS, WORKS, AWAITS, RESTS = "▲", "●", "○", "·"
_FAILURES = ("gave-up", "failing", "shared-error")  # the kinds of alert that are red
_SLOW_SECONDS = 30
_ENOUGH_CHARACTERS = 600  # for any row
# What a row says until the transcript's own words are in, or if it has none.
_REASONS = {
    "permission": "wants permission",
    "question": "asked a question",
    "plan": "has a plan to approve",
    "error": "stopped on an error",
    "quota": "has run out of quota",
    "killed": "its process died in mid-work",
    "replied": "has replied",
    "interrupted": "was interrupted",
    "dialog": "has a dialog open",
    "retrying": "trying its request again",
}


def alert_ink(kind: str) -> str:
    return "alert" if kind in _FAILURES else "warning"


def counts(board: StatusBoard, is_narrowed: bool) -> list[Line]:
    """Returns how many sessions are in each state, the most urgent first."""
    tally = board.counts
    is_red = any(session.state.needs_you for session in board.sessions.values()) or any(
        alert.kind in _FAILURES for sid, alert in board.worst.items() if sid in board.sessions
    )
    needing = f"{NEEDS} {tally.need_you} {'needs' if tally.need_you == 1 else 'need'} you"
    others = ((tally.working, "working", "work"), (tally.your_turn, "your turn", ""), (tally.idle, "idle", "muted"))
    if tally.need_you:
        first = plain(needing, "alert bold" if is_red else "warning bold")
    elif hidden := board.status.counts().need_you:
        first = plain(f"{hidden} dismissed still {'needs' if hidden == 1 else 'need'} you", "bold")
    else:
        words = "is blocked" if tally.your_turn else "needs you" if board.status.sessions else "is running"
        first = plain(f"Nothing {'here ' if is_narrowed else ''}{words}", "bold")
    return [first, *(plain(f"{count} {word}", ink) for count, word, ink in others if count)]


def state_cell(session: LiveSession, alert: Alert | None, now: datetime) -> Line:
    state, length = session.state, _minutes(now - session.state.since)
    if state.needs_you:
        return plain(f"{NEEDS} {state.reason} {length}", "alert bold")
    if alert:
        since = f" {_minutes(now - alert.since)}" if alert.since else ""
        ink = "alert bold" if alert.kind in _FAILURES else "warning"
        return plain(f"{NEEDS} {ALERT_WORDS[alert.kind]}{since}", ink)
    if state.reason == "retrying":
        return plain(f"{WORKS} retrying {length}", "warning")
    if state.name == WORKING:
        return plain(f"{WORKS} working", "work")
    if state.name == WAITING:
        return plain(f"{AWAITS} your turn") + plain(f" {length}", "muted")
    return plain(f"{RESTS} idle {length}", "muted")


def activity_cell(
    session: LiveSession, alert: Alert | None, words: LastWords | None, now: datetime, cells: int
) -> Line:
    """Returns what it asks, what it last said, or what it is doing."""
    state, call = session.state, session.summary.last_call
    if state.name == WORKING and state.reason != "retrying":
        return _at_work(session, now, cells)
    if state.needs_you:
        if state.reason == "permission" and call and call.status == "pending":
            return _call(session.summary.awaited or call, cells)
        has_words = words and words.kind in ("question", "plan", "error") and state.reason != "killed"
        return plain(_opening_words(words.text) if words and has_words else _REASONS.get(state.reason or "", ""))
    if alert and alert.kind == "gave-up":
        return plain(f"{alert.subject} failed {counted(alert.count or 1, 'time')}")
    if alert and alert.kind == "cache":
        return plain(f"cache ends in {duration(timedelta(seconds=alert.seconds_left or 0))}")
    if state.reason in ("replied", None) and words and words.kind == "reply":
        return plain(_opening_words(words.text), "muted")
    if state.reason in _REASONS:
        return plain(_REASONS[state.reason], "muted")
    if call and call.at >= (session.summary.last_turn_at or call.at):
        return _call(call, cells)
    return plain("has replied" if session.summary.last_reply else "stopped", "muted")


def _at_work(session: LiveSession, now: datetime, cells: int) -> Line:
    summary, call = session.summary, session.summary.last_call
    running = summary.subagents(now)
    subagents = plain(f" · {counted(running, 'subagent')}", "muted") if running else []
    length = now - session.state.since
    is_slow = length.total_seconds() > _SLOW_SECONDS
    is_last = call and call.at >= max(summary.last_turn_at or call.at, summary.prompted_at or call.at)
    if call and (is_last or (running and call.at >= (summary.prompted_at or call.at))):
        if call.status == "pending":
            waited = now - call.at
            before = plain(f"{duration(waited)} on ", "muted") if waited.total_seconds() > _SLOW_SECONDS else []
        else:
            before = plain(f"{duration(length)} after ", "muted") if is_slow and not running else []
        return before + _call(call, cells - width_of(before + subagents)) + subagents
    if session.state.reason == "subagent":
        return plain(f"waits for {counted(max(1, running), 'subagent')}", "muted")
    return plain(f"thinking for {duration(length)}" if is_slow else "thinking", "muted") + subagents


def _call(call: LiveCall, cells: int) -> Line:
    verb = plain(f"{call.tool} ", "muted") if call.tool_kind != "shell" else []
    return verb + call_text({"status": call.status, "summary": call.summary}, max(12, cells - width_of(verb)))


def _minutes(length: timedelta) -> str:
    """Returns a length of time without seconds, since the clock is redrawn too seldom for them to be right."""
    return duration(length) if length >= timedelta(minutes=1) else "<1m"


@lru_cache(maxsize=256)  # the rows are drawn again at every new line
def _opening_words(text: str) -> str:
    return " ".join(" ".join(plain_lines(text[:_ENOUGH_CHARACTERS])).split())
