"""The list of tickets, and the lines that head it and one ticket."""

import polars as pl

from harbour_tui.analysis.core.groups import NO_TICKET
from harbour_tui.analysis.core.measures import not_recorded, total
from harbour_tui.analysis.rereads.matrix import ReadMatrix
from harbour_tui.reports.bought import Bought
from harbour_tui.settings.query import Measure
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import UNKNOWN, amount, amount_in_words, counted, dollars, pct, total_dollars
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import (
    Line,
    as_many_as_fit,
    clip,
    flow,
    joined,
    keep_end,
    plain,
    ruled,
    width_of,
    wrap,
)
from harbour_tui.ui.drawing.names import Row, moment, ticket_name
from harbour_tui.ui.drawing.outcomes import bought_lines, outcome_word
from harbour_tui.ui.drawing.session_columns import refinding_column
from harbour_tui.ui.view import View

_SHORTEST_REPO = 5


def repeat_column(measure: Measure) -> Column:
    """What re-reads cost. It has the colour of their part of the bars."""

    def cell(row: Row, cells: int) -> Line:
        if row["repeat_spend"] == 0 and not row.get("repeats"):
            return plain(UNKNOWN, "faint")
        return plain(amount(row["repeat_spend"], measure), "repeat")

    title = "re-read $" if measure == "cost" else "re-reads"
    return Column(title, cell, len(title), right=True, sort="repeat_spend")


def spend_bar(rows: pl.DataFrame, column: str, spare: int) -> Column:
    """Its length is the row's spend, and it starts with the part that went on re-reads."""
    largest = rows.select(pl.col(column).max()).item()

    def cell(row: Row, cells: int) -> Line:
        whole = "".join(text for text, _ in bar(row[column], largest, cells))
        part = round((row["repeat_spend"] or 0) / row[column] * len(whole)) if whole else 0
        return [(whole[:part], "repeat"), (whole[part:], "amount")]

    return chart("", cell, 6, 60, spare=spare)


def _outcome_columns(tickets: pl.DataFrame) -> tuple[list[Column], list[Column]]:
    """Returns the one that goes before the cost, and those that go after it."""
    if "outcome" not in tickets.columns:
        return [], []

    def lines(row: Row, cells: int) -> Line:
        return plain(f"{row['lines_landed']:,}") if row["lines_landed"] else plain(UNKNOWN, "faint")

    def after(row: Row, cells: int) -> Line:
        return plain(UNKNOWN, "faint") if row["after_pr_cost"] is None else plain(dollars(row["after_pr_cost"]))

    figures = [
        Column("lines", lines, 6, right=True, sort="lines_landed"),
        Column("after PR", after, 8, right=True, sort="after_pr_cost"),
    ]
    outcome = Column("outcome", lambda row, _: outcome_word(row["outcome"]), 9, sort="outcome")
    return [outcome], [column for column in figures if column.sort and tickets[column.sort].count()]


def ticket_columns(view: View, tickets: pl.DataFrame) -> list[Column]:
    measure = view.query.measure
    branches = tickets.filter(kind="branch")["key"]
    ids = longest(tickets.filter(kind="ticket")["key"], most=12)
    several_people = tickets["people"].explode().drop_nulls().n_unique() > 1

    def name(row: Row, cells: int) -> Line:
        if row["kind"] == NO_TICKET:
            shown = ticket_name(row["key"], view)
            return ruled([("── ", "faint"), *plain(shown if len(shown) + 3 <= cells else NO_TICKET, "muted")], cells)
        if row["kind"] == "ticket":
            about = topic(row["title"] or "").removeprefix(f"{row['key']} ")
            return plain(row["key"].ljust(ids), "bold") + plain(f" {about}", "muted")
        repo, _, branch = row["key"].partition("@")
        if len(row["key"]) > cells and "/" in branch:
            branch = f"…/{branch.partition('/')[2]}"  # its start is usually its author's name
        lead = clip(plain(repo, "muted"), max(_SHORTEST_REPO, cells - len(branch) - 1))
        return lead + plain("@", "muted") + plain(branch)

    def people(row: Row, cells: int) -> Line:
        first, *others = row["people"] or [""]
        more = plain(f" +{len(others)}", "muted") * bool(others)
        return plain(keep_end(first, cells - width_of(more))) + more

    who = Column("who", people, longest(tickets["people"].explode(), 3, 12) + 3, spare=2)
    repeats = [
        figure("repeat rate", "repeat_read_pct", lambda row: pct(row["repeat_read_pct"]), spare=4),
        refinding_column(spare=6),
    ]
    outcome, bought = _outcome_columns(tickets)
    return [
        Column("ticket, or repo@branch" if len(branches) else "ticket", name, 24, 56, sort="key"),
        *outcome,
        *[who] * several_people,
        figure("sessions", "sessions", lambda row: f"{row['sessions']:,}", spare=3),
        figure(measure, measure, lambda row: amount(row[measure], measure, row["unpriced_turns"]), least=7),
        *bought,
        spend_bar(tickets, measure, spare=1),
        repeat_column(view.query.measure),
        *(repeats if tickets["repeat_pairs"].sum() else ()),
        figure("last active", "last_active", lambda row: moment(row["last_active"], view.query), least=12, spare=5),
    ]


