"""Prices the requests that no transcript holds, beside the turns that they are noted on."""

import polars as pl

from harbour_tui.frames.pricing import priced
from harbour_tui.settings.model import Settings

# Nothing says how these were billed, so they take the standard rates.
_STANDARD = {
    "fast": pl.lit(False),
    "service_tier": pl.lit(None, pl.String),
    "own_cost": pl.lit(None, pl.Float64),
    "window": pl.lit(0),
    "unrecorded_output": pl.lit(0),
}


def priced_with_missing(turns: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns the turns `priced`, and with `missing_cost`. It is null where what is missing has no price."""
    costs = pl.zeros(turns.height, pl.Float64, eager=True).alias("missing_cost")
    if turns["missing"].null_count() < turns.height:
        notes = priced_notes(turns, settings)
        sums = notes.group_by("row").agg(pl.when(pl.col("cost").count() > 0).then(pl.col("cost").sum())).sort("row")
        costs = costs.scatter(sums["row"], sums["cost"]) if sums.height else costs
    return priced(turns, settings).collect().with_columns(costs)


def missing_by_cause(turns: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns each `cause`, with the `count` of what is missing, its `cost`, and how many are `unpriced`."""
    cost = pl.col("cost")
    notes = priced_notes(turns, settings)
    return notes.group_by("cause").agg(count=pl.len(), cost=cost.sum(), unpriced=cost.null_count())


def priced_notes(turns: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns the `cause`, `key` and `cost` of each thing that is missing, with the number of its turn's `row`."""
    noted = turns.select("at", "region", "missing").with_row_index("row").filter(pl.col("missing").list.len() > 0)
    notes = priced(noted.explode("missing").unnest("missing").with_columns(**_STANDARD), settings)
    return notes.filter(pl.col("tokens") + pl.col("web_searches") > 0).select("row", "cause", "key", "cost").collect()
