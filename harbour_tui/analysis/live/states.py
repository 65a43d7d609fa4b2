"""Whether a session has ended, waits for a person, is working or is idle. docs/watch-today.md gives the rules."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.summary import Summary
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.frames.tables import among

WAITING, WORKING, IDLE, ENDED = "waiting", "working", "idle", "ended"
QUIET_AFTER, ENDED_AFTER = timedelta(minutes=2), timedelta(hours=1)


class State(NamedTuple):
    name: str
    reason: str | None  # question, approval or reply if it waits; call if it awaits one; closed after /exit
    since: datetime  # when it asked, replied or called; otherwise its last line


def state_of(summary: Summary, now: datetime) -> State:
    last_at, reply = summary.last_at, summary.last_reply
    if now - last_at >= ENDED_AFTER:
        return State(ENDED, None, last_at)
    if summary.asked:
        return State(WAITING, summary.asked.tool_kind, summary.asked.at)
    has_replied = reply == "ended" or (reply == "text" and now - summary.main_last_at >= QUIET_AFTER)
    if has_replied and summary.is_interactive and not summary.closed:
        return State(WAITING, "reply", summary.main_last_at)
    if summary.awaiting_since:
        return State(WORKING, "call", summary.awaiting_since)
    return State(WORKING if now - last_at <= QUIET_AFTER else IDLE, "closed" if summary.closed else None, last_at)


def may_be_live(now: datetime, followed: Collection[int] = ()) -> pl.Expr:
    """Returns a filter over sessions. An export cannot tell what a session has done since."""
    is_recent = (pl.col("last_at") > now - ENDED_AFTER) | among(followed)
    return pl.col("source").is_null() & is_recent & (pl.col("started") <= now + QUIET_AFTER)


def states(dataset: Dataset, sessions: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """Returns these sessions, each with its `state`."""
    found = summaries(dataset, sessions.filter(may_be_live(now))["sid"].to_list(), now, QUIET_AFTER)
    names = {sid: state_of(summary, now).name for sid, summary in found.items()}
    return sessions.with_columns(state=pl.col("sid").replace_strict(names, default=ENDED, return_dtype=pl.String))
