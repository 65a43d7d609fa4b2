"""The columns of the list of tickets, and of one ticket's sessions."""

from collections import Counter

import polars as pl

from harbour_tui.analysis.core.groups import NO_TICKET
from harbour_tui.settings.query import Measure
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import amount, dollars
from harbour_tui.ui.drawing.columns import Column, bar_column, count_column, figure, longest
from harbour_tui.ui.drawing.lines import Line, keep_end, plain, ruled, width_of
from harbour_tui.ui.drawing.names import Row, gone_mark, moment, ticket_name
from harbour_tui.ui.drawing.outcomes import outcome_word
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.view import View

OUTCOME_COLUMNS = ("outcome", "lines_landed", "after_pr_cost")  # which need a checkout
_HALF_A_CENT = 0.005
_NEARLY_ALL = 0.8


def reread_column(measure: Measure, name: str = "repeat_spend") -> Column:
    """Returns the column of what re-reads cost, which is empty where that is next to nothing."""

    def cell(row: Row, cells: int) -> Line:
        is_slight = row[name] is not None and row[name] < _HALF_A_CENT
        return [] if is_slight else plain(amount(row[name], measure), "repeat")

    return Column("re-reads", cell, 8, right=True, sort=name)


def ticket_columns(view: View, tickets: pl.DataFrame) -> list[Column]:
    measure = view.query.measure
    id_cells = longest(tickets.filter(kind="ticket")["key"], most=12)
    shorten = drop_shared_start(_in_main_repo(tickets.filter(kind="branch")["key"].to_list()))

    def name(row: Row, cells: int) -> Line:
        if row["kind"] == NO_TICKET:
            shown = ticket_name(row["key"], view)
            return ruled([("── ", "faint"), *plain(shown if len(shown) + 3 <= cells else NO_TICKET, "muted")], cells)
        if row["kind"] == "branch":
            return plain(shorten(row["key"], cells))
        about = title_heading(row["title"] or "").removeprefix(f"{row['key']} ")
        return plain(row["key"].ljust(id_cells), "bold") + plain(f" {about}")

    def people(row: Row, cells: int) -> Line:
        first, *others = row["people"] or [""]
        more = plain(f" +{len(others)}", "muted") if others else []
        return plain(keep_end(first, cells - width_of(more)), "muted") + more

    def lines(row: Row) -> str:
        return f"{row['lines_landed']:,}" if row["lines_landed"] else ""

    def since_pull_request(row: Row) -> str:
        return "" if row["after_pr_cost"] is None else dollars(row["after_pr_cost"])

    everyone = tickets["people"].explode().drop_nulls()
    columns = [
        Column("ticket or branch", name, 36, 60, sort="key"),
        Column("outcome", lambda row, _: outcome_word(row["outcome"]), 9, sort="outcome"),
        *_spend_columns(tickets, measure, measure),
        count_column("sessions", "sessions", spare=2),
        *([Column("who", people, longest(everyone, 3, 12) + 3, spare=3)] if everyone.n_unique() > 1 else []),
        figure("lines landed", "lines_landed", lines, spare=4),
        figure("since PR opened", "after_pr_cost", since_pull_request, spare=5),
        figure("last active", "last_active", lambda row: moment(row["last_active"], view.query), least=12, spare=6),
    ]
    unknown = [name for name in OUTCOME_COLUMNS if name not in tickets.columns or not tickets[name].count()]
    return [column for column in columns if column.sort not in unknown]


def session_columns(view: View, sessions: pl.DataFrame) -> list[Column]:
    def title(row: Row, cells: int) -> Line:
        return gone_mark(row) + plain(title_heading(row["title"] or "") or row["session"][:8])

    return [
        figure("#", "number", lambda row: str(row["number"]), least=len(str(sessions.height))),
        Column("who", lambda row, _: row["who"], longest(sessions["who"], 3, 20), sort="who"),
        Column("session", title, 12, longest(sessions["title"], 8, 70) + 2, sort="title"),
        *_spend_columns(sessions, "spend", view.query.measure),
        count_column("turns", "turns", spare=3),
        figure("joined", "joined", lambda row: moment(row["joined"], view.query), least=12, spare=2),
    ]


def _in_main_repo(branches: list[str]) -> list[str]:
    """Returns those of the repo that nearly all of them are in, so that only the others' repos are named."""
    repos = Counter(branch.partition("@")[0] for branch in branches)
    least = _NEARLY_ALL * len(branches)
    return [branch for branch in branches if repos[branch.partition("@")[0]] >= least] or branches


def _spend_columns(rows: pl.DataFrame, name: str, measure: Measure) -> list[Column]:
    """Returns a row's spend, its bar, and the part of it that went on re-reads."""
    return [
        figure(measure, name, lambda row: amount(row[name], measure, row["unpriced_turns"]), least=7),
        bar_column(rows, name, 8, 24, spare=1),
        reread_column(measure),
    ]
