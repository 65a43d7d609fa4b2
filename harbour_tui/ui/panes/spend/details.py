"""The boxes under the Spend pane's table: the selected row's breakdown, and every row over time."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from harbour_tui.analysis.spend.breakdown import GroupsOverTime
from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing.charts import bar_list
from harbour_tui.ui.drawing.legend import REST, Legend
from harbour_tui.ui.drawing.lines import Line, beside, plain
from harbour_tui.ui.drawing.time_chart import time_chart
from harbour_tui.ui.panes.spend.columns import row_namer
from harbour_tui.ui.panes.spend.groups import group_name
from harbour_tui.ui.view import View

STEP_NAMES = {"1h": "hour", "1d": "day", "1w": "week", "1mo": "month"}
_GAP = 3
_BESIDE_NAME = 14  # the cells that a figure and the shortest bar take


def breakdown_lists(view: View, parts: Mapping[str, pl.DataFrame], width: int, height: int) -> list[Line]:
    """Returns a list of bars for each group, side by side."""
    cells = (width + _GAP) // max(1, len(parts)) - _GAP
    lines: list[Line] = []
    for by, rows in reversed(list(parts.items())):
        name = row_namer(view, by, rows.head(height))
        names = [name(row, cells - _BESIDE_NAME) for row in rows.head(height).to_dicts()]
        names += [[]] * (rows.height - len(names))  # these are only added up
        listed = list(zip(names, rows["spend"].to_list(), rows["unpriced_turns"].to_list(), strict=True))
        bars = bar_list(listed, view.query.measure, cells, height - 1)
        lines = beside([plain(f"by {group_name(by)}", "muted"), *bars], cells + _GAP, lines)
    return lines


def spend_chart(view: View, over_time: GroupsOverTime, legend: Legend | None, width: int, height: int) -> list[Line]:
    """Returns the chart, which is of one colour if there is no legend."""
    empty = legend.fold({}) if legend else {"amount": 0.0}
    stacks = {start: dict(empty) for start in over_time.starts}
    paint = pl.col("key").replace_strict(legend.paints, default=REST) if legend else pl.lit("amount")
    for start, name, spend in over_time.spend.group_by("start", paint=paint).agg(pl.sum("spend")).rows():
        stacks[start][name] = spend
    return time_chart(stacks, partial(amount, measure=view.query.measure), width, height)
