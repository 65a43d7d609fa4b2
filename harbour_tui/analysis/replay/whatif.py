"""What a set of changes would have saved, by any grouping of `usage`."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import percent
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import ReplayedChange, weakest
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.analysis.spend.usage import usage
from harbour_tui.settings.query import Query


def whatif(dataset: Dataset, query: Query, changes: Sequence[ReplayedChange]) -> pl.DataFrame:
    """Returns each group's saving. `usage` groups both sets of turns, so a row holds the same ones in each."""
    replayed = Replay(Selection.of(dataset, query)).turns(changes)
    costs = dataset.turns["cost"].clone().scatter(replayed["row"], replayed["cost"])
    changed = replace(dataset, frames=replace(dataset.frames, turns=dataset.frames.turns.with_columns(costs)))
    query = replace(query, measure="cost")
    saving = pl.col("cost") - pl.col("replayed_cost")
    return (
        usage(dataset, query)
        .join(usage(changed, query).select("key", replayed_cost="cost"), on="key", maintain_order="left")
        .select(
            *("key", "sessions", "cost", "replayed_cost"),
            saving_cost=saving,
            saving_pct=percent(saving, pl.col("cost")),
            basis=pl.lit(weakest(change.basis for change in changes)),
            unpriced_turns="unpriced_turns",
        )
    )
