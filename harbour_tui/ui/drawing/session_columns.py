"""The columns that every list of sessions shares."""

from collections.abc import Callable
from functools import cache

import polars as pl

from harbour_tui.fleets.schema import PLAIN
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import amount, amount_change, pct
from harbour_tui.ui.drawing.columns import Column, bar_column, count_column, figure, longest
from harbour_tui.ui.drawing.lines import Line, plain, text_of, width_of
from harbour_tui.ui.drawing.names import Row, gone_mark, moment, session_name
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.view import View

SEARCHED = ("title", "role", "ticket", "repo")
_LEAST_NAME_CELLS = 38  # on a small screen the spare columns go, so that a title can be told from the next


def short_names(sessions: pl.DataFrame) -> Callable[[Row, int], Line]:
    """Returns a function that names one of the sessions for a width, without a long start that its title shares."""
    shortener = cache(lambda: drop_shared_start(title_heading(title) for title in sessions["title"].to_list() if title))

    def name(row: Row, cells: int) -> Line:
        line = session_name(row)
        return plain(shortener()(text_of(line), cells)) if row["fleet"] == PLAIN and width_of(line) > cells else line

    return name


def name_column(sessions: pl.DataFrame, most: int = 100) -> Column:
    name, widest = short_names(sessions), longest(sessions["title"], 20, most) + 2
    least = min(widest, _LEAST_NAME_CELLS)
    return Column("session", lambda row, cells: gone_mark(row) + name(row, cells), least, widest, sort="title")


def varying_columns(sessions: pl.DataFrame, label: str, spare: int) -> list[Column]:
    """Returns a column for a label such as the repo, or none if every row has the same."""
    if len(values := set(sessions[label].to_list())) < 2:
        return []
    shorten = drop_shared_start(values)

    def cell(row: Row, cells: int) -> Line:
        return plain(shorten(row[label] or "", cells), "muted")

    return [Column(label, cell, longest(values, len(label), 12), longest(values, most=28), sort=label, spare=spare)]


def spend_column(view: View) -> Column:
    measure = view.query.measure
    return figure(measure, "spend", lambda row: amount(row["spend"], measure, row["unpriced_turns"]), least=8)


def orientation_column(spare: int = 0) -> Column:
    return figure("orientation", "upper_pct", lambda row: pct(row["upper_pct"]), spare=spare)


def started_column(view: View, spare: int) -> Column:
    return figure("started", "started", lambda row: moment(row["started"], view.query), least=12, spare=spare)


def past_columns(view: View, sessions: pl.DataFrame) -> list[Column]:
    """Returns the columns for sessions that have ended."""
    measure = view.query.measure
    could_save = figure("could save", "saving", lambda row: amount_change(row["saving"], measure).removeprefix("+"))
    return [
        name_column(sessions),
        *([could_save] if "saving" in sessions.columns else []),
        *varying_columns(sessions, "repo", spare=3),
        started_column(view, spare=2),
        count_column("turns", "turns", spare=4),
        spend_column(view),
        bar_column(sessions, "spend", 8, 40, spare=5),
        orientation_column(spare=1),
    ]
