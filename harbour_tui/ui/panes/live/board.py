"""How the sessions that have not ended stand at one moment. The Live pane and the bell share it."""

from dataclasses import dataclass

from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.alerts.current import alerts
from harbour_tui.analysis.live.sessions import LiveSession, by_urgency, live_sessions
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.ui.view import View


@dataclass(frozen=True, eq=False)
class Board:
    """Sessions and alerts are both in order, with the most urgent first."""

    sessions: dict[int, LiveSession]  # by `sid`
    alerts: list[Alert]
    worst: dict[int | None, Alert]  # by `sid`


def board_of(view: View, activity: Activity) -> Board:
    def work_out() -> Board:
        sessions = live_sessions(view.dataset, view.query, activity)
        raised = alerts(view.dataset, view.query, sessions)
        worst = {alert.sid: alert for alert in reversed(raised)}
        return Board({session.sid: session for session in by_urgency(sessions, worst)}, raised, worst)

    return view.once("board", work_out, (view.query.now, tuple(activity.items())))
