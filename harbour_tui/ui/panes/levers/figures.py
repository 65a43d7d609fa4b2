"""What the Levers pane works out. The plan is slow, so each view has one, which other panes share."""

from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.levers.plan import Plan, Total
from harbour_tui.analysis.levers.ranking import finding_rows, finding_sessions
from harbour_tui.ui.view import View

_SUGGESTED = 3


class Question(NamedTuple):
    ticked: frozenset[str]
    applied: frozenset[str]
    selected: str | None  # if there is room for its sessions


class Together(NamedTuple):
    """The ticked findings or, until one is ticked, the top few that are still to do."""

    ticked: frozenset[str]
    findings: int
    leaves_out_applied: bool
    saving: Total
    apart: float  # the sum of their own figures, which is more where they overlap
    spend: float | None
    unpriced_turns: int


class Figures(NamedTuple):
    plan: Plan
    findings: pl.DataFrame
    together: Together
    behind: pl.DataFrame | None


def plan_of(view: View) -> Plan:
    return view.once_in_any_measure("plan", partial(Plan.of, view.dataset, view.query))


def sessions_of(view: View, key: str) -> pl.DataFrame:
    return view.once(("behind finding", key), partial(finding_sessions, plan_of(view), key, view.query.measure))


def figures(view: View, question: Question) -> Figures:
    plan = plan_of(view)
    rows = view.once("findings", partial(finding_rows, plan, view.query.measure))
    has_sessions = question.selected and rows.filter(pl.col("sessions") > 0, key=question.selected).height
    behind = sessions_of(view, question.selected) if question.selected and has_sessions else None
    return Figures(plan, rows, _together(view, plan, question), behind)


def _together(view: View, plan: Plan, question: Question) -> Together:
    ticked = [found for found in plan.findings if found.key in question.ticked and not found.leave]
    likely = [found for found in plan.findings if found.is_likely]
    to_do = [found for found in likely if found.key not in question.applied]
    chosen = ticked or to_do[:_SUGGESTED]
    saving = view.once_in_any_measure(("together", *(found.key for found in chosen)), partial(plan.total, chosen))
    whole = view.selection.turns.select(total(view.query.measure), unpriced=pl.col("cost").null_count())
    spend, unpriced = view.once("spend to cut", lambda: whole.collect().row(0))
    apart = sum(found.saving(view.query.measure) or 0 for found in chosen if found.change)
    keys = frozenset(found.key for found in ticked)
    return Together(keys, len(chosen), to_do != likely, saving, apart, spend, unpriced)
