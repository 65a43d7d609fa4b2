"""The levers and their findings as rows. They overlap, so there is no row that adds them up."""

from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import percent, stably_rounded
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import sessions_by_spend
from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.analysis.levers.findings import Finding, Survey, combined_savings, total_saving
from harbour_tui.analysis.levers.plan import LeverPlan, bounds_of, is_worth_a_trial, summed_bounds, total_spend
from harbour_tui.analysis.replay.changes import AT_MOST, weakest
from harbour_tui.analysis.replay.engine import NO_SAVINGS, Replay
from harbour_tui.settings.query import MEASURES, Measure, Query

_SHARED = {
    "key": pl.String(),
    "applies": pl.Boolean(),
    "sessions": pl.Int64(),
    **dict.fromkeys(("low", "high", "low_cost", "high_cost"), pl.Float64()),
    **dict.fromkeys(("change", "evidence", "risk", "measure_after"), pl.String()),
    **dict.fromkeys(("likely", "likely_cost"), pl.Float64()),
    "basis": pl.String(),
}
_OF_FINDINGS = dict.fromkeys(("kind", "lever", "target", "action", "undo"), pl.String())


def levers(dataset: Dataset, query: Query) -> pl.DataFrame:
    replay = Replay(Selection.of(dataset, query))
    return finding_rows(LeverPlan.of(replay), query.measure) if query.by == "target" else lever_rows(Survey(replay))


def lever_rows(survey: Survey) -> pl.DataFrame:
    """Returns a row for each lever, likely dollars first. `low`, `high` and `likely` are in the query's measure."""
    measure = survey.selection.query.measure
    rows = pl.DataFrame([_lever_row(survey, name, measure) for name in LEVERS], _SHARED)
    likely, sizes = pl.col("likely_cost"), (-stably_rounded(pl.col(name)) for name in ("high_cost", "high"))
    return _with_shares(rows, total_spend(survey.selection), measure).sort(
        ~pl.col("applies"), likely.eq_missing(0), -stably_rounded(likely), *sizes, "key", nulls_last=True
    )


def finding_rows(plan: LeverPlan, measure: Measure) -> pl.DataFrame:
    """Returns a row for each finding, in the plan's order."""
    rows = [_finding_row(found, measure) for found in plan.findings]
    return _with_shares(pl.DataFrame(rows, {**_SHARED, **_OF_FINDINGS}), plan.spend, measure)


def finding_sessions(plan: LeverPlan, selection: Selection, key: str) -> pl.DataFrame:
    """Returns the sessions behind a finding, best first, each with its part of the `saving`. A loss is negative."""
    savings = next((found.savings for found in plan.findings if found.key == key), NO_SAVINGS)
    behind = savings.filter(pl.col("units") != 0).select("sid", saving=selection.query.measure)
    return (
        sessions_by_spend(selection.only(behind))
        .join(behind, on="sid")
        .sort(stably_rounded(pl.col("saving")), "session", descending=[True, False], nulls_last=True)
    )


def _with_shares(rows: pl.DataFrame, whole: dict[str, Any], measure: Measure) -> pl.DataFrame:
    spend = pl.lit(whole[measure], pl.Float64)
    return rows.with_columns(pl.when(whole["cost"] is not None).then(pl.col("^.*_cost$"))).select(
        "key",
        *(percent(pl.col(end), spend).alias(f"{end}_pct") for end in ("low", "high")),
        pl.exclude("key"),
        likely_pct=percent(pl.col("likely"), spend),
        unpriced_turns=pl.lit(whole["unpriced_turns"], pl.Int64),
    )


def _lever_row(survey: Survey, name: str, measure: Measure) -> dict[str, Any]:
    lever = LEVERS[name]
    estimate = lever.estimate(survey)
    with_figures = [found for found in estimate.findings if found.is_likely]
    savings = combined_savings(survey.replay, with_figures) if with_figures else None
    wanted: set[Measure] = {"units", "cost", measure}
    bounds = {each: bounds_of(estimate, each, savings) for each in wanted}
    row = {
        "key": name,
        "applies": any(not found.leave for found in estimate.findings) or is_worth_a_trial(survey, bounds["units"]),
        "sessions": bounds["units"].height,
        **_bound_columns(summed_bounds(bounds[measure]), summed_bounds(bounds["cost"])),
        "change": lever.change,
        "evidence": estimate.evidence() if bounds["units"].height else estimate.why_not,
        "risk": lever.risk,
        "measure_after": lever.measure_after,
        "basis": AT_MOST,
    }
    if savings is not None:
        likely = {"likely": total_saving(savings, measure), "likely_cost": total_saving(savings, "cost")}
        return row | likely | {"basis": weakest(found.basis for found in with_figures)}
    if estimate.findings and all(each.leave for each in estimate.findings):
        leave = estimate.findings[0]
        return row | {"likely": 0.0, "likely_cost": 0.0, "basis": leave.basis, "change": leave.title}
    return row


def _bound_columns(ends: tuple[float, float | None], in_dollars: tuple[float, float | None]) -> dict[str, float | None]:
    return dict(zip(("low", "high", "low_cost", "high_cost"), (*ends, *in_dollars), strict=True))


def _finding_row(found: Finding, measure: Measure) -> dict[str, Any]:
    lever, saving, cost = LEVERS[found.lever], found.saving(measure), found.saving("cost")
    bounds = found.bounds or {each: (0.0, total_saving(found.savings, each)) for each in MEASURES}
    return {
        "key": found.key,
        "applies": True,
        "sessions": (found.savings["units"] != 0).sum(),
        **_bound_columns(bounds[measure], bounds["cost"]),
        "change": found.title,
        "evidence": found.evidence,
        "risk": "none" if found.leave else lever.risk,
        "measure_after": None if found.leave else lever.measure_after,
        **({} if found.kind == "trial" else {"likely": saving, "likely_cost": cost}),
        "basis": found.basis,
        "kind": found.kind,
        "lever": found.lever,
        "target": found.target,
        "action": found.advice.action,
        "undo": found.advice.undo,
    }
