"""How much of what each group reads, an earlier session on its ticket or an earlier beat had read."""

import polars as pl

from harbour_tui.analysis.context.held import held_by_selection
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, grouped
from harbour_tui.analysis.core.measures import IS_MAIN, count_where, percent
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.rereads.costs import with_repeat_cost
from harbour_tui.settings.query import Query

_REPEAT, _UNCHANGED, _SIZE = pl.col("repeat"), pl.col("unchanged"), pl.col("size")


def rereads(dataset: Dataset, query: Query) -> pl.DataFrame:
    selection = Selection.of(dataset, query)
    reads = selection.of_selected_calls(with_beat_repeats(dataset, selection.whole.reads))
    reads = reads.with_columns(key="kind") if query.by == "kind" else selection.keyed(reads.lazy(), query.by).collect()
    orienting, pair, later = pl.col("orienting"), pl.col("opens_pair"), pl.col("later_beat")
    file_pair = pair & IS_FILE
    unchecked = dataset.history.may_miss_commits()
    figures = [
        pl.len().cast(pl.Int64).alias("reads"),
        count_where(orienting).alias("orientation_reads"),
        percent(count_where(orienting & _REPEAT), count_where(orienting)).alias("orientation_repeat_pct"),
        count_where(file_pair).alias("file_pairs"),
        percent(count_where(file_pair & _REPEAT), count_where(file_pair)).alias("file_repeat_pct"),
        percent(count_where(file_pair & _UNCHANGED), count_where(file_pair)).alias("file_unchanged_pct"),
        count_where(pair).alias("pairs"),
        percent(count_where(pair & _REPEAT), count_where(pair)).alias("repeat_pair_pct"),
        pl.when(pair.any()).then(pl.len() / count_where(pair)).alias("reads_per_pair"),
        percent((_SIZE * _REPEAT).sum(), _SIZE.sum()).alias("repeat_token_pct"),
        count_where(later).alias("later_beat_reads"),
        percent(count_where(pl.col("beat_repeat")), count_where(later)).alias("later_beat_repeat_pct"),
        (_UNCHANGED & unchecked).any().alias("unchanged_is_upper_bound"),
    ]
    twice = pl.concat([reads, reads.with_columns(key=pl.lit(ALL))])
    return (
        grouped(reads, figures, query, "reads")
        .join(_ticket_quartiles(dataset, twice), on="key", how="left", maintain_order="left")
        .join(_unchanged_carried(selection, twice["key"].unique()), on="key", how="left", maintain_order="left")
        .with_columns(pl.col("tickets").fill_null(0))
        .pipe(with_repeat_cost, selection, query.by)
    )


def _ticket_quartiles(dataset: Dataset, reads: pl.DataFrame) -> pl.DataFrame:
    """Returns the quartiles of the tickets' `repeat_token_pct`, without those that only one session read on."""
    readers = dataset.touches.filter(action="read").group_by("ticket").agg(pl.col("sid").n_unique())
    share = pl.col("share")
    return (
        reads.join(readers.filter(pl.col("sid") > 1), on="ticket", how="semi")
        .group_by("key", "ticket")
        .agg(share=percent((_SIZE * _REPEAT).sum(), _SIZE.sum()))
        .group_by("key")
        .agg(
            tickets=share.count().cast(pl.Int64),
            ticket_q1_pct=share.quantile(0.25, "linear"),
            ticket_median_pct=share.median(),
            ticket_q3_pct=share.quantile(0.75, "linear"),
        )
    )


def _unchanged_carried(selection: Selection, keys: pl.Series) -> pl.DataFrame:
    """Returns what unchanged repeats took up in the main threads' windows. A kind's share is of every window."""
    by_kind = selection.query.by == "kind"
    by = ALL if by_kind else selection.query.by
    windows = selection.keyed_turns(by).filter(IS_MAIN).group_by("key").agg(pl.col("window").sum()).collect()
    whole = pl.col("key").replace_strict(dict(windows.rows()), default=windows["window"].sum(), return_dtype=pl.Float64)
    results = selection.whole.calls.select("sid", "enters", "resends", call="key")
    repeats = held_by_selection(
        selection, selection.whole.reads.lazy().filter(_UNCHANGED).join(results, on=["sid", "call"]), by
    )
    tokens = _SIZE * pl.col("resends") / selection.dataset.bytes_per_token
    parts = repeats.select(key="kind" if by_kind else "key", carried=tokens).collect()
    carried = pl.concat([parts, parts.with_columns(key=pl.lit(ALL))]).group_by("key").sum()
    rows = keys.to_frame().join(carried, on="key", how="left")
    return rows.select("key", unchanged_carried_pct=percent(pl.col("carried").fill_null(0), whole))


def with_beat_repeats(dataset: Dataset, reads: pl.DataFrame) -> pl.DataFrame:
    """Adds `later_beat`, and `beat_repeat`: a later beat's read of a repo file that the session had read before it."""
    first = dataset.beats.filter("first").select("sid", first_beat="beat")
    later = (pl.col("beat") > pl.col("first_beat")).fill_null(False)
    read_before = pl.col("beat") > pl.col("beat").min().over(pl.col("sid").hash(1) ^ pl.col("thing").hash(2))
    return reads.join(first, on="sid", how="left", maintain_order="left").with_columns(
        later_beat=later, beat_repeat=later & IS_FILE & read_before
    )
