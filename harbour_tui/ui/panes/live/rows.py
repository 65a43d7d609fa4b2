"""The Live pane's rows: a session as it stands now, and an alert."""

from collections.abc import Mapping

import polars as pl

from harbour_tui.analysis.live.figures import PACE_PERIOD, RECENT_STEPS
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import WORKING
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.full_text.entries import LastWords
from harbour_tui.reports.alerts import describe
from harbour_tui.settings.prices import window_limit
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, amount_in_words, duration, pct, short
from harbour_tui.ui.drawing import session_columns as shared
from harbour_tui.ui.drawing.charts import gauge, sparkline
from harbour_tui.ui.drawing.columns import Column, figure, longest
from harbour_tui.ui.drawing.lines import Line, clip, fit, joined, plain, width_of
from harbour_tui.ui.drawing.names import COMPACTION, Row, session_name
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.panes.live.board import StatusBoard
from harbour_tui.ui.panes.live.states import NEEDS, activity_cell, alert_ink, state_cell
from harbour_tui.ui.view import View

ROOMY = 110
_HEADING_CELLS = 48
_NEARLY_FULL = 0.8
_PACE_MINUTES = PACE_PERIOD.seconds // 60
_LABELS = ("session", "title", "role", "ticket", "repo", "person")
_LIVE_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", *_LABELS, "state", "reason", "call", "branch", "model"), pl.String()),
        **dict.fromkeys(("sid", "window", "unpriced_turns"), pl.Int64()),
        **dict.fromkeys(("so_far", "pace", "urgency", "last_at", "fullness"), pl.Float64()),
    }
)
_ALERT_SCHEMA = pl.Schema(
    {**dict.fromkeys(("key", "kind", "subject", "session", "call", "title"), pl.String()), "sid": pl.Int64()}
)


def live_frame(board: StatusBoard) -> pl.DataFrame:
    """Returns what the list sorts, filters and opens. Its times are in seconds, since they are only sorted."""

    def row(place: int, session: LiveSession) -> tuple[object, ...]:
        labels, summary, figures, turn = session.labels, session.summary, session.figures, session.figures.last_turn
        return (
            *(labels["session"], *(labels[name] for name in _LABELS), session.state.name, session.state.reason),
            summary.last_call and summary.last_call.key,
            *((turn.branch, model_name(turn.model)) if turn else (None, None)),
            *(session.sid, summary.window, figures.unpriced_turns, figures.so_far, figures.pace),
            *(-place, summary.last_at.timestamp(), _fullness(session)),
        )

    return pl.DataFrame([row(*each) for each in enumerate(board.sessions.values())], _LIVE_SCHEMA, orient="row")


def alert_frame(board: StatusBoard) -> pl.DataFrame:
    titles = {sid: session.labels["title"] for sid, session in board.sessions.items()}
    found = [(a.key, a.kind, a.subject, a.session, a.call, titles.get(a.sid or 0), a.sid) for a in board.alerts]
    return pl.DataFrame(found, _ALERT_SCHEMA, orient="row")


