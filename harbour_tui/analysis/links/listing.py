"""`report commits`: a row for each link from a session to a commit."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

_SHORT = 8


def commits(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Lists every link of the sessions that have a turn in the selection, newest commit first."""
    history = dataset.history
    return (
        history.with_subjects(history.links.filter(among(Selection.of(dataset, query).sessions["session"], "session")))
        .sort("at", "commit", "session", descending=[True, False, False])
        .select(
            pl.concat_str(pl.col("commit").str.head(_SHORT), "session", separator=" ").alias("key"),
            *("session", "commit", "basis", "lines", "landed", "repo", "at", "copy_of", "subject"),
        )
    )
