"""A ticket's life in a line: from its first session to its merge, and what is left of it."""

from datetime import timedelta
from typing import NamedTuple

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.outcomes.figures import outcome_figures
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollars, pct
from harbour_tui.ui.drawing.lines import Line, clip, flow, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, day_or_time
from harbour_tui.ui.drawing.outcomes import bought_lines, piece_end, pull_request
from harbour_tui.ui.view import View

_SURVIVAL = timedelta(days=30)
_SHORTEST_SUBJECT = 40


class Life(NamedTuple):
    """The whole ticket, whatever the range."""

    figures: Row
    piece: Row | None  # None for the sessions that have no ticket, which are a piece each


def life_of(view: View, ticket: str) -> Life | None:
    dataset = view.dataset
    if not dataset.history.has_outcomes:
        return None
    whole = Selection(dataset, view.query, dataset.sessions).within("ticket", ticket)
    piece = next(dataset.pieces.filter(piece=ticket).iter_rows(named=True), None)
    return Life(outcome_figures(whole).row(-1, named=True), piece)


def life_lines(life: Life, query: Query, width: int, height: int) -> list[Line]:
    if not (piece := life.piece):
        return bought_lines(life.figures, width, is_whole=False)
    opened = plain(f" opened {day_or_time(piece['opened'], query)}") if piece["pr"] and piece["opened"] else []
    parts = [
        plain(f"{counted(piece['sessions'], 'session')} from {day_or_time(piece['started'], query)}"),
        plain(counted(piece["commits"], "commit")) if piece["commits"] else None,
        pull_request(piece) + opened,
        _around_pull_request(life.figures),
        piece_end(piece, query),
        _left(piece, query),
    ]
    lines = flow(parts, width)
    room = width - width_of(lines[-1]) - 3
    if piece["replaced_subject"] and room >= _SHORTEST_SUBJECT:
        replaced = plain(f"most of the rest replaced by “{piece['replaced_subject']}”", "muted")
        lines[-1] = joined([lines[-1], clip(replaced, room)])
    return lines


def _around_pull_request(figures: Row) -> Line:
    if (after := figures["after_pr_cost"]) is None or figures["cost"] is None:
        return []
    return plain(f"{dollars(max(0, figures['cost'] - after))} before, ") + plain(f"{dollars(after)} after", "bold")


def _left(piece: Row, query: Query) -> Line:
    if not piece["lines_landed"]:
        return []
    size = counted(piece["lines_landed"], "line")
    if piece["surviving_pct"] is None:
        return plain(size)
    is_settled = piece["merged"] and query.now - piece["merged"] > _SURVIVAL
    return plain(f"{size}, {pct(piece['surviving_pct'])} {'left after 30 days' if is_settled else 'still there'}")
