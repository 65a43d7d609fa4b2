"""The Live pane's sessions and alerts at one moment, in the order that it lists them."""

from dataclasses import dataclass

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.alerts.status import Dismissed, LiveStatus, StateCounts
from harbour_tui.analysis.live.sessions import LiveSession, by_urgency
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.ui.view import View


@dataclass(frozen=True, eq=False)
class StatusBoard:
    """Holds the sessions and alerts that were not dismissed, with the most urgent first."""

    sessions: dict[int, LiveSession]  # by `sid`
    alerts: list[Alert]
    worst: dict[int, Alert]  # by `sid`
    counts: StateCounts
    status: LiveStatus  # with those that were dismissed

    @property
    def dismissed(self) -> int:
        return len(self.status.sessions) - len(self.sessions)


def board_of(view: View, activity: Activity, processes: Processes, dismissed: Dismissed) -> StatusBoard:
    def work_out() -> StatusBoard:
        status = LiveStatus.of(view.dataset, view.query, activity, processes)
        shown = status.without(dismissed)
        worst = {sid: alert for alert in reversed(shown.alerts) for sid in alert.sids}
        alerted = [sid for alert in shown.alerts for sid in alert.sids]
        sessions = {session.sid: session for session in by_urgency(shown.sessions, alerted)}
        return StatusBoard(sessions, list(shown.alerts), worst, shown.counts(), status)

    version = view.query.now, tuple(activity.items()), tuple(processes.values()), dismissed
    return view.once("board", work_out, version)
