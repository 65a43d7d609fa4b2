"""The Live pane's rows: a session as it stands now, and an alert."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

import polars as pl

from harbour_tui.analysis.alerts.alert import Alert
from harbour_tui.analysis.live.figures import PACE, RECENT_STEPS
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import IDLE, WAITING, WORKING
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.reports.alerts import describe
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, amount_in_words, short, span
from harbour_tui.ui.drawing import session_columns as shared
from harbour_tui.ui.drawing.calls import call_text
from harbour_tui.ui.drawing.charts import gauge, sparkline
from harbour_tui.ui.drawing.columns import Column, figure, longest
from harbour_tui.ui.drawing.lines import Line, clip, fit, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, session_name
from harbour_tui.ui.panes.live.board import Board
from harbour_tui.ui.view import View

NEEDS, WORKS, RESTS = "▲", "●", "○"
WAITING_INK, WORKING_INK = "briefing", "work"
ROOMY = 110
_MOSTLY = 0.9
_USUAL_WINDOW = 200_000
_SLOW_CALL_SECONDS = 30
_PACE_MINUTES = PACE.seconds // 60
_REASONS = {"question": "asked a question", "plan": "plan to approve", "replied": "has replied", "closed": "closed"}
_TROUBLES = {
    "budget": "over budget",
    "failing": "looping",
    "rereading": "looping",
    "cache": "expiring",
    "orienting": "searching",
    "large-result": "big result",
}
_LABELS = ("session", "title", "role", "ticket", "repo", "person")
_LIVE_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", *_LABELS, "state", "call", "branch", "model"), pl.String()),
        **dict.fromkeys(("sid", "window", "unpriced_turns"), pl.Int64()),
        **dict.fromkeys(("so_far", "pace", "since", "last_at"), pl.Float64()),
    }
)
_ALERT_SCHEMA = pl.Schema(
    {**dict.fromkeys(("key", "kind", "subject", "session", "call", "title"), pl.String()), "sid": pl.Int64()}
)


def live_frame(board: Board) -> pl.DataFrame:
    """Returns what the list sorts, filters and opens. Its times are in seconds, since they are only sorted."""

    def row(session: LiveSession) -> tuple[object, ...]:
        labels, summary, figures, turn = session.labels, session.summary, session.figures, session.figures.last_turn
        return (
            *(labels["session"], *(labels[name] for name in _LABELS), session.state.name),
            summary.last_call and summary.last_call.key,
            *((turn.branch, model_name(turn.model)) if turn else (None, None)),
            *(session.sid, summary.window, figures.unpriced_turns, figures.so_far, figures.pace),
            *(session.state.since.timestamp(), summary.last_at.timestamp()),
        )

    return pl.DataFrame([*map(row, board.sessions.values())], _LIVE_SCHEMA, orient="row")


def alert_frame(board: Board) -> pl.DataFrame:
    titles = {sid: session.labels["title"] for sid, session in board.sessions.items()}
    found = [(a.key, a.kind, a.subject, a.session, a.call, titles.get(a.sid or 0), a.sid) for a in board.alerts]
    return pl.DataFrame(found, _ALERT_SCHEMA, orient="row")


def live_columns(view: View, board: Board, frame: pl.DataFrame, width: int) -> list[Column]:
    now, measure, roomy, sessions = view.query.now, view.query.measure, width >= ROOMY, board.sessions
    widest = max(_USUAL_WINDOW, *(session.summary.window or 0 for session in sessions.values()))
    busiest = max(max(session.figures.recent) for session in sessions.values())
    fastest = max(session.figures.pace or 0 for session in sessions.values())

    def spending(row: Row, cells: int) -> Line:
        """A large window that nobody is using has its cache at stake."""
        state, turn = sessions[row["sid"]].state, sessions[row["sid"]].figures.last_turn
        is_large = (row["window"] or 0) >= view.dataset.settings.alerts.idle_window
        if is_large and state.name != WORKING and state.reason != "closed" and turn and turn.cache_expires:
            if turn.cache_expires <= now:
                return plain("cache has expired" if roomy else "cache gone", "muted")
            return plain(f"cache {'expires in ' * roomy}{span(turn.cache_expires - now)}", WAITING_INK)
        if not row["pace"]:
            return []
        ink = "accent bold" if row["pace"] == fastest else ""
        return [
            (amount(row["pace"], measure), ink),
            (f" in {_PACE_MINUTES}m" if roomy else f"/{_PACE_MINUTES}m", "muted"),
        ]

    def window(row: Row, cells: int) -> Line:
        full = gauge(row["window"], widest, cells - 5) if cells > 7 else []
        return fit(full, cells - 5) + fit(plain(short(row["window"])), 5, right=True)

    def recent(row: Row, cells: int) -> Line:
        return sparkline(sessions[row["sid"]].figures.recent, busiest or 1)

    def name(row: Row, cells: int) -> Line:
        return named(sessions[row["sid"]].labels)

    models = set(frame["model"]) - {None}
    model = Column("model", lambda row, _: plain(row["model"] or "", "muted"), longest(models, 5, 16), spare=5)
    return [
        Column(
            "state", lambda row, _: _state(sessions[row["sid"]], board.worst.get(row["sid"]), now), 13, sort="since"
        ),
        *_who(view, frame),
        Column("session", name, 24 if roomy else 12, longest(set(frame["title"]), 24, 48), sort="title"),
        *_if_it_differs(frame, "branch", spare=6),
        *_if_it_differs(frame, "repo", spare=7),
        *[model] * (len(models) > 1),
        Column(
            "now", lambda row, cells: _doing(sessions[row["sid"]], now, cells), 22 if roomy else 16, 56, sort="last_at"
        ),
        figure("so far", "so_far", lambda row: amount(row["so_far"], measure, row["unpriced_turns"]), 6),
        Column("spending", spending, 20 if roomy else 10, right=True, sort="pace"),
        *[Column("last 30 min", recent, RECENT_STEPS, spare=3)] * roomy,
        *[Column("window", window, 6, 13, right=True, sort="window", spare=4)] * roomy,
    ]


def ended_columns(view: View, sessions: pl.DataFrame) -> list[Column]:
    """Quieter than the list above it."""
    in_one_repo = (sessions["repo"].unique_counts() >= _MOSTLY * sessions.height).any()
    return [
        replace(shared.name_column(sessions), most=longest(sessions["title"], 24, 100) + 2),
        *_who(view, sessions, spare=2),
        *shared.repo_columns(sessions, spare=5) * (not in_one_repo),
        shared.started_column(view, spare=3),
        figure("turns", "turns", lambda row: f"{row['turns']:,}", spare=6),
        shared.spend_column(view),
        shared.orientation_column(spare=4),
        shared.phases_column(sessions, 40, spare=1),
    ]


def alert_columns(view: View, board: Board) -> list[Column]:
    alerts = {alert.key: alert for alert in board.alerts}

    def said(row: Row, cells: int) -> Line:
        alert, session = vars(alerts[row["key"]]), board.sessions.get(row["sid"])
        room = max(8, cells - len(describe(alert, view.query.measure, 0)) - 2)
        who = [*clip(_whose(session.labels, view), room), (": ", "muted")] if session else []
        return who + plain(describe(alert, view.query.measure, cells - width_of(who)))

    return [Column("", lambda row, _: [(NEEDS, "alert")], 1), Column("", said, 20, 400)]


def counts(board: Board, ended: int) -> Line:
    """For the list's title."""
    states = Counter(WAITING if sid in board.worst else each.state.name for sid, each in board.sessions.items())
    needing, working, idle = states[WAITING], states[WORKING], states[IDLE]
    verb = "needs" if needing == 1 else "need"
    return joined(
        [
            plain(f"{NEEDS} {needing} {verb} you", f"{WAITING_INK} bold")
            if needing
            else plain("Nothing needs you", "bold"),
            plain(f"{working} working") if working else None,
            plain(f"{idle} idle", "muted") if idle else None,
            plain(f"{ended:,} ended", "muted") if ended else None,
        ]
    )


