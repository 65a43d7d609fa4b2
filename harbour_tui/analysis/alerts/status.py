"""The live sessions and the alerts at one moment, and how many of the sessions need a person."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.alerts.current import alerts
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import LiveSession, live_sessions
from harbour_tui.analysis.live.states import IDLE, WAITING, WORKING
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.settings.query import Query

Dismissed = frozenset[Hashable]  # the situations that the user has put aside


class StateCounts(NamedTuple):
    """Counts the live sessions, each under one heading."""

    need_you: int
    working: int
    your_turn: int
    idle: int


@dataclass(frozen=True, eq=False)
class LiveStatus:
    """Holds the live sessions and the alerts at one moment."""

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
