"""The findings that the user has marked as applied, a row each. The store keeps them, and the analyses read them."""

from datetime import datetime

import polars as pl

from harbour_tui.frames.tables import TIME

APPLIED = pl.Schema(
    {
        "key": pl.String(),
        "lever": pl.String(),
        "target": pl.String(),
        "title": pl.String(),
        "action": pl.String(),
        "undo": pl.String(),
        "at": TIME,
        # What was predicted. A finding that is only a bound predicts nothing.
        "basis": pl.String(),
        "likely_cost": pl.Float64(),
        "likely_cost_per_1000_turns": pl.Float64(),  # of all the target's turns, subagents' too
        # The sessions that it is confined to. A null does not confine it.
        "person": pl.String(),
        "role": pl.String(),
        "repo": pl.String(),
        "agent": pl.String(),
    }
)


def marks_made_by(marks: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """Returns the marks that had been made by then, for a frozen clock."""
    return marks.filter(pl.col("at") <= now)
