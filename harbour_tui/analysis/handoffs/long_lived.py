"""Long-lived agents: a role that hands off from one session to the next, or one session that compacts."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import count_where, stably_rounded, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.handoffs.figures import handoff_figures, long_lived, marked_turns, of_roles_that_hand_off
from harbour_tui.analysis.handoffs.handoff_point import HandoffPoint, handoff_point
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query


@dataclass(frozen=True, eq=False)
class AgentTimeline:
    """Describes one agent across its sessions. Only the figures keep to the range, and the rest are whole."""

    turns: pl.DataFrame  # in time order; `opens` marks a session's first, `compacted` the first after a compaction
    figures: dict[str, Any]  # its row of the hand-offs report
    point: HandoffPoint | None  # None until it has restarted once, and its window has grown


def long_lived_agents(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the roles and then the sessions, each most expensive first. `session` is null for a role."""
    selection = Selection.of(dataset, query)
    restarting = long_lived(dataset, selection.sessions)
    by_role = among(of_roles_that_hand_off(dataset, restarting)["sid"])
    named = restarting.select(
        "sid",
        "role",
        key=pl.when(by_role).then("role").otherwise("session"),
        name=pl.when(by_role).then("role").otherwise("title"),
        session=pl.when(~by_role).then("session"),
    )
    return (
        marked_turns(dataset, restarting)
        .filter(selection.is_selected)
        .drop("key")
        .join(named, on="sid")
        .group_by("key", "role", "session")
        .agg(
            pl.col("name").first(),
            sessions=pl.col("sid").n_unique().cast(pl.Int64),
            handoffs=count_where(pl.col("handoff")),
            compactions=count_where(pl.col("compacted")),
            spend=total(query.measure).cast(pl.Float64),
        )
        .sort(pl.col("session").is_not_null(), -stably_rounded(pl.col("spend")), "key", nulls_last=True)
    )


def agent_timeline(dataset: Dataset, query: Query) -> AgentTimeline:
    """Returns the timeline of the query's sessions. Give it the `role` and `session` of a long-lived agent."""
    selection = Selection.of(dataset, replace(query, by="role"))
    sessions = selection.sessions
    turns = (
        marked_turns(dataset, sessions).join(sessions.select("sid", "started"), on="sid").sort("started", "sid", "turn")
    )
    return AgentTimeline(
        turns.select("at", "window", "reorienting", "handoff", "compacted", opens=pl.col("turn") == 1),
        handoff_figures(selection).row(-1, named=True),
        handoff_point(selection, turns),
    )
