"""Expressions that the analyses share. Unknown is null, never 0."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.fleets.vocabulary import LOWER_PHASES, PHASES, UPPER_PHASES
from harbour_tui.frames.pricing import write_rate
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Measure

IS_MAIN = pl.col("thread") == MAIN_THREAD
IS_SUBAGENT = pl.col("phase") == "subagents"  # of a turn. A compaction is neither a subagent's nor a main turn.
SESSION_COUNT = pl.col("sid").n_unique().cast(pl.Int64).alias("sessions")
TURN_COUNT = pl.len().cast(pl.Int64).alias("turns")
UNPRICED_TURNS = pl.col("cost").null_count().cast(pl.Int64).alias("unpriced_turns")
OUTPUT_TOKENS = pl.col("output") + pl.col("unrecorded_output").fill_null(0)  # that a turn put in the window
ESTIMATES = ("unrecorded_cost", "missing_cost")  # in dollars, which stand beside `cost` and are never in it
NOT_RECORDED = pl.sum_horizontal(ESTIMATES).alias("not_recorded")  # over turns, or over their sums
_NULLABLE = ("cost", "unrecorded_output", *ESTIMATES)


def total(column: str) -> pl.Expr:
    """Returns the column's sum. For cost it is of the priced part, and null where nothing is priced or known."""
    if column not in _NULLABLE:
        return pl.col(column).sum()
    return pl.when(pl.col(column).is_not_null().any() | (pl.len() == 0)).then(pl.col(column).sum()).alias(column)


def known_sum(column: str) -> pl.Expr:
    """Returns the column's sum, or null where it has no value at all."""
    return pl.when(pl.col(column).count() > 0).then(pl.sum(column)).alias(column)


def totals_by(turns: pl.LazyFrame, by: Sequence[str], *columns: str, **more: pl.Expr) -> pl.LazyFrame:
    """Returns each column's `total` by group, with `turns` and `unpriced_turns`. It is quicker than `total`."""
    nullable = [column for column in columns if column in _NULLABLE]
    known = pl.col(*{"cost", *nullable}).count().name.prefix("known_")
    return (
        turns.group_by(by)
        .agg(pl.col(columns).sum(), known, turns=pl.len(), **more)
        .with_columns(
            *(pl.when(pl.col(f"known_{column}") > 0).then(column) for column in nullable),
            pl.col("turns").cast(pl.Int64),
            unpriced_turns=(pl.col("turns") - pl.col("known_cost")).cast(pl.Int64),
        )
        .select(*by, *columns, "unpriced_turns", "turns", *more)
    )


def collect_streaming(sums: pl.LazyFrame) -> pl.DataFrame:
    """Collects sums of many turns. Polars' streaming engine adds as it goes, which is up to three times as quick."""
    return sums.collect(engine="streaming")


def count_where(condition: pl.Expr) -> pl.Expr:
    return condition.sum().cast(pl.Int64)


def percent(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(100 * part / whole)


def stably_rounded(figure: pl.Expr) -> pl.Expr:
    """Rounds to ten digits, or to a whole number if that is finer, for printing and sorting.

    A sum's last digits depend on the order of adding, which changes from run to run. Rounding to 13 digits first keeps
    a figure that lies exactly halfway, as prices often do, from going now up and now down.
    """
    near = figure.cast(pl.Float64).round_sig_figs(13)
    rounded = pl.when(near.abs() >= 1e9).then(near.round(0)).otherwise(near.round_sig_figs(10))
    return pl.when(near.abs() >= 1e-9).then(rounded).when(near.is_not_null()).then(0.0)


def phase_spend(measure: Measure) -> list[pl.Expr]:
    """Sums turns into a column for each phase, and `spend` for them all."""
    spend = pl.col(measure).cast(pl.Float64)
    by_phase = ((spend * (pl.col("phase") == phase)).sum().alias(phase) for phase in PHASES)
    return [total(measure).cast(pl.Float64).alias("spend"), *by_phase]


def phase_shares() -> list[pl.Expr]:
    """Returns each phase's share and orientation's two bounds, from the columns of `phase_spend`."""
    spend = pl.col("spend")
    return [
        *(percent(pl.col(phase), spend).alias(f"{phase}_pct") for phase in PHASES),
        percent(pl.sum_horizontal(LOWER_PHASES), spend).alias("lower_pct"),
        percent(pl.sum_horizontal(UPPER_PHASES), spend).alias("upper_pct"),
    ]


def token_rate(kind: Literal["read", "write", "output"], measure: Measure, settings: Settings) -> pl.Expr:
    """Returns what one token cost a turn to read from the cache, to write to it, or to put out."""
    if measure == "tokens":
        return pl.lit(1.0)
    if measure == "cost":
        return pl.col(f"{kind}_price")
    weights = settings.weights
    if kind == "write":
        return pl.col("tier") * write_rate(pl.lit(weights.cache_write), pl.lit(weights.cache_write_1h))
    return pl.col("tier") * (weights.cache_read if kind == "read" else weights.output)


def rewrite_spend(measure: Measure, settings: Settings) -> pl.Expr:
    """Returns what a turn paid to write cached tokens again, over what reading them would have cost."""
    return pl.col("rewritten") * (token_rate("write", measure, settings) - token_rate("read", measure, settings))
