"""All the findings of a selection, best first, and what any of them are worth together."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.analysis.levers.estimates import LeverEstimate
from harbour_tui.analysis.levers.findings import LEAST_SHARE, Finding, Survey, total_saving
from harbour_tui.analysis.levers.owners import EVERYONE
from harbour_tui.analysis.replay.changes import AT_MOST, Target
from harbour_tui.analysis.replay.engine import Replay, in_target
from harbour_tui.frames.applied import APPLIED
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import MEASURES, Measure

KINDS = ("change", "trial", "leave")  # in the order in which they are listed
_LEAST_SESSION_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class LeverPlan:
    """Holds the findings of a selection, and none of their inputs, so that it is small enough to keep."""

    findings: list[Finding]  # changes with a figure, then those worth a trial, then what to leave as it is
    ranking_measure: Measure  # that they were judged in
    spend: dict[str, Any]  # the `total_spend`
    sessions: pl.DataFrame  # each `sid` with its `spend` in that measure

    @staticmethod
    def of(replay: Replay, trials: bool = True) -> "LeverPlan":
        """Returns the findings. Without `trials`, it leaves out the levers that never have a likely figure."""
        survey = Survey(replay)
        names = [name for name, lever in LEVERS.items() if trials or not (lever.undo or lever.only_trials)]
        found = [each for name in names for each in _findings(survey, name)]
        found.sort(
            key=lambda each: (KINDS.index(each.kind), -round(each.saving(survey.ranking_measure) or 0, 6), each.key)
        )
        sessions = survey.sessions.select("sid", "spend")
        return LeverPlan(found, survey.ranking_measure, total_spend(replay.selection), sessions)

    def as_listed(self, marks: pl.DataFrame) -> pl.DataFrame:
        """Returns the marks, with those of all the targets of one finding as that finding's."""
        keys = set(marks["key"])
        whole = {part.key: found.key for found in self.findings if found.is_applied(keys) for part in found.parts}
        return marks.with_columns(pl.col("key").replace(whole)).unique("key", keep="last", maintain_order=True)

    def finding_for(self, sid: int) -> tuple[Finding, float | None] | None:
        """Returns the change that would have saved this session most, if that is a fiftieth of it, and the dollars."""

        def own(rows: pl.DataFrame, column: str) -> pl.Series:
            return rows[column].filter(rows["sid"] == sid)

        gains = {
            found: float(own(found.savings, self.ranking_measure).sum()) for found in self.findings if found.is_likely
        }
        best = max(gains, key=gains.__getitem__, default=None)
        if best and gains[best] > _LEAST_SESSION_SHARE * float(own(self.sessions, "spend").sum()):
            return best, total_saving(best.savings.filter(sid=sid), "cost")
        return None


def total_spend(selection: Selection) -> dict[str, Any]:
    """Returns the selected turns' sum in each measure, and their `unpriced_turns`."""
    return selection.totals.select(map(total, (*MEASURES, "unpriced_turns"))).row(0, named=True)


def applied_row(selection: Selection, found: Finding, at: datetime) -> pl.DataFrame:
    """Returns its row among the applied findings, with what it predicts."""
    target = found.change.target if found.change else Target()
    theirs = among(selection.sessions.filter(in_target(target))["sid"])
    turns = selection.turns.filter(theirs).select(pl.len()).collect().item()
    cost = found.saving("cost") if found.is_likely else None
    named = {name: getattr(found, name) for name in ("key", "lever", "target", "title", "basis")}
    predicted = {"likely_cost": cost, "likely_cost_per_1000_turns": 1000 * cost / turns if cost else cost}
    return pl.DataFrame([{**named, **found.advice._asdict(), "at": at, **predicted, **asdict(target)}], APPLIED)


def bounds_of(estimate: LeverEstimate, measure: Measure, likely: pl.DataFrame | None = None) -> pl.DataFrame:
    """Returns `low` and `high` for the sessions that could gain. Their sum is never below the `likely` savings."""
    bounds = estimate.bounds(measure).select("sid", pl.col("low", "high").cast(pl.Float64).fill_null(0)).collect()
    if likely is not None and float(likely[measure].sum()) > float(bounds["high"].sum()):
        bounds = likely.select("sid", low=0.0, high=measure)
    return bounds.filter(pl.col("high") > 0)


def summed_bounds(bounds: pl.DataFrame) -> tuple[float, float]:
    return float(bounds["low"].sum()), float(bounds["high"].sum())


def is_worth_a_trial(survey: Survey, units: pl.DataFrame) -> bool:
    """Returns whether the bound is large enough. It is in units, since a rewrite adds no tokens and may be unpriced."""
    spent = float(survey.selection.totals["units"].sum())
    return not units.is_empty() and summed_bounds(units)[1] >= LEAST_SHARE * spent


def _findings(survey: Survey, name: str) -> list[Finding]:
    lever = LEVERS[name]
    estimate = lever.estimate(survey)
    if lever.undo is None or not is_worth_a_trial(survey, units := bounds_of(estimate, "units")):
        return list(estimate.findings)
    bounds = {measure: units if measure == "units" else bounds_of(estimate, measure) for measure in MEASURES}
    savings = units.lazy().select("sid")
    for measure, rows in bounds.items():
        savings = savings.join(rows.lazy().select("sid", pl.col("high").alias(measure)), on="sid", how="left")
    advice = Advice(lever.action or f"{lever.change}.", lever.undo)
    ends = {measure: summed_bounds(rows) for measure, rows in bounds.items()}
    rows, have_it = pl.collect_all([savings, estimate.followed])
    followed = set(have_it["sid"])
    if followed.issuperset(rows["sid"]) or not survey.is_still_happening(rows, followed):
        return []
    return [Finding(name, EVERYONE, lever.change, estimate.evidence(), advice, AT_MOST, rows, bounds=ends)]
