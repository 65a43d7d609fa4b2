"""A session's beats in figures, and its first productive call. Both are summed from its `steps`."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from harbour_tui.analysis.core.measures import IS_MAIN

IS_STEP = pl.col("kind").is_in(["call", "reply"])
IS_BEAT = pl.col("kind") == "beat"
_IS_CALL = (pl.col("kind") == "call") & IS_MAIN
IS_PRODUCTIVE = _IS_CALL & pl.col("productive")
_SPEND = pl.when(pl.col("spend").is_not_null().any() | ~IS_STEP.any()).then(pl.col("spend").sum())


@dataclass(frozen=True)
class FirstProductive:
    """Holds the turn of a session's first productive call, and the time and spend before it."""

    turn: int
    active: timedelta
    spend: float | None  # of the turns before its own, with those of the subagents that they launched


def first_productive(steps: pl.DataFrame) -> FirstProductive | None:
    for call in steps.filter(IS_PRODUCTIVE).head(1).to_dicts():
        spend = steps.filter(pl.col("column") < call["column"]).select(_SPEND).item()
        return FirstProductive(call["turn"], timedelta(microseconds=call["active"]), spend)
    return None


def with_beat_figures(steps: pl.DataFrame) -> pl.DataFrame:
    """Gives a beat's row the `spend`, `turns` and cache rewrites of the rows under it.

    `calls_before` counts its calls before the productive one. `idle` and `rewrite_cause` are its largest rewrite's.
    """
    is_rewrite = (pl.col("kind") == "rewrite") & IS_MAIN
    largest = pl.col("rewritten").filter(is_rewrite).arg_max()
    figures = steps.group_by("under").agg(
        _SPEND.alias("spend"),
        pl.col("rewrite_spend").filter(is_rewrite).sum(),
        pl.col("idle", "rewrite_cause").filter(is_rewrite).get(largest),
        rewrites=is_rewrite.sum(),
        turns=pl.struct("thread", "turn").filter(IS_STEP).n_unique(),
        calls_before=pl.when(IS_PRODUCTIVE.any()).then((_IS_CALL & (IS_PRODUCTIVE.cum_sum() == 0)).sum()),
    )
    by_key = figures.join(steps.filter(IS_BEAT).select("key", "under"), on="under").drop("under")
    added = by_key.select("key", "rewrites", "turns", "calls_before")
    return steps.update(by_key, on="key").join(added, on="key", how="left", maintain_order="left")
