"""Tells whether enough turns have a price for dollars to stand for the spend."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset

_MOST_UNPRICED = 0.1


def mostly_priced(dataset: Dataset, turns: pl.Expr | bool = True) -> bool:
    """Returns False if over a tenth of the tokens have no price. `turns` narrows it to some of them."""
    tokens = pl.col("tokens")
    is_too_many = tokens.filter(pl.col("cost").is_null()).sum() > _MOST_UNPRICED * tokens.sum()
    return not dataset.turns.lazy().filter(turns).select(is_too_many).collect().item()


def priced_by_agent(dataset: Dataset) -> pl.DataFrame:
    """Returns each `model` with `turns` that have no rate, and the `cost` that the agent recorded for those."""
    turns = dataset.turns.lazy().filter("priced_by_agent")
    return turns.group_by("model").agg(turns=pl.len(), cost=pl.sum("cost")).sort("model").collect()
