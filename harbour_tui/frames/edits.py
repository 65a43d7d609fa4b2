"""The frame of `EditRow`s, which travels beside the other frames and is loaded only for matching."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from harbour_tui.facts.rows import SessionEdit
from harbour_tui.frames.tables import TIME

HASH = pl.Int64()
EDITS = pl.Schema(
    {
        "sid": pl.Int64(),
        "session": pl.String(),
        "call": pl.String(),
        "at": TIME,
        "thing": pl.String(),
        "added": pl.List(HASH),
        "removed": pl.List(HASH),
        "commit": pl.String(),
    }
)
NO_EDITS = EDITS.to_frame()


def edits_frame(rows: Sequence[SessionEdit]) -> pl.DataFrame:
    if not rows:
        return NO_EDITS
    columns = zip(EDITS.items(), zip(*rows, strict=True), strict=True)
    return pl.DataFrame([_series(values, dtype).alias(name) for (name, dtype), values in columns])


def _series(values: Sequence[Any], dtype: pl.DataType) -> pl.Series:
    if not isinstance(dtype, pl.List):
        return pl.Series(values, dtype=pl.Int64).cast(TIME) if dtype == TIME else pl.Series(values, dtype=dtype)
    # Polars is slow to make many lists, but quick to cut up one.
    hashes = pl.Series("hash", memoryview(b"".join(values)).cast("q").tolist(), HASH)
    rows = pl.DataFrame({"count": [len(value) // 8 for value in values]}).with_row_index()
    owners = rows.select(pl.col("index").repeat_by("count").explode(empty_as_null=False))
    lists = owners.with_columns(hashes).group_by("index").agg("hash")
    return rows.join(lists, on="index", how="left", maintain_order="left")["hash"]


def joined_edits(*readings: pl.DataFrame) -> pl.DataFrame:
    """Returns every edit of the readings. Of the readings that have a call, the last counts."""
    if len(parts := [edits for edits in readings if edits.height]) < 2:
        return parts[0] if parts else NO_EDITS
    numbered = pl.concat(edits.with_columns(reading=pl.lit(number)) for number, edits in enumerate(parts))
    return numbered.filter(pl.col("reading") == pl.max("reading").over("sid", "session", "call")).drop("reading")


def edits_of(sessions: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    """Returns these sessions' edits. They follow the id, as a session whose file another has taken gets a new `sid`."""
    if edits.is_empty():
        return edits
    ids = sessions.select("sid", "session")
    owners = edits.select("sid", "session").unique()
    moved = owners.join(ids, on=["sid", "session"], how="anti").join(ids.unique("session"), on="session")
    kept = edits.join(ids, on=["sid", "session"], how="semi")
    if moved.is_empty():
        return kept
    followed = edits.join(moved, on=["sid", "session"]).with_columns(sid="sid_right").drop("sid_right")
    return joined_edits(followed, kept)
