"""What the Levers pane works out. The plan is slow, so each range and scope keeps one, which other panes share."""

from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.levers.plan import Plan, Total, together
from harbour_tui.analysis.levers.ranking import finding_rows, finding_sessions
from harbour_tui.analysis.replay.engine import Replay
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


def plan_of(view: View, replay: Replay | None = None) -> Plan:
    return view.once_in_any_measure("plan", lambda: Plan.of(replay or Replay(view.selection)))


def sessions_of(view: View, key: str) -> pl.DataFrame:
    return view.once("behind finding", lambda: finding_sessions(plan_of(view), view.selection, key), version=key)


def figures(view: View, question: Question) -> Figures:
    replay = Replay(view.selection)  # it builds its inputs only if something is replayed
    plan = plan_of(view, replay)
    rows = view.once("findings", partial(finding_rows, plan, view.query.measure))
    has_sessions = question.selected and rows.filter(pl.col("sessions") > 0, key=question.selected).height
    behind = sessions_of(view, question.selected) if question.selected and has_sessions else None
    return Figures(plan, rows, _together(view, replay, plan, question), behind)


def _together(view: View, replay: Replay, plan: Plan, question: Question) -> Together:
    ticked = [found for found in plan.findings if found.key in question.ticked and not found.leave]
    likely = [found for found in plan.findings if found.is_likely]
    to_do = [found for found in likely if not found.is_among(question.applied)]
    chosen = ticked or to_do[:_SUGGESTED]
    name = ("together", *(found.key for found in chosen))
    saving = view.once_in_any_measure(name, lambda: together(replay, chosen)[0])
    spend, unpriced = getattr(plan.spend, view.query.measure), plan.spend.unpriced_turns
    apart = sum(found.saving(view.query.measure) or 0 for found in chosen if found.changes)
    keys = frozenset(found.key for found in ticked)
    return Together(keys, len(chosen), to_do != likely, saving, apart, spend, unpriced)
