"""The Live pane's top line: how many sessions need a person, and what the range has cost."""

from collections.abc import Sequence

from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.reports.status import headline_cost
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount, dollars, short
from harbour_tui.ui.drawing.charts import sparkline
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, joined, plain, spread, width_of
from harbour_tui.ui.drawing.names import Row

_CENT = 0.01
_GAP = 2
_LONG_CHART, _SHORT_CHART = 24, 8


def top_line(
    counts: Sequence[Line], range_name: str, totals: Row, spent: SpendOverTime, measure: Measure, width: int
) -> Line:
    """The last counts give way to the total, and the words about the total to the counts."""
    brief, full = (_total(range_name, totals, measure, in_full) for in_full in (False, True))
    left = as_many_as_fit(counts, max(width_of(counts[0]), width - width_of(brief) - _GAP))
    pace: Line = []
    if last_hour := totals["last_hour"]:
        pace = [(amount(last_hour, measure, totals["unpriced_turns"]), ""), (" an hour", "muted")]
    long_chart, short_chart = _chart(spent, _LONG_CHART), _chart(spent, _SHORT_CHART)
    choices = (
        (full, long_chart, pace),
        (full, short_chart, pace),
        (brief, short_chart, pace),
        (brief, short_chart),
        (brief,),
    )
    for parts in choices:
        if width_of(left) + _GAP + width_of(right := joined(parts, (" ", ""))) <= width:
            return spread(left, right, width)
    return left


def _total(range_name: str, totals: Row, measure: Measure, in_full: bool) -> Line:
    line = plain(f"{range_name[0].upper()}{range_name[1:]} ")
    if measure != "cost":
        line += [(short(totals[measure]), "accent bold"), (f" {measure} · ", "muted")]
    line += plain(headline_cost(totals, totals["is_partial"]), "accent bold")
    if not in_full:
        return line
    missing = f" + about {dollars(totals['not_recorded'])} not recorded" if totals["not_recorded"] >= _CENT else ""
    return line + plain(f" list price{missing}", "muted")


def _chart(spent: SpendOverTime, most_cells: int) -> Line:
    """Every cell holds the same number of steps, counted back from the last."""
    steps_a_cell = -(-spent.count // most_cells)
    sizes = [0.0] * -(-spent.count // steps_a_cell)
    for _, step, spend in spent.spend.rows():
        if 0 <= step < spent.count:
            sizes[(spent.count - 1 - step) // steps_a_cell] += spend or 0
    return sparkline(sizes[::-1], max(sizes)) if any(sizes) else []
