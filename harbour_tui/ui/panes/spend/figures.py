"""The figures that the Spend pane shows. Each is kept with the view, for the next key to use."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.spend import breakdown, periods
from harbour_tui.analysis.spend.breakdown import GroupsOverTime
from harbour_tui.reports.outcomes import OutcomeTotals, outcome_totals
from harbour_tui.settings.query import PERIODS
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.panes.spend.groups import breakdown_groups, next_group
from harbour_tui.ui.view import View

_MAIN_SESSION_COLUMNS = ("session", "title", "fleet", "role", "ticket", "person")
_PIECES_OF_WORK = ("session", "ticket", "branch", "pr")


class SpendQuestion(NamedTuple):
    by: str | None  # None leaves it to the scope
    selected: str | None  # None leaves it to the first row
    lists: int  # how many of the selected row's breakdowns there is room for
    has_chart: bool


class SpendOverview(NamedTuple):
    """Holds the figures that are the same in every grouping."""

    change: periods.SpendChange | None
    largest_changes: dict[str, pl.DataFrame]
    forecast: periods.MonthForecast | None
    outcomes: OutcomeTotals


class SpendAnswer(NamedTuple):
    subject: Subject  # the selected row
    rows: pl.DataFrame
    legend: Legend | None  # None if the rows are periods
    overview: SpendOverview
    parts: dict[str, pl.DataFrame]  # of the selected row, by group
    over_time: GroupsOverTime | None


def spend_answer(view: View, question: SpendQuestion) -> SpendAnswer:
    selection = view.selection
    by = question.by or view.once_in_any_measure("next group", partial(next_group, selection, view.scope))
    rows, legend = view.once(("spend", by), partial(_rows, view, by))
    keys: list[str] = rows["key"].to_list() or [ALL]
    subject = Subject(by, question.selected if question.selected in keys else keys[0])
    overview = view.once("overview of spend", partial(_overview, view))
    parts = view.once(("parts", subject, question.lists), partial(_breakdowns, view, subject, question.lists))
    chart = view.once(("over time", by), partial(breakdown.over_time, selection, by)) if question.has_chart else None
    return SpendAnswer(subject, rows, legend, overview, parts, chart)


def _rows(view: View, by: str) -> tuple[pl.DataFrame, Legend | None]:
    rows = periods.spend_rows(view.dataset, replace(view.query, by=by)).filter(pl.col("sessions") > 0)
    legend = None if by in PERIODS else Legend(dict(rows[:-1].select("key", "spend").rows()), by == "outcome")
    return _with_main_sessions(rows, view.selection, by), legend


def _with_main_sessions(rows: pl.DataFrame, selection: Selection, by: str) -> pl.DataFrame:
    if by not in _PIECES_OF_WORK:
        return rows
    main = breakdown.main_sessions(selection, by).select("key", *_MAIN_SESSION_COLUMNS)
    return rows.join(main, on="key", how="left", maintain_order="left")


def _overview(view: View) -> SpendOverview:
    dataset, query = view.dataset, view.query
    change = periods.spend_change(dataset, query)
    groups = [by for by in periods.MOVER_GROUPS if change and not getattr(query, by)]
    largest_changes = {by: periods.largest_changes(dataset, query, by) for by in groups}
    is_ongoing = not any(getattr(query, by) for by in (*_PIECES_OF_WORK, "outcome"))  # work ends, whatever its pace
    forecast = periods.month_forecast(dataset, query) if is_ongoing else None
    return SpendOverview(change, largest_changes, forecast, outcome_totals(view.selection))


def _breakdowns(view: View, subject: Subject, lists: int) -> dict[str, pl.DataFrame]:
    if not lists:
        return {}
    within = view.selection.within(*subject)
    groups = view.once_in_any_measure(
        ("breakdown groups", subject), partial(breakdown_groups, within, (*view.scope, subject))
    )
    found = {by: breakdown.parts(within, by) for by in groups[:lists]}
    return {by: _with_main_sessions(rows, within, by) if by == "session" else rows for by, rows in found.items()}
