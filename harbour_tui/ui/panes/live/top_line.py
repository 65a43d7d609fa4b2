"""The Live pane's top line: how many sessions need a person, and what the range has cost."""

from collections.abc import Sequence

from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.reports.status import headline_cost
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount, short
from harbour_tui.ui.drawing.charts import sparkline
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, joined, plain, spread, width_of
from harbour_tui.ui.panes.live.overview import RangeOverview

_GAP = 2
_CHART_CELLS = 24


def top_line(counts: Sequence[Line], range_name: str, overview: RangeOverview, measure: Measure, width: int) -> Line:
    """Returns the counts and the total. Where room is short, the chart goes, then the pace and the last counts."""
    totals = overview.totals
    total = plain(f"{range_name[0].upper()}{range_name[1:]} ")
    if measure != "cost":
        total += [(short(totals[measure]), "accent bold"), (f" {measure} · ", "muted")]
    total += plain(headline_cost(totals, totals["is_partial"]), "accent bold")
    left = as_many_as_fit(counts, max(width_of(counts[0]), width - width_of(total) - _GAP))
    pace: Line = []
    if last_hour := totals["last_hour"]:
        pace = [(amount(last_hour, measure, totals["unpriced_turns"]), ""), (" last hour", "muted")]
    for right in (joined([total, _chart(overview.spent), pace], ("  ", "")), joined([total, pace]), total):
        if width_of(left) + _GAP + width_of(right) <= width:
            return spread(left, right, width)
    return left


def _chart(spent: SpendOverTime) -> Line:
    """Returns a sparkline in which every cell holds the same number of steps, counted back from the last."""
    steps_a_cell = -(-spent.count // _CHART_CELLS)
    sizes = [0.0] * -(-spent.count // steps_a_cell)
    for _, step, spend in spent.spend.rows():
        if 0 <= step < spent.count:
            sizes[(spent.count - 1 - step) // steps_a_cell] += spend or 0
    return sparkline(sizes[::-1], max(sizes)) if any(sizes) else []
