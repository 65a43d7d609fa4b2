"""The levers and their findings as rows. They overlap, so there is no row that adds them up."""

from dataclasses import replace
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import percent, steady, total
from harbour_tui.analysis.core.subjects import by_spend
from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.analysis.levers.estimates import figures
from harbour_tui.analysis.levers.findings import Finding, summed
from harbour_tui.analysis.levers.plan import Plan, Sized
from harbour_tui.analysis.replay.changes import AT_MOST
from harbour_tui.settings.query import Measure, Query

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
    plan = Plan.of(dataset, query)
    return finding_rows(plan, query.measure) if query.by == "target" else lever_rows(plan)


def lever_rows(plan: Plan) -> pl.DataFrame:
    """Likely dollars first, and then the bounds. `low`, `high` and `likely` are in the query's measure."""
    measure = plan.survey.selection.query.measure
    rows = pl.DataFrame([_lever_row(name, sized, measure) for name, sized in plan.levers.items()], _SHARED)
    likely, sizes = pl.col("likely_cost"), (-steady(pl.col(name)) for name in ("high_cost", "high"))
    return _with_shares(rows, plan, measure).sort(
        ~pl.col("applies"), likely.eq_missing(0), -steady(likely), *sizes, "key", nulls_last=True
    )


def finding_rows(plan: Plan, measure: Measure) -> pl.DataFrame:
    """In the order of `plan.findings`."""
    rows = [_finding_row(found, plan.levers[found.lever], measure) for found in plan.findings]
    return _with_shares(pl.DataFrame(rows, {**_SHARED, **_OF_FINDINGS}), plan, measure)


def finding_sessions(plan: Plan, key: str, measure: Measure) -> pl.DataFrame:
    """The sessions behind a finding, best first: their spend, and their parts of its `saving`. A loss is negative."""
    savings = next((found.savings for found in plan.findings if found.key == key), None)
    savings = plan.survey.replay.savings([]) if savings is None else savings
    behind = savings.filter(pl.col("units") != 0).select("sid", saving=measure)
    selection = plan.survey.selection.only(behind)
    return (
        by_spend(replace(selection, query=replace(selection.query, measure=measure)))
        .join(behind, on="sid")
        .sort(steady(pl.col("saving")), "session", descending=[True, False], nulls_last=True)
    )


def _with_shares(rows: pl.DataFrame, plan: Plan, measure: Measure) -> pl.DataFrame:
    selection = plan.survey.selection
    whole, cost, unpriced = figures(selection.turns, total(measure), total("cost"), pl.col("cost").null_count())
    spend = pl.lit(whole, pl.Float64)
    return rows.with_columns(pl.when(cost is not None).then(pl.col("^.*_cost$"))).select(
        "key",
        *(percent(pl.col(end), spend).alias(f"{end}_pct") for end in ("low", "high")),
        pl.exclude("key"),
        likely_pct=percent(pl.col("likely"), spend),
        unpriced_turns=pl.lit(unpriced, pl.Int64),
    )


def _lever_row(name: str, sized: Sized, measure: Measure) -> dict[str, Any]:
    lever, estimate, found = LEVERS[name], sized.estimate, not sized.bounds["units"].is_empty()
    row = {
        "key": name,
        "applies": sized.applies,
        "sessions": sized.bounds["units"].height,
        **_sums(sized, measure),
        "change": lever.change,
        "evidence": estimate.evidence() if found else estimate.otherwise,
        "risk": lever.risk,
        "measure_after": lever.measure_after,
        "basis": AT_MOST,
    }
    if likely := sized.likely:
        return row | {"likely": getattr(likely, measure), "likely_cost": likely.cost, "basis": likely.basis}
    if estimate.findings and all(each.leave for each in estimate.findings):
        leave = estimate.findings[0]
        return row | {"likely": 0.0, "likely_cost": 0.0, "basis": leave.basis, "change": leave.title}
    return row


def _sums(sized: Sized, measure: Measure) -> dict[str, float]:
    ends = ("low", "high")
    return {
        **{end: float(sized.bounds[measure][end].sum()) for end in ends},
        **{f"{end}_cost": float(sized.bounds["cost"][end].sum()) for end in ends},
    }


def _finding_row(found: Finding, sized: Sized, measure: Measure) -> dict[str, Any]:
    lever, saving, cost = LEVERS[found.lever], found.saving(measure), found.saving("cost")
    most = {"high": summed(found.savings, measure), "high_cost": summed(found.savings, "cost")}
    return {
        "key": found.key,
        "applies": True,
        "sessions": found.savings.filter(pl.col("units") != 0).height,
        **(_sums(sized, measure) if lever.undo else {"low": 0.0, "low_cost": 0.0, **most}),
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
