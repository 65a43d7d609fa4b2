"""States as columns, for a report of sessions of any age."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.states import ENDED, QUIET_AFTER, may_be_live, state_of
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.query import Query

_STATES = pl.Schema({"sid": pl.Int64(), "state": pl.String(), "reason": pl.String(), "needs_you": pl.Boolean()})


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
