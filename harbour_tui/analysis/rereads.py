"""How much of what each group reads, an earlier session on its ticket had read."""

import polars as pl

from harbour_tui.analysis.census import Census
from harbour_tui.analysis.measures import percent, tally
from harbour_tui.analysis.repeats import IS_FILE
from harbour_tui.analysis.selection import group_key, grouped, pick_sessions
from harbour_tui.facts.frames import among
from harbour_tui.settings.query import Query


def rereads(census: Census, query: Query) -> pl.DataFrame:
    picked = pick_sessions(census, query)
    reads = census.reads_of(picked)
    if query.by == "kind":
        reads = reads.with_columns(key="kind")
    else:
        reads = reads.join(picked.select("sid", group_key(query)), on="sid")
    orienting, repeat, unchanged = pl.col("orienting"), pl.col("repeat"), pl.col("unchanged")
    file_pair = pl.col("opens_pair") & IS_FILE
    unchecked = ~among(list(census.history.checkouts), "repo")
    figures = [
        pl.len().cast(pl.Int64).alias("reads"),
        tally(orienting).alias("orientation_reads"),
        percent(tally(orienting & repeat), tally(orienting)).alias("orientation_repeat_pct"),
        tally(file_pair).alias("file_pairs"),
        percent(tally(file_pair & repeat), tally(file_pair)).alias("file_repeat_pct"),
        percent(tally(file_pair & unchanged), tally(file_pair)).alias("file_unchanged_pct"),
        (file_pair & unchanged & unchecked).any().alias("unchanged_is_upper_bound"),
    ]
    return grouped(reads, figures, query, "reads")
