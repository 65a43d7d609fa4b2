"""What sessions do before their task arrives, and what it costs to carry the results."""

import polars as pl

from harbour_tui.analysis.context.held import results_carrying
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, group_key, grouped, largest_first
from harbour_tui.analysis.core.measures import IS_MAIN, count_where, percent, total
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query

_MOST_FILES = 3


def bootstrap(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns each group's bootstrap. Medians are of the sessions that had one, and shares are of all its spend."""
    selection, measure = Selection.of(dataset, query), query.measure
    calls = selection.calls.filter(IS_MAIN, beat=0)
    results = results_carrying(selection, selection.whole.calls.filter(IS_MAIN, beat=0), measure)
    carried = results.select("sid", "carrying", call="key").collect()
    own = selection.turns.filter(phase="bootstrap").group_by("sid").agg(own=total(measure), own_units=total("units"))
    sessions = (
        selection.sessions.with_columns(at="started")
        .select("sid", group_key(query))
        .join(selection.totals.select("sid", spend=measure), on="sid")
        .join(own.collect(), on="sid", how="left")
        .join(calls.group_by("sid").len("calls").collect(), on="sid", how="left")
        .join(carried.group_by("sid").agg(pl.col("carrying").sum()), on="sid", how="left")
    )
    had_one, spend = pl.col("own_units").is_not_null(), pl.col("spend").sum()
    figures = [
        count_where(had_one).alias("sessions"),
        pl.len().cast(pl.Int64).alias("of_sessions"),
        pl.col("calls").fill_null(0).filter(had_one).median().alias("median_calls"),
        pl.col("own_units").median().alias("median_units"),
        percent(pl.col("own").sum(), spend).alias("own_pct"),
        percent(pl.col("carrying").sum(), spend).alias("carried_pct"),
        spend.alias("spend"),
    ]
    rows = grouped(sessions, figures, query, "sessions")
    files = _files_read_most(selection, carried, sessions, rows)
    return rows.drop("spend").join(files, on="key", how="left", maintain_order="left")


def _files_read_most(
    selection: Selection, carried: pl.DataFrame, sessions: pl.DataFrame, rows: pl.DataFrame
) -> pl.DataFrame:
    """Names each key's most read files, with their sessions and the share of the spend that carrying them took."""
    made = selection.calls.filter(IS_MAIN, beat=0).select("sid", call="key", made=True).collect()
    reads = (
        selection.dataset.touches.filter(IS_MAIN, action="read", beat=0)
        .join(sessions.select("sid", "key"), on="sid")
        .join(carried, on=["sid", "call"], how="left")
        .with_columns(pl.col("carrying") / pl.len().over("sid", "call"))
        .join(made, on=["sid", "call"], how="left")
        .filter(IS_FILE, pl.col("made") | (pl.col("carrying") > 0))
        .select("key", "sid", "carrying", path=pl.col("thing").str.strip_prefix(pl.col("repo") + ":"))
    )
    files = (
        pl.concat([reads, reads.with_columns(key=pl.lit(ALL))])
        .group_by("key", "path")
        .agg(pl.col("sid").n_unique(), pl.col("carrying").sum())
        .join(rows.select("key", "spend"), on="key")
    )
    ranked = largest_first(files, "sid", "carrying", ties=("path",))
    share = percent(pl.col("carrying"), pl.col("spend")).round(1)
    figures = pl.concat_str("sid", pl.format("{}%", share), separator=", ", ignore_nulls=True)
    described = pl.format("{} ({})", "path", figures)
    return ranked.group_by("key").agg(files_read_most=described.head(_MOST_FILES).str.join(", "))
