"""The frame of `EditRow`s, which travels beside the other frames and is loaded only for matching."""

from collections.abc import Sequence

import polars as pl

from harbour_tui.facts.edit_rows import SessionEdit
from harbour_tui.frames.tables import TIME

EDITS = pl.Schema(
    {
        "sid": pl.Int64(),
        "session": pl.String(),
        "call": pl.String(),
        "at": TIME,
        "thing": pl.String(),
        "added": pl.Binary(),
        "removed": pl.Binary(),
        "commit": pl.String(),
    }
)
NO_EDITS = EDITS.to_frame()


def edits_frame(rows: Sequence[SessionEdit]) -> pl.DataFrame:
    if not rows:
        return NO_EDITS
    columns = zip(EDITS.items(), zip(*rows, strict=True), strict=True)
    return pl.DataFrame(
        pl.Series(name, values, pl.Int64).cast(TIME) if dtype == TIME else pl.Series(name, values, dtype)
        for (name, dtype), values in columns
    )


def joined_edits(*readings: pl.DataFrame) -> pl.DataFrame:
    """An edit once seen stays. Of the readings that have a call, the last counts."""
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
