"""A ticket's sessions, by the numbers that head the matrix's columns."""

from datetime import datetime

import polars as pl

from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.query import Query
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing.columns import Column, figure, longest
from harbour_tui.ui.drawing.lines import Line, fit, plain, width_of
from harbour_tui.ui.drawing.names import Row, day_or_time, gone_mark, moment
from harbour_tui.ui.panes.tickets.drawing import repeat_column, spend_bar
from harbour_tui.ui.view import View

_GAP, _LINES = 2, 3


def with_who(sessions: pl.DataFrame) -> pl.DataFrame:
    """A fleet's session goes by its role, and any other by its person."""
    who = pl.when(pl.col("fleet") == PLAIN).then(pl.coalesce("person", pl.col("session").str.head(8))).otherwise("role")
    return sessions.with_columns(who=who, key="session")


def session_columns(view: View, sessions: pl.DataFrame) -> list[Column]:
    measure = view.query.measure

    def title(row: Row, cells: int) -> Line:
        return gone_mark(row) + plain(topic(row["title"] or "") or row["session"][:8])

    return [
        figure("#", "number", lambda row: str(row["number"]), least=len(str(sessions.height))),
        Column("who", lambda row, _: row["who"], longest(sessions["who"], 3, 20), sort="who"),
        figure("joined", "joined", lambda row: moment(row["joined"], view.query), least=12),
        Column("session", title, 12, longest(sessions["title"], 8, 70) + 2, sort="title"),
        figure("turns", "turns", lambda row: f"{row['turns']:,}", spare=3),
        figure("reads", "reads", lambda row: f"{row['reads']:,}", spare=2),
        figure(measure, "spend", lambda row: amount(row["spend"], measure, row["unpriced_turns"]), least=7),
        repeat_column(view.query.measure),
        spend_bar(sessions, "spend", spare=1),
    ]


def session_key(
    view: View, sessions: list[Row], in_sight: range, selected: int | None, width: int, height: int
) -> list[Line]:
    """Who, when and how much for the numbers in sight: as many as three lines hold, with the selected one."""
    for with_time in (True, False):
        entries = [_entry(view, sessions[at], at == selected, with_time) for at in in_sight]
        across = max(1, (width + _GAP) // (max(map(width_of, entries)) + _GAP))
        if len(entries) <= _LINES * across:
            break
    room, cells = _LINES * across, (width + _GAP) // across
    first = 0 if selected is None else max(0, selected - in_sight.start - room + 1)
    page = [fit(entry, cells) for entry in entries[first : first + room]]
    return [[span for entry in page[at : at + across] for span in entry] for at in range(0, len(page), across)]


def _entry(view: View, session: Row, selected: bool, with_time: bool) -> Line:
    spend = amount(session["spend"], view.query.measure, session["unpriced_turns"])
    when = (moment if with_time else day_or_time)(session["joined"], view.query)
    return [
        (f"{session['number']}", "accent bold" if selected else "bold"),
        *plain(f" {session['who']}", "accent" * selected),
        (f" {when} ", "muted"),
        (spend, ""),
    ]


def at_moment(at: datetime, query: Query) -> str:
    said = moment(at, query)
    return f"{'on' if ' ' in said else 'at'} {said}"
