"""One row a session: who it was, what it spent and in which phases, and its state."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import largest_first
from harbour_tui.analysis.core.measures import ESTIMATES, phase_shares, phase_spend, stably_rounded
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.live.states import ENDED, QUIET_AFTER, may_be_live, state_of
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.query import Query

_STATES = pl.Schema({"sid": pl.Int64(), "state": pl.String(), "reason": pl.String(), "needs_you": pl.Boolean()})


def with_spend(selection: Selection) -> pl.DataFrame:
    """Returns the sessions with the count and totals of their selected `turns`, their `spend` and their phases."""
    phases = selection.turns.group_by("sid").agg(phase_spend(selection.query.measure)).collect()
    return selection.sessions.drop("turns").join(selection.totals, on="sid").join(phases, on="sid")


def most_used(selection: Selection, column: str) -> pl.DataFrame:
    """Returns, by `sid`, the value of this column of the turns that has the most tokens."""
    used = selection.turns.group_by("sid", column).agg(pl.col("tokens").sum())
    return used.sort("tokens", column).unique("sid", keep="last").drop("tokens").collect()


def main_outcomes(selection: Selection) -> pl.DataFrame:
    """Returns, by `sid`, the `outcome` that most of its cost had, since a session can have several tickets."""
    turns = selection.turns.with_columns(outcome=selection.dataset.labels.outcome)
    spent = turns.group_by("sid", "outcome").agg(pl.sum("cost", "tokens"))
    spent = spent.sort(stably_rounded(pl.col("cost")), "tokens", "outcome")
    return spent.unique("sid", keep="last").select("sid", "outcome").collect()


def sessions(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the sessions, the most expensive first. `branch` and `model` are those with most of its tokens."""
    selection = Selection.of(dataset, query)
    calls = selection.calls.group_by("sid").agg(calls=pl.len().cast(pl.Int64)).collect()
    whole = selection.whole.totals.select("sid", pl.col("cost", "unpriced_turns").name.prefix("whole_"))
    rows = (
        with_states(dataset, with_spend(selection), query)
        .drop("calls")
        .join(calls, on="sid", how="left")
        .with_columns(pl.col("calls").fill_null(0))
        .join(whole, on="sid")
        .join(most_used(selection, "branch"), on="sid")
        .join(most_used(selection, "model"), on="sid")
        .join(main_outcomes(selection), on="sid")
    )
    return largest_first(rows, "cost", "tokens", ties=("session", "sid")).select(
        pl.col("session").alias("key"),
        pl.col("started").dt.convert_time_zone(query.zone.key),
        *("title", "fleet", "role", "ticket", "repo", "beats", "turns", "calls"),
        *("tokens", "units", "cost", "unpriced_turns"),
        *phase_shares(),
        *("calls_to_productive", "minutes_to_productive"),
        (pl.col("active") / 60e6).alias("active_minutes"),
        *("whole_cost", "whole_unpriced_turns", "person", "branch", "model"),
        pl.col("agent_name").alias("agent"),
        *("state", *ESTIMATES, "reason", "needs_you", "outcome"),
    )


def with_states(dataset: Dataset, sessions: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Returns these sessions, each with its `state`, `reason` and `needs_you`."""
    now, processes = query.now, dataset.processes
    ids = dict(sessions.filter(may_be_live(now, with_process=processes)).select("sid", "session").rows())
    found = summaries(dataset, ids, now, QUIET_AFTER)
    states = {sid: state_of(summary, now, processes.get(ids[sid])) for sid, summary in found.items()}
    needing = _needing(dataset, query) if states else ()
    rows = [(sid, state.name, state.reason, sid in needing) for sid, state in states.items()]
    return sessions.join(pl.DataFrame(rows, _STATES, orient="row"), on="sid", how="left").with_columns(
        pl.col("state").fill_null(ENDED),
        pl.col("needs_you").fill_null(False),
        reason=pl.when(pl.col("state").is_null()).then(_why_it_ended()).otherwise("reason"),
    )


def _needing(dataset: Dataset, query: Query) -> set[int]:
    # The alerts are slow to import, and most reports have no live session.
    from harbour_tui.analysis.alerts.status import LiveStatus

    return {session.sid for session in LiveStatus.of(dataset, query, {}, dataset.processes).needing_attention()}


def _why_it_ended() -> pl.Expr:
    """Returns what `state_of` gives a session of long ago, without the cost of summarising each."""
    kinds = pl.col("signs").list.eval(pl.element().str.extract(r" (\w+)$").drop_nulls())  # a subagent's have a hyphen
    is_closed = kinds.list.last() == "closed"
    has_failed = kinds.list.filter(pl.element() != "closed").list.last().is_in(["error", "quota"])
    return (
        pl.when(pl.col("source").is_not_null())
        .then(pl.lit("exported"))
        .when(has_failed, pl.col("headless").fill_null(False) | (is_closed & (pl.col("fleet") != PLAIN)))
        .then(pl.lit("error"))
        .when(is_closed)
        .then(pl.lit("closed"))
        .otherwise(pl.lit("silent"))
    )
