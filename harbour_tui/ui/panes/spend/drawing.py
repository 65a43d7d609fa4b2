"""The Spend pane's table, and the boxes under it: the selected row's breakdown, and every row over time."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import partial

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.turn_labels import ACTIVITY_WORDS
from harbour_tui.analysis.spend.breakdown import GroupsOverTime
from harbour_tui.reports.outcomes import OUTCOME_WORDS
from harbour_tui.settings.query import PERIODS
from harbour_tui.text.display import model_name, title_heading
from harbour_tui.text.numbers import amount, amount_change, pct
from harbour_tui.ui.drawing.charts import bar, bar_list, sparkline, time_chart
from harbour_tui.ui.drawing.columns import Column, chart, count_column, figure
from harbour_tui.ui.drawing.legend import REST, Legend
from harbour_tui.ui.drawing.lines import Line, beside, fit, plain, text_of, width_of
from harbour_tui.ui.drawing.names import Row, session_name, ticket_name
from harbour_tui.ui.drawing.outcomes import outcome_word
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.panes.spend.groups import group_name
from harbour_tui.ui.view import View

_MEASURED_ROWS = 60  # for the width of the names, and for the start that they share
_WIDEST_NAME = 60
_LEAST_DAYS, _MOST_DAYS = 3, 31
_HEADROOM = 4 / 3  # keeps a sparkline clear of the row above
STEP_NAMES = {"1h": "hour", "1d": "day", "1w": "week", "1mo": "month"}
_GAP = 3
_BESIDE_NAME = 14  # the cells that a figure and the shortest bar take


def row_name(view: View, by: str, row: Row) -> Line:
    key = row["key"]
    if key == ALL:
        return plain(ALL, "bold")
    if by == "session":
        return session_name(row)
    if by == "outcome":
        return outcome_word(key)
    if by == "activity":
        return plain(ACTIVITY_WORDS[key])
    if by == "day":
        return [(key, ""), (f" {date.fromisoformat(key):%a}", "muted")]
    if by == "model":
        return plain(model_name(key))
    return plain(ticket_name(key, view) if by == "ticket" else key)


def row_namer(view: View, by: str, rows: pl.DataFrame) -> Callable[[Row, int], Line]:
    """Returns a function that names a row in a width, without the start that it shares with the given rows."""
    shorten = drop_shared_start(text_of(row_name(view, by, row)) for row in rows.to_dicts())

    def name(row: Row, cells: int) -> Line:
        line = row_name(view, by, row)
        shorter = shorten(text_of(line), cells)
        return line if shorter == text_of(line) else plain(shorter)

    return name


def legend_line(view: View, by: str, rows: pl.DataFrame, legend: Legend, cells: int) -> Line:
    coloured = rows.filter(pl.col("key").is_in(list(legend.paints)))
    name, room = row_namer(view, by, coloured), cells // (coloured.height + 1)
    names = {row["key"]: text_of(name(row, room)) for row in coloured.to_dicts()}
    return legend.line(cells, names.__getitem__, for_areas=True)


def table_columns(view: View, by: str, rows: pl.DataFrame, legend: Legend | None) -> list[Column]:
    measure, groups = view.query.measure, rows.filter(pl.col("key") != ALL)
    largest = groups.select(pl.max("spend")).item()

    def spend_bar(row: Row, cells: int) -> Line:
        paint = legend.paint(row["key"]) if legend else "amount"
        return [] if row["key"] == ALL else bar(row["spend"], largest, cells, paint)

    def change(row: Row) -> str:
        if row["change"] is None or row["spend"] == row["before"]:
            return ""
        return amount_change(row["change"], measure) if row["before"] else "new"

    def muted(title: str, name: str, least: int, most: int, spare: int) -> Column:
        return Column(
            title, lambda row, _: plain(title_heading(row[name] or ""), "muted"), least, most, sort=name, spare=spare
        )

    columns = [_name_column(view, by, rows)]
    if by == "session" and groups["person"].n_unique() > 1:
        columns.append(muted("person", "person", 7, 14, spare=1))
    elif by != "session" and "title" in rows.columns:
        columns.append(muted("main session", "title", 24, 56, spare=5))
    columns += [
        figure(measure, "spend", lambda row: amount(row["spend"], measure, row["unpriced_turns"]), least=7),
        chart("", spend_bar, 8),
        figure("share", "share_pct", lambda row: pct(row["share_pct"])),
    ]
    if by not in (*PERIODS, "session") and rows["change"].count():
        columns.append(figure("vs before", "change", change, spare=1))
    if by != "session":
        columns.append(count_column("sessions", "sessions", spare=4))
    if by not in PERIODS and rows.height and (days := len(rows["by_day"][0])) >= _LEAST_DAYS:
        columns.append(Column("by day", _by_day, max(6, min(days, _MOST_DAYS)), spare=6))
    return columns


def _name_column(view: View, by: str, rows: pl.DataFrame) -> Column:
    measured = rows.head(_MEASURED_ROWS)
    name, meanings = row_namer(view, by, measured), OUTCOME_WORDS if by == "outcome" else {}

    def cell(row: Row, cells: int) -> Line:
        if meaning := meanings.get(row["key"]):
            return [*fit(name(row, cells), 10), (meaning, "muted")]
        return name(row, cells)

    heading = "turns that ran the command" if by == "command" else group_name(by)
    widest = max([len(heading), *(width_of(cell(row, _WIDEST_NAME)) for row in measured.to_dicts())])
    return Column(heading, cell, widest if meanings else min(widest, 36), min(widest, _WIDEST_NAME), sort="key")


def _by_day(row: Row, cells: int) -> Line:
    """Returns a sparkline. Where there are more days than cells, each cell is the mean of a few."""
    days = row["by_day"]
    runs = min(cells, len(days))
    chunks = [days[run * len(days) // runs : (run + 1) * len(days) // runs] for run in range(runs)]
    means = [sum(chunk) / len(chunk) for chunk in chunks]
    return sparkline(means, _HEADROOM * max(means))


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