def list_summary(view: View, tickets: pl.DataFrame, whole: Row, bought: Bought, width: int, height: int) -> list[Line]:
    measure = view.query.measure

    def part(kind: str, one: str, several: str) -> Line:
        rows = tickets.filter(kind=kind)
        words = (one if rows.height == 1 else several).format(rows.height)
        spend = amount(rows.select(total(measure)).item(), measure)
        return [(spend, ""), (f" {words}", "muted")] * bool(rows.height)

    spent = _total(view, whole[measure], not_recorded(whole), whole["unpriced_turns"])
    real, branches = part("ticket", "on 1 ticket", "on {:,} tickets"), part("branch", "on 1 branch", "on {:,} branches")
    none = part(NO_TICKET, "with no ticket", "with no ticket")
    head = joined([spent, real, branches, none])
    if width_of(head) > width:
        head = as_many_as_fit([spent[:1], *filter(None, (real, branches, none))], width)
    where = "ticket or branch" if branches else "ticket"
    if tickets.filter(kind=NO_TICKET)["repeat_spend"].sum():
        where = "ticket, branch or repo" if branches else "ticket or repo"
    outcomes = bought_lines(bought.figures, width, is_whole=False) if bought.figures else []
    return [head, *outcomes, *_rereads(view, whole["repeat_spend"], whole[measure], where, width)]


def ticket_summary(view: View, ticket: str, read: ReadMatrix, is_wider: bool, width: int, height: int) -> list[Line]:
    spend = read.total("spend")
    where = "repo" if ticket in view.dataset.no_tickets else "branch" if "@" in ticket else "ticket"
    parts = [
        plain(ticket_name(ticket, view), "accent bold"),
        plain("whole ticket", "muted") * is_wider,
        _total(view, spend, read.total("not_recorded"), int(read.sessions["unpriced_turns"].sum())),
        plain(counted(read.sessions.height, "session")),
    ]
    return [*flow(parts, width), *_rereads(view, read.total("repeat_spend"), spend, where, width)]


def _total(view: View, spend: float | None, unrecorded: float | None, unpriced_turns: int) -> Line:
    figure = amount_in_words(spend, view.query.measure, unpriced_turns)
    more = total_dollars(spend, unrecorded).partition(" ")[2] if view.query.measure == "cost" else ""
    return [(figure, "bold"), (f" {more}" * bool(more), "muted")]


def _rereads(view: View, repeated: float | None, spend: float | None, where: str, width: int) -> list[Line]:
    glosses = (f"what an earlier session on the {where} had read", f"already read on the {where}")
    if repeated == 0:
        return wrap([("No re-reads", ""), (f" ({glosses[0]})", "muted")], width)
    cost = amount_in_words(repeated, view.query.measure)
    share = f" ({pct(100 * repeated / spend)})" if repeated and spend else ""
    lines = [
        wrap([(cost, "repeat bold"), (f"{share} to carry re-reads", ""), (f": {gloss}", "muted")], width)
        for gloss in glosses
    ]
    return min(lines, key=len)
