"""Compares two readings of a session in polars, so that only those that differ have to be merged as rows."""

import polars as pl
from msgspec.structs import replace

from harbour_tui.facts.merge import COPY_RANK_FIELDS, copy_rank, merge
from harbour_tui.facts.paths import sid_of
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.frames.tables import TIME, Frames

# How much of a row has been seen. Appending to a transcript never lowers it.
_PROGRESS = {
    "sessions": pl.lit(0),
    "turns": pl.col("output") * 2 + pl.col("finished"),
    "calls": pl.col("status") != "pending",
    "blocks": pl.lit(0),
}


def sids_with_extra_rows(older: Frames, newer: Frames, counterparts: dict[int, int] | None = None) -> set[int]:
    """Returns the sessions of `older` that hold something which their counterpart in `newer` lacks.

    A counterpart has the same `sid`, unless `counterparts` gives another.
    """
    counterpart = pl.col("sid").replace_strict(counterparts, return_dtype=pl.Int64) if counterparts else pl.col("sid")
    sides: tuple[list[pl.LazyFrame], list[pl.LazyFrame]] = ([], [])
    for seed, (table, progress) in enumerate(_PROGRESS.items()):
        key = pl.lit(0, pl.UInt64) if table == "sessions" else pl.col("key").hash(seed)
        for side, frames in zip(sides, (older, newer), strict=True):
            side.append(getattr(frames, table).lazy().select("sid", key=key, progress=progress.cast(pl.Int64)))
    before, now = map(pl.concat, sides)
    before = before.with_columns(counterpart=counterpart)
    paired = before.join(now, left_on=["counterpart", "key"], right_on=["sid", "key"], how="left")
    lost = paired.filter(pl.col("progress") > pl.col("progress_right").fill_null(-1))
    return set(lost.select("sid").unique().collect()["sid"])


def with_earlier_rows(newer: Frames, older: Frames) -> tuple[Frames, set[int]]:
    """Returns the new readings with whatever only the old ones held, and the sessions that this has changed."""
    if older.sessions.is_empty() or not (shrunk := sids_with_extra_rows(older, newer)):
        return newer, set()
    before = {facts.sid: facts for facts in older.only(shrunk).to_facts()}
    kept = [facts for reading in newer.only(shrunk).to_facts() for facts in _joined(reading, before[reading.sid])]
    return Frames.concat([newer.without(shrunk), Frames.from_facts(kept)]), shrunk


def _joined(newer: SessionFacts, older: SessionFacts) -> list[SessionFacts]:
    """Merges two readings. If another session has taken the file's place, the old one gets a `sid` of its own."""
    old = older.sessions[0]
    if newer.sessions and newer.sessions[0].session != old.session:
        keys = {row.key for rows in (older.turns, older.blocks) for row in rows}
        if keys.isdisjoint(row.key for rows in (newer.turns, newer.blocks) for row in rows):
            sid = sid_of(f"{old.path}\n{old.session}\n{old.started}\n{old.last_at}")
            return [newer, replace(older, sid=sid, sessions=[replace(old, gone=True)])]
    return [merge(newer, older)]


def redundant_copies(frames: Frames) -> set[int]:
    """Returns the copies that add nothing to the best of their session, such as a moved file's or an export's."""
    sessions = frames.sessions.filter(pl.col("session").is_duplicated())
    if sessions.is_empty():
        return set()
    rows = sessions.select("sid", "session", *COPY_RANK_FIELDS).cast({TIME: pl.Int64}).rows()
    best = {name: sid for sid, name, *_ in sorted(rows, key=lambda row: copy_rank(*row[2:]))}
    counterparts = {sid: best[name] for sid, name, *_ in rows if sid != best[name]}
    return counterparts.keys() - sids_with_extra_rows(frames.only(counterparts.keys()), frames, counterparts)