def live_columns(
    view: View, board: StatusBoard, frame: pl.DataFrame, words: Mapping[int, LastWords | None], width: int
) -> list[Column]:
    now, measure, roomy, sessions = view.query.now, view.query.measure, width >= ROOMY, board.sessions
    busiest = max(max(session.figures.recent) for session in sessions.values())
    fastest = max(session.figures.pace or 0 for session in sessions.values())
    states = {sid: state_cell(session, board.worst.get(sid), now) for sid, session in sessions.items()}

    def spending(row: Row, cells: int) -> Line:
        """Returns the pace or, for a large window that nobody is using, how long its cache will last."""
        state, turn = sessions[row["sid"]].state, sessions[row["sid"]].figures.last_turn
        is_large = (row["window"] or 0) >= view.dataset.settings.alerts.idle_window
        if is_large and state.name != WORKING and turn and turn.cache_expires:
            if turn.cache_expires <= now:
                return plain("cache ended", "muted")
            return plain(f"cache {duration(turn.cache_expires - now)} left", "warning")
        if not row["pace"]:
            return []
        ink = "accent bold" if row["pace"] == fastest else ""
        return [(amount(row["pace"], measure), ink), (f" in {_PACE_MINUTES}m", "muted")]

    def window(row: Row, cells: int) -> Line:
        if sessions[row["sid"]].figures.last_turn is None:
            return []
        if row["fullness"] is None:
            return plain(COMPACTION if row["window"] is None else short(row["window"]), "muted")
        is_full = row["fullness"] >= _NEARLY_FULL
        bar = gauge(row["fullness"], 1, cells - 5, "warning" if is_full else "amount") if cells > 9 else []
        share = plain(pct(100 * row["fullness"]), "warning" if is_full else "muted")
        return fit(bar, cells - 5) + fit(share, 5, right=True)

    def recent(row: Row, cells: int) -> Line:
        return sparkline(sessions[row["sid"]].figures.recent, busiest or 1)

    def activity(row: Row, cells: int) -> Line:
        return activity_cell(sessions[row["sid"]], board.worst.get(row["sid"]), words.get(row["sid"]), now, cells)

    def name(row: Row, cells: int) -> Line:
        *ticket, (title, ink) = names[row["sid"]]
        return [*ticket, (shorten(title, cells - width_of(ticket) if ticket else cells), ink)]

    names = {sid: ticket_and_name(session.labels) for sid, session in sessions.items()}
    shorten, widest = drop_shared_start(line[-1][0] for line in names.values()), max(7, *map(width_of, names.values()))
    labels, pace = [], []
    if roomy:
        spares = {"branch": 6, "repo": 7, "model": 5}
        labels = [column for label, spare in spares.items() for column in shared.varying_columns(frame, label, spare)]
        pace = [
            Column("spending", spending, 14, right=True, sort="pace", spare=2),
            Column("last 30 min", recent, RECENT_STEPS, spare=3),
        ]
    return [
        Column("state", lambda row, _: states[row["sid"]], max(13, *map(width_of, states.values())), sort="urgency"),
        *(_person_columns(view, frame) if frame["person"].n_unique() > 1 else []),
        Column("session", name, min(widest, max(20, width // 5)), min(widest, 44), sort="title"),
        *labels,
        Column("now", activity, width * 3 // 10 if roomy else 21, 400, sort="last_at"),
        figure("so far", "so_far", lambda row: amount(row["so_far"], measure, row["unpriced_turns"]), 6),
        *pace,
        Column("window", window, 12 if width >= 150 else 6, right=True, sort="fullness", spare=1),
    ]


def ended_columns(view: View, sessions: pl.DataFrame) -> list[Column]:
    return [
        shared.name_column(sessions),
        *_person_columns(view, sessions, spare=2),
        *shared.varying_columns(sessions, "repo", spare=5),
        shared.started_column(view, spare=3),
        figure("turns", "turns", lambda row: f"{row['turns']:,}", spare=6),
        shared.spend_column(view),
        shared.orientation_column(spare=4),
    ]


def alert_columns(view: View, board: StatusBoard) -> list[Column]:
    alerts = {alert.key: alert for alert in board.alerts}

    def description(row: Row, cells: int) -> Line:
        alert, session = vars(alerts[row["key"]]), board.sessions.get(row["sid"])
        room = max(8, cells - len(describe(alert, view.query.measure, 0)) - 2)
        who = [*clip(_name_with_person(session.labels, view), room), (": ", "muted")] if session else []
        return who + plain(describe(alert, view.query.measure, cells - width_of(who)))

    return [Column("", lambda row, _: [(NEEDS, alert_ink(row["kind"]))], 1), Column("", description, 20, 400)]


def fastest(board: StatusBoard, view: View, width: int) -> Line:
    """Names the session that spends fastest, for the list's footer, since its row can be out of sight."""
    spending = [session for session in board.sessions.values() if session.figures.pace]
    if len(spending) < 2:
        return []
    first = max(spending, key=lambda session: session.figures.pace or 0)
    pace = plain(f" {amount_in_words(first.figures.pace, view.query.measure)} in {_PACE_MINUTES}m")
    return [
        ("spending fastest: ", "muted"),
        *clip(_name_with_person(first.labels, view), min(48, max(12, width - 52))),
        *pace,
    ]


def heading(row: Row) -> Line:
    """Returns a session's name, with its person and the start of its id."""
    name = ticket_and_name(row) if "fleet" in row else plain(row["title"] or "")
    return joined(
        [
            clip(name, _HEADING_CELLS),
            *(plain(part, "muted") for part in (row.get("person"), row["session"][:8]) if part),
        ]
    )


def ticket_and_name(row: Row) -> Line:
    """Names a session, with a plain one's ticket first. A ticket with an @ only stands for a branch."""
    ticket = (row["ticket"] or "") if row["fleet"] == PLAIN else ""
    ticket = "#" + ticket.rpartition("#")[2] if "#" in ticket else ticket
    is_shown = ticket and "@" not in ticket and ticket not in (row["title"] or "")
    return (plain(f"{ticket} ") if is_shown else []) + session_name(row)


def _name_with_person(row: Row, view: View) -> Line:
    """Names a session, with its person first if it is a plain one in a team."""
    has_person = row["person"] and row["fleet"] == PLAIN and _is_team(view)
    return (plain(f"{row['person']} ", "bold") if has_person else []) + ticket_and_name(row)


def _is_team(view: View) -> bool:
    return view.once_in_any_measure("is team", lambda: view.dataset.sessions["person"].drop_nulls().n_unique() > 1)


def _person_columns(view: View, sessions: pl.DataFrame, spare: int = 0) -> list[Column]:
    if not _is_team(view):
        return []
    people = set(sessions["person"].to_list())
    least, most = longest(people, 3, 9), longest(people, 3, 20)
    return [Column("who", lambda row, _: row["person"] or "", least, most, sort="person", spare=spare)]


def _fullness(session: LiveSession) -> float | None:
    """Returns the window as a part of what its model allows, if both are known."""
    window, turn = session.summary.window, session.figures.last_turn
    if window is None or turn is None:
        return None
    limit = window_limit(turn.model, max(window, turn.largest_window))
    return window / limit if limit else None
