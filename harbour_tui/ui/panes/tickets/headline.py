"""What all the work, or one ticket, cost and what came of it, in words."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.groups import NO_TICKET
from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.outcomes.figures import outcome_figures
from harbour_tui.reports.outcomes import OutcomeTotals
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount, amount_in_words, counted, dollars, pct
from harbour_tui.ui.drawing.lines import Line, adding_up, as_many_as_fit, clip, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, day_or_time, ticket_name
from harbour_tui.ui.drawing.outcomes import cost_by_outcome, outcome_and_time, pull_request, unknown_lines
from harbour_tui.ui.panes.tickets.matrix import Matrix
from harbour_tui.ui.view import View

_SURVIVAL = timedelta(days=30)
_SHORTEST_NAME, _LONGEST_SUBJECT = 20, 50  # cells
_KINDS = {
    "ticket": ("on 1 ticket", "on {:,} tickets"),
    "branch": ("on 1 branch", "on {:,} branches"),
    NO_TICKET: ("with no ticket", "with no ticket"),
}


class TicketOutcome(NamedTuple):
    """Holds what came of the whole of a ticket, whatever the range."""

    figures: Row
    piece: Row | None  # None for the sessions that have no ticket, which are a piece each


def outcome_of(view: View, ticket: str) -> TicketOutcome | None:
    """Returns what came of a ticket, or None if git has not told."""
    dataset = view.dataset
    if not dataset.history.has_outcomes:
        return None
    whole = Selection(dataset, view.query, dataset.sessions).within("ticket", ticket)
    piece = next(dataset.outcomes.pieces.filter(piece=ticket).iter_rows(named=True), None)
    return TicketOutcome(outcome_figures(whole).row(-1, named=True), piece)


def list_headline(
    tickets: pl.DataFrame, whole: Row, outcomes: OutcomeTotals, measure: Measure, width: int, height: int
) -> list[Line]:
    """Returns the total by outcome, or by kind of work where no outcome is known, and what re-reads cost."""
    lead = plain(amount_in_words(whole[measure], measure, whole["unpriced_turns"]), "bold") + plain(" spent")
    if outcomes.figures and outcomes.figures["unknown_cost"] != outcomes.figures["cost"]:
        parts = adding_up(cost_by_outcome(outcomes.figures).values(), "cost", width - width_of(lead) - 3)
    else:
        parts = adding_up(list(_spend_by_kind(tickets, measure)), measure, width - width_of(lead) - 3)
    rereads = _rereads(whole["repeat_spend"], whole[measure], measure, width)
    return [clip(joined([lead, parts]), width), rereads, *unknown_lines(outcomes, width)]


def ticket_headline(view: View, matrix: Matrix, outcome: TicketOutcome | None, width: int, height: int) -> list[Line]:
    """Returns what one ticket cost and what came of it, then its history, and then what its re-reads cost."""
    query, read, piece = view.query, matrix.read, outcome.piece if outcome else None
    spend = read.total("spend")
    lead = plain(amount_in_words(spend, query.measure, int(read.sessions["unpriced_turns"].sum())), "bold")
    lead += plain(" on the whole ticket " if matrix.is_wider else " on ")
    result = [outcome_and_time(piece, query), _lines_landed(piece, query)] if piece else []
    if outcome and not piece:
        result = [adding_up(cost_by_outcome(outcome.figures).values(), "cost", width // 2)]
    room = max(_SHORTEST_NAME, width - width_of(joined([lead, *result])))
    name = clip(plain(ticket_name(matrix.ticket, view), "bold"), room)
    started = min(session["joined"] for session in matrix.sessions)
    history = [plain(f"{counted(len(matrix.sessions), 'session')} from {day_or_time(started, query)}")]
    if outcome and piece:
        history += _history(piece, outcome.figures["after_pr_cost"], query)
    return [
        as_many_as_fit([lead + name, *filter(None, result)], width),
        as_many_as_fit(history, width),
        _rereads(read.total("repeat_spend"), spend, query.measure, width),
    ]


def _spend_by_kind(tickets: pl.DataFrame, measure: Measure) -> Iterator[tuple[Line, float]]:
    for kind, (one, several) in _KINDS.items():
        if (rows := tickets.filter(kind=kind)).height:
            spend, words = rows.select(total(measure)).item(), one if rows.height == 1 else several.format(rows.height)
            yield plain(f"{amount(spend, measure)} {words}"), spend or 0


def _rereads(repeated: float | None, spend: float | None, measure: Measure, width: int) -> Line:
    if repeated == 0:
        return clip(plain("No re-reads of what an earlier session had already read", "muted"), width)
    share = f" ({pct(100 * repeated / spend)})" if repeated and spend else ""
    words = f"{share} on re-reads: carrying text that an earlier session had read"
    return clip([(amount_in_words(repeated, measure), "repeat"), (words, "")], width)


def _history(piece: Row, since_opened: float | None, query: Query) -> list[Line]:
    parts = [plain(counted(piece["commits"], "commit"))] if piece["commits"] else []
    if request := pull_request(piece):
        spent = "" if since_opened is None else f"{dollars(since_opened)} since "
        opened = f" opened {day_or_time(piece['opened'], query)}" if piece["opened"] else ""
        parts.append(plain(spent) + request + plain(opened))
    if subject := piece["replaced_subject"]:
        quoted = clip(plain(subject, "muted"), _LONGEST_SUBJECT)
        parts.append([("most lost lines were replaced by “", "muted"), *quoted, ("”", "muted")])
    return parts


def _lines_landed(piece: Row, query: Query) -> Line:
    if not piece["lines_landed"]:
        return []
    size = counted(piece["lines_landed"], "line")
    if piece["surviving_pct"] is None:
        return plain(size)
    is_settled = piece["merged"] and query.now - piece["merged"] > _SURVIVAL
    return plain(f"{size}, {pct(piece['surviving_pct'])} {'left after 30 days' if is_settled else 'still there'}")
