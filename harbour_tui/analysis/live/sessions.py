"""The sessions that have not ended, whatever the range, and the range's others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from harbour_tui.agents.processes import Process, Processes
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import given_filters, matching_sessions
from harbour_tui.analysis.core.measures import phase_shares, phase_spend
from harbour_tui.analysis.live.figures import LiveFigures, live_figures, minute_of
from harbour_tui.analysis.live.states import (
    ENDED,
    ENDED_AFTER,
    IDLE,
    QUIET_AFTER,
    WAITING,
    WORKING,
    State,
    may_be_live,
    state_of,
    without_abandoned_work,
)
from harbour_tui.analysis.live.summary import Activity, Summary
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

Row = Mapping[str, Any]
_LABELS = ("sid", "session", "title", "fleet", "role", "repo", "person")


@dataclass(frozen=True, slots=True)
class LiveSession:
    """Describes a session that has not ended, or whose end still needs a person."""

    sid: int
    labels: Row  # from the dataset, such as its `session` id, `title` and `ticket`
    summary: Summary
    state: State
    figures: LiveFigures
    process: Process | None = None  # alive or not


def live_sessions(
    dataset: Dataset, query: Query, activity: Activity, processes: Processes | None = None
) -> list[LiveSession]:
    """Returns the live sessions. Only the first call in a minute runs a query, so new `activity` costs none."""
    now, filters = query.now, tuple(given_filters(query).items())
    processes = dataset.processes if processes is None else processes
    followed, with_process = frozenset(activity), frozenset(processes)
    version = minute_of(now), followed, with_process
    rows = dataset.once(("live labels", filters), lambda: _labels(dataset, query, followed, with_process), version)
    figures = dataset.once(
        ("live figures", filters, query.measure), lambda: live_figures(dataset, rows, query), version
    )
    known = {sid: activity[sid] for sid in followed & rows.keys() if _is_current(activity[sid], rows[sid], now)}
    others = frozenset(rows.keys() - known.keys())
    from_frames = partial(summaries, dataset, others, now, QUIET_AFTER)
    known |= dataset.once(("summaries", filters), from_frames, (minute_of(now), others))
    found = []
    for sid, row in rows.items():
        process = processes.get(row["session"])
        summary, state = without_abandoned_work(known[sid], process), state_of(known[sid], now, process)
        if summary.has_prompt and (state.name != ENDED or state.needs_you or has_given_up(summary, state, now)):
            found.append(LiveSession(sid, row, summary, state, figures.get(sid) or LiveFigures(), process))
    return found


def has_given_up(summary: Summary, state: State, now: datetime) -> bool:
    """Returns whether it stopped by itself in the last hour with a check failing, and nobody closed it."""
    if not summary.left_failing or summary.sign == "interrupted" or now - summary.last_at >= ENDED_AFTER:
        return False
    if summary.is_interactive:
        return state.reason == "replied"
    return state.reason == "closed" or (state.name == IDLE and summary.last_reply is not None)


def by_urgency(sessions: Sequence[LiveSession], alerted: Sequence[int]) -> list[LiveSession]:
    """Sorts by urgency: blocked (longest first), failed, `alerted`, working (fastest spender first), the rest."""

    def urgency(session: LiveSession) -> tuple[object, ...]:
        state, has_alert = session.state, session.sid in alerted
        waits, works = state.name == WAITING, state.name == WORKING
        rank = [state.needs_you and waits, state.needs_you, has_alert, works, waits, True].index(True)
        if state.needs_you:
            order = state.since.timestamp()
        elif has_alert:
            order = alerted.index(session.sid)
        else:
            order = -(session.figures.pace or 0) if works else -state.since.timestamp()
        return rank, order, -session.labels["started"].timestamp(), session.labels["session"]

    return sorted(sessions, key=urgency)


def sessions_in_range(dataset: Dataset, spent: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Returns the range's sessions, the most expensive first, with their `spend` and `turns` in the range."""
    sums = spent.lazy().group_by("sid").agg(*phase_spend(query.measure), pl.col("unpriced_turns", "turns").sum())
    return (
        label_columns(dataset, dataset.sessions, "started", "gone", "source")
        .lazy()
        .join(sums, on="sid")
        .with_columns(*phase_shares(), key="session", state=pl.lit(ENDED))
        .sort("spend", "session", descending=[True, False], nulls_last=True)
        .collect()
    )


def label_columns(dataset: Dataset, sessions: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Returns what names each session, and these other columns. A repo's name is no `ticket`."""
    return sessions.select(*_LABELS, pl.when(~among(dataset.no_tickets, "ticket")).then("ticket"), *columns)


def _labels(dataset: Dataset, query: Query, followed: Collection[int], with_process: Collection[str]) -> dict[int, Row]:
    recent = matching_sessions(dataset, query).filter(may_be_live(query.now, followed, with_process))
    rows = label_columns(dataset, recent, "start_repo", "checkout", "started", "last_at", "turns", "agent_name", "path")
    return {row["sid"]: row for row in rows.iter_rows(named=True)}


def _is_current(summary: Summary, row: Row, now: datetime) -> bool:
    """Returns False if the dataset has later lines, or knows all of a fork's turns to be its parent's."""
    is_ahead: bool = summary.last_at > row["last_at"] or (summary.last_at == row["last_at"] and row["turns"] > 0)
    return is_ahead and summary.last_at <= now + QUIET_AFTER
