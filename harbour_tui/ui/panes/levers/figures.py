"""What the Levers pane works out. The plan is slow, so each range and scope keeps one, which other panes share."""

from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.levers.findings import combined_savings, total_saving
from harbour_tui.analysis.levers.plan import LeverPlan
from harbour_tui.analysis.levers.ranking import finding_rows, finding_sessions
from harbour_tui.analysis.replay.changes import weakest
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.ui.view import View

_SUGGESTED = 3


class LeversQuestion(NamedTuple):
    ticked: frozenset[str]
    applied: frozenset[str]
    selected: str | None  # if there is room for its sessions


class ChosenSaving(NamedTuple):
    """Holds what the ticked findings save together or, until one is ticked, the best that are still to do."""

    ticked: frozenset[str]
    changes: int
    skips_applied: bool
    saving: float | None
    basis: str
    apart: float  # what their own figures add up to
    spend: float | None


class LeversAnswer(NamedTuple):
    plan: LeverPlan
    findings: pl.DataFrame
    chosen: ChosenSaving
    sessions: pl.DataFrame | None  # behind the selected finding


def plan_of(view: View, replay: Replay | None = None) -> LeverPlan:
    return view.once_in_any_measure("plan", lambda: LeverPlan.of(replay or Replay(view.selection)))


def sessions_of(view: View, key: str) -> pl.DataFrame:
    return view.once("behind finding", lambda: finding_sessions(plan_of(view), view.selection, key), version=key)


def levers_answer(view: View, question: LeversQuestion) -> LeversAnswer:
    replay = Replay(view.selection)  # it builds its inputs only if something is replayed
    plan = plan_of(view, replay)
    rows = view.once("findings", partial(finding_rows, plan, view.query.measure))
    has_sessions = question.selected and rows.filter(pl.col("sessions") > 0, key=question.selected).height
    sessions = sessions_of(view, question.selected) if question.selected and has_sessions else None
    return LeversAnswer(plan, rows, _chosen_saving(view, replay, plan, question), sessions)


def _chosen_saving(view: View, replay: Replay, plan: LeverPlan, question: LeversQuestion) -> ChosenSaving:
    measure = view.query.measure
    advised = [found for found in plan.findings if not found.leave]
    to_do = [found for found in advised if not found.is_applied(question.applied)]
    ticked = [found for found in advised if found.key in question.ticked]
    chosen = ticked or [found for found in to_do if found.is_likely][:_SUGGESTED] or to_do[:1]
    apart = sum(found.saving(measure) or 0 for found in chosen)
    saving = apart
    # What cannot be replayed adds its whole bound, so the total is then a bound too.
    if len(replayable := [found for found in chosen if found.changes]) > 1:
        name = ("together", *(found.key for found in replayable))
        together = view.once_in_any_measure(name, lambda: combined_savings(replay, replayable))
        saving += (total_saving(together, measure) or 0) - sum(found.saving(measure) or 0 for found in replayable)
    spend = plan.spend[measure]
    return ChosenSaving(
        ticked=frozenset(found.key for found in ticked),
        changes=len(chosen),
        skips_applied=to_do != advised,
        saving=None if spend is None else min(saving, spend),
        basis=weakest(found.basis for found in chosen),
        apart=apart,
        spend=spend,
    )