def fastest(board: Board, view: View, width: int) -> Line:
    """For the list's footer, since its row can be out of sight."""
    spending = [session for session in board.sessions.values() if session.figures.pace]
    if len(spending) < 2:
        return []
    first = max(spending, key=lambda session: session.figures.pace or 0)
    pace = plain(f" {amount_in_words(first.figures.pace, view.query.measure)} in {_PACE_MINUTES}m", "accent bold")
    return [("spending fastest: ", "muted"), *clip(_whose(first.labels, view), min(48, max(12, width - 52))), *pace]


def named(row: Row) -> Line:
    """A plain session's ticket goes before its title."""
    ticket = (row["ticket"] or "") if row["fleet"] == PLAIN else ""
    ticket = "#" + ticket.rpartition("#")[2] if "#" in ticket else ticket
    # One with an @ only stands for a branch.
    is_news = ticket and "@" not in ticket and ticket not in (row["title"] or "")
    return (plain(f"{ticket} ") if is_news else []) + session_name(row)


def _whose(row: Row, view: View) -> Line:
    """A fleet's session is known by its ticket and role, and any other first by its person."""
    has_person = row["person"] and row["fleet"] == PLAIN and _is_team(view)
    return (plain(f"{row['person']} ", "bold") if has_person else []) + named(row)


