"""Each turn's key in a group, worked out once for a dataset. Grouping by it is several times quicker than by text."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import key_of
from harbour_tui.analysis.core.groups import ALL, group_key
from harbour_tui.analysis.core.turn_labels import map_runs
from harbour_tui.settings.query import PERIODS, TURN_GROUPS, Query

# Every zone's offset is a whole number of quarter hours, and there are far fewer of those than of turns.
QUARTER_HOUR = pl.col("at").dt.truncate("15m")
KEY_AS_TEXT = pl.col("key").cast(pl.String)


def key_in(dataset: Dataset, query: Query, by: str) -> pl.Expr:
    """Returns the `key` in the group, over turns or sessions as the group requires."""
    if by == ALL:
        return pl.lit(ALL).alias("key")
    return group_key(replace(query, by=by)) if by in PERIODS else key_of(dataset, by).alias("key")


def turn_keys(dataset: Dataset, query: Query, by: str) -> pl.Series:
    """Returns a category for each of the dataset's turns, in their order. A command is no key of a whole turn."""

    if by == "activity":
        return dataset.labels.activities

    def keys_of(runs: pl.DataFrame) -> pl.DataFrame:
        key = key_in(dataset, query, by).cast(pl.Categorical)
        if by in TURN_GROUPS and by not in PERIODS:
            return runs.select(key)
        keys = runs.unique().with_columns(key) if by in PERIODS else dataset.sessions.select("sid", key)
        return runs.join(keys, on=runs.columns, how="left", maintain_order="left").select("key")

    def compute() -> pl.Series:
        if by == "subagent":
            threads = dataset.turns.select("sid", "thread", "side_call")
            run = threads.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())).alias("new")).to_series()
            return keys_of(threads.filter(run)).to_series().gather(run.cum_sum() - 1)
        if by in ("skill", "pr", "outcome"):  # these take several columns
            return keys_of(dataset.turns).to_series()
        owner = dataset.turns.select(QUARTER_HOUR if by in PERIODS else by if by in TURN_GROUPS else "sid")
        return map_runs(owner.to_series(), keys_of).to_series()

    return dataset.once(("keys", by, query.zone), compute)
