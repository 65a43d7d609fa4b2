"""What a lever's function returns, and what its evidence is made with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import polars as pl

from harbour_tui.analysis.levers.findings import Finding
from harbour_tui.analysis.replay.engine import NO_SAVINGS
from harbour_tui.settings.query import Measure


@dataclass(frozen=True)
class LeverEstimate:
    """Holds what one lever could save in each session, and the evidence for it."""

    bounds: Callable[[Measure], pl.LazyFrame]  # sid, low, high
    evidence: Callable[[], str]  # asked only where the lever applies
    why_not: str  # said where it does not apply
    findings: Sequence[Finding] = ()
    # The `sid`s that have the change already. They may still count towards its bound.
    followed: pl.LazyFrame = field(default_factory=lambda: pl.LazyFrame(schema={"sid": pl.Int64}))


def bounds_up_to(rows: pl.LazyFrame, spend: pl.Expr) -> pl.LazyFrame:
    return rows.group_by("sid").agg(high=spend.sum()).with_columns(low=0.0)


def bounds_from_savings(savings: Callable[[], pl.DataFrame]) -> Callable[[Measure], pl.LazyFrame]:
    """Returns a replay's savings as bounds, less the sessions that would lose. Findings need no such replay."""
    replayed = cache(savings)
    return lambda measure: replayed().lazy().select("sid", low=0.0, high=measure)


def estimate_of(found: Finding | None, why_not: str) -> LeverEstimate:
    """Returns the estimate of a lever that has one finding at most."""
    if found is None:
        return LeverEstimate(bounds_from_savings(lambda: NO_SAVINGS), lambda: "", why_not)
    return LeverEstimate(bounds_from_savings(lambda: found.savings), lambda: found.evidence, why_not, [found])


def aggregates(rows: pl.LazyFrame | pl.DataFrame, *wanted: pl.Expr) -> tuple[Any, ...]:
    named = {str(number): figure for number, figure in enumerate(wanted)}
    return rows.lazy().select(**named).collect().row(0)
