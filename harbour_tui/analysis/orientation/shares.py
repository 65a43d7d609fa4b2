"""What each group of sessions spends before its productive calls, and how much of that finds things again."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, grouped, value_of
from harbour_tui.analysis.core.measures import (
    ESTIMATES,
    SESSION_COUNT,
    collect_streaming,
    percent,
    phase_shares,
    phase_spend,
    total,
)
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_keys import KEY_AS_TEXT
from harbour_tui.analysis.spend.usage import with_cost
from harbour_tui.fleets.vocabulary import LOWER_PHASES, PHASES, UPPER_PHASES
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure, Query

_DOLLARS = {
    "lower_cost": ("cost", LOWER_PHASES),
    "upper_cost": ("cost", UPPER_PHASES),
    "upper_unrecorded_cost": ("unrecorded_cost", UPPER_PHASES),
}


def orientation(dataset: Dataset, query: Query) -> pl.DataFrame:
    dollars = (
        pl.when(total(of).is_not_null()).then((pl.col(of) * pl.col("phase").is_in(phases)).sum()).alias(name)
        for name, (of, phases) in _DOLLARS.items()
    )
    selection = Selection.of(dataset, query)
    sums = selection.sums(query.by, ("sid", "phase"), *{query.measure, "cost", *ESTIMATES})
    return with_cost(_by_group(selection, sums), dataset, query, *dollars, sums=sums)


def distinguishing_groups(selection: Selection) -> list[str]:
    """Returns the groups that tell its sessions apart, the most useful first. Periods always do."""
    varies = selection.sessions.select((value_of(by).n_unique() > 1).alias(by) for by in ("role", "person", "repo"))
    return [*(by for by in varies.columns if varies[by].item()), "week", "day"]


def orienting_spans(selection: Selection, measure: Measure, by: str = ALL) -> pl.LazyFrame:
    """Returns each productive beat's orientation spend by `key`, and the `bootstrap` part of that."""
    beats = selection.dataset.rows_of(selection.dataset.beats, selection.sessions)
    first = beats.filter("first", "productive").select("sid", first_beat="beat")
    in_bootstrap, spend = pl.col("beat") == 0, pl.col(measure)
    orienting = selection.categorised(by).filter(pl.col("phase").is_in(UPPER_PHASES))
    return (
        collect_streaming(orienting.group_by("sid", "key", "beat").agg(spend.sum()))
        .lazy()
        .with_columns(KEY_AS_TEXT)
        .join(first, on="sid", how="left")
        .group_by("sid", "key", beat=pl.when(in_bootstrap).then("first_beat").otherwise("beat"))
        .agg(span=spend.sum(), bootstrap=(spend * in_bootstrap).sum())
    )


def refinding_spend(selection: Selection, measure: Measure, by: str = ALL) -> pl.DataFrame:
    """Returns `strict` and `broad` re-finding by `sid` and `key`. Shares are of whole beats, so parts add up."""
    spans = orienting_spans(selection, measure, by)
    return weighted_refinding(spans, selection.whole.reads, pl.col("size"), pl.col("repeat"), by=("sid", "key"))


def weighted_refinding(
    spans: pl.LazyFrame, reads: pl.DataFrame, weight: pl.Expr, repeats: pl.Expr, by: tuple[str, ...] = ("sid",)
) -> pl.DataFrame:
    """Multiplies each span by the weighted share of its beat's orientation reads that repeat."""
    shares = (
        reads.lazy()
        .filter("orienting")
        .group_by("sid", "beat")
        .agg(
            whole=weight.sum(), broad=(weight * repeats).sum(), strict=(weight * (repeats & pl.col("unchanged"))).sum()
        )
        .filter(pl.col("whole") > 0)
    )
    found = (pl.col("strict", "broad") / pl.col("whole") * pl.col("span")).sum()
    return spans.join(collect_streaming(shares).lazy(), on=["sid", "beat"]).group_by(by).agg(found).collect()


def _by_group(selection: Selection, sums: pl.DataFrame) -> pl.DataFrame:
    """Returns the groups' rows. Calls and minutes to the first productive call are those of whole sessions."""
    query, by = selection.query, selection.query.by
    reads = selection.whole.reads.lazy().filter("unchanged", "orienting", selection.dataset.history.may_miss_commits())
    unchecked = reads.select(pl.col("sid").unique()).collect().to_series()
    parts = (
        sums.group_by("sid", "key")
        .agg(*phase_spend(query.measure), pl.sum("unpriced_turns"))
        .join(refinding_spend(selection, query.measure, by), on=["sid", "key"], how="left")
        .join(selection.sessions.select("sid", "calls_to_productive", "minutes_to_productive"), on="sid")
    )
    spend, once = pl.col("spend"), pl.col("sid").is_first_distinct()
    figures = [
        SESSION_COUNT,
        pl.when(spend.is_not_null().any() | (pl.len() == 0)).then(spend.sum()).alias("spend"),
        pl.col(*PHASES, "strict", "broad", "unpriced_turns").sum(),
        pl.col("unchecked").any(),
        pl.col("calls_to_productive").filter(once).median().alias("median_calls"),
        pl.col("minutes_to_productive").filter(once).median().alias("median_minutes"),
    ]
    return grouped(parts.with_columns(unchecked=among(unchecked)), figures, query, "spend").select(
        "key",
        "sessions",
        "spend",
        percent(spend, spend.last()).alias("fleet_pct"),
        *phase_shares(),
        percent(pl.col("strict"), spend).alias("refind_strict_pct"),
        percent(pl.col("broad"), spend).alias("refind_broad_pct"),
        "median_calls",
        "median_minutes",
        "unpriced_turns",
        strict_is_upper_bound="unchecked",
    )


def calls_spread(sessions: pl.DataFrame) -> pl.DataFrame:
    """Returns one row, with the counts of `calls` before the first productive one, their `median` and their `p90`."""
    calls = pl.col("calls_to_productive").drop_nulls()
    return sessions.select(calls=calls.implode(), median=calls.median(), p90=calls.quantile(0.9, "linear"))
