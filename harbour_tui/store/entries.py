"""A session's row in the store's index: all that it takes to tell whether to open it, and what it dispatched."""

from collections.abc import Iterable

import polars as pl

from harbour_tui.fleets.schema import RULES_VERSION
from harbour_tui.frames.tables import HAS_REUSED_ID, RESPONSE_ID, TIME, Frames

TABLES = ("files", "sessions", "turns", "touches")  # that it is made from


def stamp_of(files: Iterable[tuple[str, int, int]]) -> str:
    """Returns a text that changes when any of a session's files changes its path, size or time."""
    return "\n".join(sorted(f"{path} {size} {mtime_ns}" for path, size, mtime_ns in files))


def index_entries(frames: Frames) -> pl.DataFrame:
    """Returns a row for each session and each file with none. `stamp` is null where files must be read again."""
    stamp = pl.concat_str("path", "size", "mtime_ns", separator=" ").sort().str.join("\n")
    places = frames.files.group_by("sid").agg(
        pl.col("main_path", "named_path", "rules", "mtime_ns").first(),
        stamp=pl.when(pl.col("problem").is_null().all()).then(stamp),
    )
    sessions = frames.sessions.select("sid", "session", "started", "last_at", "reader_version")
    sent = frames.touches.filter(action="dispatch").group_by("sid").agg(dispatches=pl.struct(pl.exclude("sid")))
    reusing = frames.turns.select("sid", "key").filter(HAS_REUSED_ID)
    reused = reusing.group_by("sid").agg(reused=RESPONSE_ID.unique())
    return (
        places.join(sessions, on="sid", how="full", coalesce=True)
        .join(reused, on="sid", how="left")
        .join(sent, on="sid", how="left")
        .join(frames.times().select("sid", "first_at"), on="sid", how="left")
        .with_columns(
            pl.col("started", "first_at", "last_at").fill_null((pl.col("mtime_ns") // 1000).cast(TIME)),
            # One that was relabelled while its transcript was away has today's rules, but not today's reading.
            stamp=pl.when(pl.col("reader_version").fill_null(RULES_VERSION) == RULES_VERSION).then("stamp"),
        )
        .drop("mtime_ns", "reader_version")
        .sort("sid")
    )
