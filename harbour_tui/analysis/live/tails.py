"""Summaries of the sessions that no reader is following, from their last rows in the frames."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.live.problems import from_microseconds
from harbour_tui.analysis.live.summary import Activity, summarise
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.facts.tail import TAIL_ROWS
from harbour_tui.frames.as_of import as_of
from harbour_tui.frames.tables import TIME, Frames, among, no_frames


def summaries(dataset: Dataset, sids: Collection[int], now: datetime, quiet_after: timedelta | None = None) -> Activity:
    """Returns what these sessions had done by `now`.

    One that has been silent for longer than `quiet_after`, awaits no call and had no check fail, is not searched
    for problems.
    """
    if not sids:
        return {}
    frames = dataset.frames
    times = frames.sessions.select("sid", "started", "last_at").filter(among(sids)).rows()
    went_on = {sid for sid, started, last_at in times if started <= now < last_at}
    tails = _tails(frames, set(sids) - went_on, now, quiet_after).to_facts()
    if went_on:
        tails += _tails(as_of(frames.only(went_on), now, dataset.settings), went_on, now, quiet_after).to_facts()
    for tail in tails:
        _forget_later_results(tail, now)
    return {tail.sid: summarise(tail, dataset.settings.alerts) for tail in tails}


def _tails(frames: Frames, sids: Collection[int], now: datetime, quiet_after: timedelta | None) -> Frames:
    """Returns only the rows that a summary looks at, since making rows is the slow part."""
    ours, to_end = among(sids), pl.int_range(pl.len(), 0, -1)
    sessions = frames.sessions.filter(ours)
    open_beat = pl.col("sid").replace_strict(sessions["sid"], sessions["beats"], default=None)
    in_open_beat, age = pl.col("beat").clip(1) == open_beat.clip(1), to_end.over("sid", IS_MAIN)
    is_open = (pl.col("status") == "pending") | (pl.col("result_position").cast(TIME) > now)
    if quiet_after is not None:
        busy = [sid for sid, last_at in sessions.select("sid", "last_at").rows() if now - last_at <= quiet_after]
        has_failed = (pl.col("status") == "failed") | pl.col("error").is_not_null() | pl.col("same_output")
        is_unsettled = is_open | (in_open_beat & pl.col("check").is_not_null() & has_failed)
        in_open_beat &= among(busy) | is_unsettled.any().over("sid")
    calls = frames.calls.filter(ours).filter((age == 1) | is_open | (in_open_beat & (age <= TAIL_ROWS)))
    return replace(
        no_frames(),
        sessions=sessions,
        beats=frames.beats.filter(ours).filter(to_end.over("sid") <= 2),
        turns=frames.turns.filter(ours).unique(["sid", "thread"], keep="last", maintain_order=True),
        calls=calls,
        touches=frames.touches.filter(ours).filter(among(calls["key"], "call")),
        blocks=frames.blocks.filter(ours).filter("resets"),
    )


def _forget_later_results(tail: SessionFacts, now: datetime) -> None:
    """Makes a call pending again if its result came after `now`. A position is its line's time, or just after."""
    last_turn = {turn.thread: turn.turn for turn in tail.turns}.get(MAIN_THREAD)
    for call in tail.calls:
        if call.result_position and from_microseconds(call.result_position) > now:
            call.status, call.error, call.same_output = "pending", None, None
            if (call.thread, call.turn) == (MAIN_THREAD, last_turn):
                tail.sessions[0].last_reply = None
