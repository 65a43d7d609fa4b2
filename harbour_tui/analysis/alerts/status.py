"""The live sessions and the alerts at one moment, and how many of the sessions need a person."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.alerts import cross_session
from harbour_tui.analysis.alerts import rules as alert_rules
from harbour_tui.analysis.alerts.alert import Alert, AlertInputs
from harbour_tui.analysis.alerts.budgets import over_budget
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import LiveSession, live_sessions
from harbour_tui.analysis.live.states import IDLE, WAITING, WORKING
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.settings.model import ALERT_KINDS
from harbour_tui.settings.query import Query

_RULES: dict[str, Callable[[AlertInputs], Iterable[Alert]]] = {
    "gave-up": alert_rules.gave_up,
    "budget": over_budget,
    "failing": alert_rules.failing,
    "collision": cross_session.collisions,
    "duplicate": cross_session.duplicates,
    "shared-error": cross_session.shared_errors,
    "cache": alert_rules.cache_expiring,
    "rereading": alert_rules.rereading,
    "orienting": alert_rules.orienting,
    "large-result": alert_rules.large_results,
}
Dismissed = frozenset[Hashable]  # the situations that the user has put aside


def alerts(dataset: Dataset, query: Query, sessions: Sequence[LiveSession]) -> list[Alert]:
    """Returns the alerts that hold now, the most urgent first. The time range plays no part."""
    inputs = AlertInputs(dataset, query, sessions)
    found = (
        alert
        for kind in ALERT_KINDS
        if kind not in inputs.limits.off
        for alert in sorted(_RULES[kind](inputs), key=lambda alert: (-(alert.spend or alert.count or 0), alert.key))
    )
    return list(_one_per_cause(found))


def _one_per_cause(found: Iterable[Alert]) -> Iterator[Alert]:
    """Drops the alerts that follow from a loop: its session is slow to orient, and its reads may be large."""
    looping: set[tuple[int | None, str | None]] = set()
    for alert in found:
        if alert.kind in ("failing", "rereading"):
            looping |= {(alert.sid, None), (alert.sid, alert.call)}
        if (alert.kind == "orienting" and (alert.sid, None) in looping) or (
            alert.kind == "large-result" and (alert.sid, alert.call) in looping
        ):
            continue
        yield alert


class StateCounts(NamedTuple):
    """Counts the live sessions, each under one heading."""

    need_you: int
    working: int
    your_turn: int
    idle: int


@dataclass(frozen=True, eq=False)
class LiveStatus:
    sessions: Sequence[LiveSession]
    alerts: Sequence[Alert]

    @staticmethod
    def of(dataset: Dataset, query: Query, activity: Activity, processes: Processes) -> "LiveStatus":
        sessions = live_sessions(dataset, query, activity, processes)
        return LiveStatus(sessions, alerts(dataset, query, sessions))

    def situation(self, session: LiveSession) -> Hashable:
        """Returns a value that lasts until the session's state or its alerts change. Work counts as one state."""
        state, raised = session.state, frozenset(alert.key for alert in self.alerts if session.sid in alert.sids)
        stage = session.summary.prompted_at if state.name == WORKING else (state.reason, state.since)
        return session.labels["session"], state.name, stage, raised

    def without(self, dismissed: Dismissed) -> "LiveStatus":
        """Drops the dismissed sessions, and each alert whose sessions are all dismissed."""
        if not dismissed:
            return self
        gone = {session.sid for session in self.sessions if self.situation(session) in dismissed}
        kept = [alert for alert in self.alerts if not (alert.sids and gone.issuperset(alert.sids))]
        return LiveStatus([session for session in self.sessions if session.sid not in gone], kept)

    def needing_attention(self) -> list[LiveSession]:
        """Returns the sessions that need a person, for their state or for an alert."""
        alerted = {sid for alert in self.alerts for sid in alert.sids}
        return [session for session in self.sessions if session.state.needs_you or session.sid in alerted]

    def counts(self) -> StateCounts:
        needing = {session.sid for session in self.needing_attention()}
        others = Counter(session.state.name for session in self.sessions if session.sid not in needing)
        return StateCounts(len(needing), others[WORKING], others[WAITING], others[IDLE])