def _is_team(view: View) -> bool:
    return view.once_in_any_measure("is team", lambda: view.dataset.sessions["person"].drop_nulls().n_unique() > 1)


def _who(view: View, sessions: pl.DataFrame, spare: int = 0) -> list[Column]:
    people = set(sessions["person"].to_list())
    least, most = longest(people, 3, 9), longest(people, 3, 20)
    return [Column("who", lambda row, _: row["person"] or "", least, most, sort="person", spare=spare)] * _is_team(view)


def _if_it_differs(sessions: pl.DataFrame, name: str, spare: int) -> list[Column]:
    def cell(row: Row, cells: int) -> Line:
        return plain(row[name] or "", "muted")

    values = set(sessions[name])
    column = Column(name, cell, longest(values, len(name), 12), longest(values, most=28), sort=name, spare=spare)
    return [column] * (len(values) > 1)


def _state(session: LiveSession, alert: Alert | None, now: datetime) -> Line:
    state = session.state
    if state.name == WAITING:
        return plain(f"{NEEDS} waiting {span(now - state.since)}", f"{'alert' if alert else WAITING_INK} bold")
    if alert:
        word = _TROUBLES[alert.kind]
        return plain(f"{NEEDS} {word} {span(now - alert.since) if alert.since and len(word) < 8 else ''}", "alert bold")
    if state.name == WORKING:
        return plain(f"{WORKS} working", WORKING_INK)
    return plain(f"{RESTS} idle {span(now - state.since)}", "muted")


def _doing(session: LiveSession, now: datetime, cells: int) -> Line:
    state, summary, call = session.state, session.summary, session.summary.last_call
    if state.reason in _REASONS:
        return plain(_REASONS[state.reason], WAITING_INK if state.name == WAITING else "muted")
    if call is None or call.at < (summary.last_turn_at or call.at):
        if not summary.last_turn_at:
            return plain("starting", "muted")
        if state.name == WORKING and summary.last_reply == "ended":
            return plain(f"wrote {span(now - summary.last_at)} ago", "muted")
        if state.name == WORKING:
            return plain("writing" if summary.last_reply else "thinking", "muted")
        return plain("has replied" if summary.last_reply else "stopped", "muted")
    waited = now - call.at
    is_slow = call.status == "pending" and waited.total_seconds() > _SLOW_CALL_SECONDS
    slow = plain(f"{span(waited)} on ", "accent") * is_slow
    verb = plain(f"{call.tool} ", "muted") * (call.tool_kind != "shell")
    return slow + verb + call_text({"status": call.status, "summary": call.summary}, cells - width_of(slow + verb))
