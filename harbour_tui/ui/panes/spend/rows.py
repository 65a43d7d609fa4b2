"""The Spend pane's table: a row for each key of a group."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.turn_labels import ACTIVITIES, ACTIVITY_WORDS
from harbour_tui.reports.bought import OUTCOME_WORDS
from harbour_tui.settings.query import PERIODS, Measure
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import amount, pct
from harbour_tui.ui.drawing.charts import sparkline, stacked_bar
from harbour_tui.ui.drawing.columns import Column, chart, figure
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, fit, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, session_name, ticket_name
from harbour_tui.ui.drawing.outcomes import outcome_word
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.spend.groups import GROUPS, group_name
from harbour_tui.ui.view import View

_MEASURED = 60  # rows, for the width of the names
_LEAST_DAYS, _MOST_DAYS = 3, 31


def signed(change: float, measure: Measure) -> str:
    return ("-" if change < 0 else "+") + amount(abs(change), measure)


def change_ink(change: float) -> str:
    return "up" if change > 0 else "down"


def key_name(by: str, row: Row, view: View) -> Line:
    key = row["key"]
    if key == ALL:
        return plain(ALL, "bold")
    if by == "session":
        return session_name(row)
    if by == "activity":
        return [(f"{key:<9}", ""), (ACTIVITY_WORDS[key], "muted")]
    if by == "outcome":
        return [*fit(outcome_word(key), 11), (OUTCOME_WORDS[key], "muted")]
    if by == "day":
        return [(key, ""), (f" {date.fromisoformat(key):%a}", "muted")]
    return plain(ticket_name(key, view) if by == "ticket" else key)


def columns(view: View, by: str, rows: pl.DataFrame) -> list[Column]:
    measure, groups = view.query.measure, rows.filter(pl.col("key") != ALL)
    largest = groups.select(pl.max("spend")).item()
    heading = "command: the turns that ran it" if by == "command" else group_name(by)
    widest = max([len(heading), *(width_of(key_name(by, row, view)) for row in rows.head(_MEASURED).to_dicts())])
    days = len(rows["by_day"][0]) if rows.height else 0

    def activities(row: Row, cells: int) -> Line:
        length = cells if row["key"] == ALL or not largest else round(cells * (row["spend"] or 0) / largest)
        return stacked_bar({name: row[f"{name}_spend"] or 0 for name in ACTIVITIES}, max(1, length))

    def change(row: Row, _: int) -> Line:
        if row["change"] is None or row["spend"] == row["before"]:
            return []
        return plain(signed(row["change"], measure), change_ink(row["change"])) if row["before"] else plain("new", "up")

    def about(name: str) -> Column:
        title, least, most, spare = ("person", 7, 14, 1) if name == "person" else ("its main session", 24, 56, 6)
        return Column(title, lambda row, _: plain(topic(row[name] or ""), "muted"), least, most, sort=name, spare=spare)

    compared = by not in (*PERIODS, "session") and rows["change"].count()
    return [
        Column(
            heading,
            lambda r, _: key_name(by, r, view),
            min(widest, 45 if by in ("activity", "outcome") else 31),
            min(widest, 60),
            sort="key",
        ),
        *[about("person")] * (by == "session" and groups["person"].n_unique() > 1),
        *[about("title")] * (by != "session" and "title" in rows.columns),
        figure(measure, "spend", lambda row: amount(row["spend"], measure, row["unpriced_turns"]), least=7),
        figure("share", "share_pct", lambda row: pct(row["share_pct"])),
        *[Column("vs before", change, 9, right=True, sort="change", spare=1)] * bool(compared),
        *[figure("sessions", "sessions", lambda row: f"{row['sessions']:,}", spare=4)] * (by != "session"),
        *[Column("by day", _by_day, min(max(days, 6), 10), min(days, _MOST_DAYS), spare=5, is_chart=True)]
        * (days >= _LEAST_DAYS and by not in PERIODS),
        chart("by activity", activities, 11),
    ]


def legend(rows: pl.DataFrame, cells: int) -> Line:
    """The largest activities first, so that those which do not fit are the least seen."""
    spent = {name: rows[f"{name}_spend"][-1] or 0 for name in ACTIVITIES} if rows.height else {}
    largest = sorted(filter(spent.__getitem__, spent), key=spent.__getitem__, reverse=True)
    return as_many_as_fit([[fill(name), (f" {name}", "muted")] for name in largest], cells, (" ", ""))


def group_strip(by: str, cells: int) -> Line:
    """The groups round the present one, as tabs."""

    def strip(names: Sequence[str]) -> Line:
        tabs = (
            plain(f"by {group_name(n)}", "accent bold") if n == by else plain(group_name(n), "muted") for n in names
        )
        return joined([*tabs, *[plain("g more", "accent")] * (len(names) < len(GROUPS))])

    names = list(GROUPS)
    while len(names) > 1 and width_of(strip(names)) > cells:
        names.pop(-2 if names[-1] == by else -1)
    return strip(names)


def _by_day(row: Row, cells: int) -> Line:
    """Where the days are more than the cells, each cell is the mean of a few."""
    days = row["by_day"]
    runs = min(cells, len(days))
    chunks = [days[run * len(days) // runs : (run + 1) * len(days) // runs] for run in range(runs)]
    means = [sum(chunk) / len(chunk) for chunk in chunks]
    return sparkline(means, max(means))
