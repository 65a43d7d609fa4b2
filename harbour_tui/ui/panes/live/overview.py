"""What the range has cost, for Live's top line and its chart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from harbour_tui.analysis.live import totals
from harbour_tui.analysis.live.sessions import sessions_in_range
from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.analysis.spend.quota import current_windows
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.live import spend_chart
from harbour_tui.ui.panes.live.rows import ROOMY
from harbour_tui.ui.view import View

_QUOTA_WORTH_A_LINE = 50  # per cent, on a small screen


@dataclass(frozen=True, eq=False)
class RangeOverview:
    totals: Row
    spent: SpendOverTime
    breakdowns: dict[str, pl.DataFrame]
    sessions: pl.DataFrame
    quotas: Sequence[Row]


def range_overview(view: View, width: int) -> RangeOverview:
    dataset, query = view.dataset, view.query
    figures, splits, sessions = view.once("live range", partial(_sums, view))
    breakdowns = spend_chart.fitting_breakdowns(splits, query.measure, width)
    projection = totals.spend_projection(dataset, figures["spend"], query)
    least_used = 0 if width >= ROOMY else _QUOTA_WORTH_A_LINE
    return RangeOverview(
        {**figures, **projection, "is_partial": bool(dataset.left_out_note)},
        totals.spend_over_time(dataset, query, max(8, spend_chart.bars_width(width, len(breakdowns)))),
        breakdowns,
        sessions,
        [row for row in current_windows(dataset, query) if row["used_pct"] >= least_used or row["runs_out_at"]],
    )


def _sums(view: View) -> tuple[Row, dict[str, pl.DataFrame], pl.DataFrame]:
    """Returns what does not move with the clock: the range's totals, its splits and its sessions."""
    dataset, query = view.dataset, view.query
    spent = view.once_in_any_measure("spent", partial(totals.spent_in_range, dataset, query))
    splits = {by: totals.spend_by(dataset, spent, replace(query, by=by)) for by in ("person", view.group, "model")}
    return totals.range_totals(spent, query), splits, sessions_in_range(dataset, spent, query)
