"""95% intervals for pooled shares, from a seeded bootstrap."""

from random import Random

import polars as pl

from harbour_tui.analysis.core.measures import percent
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS

_RESAMPLES, _SEED = 1000, 1


def draw_rows(count: int) -> pl.Series:
    """Returns the row numbers of every resample of so many rows, one resample after another."""
    random = Random(_SEED)
    draws = (pl.Series(random.choices(range(count), k=count), dtype=pl.UInt32) for _ in range(_RESAMPLES))
    return pl.concat(draws, rechunk=True)


def resampled_shares(clusters: pl.DataFrame, whole: str, drawn: pl.Series) -> pl.DataFrame:
    """Returns every other column's share of `whole`, at each end of its interval. Rows are drawn whole."""
    count, parts = clusters.height, [name for name in clusters.columns if name != whole]
    if count < FEWEST_OBSERVATIONS:
        return pl.DataFrame({name: [None, None] for name in parts}, dict.fromkeys(parts, pl.Float64))
    sums = pl.DataFrame(
        column.cast(pl.Float64).gather(drawn).reshape((_RESAMPLES, count)).arr.sum() for column in clusters
    )
    shares = sums.select(percent(pl.col(name), pl.col(whole)).alias(name) for name in parts)
    return pl.concat(shares.quantile(end, "linear") for end in (0.025, 0.975))
