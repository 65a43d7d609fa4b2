"""The sessions that have not ended, whatever the range, and the range's others."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from harbour_tui.agents.agent import Agent
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, phase_shares, phase_spend, tally, total
from harbour_tui.analysis.live.states import ENDED, WAITING, WORKING, states
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

PACE = timedelta(minutes=10)  # what a session is spending now is what it spent in this long
RECENT, RECENT_STEPS = timedelta(minutes=30), 15


def main_turns_renewed(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Keeps the main turns, each with the time at which its session's cache was last `renewed_at` between turns."""
    renews = (pl.col("side_call") == "cache-warm") & ~IS_SUBAGENT
    return turns.with_columns(renewed_at=pl.when(renews).then("at").max().over("sid")).filter(IS_MAIN)


def cache_expires() -> pl.Expr:
    """Over one session's `main_turns_renewed`. The cache lives as long as it was last written for.

    Null for a cache that is never written: its provider keeps it as long as it can, and does not say how long.
    """
    lifetime = pl.duration(seconds=pl.col("cache_seconds").drop_nulls().last().fill_null(Agent.cache_seconds))
    last_use = pl.max_horizontal("at", "renewed_at").last()
    return pl.when(pl.col("cache_write").sum() > 0).then(last_use + lifetime).alias("cache_expires")


def live_sessions(dataset: Dataset, spent: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Most expensive first. `spend` is of the range. One that has not ended also has its whole spend `so_far`."""
    unpriced, turns = pl.col("unpriced_turns").sum(), pl.col("turns").sum()
    by_session = spent.group_by("sid").agg(*phase_spend(query.measure), unpriced, turns, in_range=True)
    listed = (
        states(dataset, matching_sessions(dataset, query), query.now)
        .drop("turns")
        .join(by_session, on="sid", how="left")
        .filter(pl.col("in_range") | (pl.col("state") != ENDED))
        .with_columns(
            *phase_shares(), pl.col("turns").fill_null(0), spend=pl.when("in_range").then("spend").otherwise(0)
        )
    )
    alive = listed.filter(pl.col("state") != ENDED)
    return (
        listed.join(_from_turns(dataset, alive, query), on="sid", how="left")
        .join(_last_calls(dataset, alive, query), on="sid", how="left")
        .with_columns(
            ticket=pl.when(~among(dataset.no_tickets, "ticket")).then("ticket"),
            last_branch=pl.col("last_branch").replace("HEAD", None),
            so_far=pl.when(pl.col("unpriced_so_far").is_null()).then(0).otherwise("so_far"),  # it has made no turn
        )
        .sort("spend", "session", descending=[True, False], nulls_last=True)
    )


def by_urgency(sessions: pl.DataFrame, alerts: pl.DataFrame) -> pl.DataFrame:
    """Each with its most urgent `alert`. Those that need a person come first, and then the fastest spenders."""
    worst = alerts.unique("sid", keep="first").select("sid", alert="kind", alert_since="since")
    waits = pl.col("state") == WAITING
    rank = (
        pl.when(waits & (pl.col("reason") != "reply"))
        .then(0)
        .when(pl.col("alert").is_not_null())
        .then(1)
        .when(waits)
        .then(2)
        .when(pl.col("state") == WORKING)
        .then(3)
        .otherwise(4)
    )
    return sessions.join(worst, on="sid", how="left").sort(
        rank,
        pl.when(waits).then("since"),
        "pace",
        "last_at",
        "session",
        descending=[False, False, True, True, False],
        nulls_last=True,
    )


def _from_turns(dataset: Dataset, sessions: pl.DataFrame, query: Query) -> pl.DataFrame:
    """By session: how its main thread stands, its `pace`, and its `recent` spend in even steps."""
    at, now = pl.col("at"), query.now
    turns = dataset.rows_of(dataset.turns, sessions).filter(at <= now)
    spend = total(query.measure).cast(pl.Float64)
    whole = turns.group_by("sid").agg(so_far=spend, unpriced_so_far=tally(pl.col("cost").is_null()))
    pace = turns.filter(at > now - PACE).group_by("sid").agg(pace=spend)
    standing = pl.col("window", "model", "branch").last().name.prefix("last_"), at.last().alias("last_turn_at")
    main = main_turns_renewed(turns).group_by("sid").agg(*standing, cache_expires())
    step = (at - (now - RECENT)) / (RECENT / RECENT_STEPS)
    recent = (
        turns.filter(at >= now - RECENT)
        .group_by("sid", step=step.cast(pl.Int64).clip(0, RECENT_STEPS - 1))
        .agg(spend=spend)
        .group_by("sid")
        .agg(recent_steps="step", recent_spend="spend")
    )
    for part in (pace, main, recent):
        whole = whole.join(part, on="sid", how="left")
    return whole.collect()


def _last_calls(dataset: Dataset, sessions: pl.DataFrame, query: Query) -> pl.DataFrame:
    last = pl.col("key", "tool", "tool_kind", "summary", "status", "at").last().name.prefix("call_")
    return (
        dataset.rows_of(dataset.calls, sessions).filter(pl.col("at") <= query.now).group_by("sid").agg(last).collect()
    )


@dataclass(frozen=True, eq=False)
class Glance:
    """Enough of one session to see what it is doing, at a cost that hardly grows with its length."""

    turns: pl.DataFrame  # the main thread's window and phase
    calls: pl.DataFrame  # the latest few


def glance(dataset: Dataset, session: pl.DataFrame, query: Query, calls: int) -> Glance:
    by_now = pl.col("at") <= query.now
    turns = dataset.rows_of(dataset.turns, session).filter(IS_MAIN, by_now).select("window", "phase")
    tokens = pl.when(pl.col("status") != "pending").then(dataset.result_tokens)
    latest = dataset.rows_of(dataset.calls, session).filter(by_now)
    latest = latest.select("at", "tool", "call_class", "summary", "status", "productive", result_tokens=tokens)
    return Glance(turns.collect(), latest.tail(calls).collect())
