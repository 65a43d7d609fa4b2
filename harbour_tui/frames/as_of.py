"""The frames as they stood at some moment, for a frozen clock."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.agents.signs import SUBAGENT_STARTS, SUBAGENT_STOPS, format_signs, parse_signs
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.facts.session_labels import label_session
from harbour_tui.frames.pricing import priced_with_missing
from harbour_tui.frames.tables import Frames
from harbour_tui.settings.model import Settings

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_of(frames: Frames, now: datetime, settings: Settings) -> Frames:
    """Returns the frames without what came later. A session that went on is cut short, and labelled again."""
    later = frames.times().filter(pl.col("last_at") > now)
    if later.is_empty():
        return frames
    under_way = frames.only(later.filter(pl.col("first_at") <= now)["sid"].to_list()).to_facts()
    for facts in under_way:
        _cut(facts, (now - _EPOCH) // timedelta.resolution)
    cut = Frames.from_facts(under_way)
    cut = replace(cut, turns=priced_with_missing(cut.turns, settings))
    return Frames.gather([frames.without(later["sid"].to_list()), cut])


def _cut(facts: SessionFacts, now: int) -> None:
    tables = ("beats", "turns", "calls", "touches", "blocks")
    goes_on = any(turn.at > now for turn in facts.turns)
    prompted = min((beat.position for beat in facts.beats if beat.at > now), default=None)
    next_turn = min((turn.position for turn in facts.turns if turn.at > now), default=None)
    for table in tables:
        setattr(facts, table, [row for row in getattr(facts, table) if row.at <= now])
    facts.quotas = [quota for quota in facts.quotas if quota.at <= now]
    session = facts.sessions[0]
    session.started = min(session.started, now)
    rows = [row for table in tables for row in getattr(facts, table)]
    own = (row for row in rows if getattr(row, "thread", MAIN_THREAD) == MAIN_THREAD)
    session.last_at = max((row.at for row in rows), default=session.started)
    session.main_last_at = max((row.at for row in own), default=session.started)
    signs = [(at, sign) for at, sign in parse_signs(session.signs) if at <= now]
    session.signs = session.signs and format_signs(signs)
    signed = (at for at, sign in signs if sign not in (SUBAGENT_STARTS, SUBAGENT_STOPS))
    session.main_last_at = max([session.main_last_at, *signed])
    session.last_at = max(session.last_at, session.main_last_at)
    session.active = max((row.active for table in (facts.beats, facts.calls) for row in table), default=0)
    if goes_on:  # its reply had ended only if a prompt is what came next
        last = next((turn for turn in reversed(facts.turns) if turn.thread == MAIN_THREAD), None)
        reply = "ended" if last and last.finished else "text"
        session.last_reply = reply if prompted and next_turn and prompted < next_turn else None
    label_session(facts)
