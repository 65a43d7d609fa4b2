"""Turns successive states and alerts into events, once each."""

import json
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.alerts.status import LiveStatus
from harbour_tui.analysis.live.problems import LiveCall
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import WAITING, WORKING
from harbour_tui.analysis.live.summary import Activity, Summary
from harbour_tui.reports.alerts import describe
from harbour_tui.settings.query import Query
from harbour_tui.text.display import safe, title_heading
from harbour_tui.text.masking import masked_start
from harbour_tui.text.numbers import duration

# By a state's reason: the kind of event that it is, and what to say.
_PROBLEMS = {
    "permission": ("blocked", "needs permission"),
    "question": ("blocked", "asks a question"),
    "plan": ("blocked", "has a plan to approve"),
    "quota": ("blocked", "has run out of quota"),
    "error": ("failed", "stopped on an error"),
    "killed": ("killed", "was killed in mid-work"),
}
_CALL_SECONDS = 0.7  # a process can say that it waits for permission before its transcript has the call
_REMEMBERED_FOR = timedelta(hours=1)  # an alert lapses while its session pauses, and is not new when it returns
_NAME_LENGTH, _DETAIL_LENGTH = 48, 160


@dataclass(frozen=True)
class SessionEvent:
    """Describes something that has just happened, in one masked line with no control code."""

    kind: str  # blocked, failed, killed, alert or finished
    reason: str | None  # the state's reason, or the alert's kind
    session: str | None
    text: str

    def as_json(self) -> str:
        return json.dumps(asdict(self))


class EventDetector:
    """Remembers how things last stood, so as to say what is new."""

    def __init__(self, long_job_minutes: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._long_job_seconds, self._clock = long_job_minutes * 60, clock
        self._is_first = True
        self._sessions: dict[str, LiveSession] = {}  # by id
        self._last_seen: dict[Hashable, datetime] = {}  # each cause of an event, and when it last held
        self._postponed: dict[str, float] = {}  # by session, until when its event waits for the call

    def due_in(self) -> float | None:
        """Returns the seconds until `new` must be called again even if nothing changes, or None if it need not."""
        return max(0, min(self._postponed.values()) - self._clock()) if self._postponed else None

    def new(self, status: LiveStatus, activity: Activity, query: Query) -> list[SessionEvent]:
        """Returns what has happened since the last call, and so nothing on the first."""
        before, self._sessions = self._sessions, {each.labels["session"]: each for each in status.sessions}
        is_first, self._is_first = self._is_first, False
        events = []
        postponed, self._postponed, clock = self._postponed, {}, self._clock()
        for name, session in self._sessions.items():
            if kind := _problem_kind(session):
                is_new = self._is_new((name, kind, session.state.since, _question_key(session)), query.now)
                is_new = is_new and _is_new_problem(session, before.get(name))
                if is_first or not (is_new or name in postponed):
                    continue
                until = postponed.get(name, clock + _CALL_SECONDS)
                if session.state.reason == "permission" and not _call_to_allow(session) and clock < until:
                    self._postponed[name] = until
                else:
                    events.append(_problem_event(session))
        for alert in status.alerts:
            if self._is_new(alert.key, query.now) and not is_first:
                events.append(self._alert_event(alert, query))
        gave_up = {alert.session for alert in status.alerts if alert.kind == "gave-up"}
        for session, summary in self._not_working(before, activity):
            name, length = session.labels["session"], _job_length(summary)
            if length is None or length.total_seconds() < self._long_job_seconds:
                continue
            if self._is_new((name, summary.prompted_at), query.now) and name in before and name not in gave_up:
                events.append(
                    SessionEvent("finished", None, name, f"{_name(session)}: finished after {duration(length)}")
                )
        self._last_seen = {cause: at for cause, at in self._last_seen.items() if query.now - at < _REMEMBERED_FOR}
        return events

    def _is_new(self, cause: Hashable, now: datetime) -> bool:
        """Returns whether a cause is new, and notes that it holds."""
        is_new, self._last_seen[cause] = cause not in self._last_seen, now
        return is_new

    def _alert_event(self, alert: Alert, query: Query) -> SessionEvent:
        words = _line(describe(vars(alert), query.measure, _DETAIL_LENGTH), _DETAIL_LENGTH)
        session = self._sessions.get(alert.session or "")
        return SessionEvent("alert", alert.kind, alert.session, f"{_name(session)}: {words}" if session else words)

    def _not_working(
        self, before: Mapping[str, LiveSession], activity: Activity
    ) -> Iterator[tuple[LiveSession, Summary]]:
        """Yields the sessions that are not working. A headless run closes as it finishes, so its activity stands in."""
        for session in self._sessions.values():
            if session.state.name != WORKING and not session.state.needs_you:
                yield session, session.summary
        for name, session in before.items():
            if name not in self._sessions and session.state.name == WORKING and session.sid in activity:
                yield session, activity[session.sid]


def _job_length(summary: Summary) -> timedelta | None:
    """Returns the time from the start of its latest work to the reply, if the reply has come."""
    if summary.sign == "replied":
        replied_at = summary.sign_at
    elif summary.sign in (None, "prompted") and summary.last_reply and not summary.awaiting_since:
        replied_at = summary.main_last_at
    else:
        return None
    return replied_at - summary.prompted_at if summary.prompted_at else None


def _problem_kind(session: LiveSession) -> str | None:
    problem = _PROBLEMS.get(session.state.reason or "")
    return problem[0] if problem else None


def _question_key(session: LiveSession) -> str | None:
    return session.summary.asked.key if session.summary.asked else None


def _is_new_problem(now: LiveSession, was: LiveSession | None) -> bool:
    """Returns whether this wait is not the last one. None may have been seen to end, and sources date a wait apart."""
    if was is None or _problem_kind(was) != _problem_kind(now):
        return True
    if _question_key(now) and _question_key(was):
        return _question_key(now) != _question_key(was)
    by_process = {bool(each.process and each.process.status == "waiting") for each in (now, was)}
    if now.state.name != WAITING:
        return now.summary.prompted_at != was.summary.prompted_at
    return len(by_process) == 1 and now.state.since != was.state.since


def _call_to_allow(session: LiveSession) -> LiveCall | None:
    call, started = session.summary.awaited or session.summary.last_call, session.process and session.process.started
    return call if call and call.status == "pending" and call.at >= (started or call.at) else None


def _problem_event(session: LiveSession) -> SessionEvent:
    reason, name = session.state.reason or "", _name(session)
    kind, words = _PROBLEMS[reason]
    if reason == "permission" and reason in name.lower():
        words = "needs your approval"
    if reason == "permission" and (call := _call_to_allow(session)):
        words += f" for {_line(f'{call.tool} {call.summary}', _DETAIL_LENGTH)}"
    return SessionEvent(kind, reason, session.labels["session"], f"{name}: {words}")


def _name(session: LiveSession) -> str:
    labels = session.labels
    return _line(title_heading(labels["title"] or "") or labels["session"][:8], _NAME_LENGTH)


def _line(text: str, length: int) -> str:
    """Returns the text safe and masked, in that order, since taking out a control code can join a secret's halves."""
    return masked_start(safe(text), length).strip()
