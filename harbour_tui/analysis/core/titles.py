"""What a session is called where it was exported without its text."""

import polars as pl

from harbour_tui.facts.rows import NO_TEXT


def with_stand_in_titles(sessions: pl.DataFrame) -> pl.DataFrame:
    """Its ticket, branch or repo, and the start of its id to tell it from the others there."""
    if NO_TEXT not in sessions["title"]:
        return sessions
    name = pl.concat_str("ticket", pl.col("session").str.head(8), separator=" ", ignore_nulls=True)
    return sessions.with_columns(title=pl.when(title=NO_TEXT).then(name).otherwise("title"))
