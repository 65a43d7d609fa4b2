"""What the Spend pane asks of the analyses. Each part is kept with the view, for the next key to use."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.spend import breakdown, periods
from harbour_tui.analysis.spend.breakdown import GroupsOverTime
from harbour_tui.reports.bought import Bought, bought
from harbour_tui.settings.query import PERIODS
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.panes.spend.groups import next_group, side_groups
from harbour_tui.ui.view import View

_ABOUT = ("session", "title", "fleet", "role", "ticket", "person")
_PIECES_OF_WORK = ("session", "ticket", "branch", "pr")


class SpendQuestion(NamedTuple):
    by: str | None  # None leaves it to the scope
    selected: str | None  # None leaves it to the first row
    lists: int  # how many of the selected row's breakdowns there is room for
    charted: bool


class Overview(NamedTuple):
    """What is the same in every grouping."""

    moved: periods.SpendChange | None
    movers: dict[str, pl.DataFrame]
    forecast: periods.MonthForecast | None
    bought: Bought


class SpendAnswer(NamedTuple):
    subject: Subject  # the selected row
    rows: pl.DataFrame
    legend: Legend | None  # None if the rows are periods
    overview: Overview
    parts: dict[str, pl.DataFrame]  # of the selected row, by group
    over_time: GroupsOverTime | None


def spend_answer(view: View, question: SpendQuestion) -> SpendAnswer:
    selection = view.selection
    by = question.by or view.once_in_any_measure("next group", partial(next_group, selection, view.scope))
    rows, legend = view.once(("spend", by), partial(_rows, view, by))
    keys: list[str] = rows["key"].to_list() or [ALL]
    subject = Subject(by, question.selected if question.selected in keys else keys[0])
    overview = view.once("overview of spend", partial(_overview, view))
    parts = view.once(("parts", subject, question.lists), partial(_parts, view, subject, question.lists))
    chart = view.once(("over time", by), partial(breakdown.over_time, selection, by)) if question.charted else None
    return SpendAnswer(subject, rows, legend, overview, parts, chart)


def _rows(view: View, by: str) -> tuple[pl.DataFrame, Legend | None]:
    rows = periods.spend_rows(view.dataset, replace(view.query, by=by)).filter(pl.col("sessions") > 0)
    legend = None if by in PERIODS else Legend(dict(rows[:-1].select("key", "spend").rows()), by == "outcome")
    return _named(rows, view.selection, by), legend


def _named(rows: pl.DataFrame, selection: Selection, by: str) -> pl.DataFrame:
    if by not in _PIECES_OF_WORK:
        return rows
    return rows.join(
        breakdown.main_sessions(selection, by).select("key", *_ABOUT), "key", "left", maintain_order="left"
    )


def _overview(view: View) -> Overview:
    dataset, query = view.dataset, view.query
    moved = periods.spend_change(dataset, query)
    groups = [by for by in periods.MOVER_GROUPS if moved and not getattr(query, by)]
    movers = {by: periods.largest_changes(dataset, query, by) for by in groups}
    goes_on = not any(getattr(query, by) for by in (*_PIECES_OF_WORK, "outcome"))  # work ends, whatever its pace
    forecast = periods.month_forecast(dataset, query) if goes_on else None
    return Overview(moved, movers, forecast, bought(view.selection))


def _parts(view: View, subject: Subject, lists: int) -> dict[str, pl.DataFrame]:
    if not lists:
        return {}
    within = view.selection.within(*subject)
    groups = view.once_in_any_measure(("side groups", subject), partial(side_groups, within, (*view.scope, subject)))
    found = {by: breakdown.parts(within, by) for by in groups[:lists]}
    return {by: _named(rows, within, by) if by == "session" else rows for by, rows in found.items()}
