"""Orientation and re-finding again with one rule changed at a time, to show how much each rule decides."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import percent
from harbour_tui.analysis.core.repeats import IS_FILE, classify_reads, with_overlap
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.orientation.shares import orienting_spans, refinding_spend, weighted_refinding
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS
from harbour_tui.facts.session_labels import label_session, mark_own_output
from harbour_tui.fleets.vocabulary import LOWER_PHASES, UPPER_PHASES
from harbour_tui.frames.tables import Frames, among
from harbour_tui.settings.query import Measure, Query

_UNIFORM_ACTS = frozenset({"edit", "run", "compute", "ticket-write", "dispatch", "gh-write", "git-write"})
_FIGURES = {"lower": "lower", "upper": "upper", "strict": "refind_strict", "broad": "refind_broad"}
_SESSIONS_PER_BATCH = 50  # as Python objects, rows take several times the memory that frames do
_SIZE, _REPEAT = pl.col("size"), pl.col("repeat")
_RESAMPLES, _SEED = 1000, 1


def sensitivity(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each variant. A ticket's sessions are resampled together, since they repeat each other."""
    selection = Selection.of(dataset, query)
    cluster = pl.coalesce("ticket", "session").alias("cluster")
    sessions = selection.sessions.select("sid", cluster).join(
        selection.totals.select("sid", spend=query.measure), on="sid"
    )
    unchecked = selection.whole.reads.filter("unchanged", "orienting", dataset.history.may_miss_commits())
    rows, drawn = [], draw_rows(sessions["cluster"].n_unique())
    for key, change, oriented, found in _variants(selection):
        clusters = (
            sessions.join(oriented, on="sid", how="left")
            .join(found, on="sid", how="left")
            .group_by("cluster")
            .agg(pl.col("spend", *_FIGURES).sum())
            .sort("cluster")
            .drop("cluster")
        )
        ends = resampled_shares(clusters, "spend", drawn)
        figures = {}
        for part, name in _FIGURES.items():
            figures[f"{name}_pct"] = percent(pl.col(part).sum(), pl.col("spend").sum())
            for end, value in zip(("low", "high"), ends[part], strict=True):
                figures[f"{name}_ci_{end}_pct"] = pl.lit(value, pl.Float64)
        rest = {"tickets": pl.len().cast(pl.Int64), "strict_is_upper_bound": pl.lit(unchecked.height > 0)}
        rows.append(clusters.select(key=pl.lit(key), **figures, **rest, rule=pl.lit(change)))
    return pl.concat(rows)


def _variants(selection: Selection) -> Iterator[tuple[str, str, pl.DataFrame, pl.DataFrame]]:
    """Yields each variant's name, its rule in words, and by session its orientation and its re-finding."""
    dataset, measure, reads = selection.dataset, selection.query.measure, selection.whole.reads
    spans, oriented = orienting_spans(selection, measure).collect().lazy(), _orientation(selection.turns, measure)
    on_own_ticket = dataset.touches.drop("ticket").join(
        dataset.sessions.select("sid", "ticket"), on="sid", maintain_order="left"
    )
    no_bootstrap = spans.with_columns(span=pl.col("span") - pl.col("bootstrap"))
    by_call = reads.with_columns(size=1 / pl.len().over("sid", "call"))
    same_lines = with_overlap(reads, dataset.reads).with_columns(repeat="overlaps")
    by_merge = classify_reads(dataset.touches, dataset.history.landed, dataset.no_tickets)
    for key, change, its_spans, its_reads in (
        ("default", "every rule as in the other reports", spans, reads),
        ("no-bootstrap", "re-finding leaves out the bootstrap's spend", no_bootstrap, reads),
        ("by-calls", "reads weigh by calls, not by tokens", spans, by_call),
        ("files-only", "only repo files can repeat", spans, reads.with_columns(_REPEAT & IS_FILE)),
        ("same-lines", "a repeat of a file's other lines is no repeat", spans, same_lines),
        ("merge-time", "a commit dates from when it reached the main branch", spans, by_merge),
        (
            "own-ticket",
            "every read counts for its session's own ticket",
            spans,
            classify_reads(on_own_ticket, dataset.history.changes, dataset.no_tickets),
        ),
    ):
        yield key, change, oriented, weighted_refinding(its_spans, its_reads, _SIZE, _REPEAT)
    parts = [_under_one_rule(selection, batch) for batch in selection.sessions.iter_slices(_SESSIONS_PER_BATCH)]
    oriented, found = map(pl.concat, zip(*parts or [(oriented, refinding_spend(selection, measure))], strict=True))
    yield "uniform", "one rule for what is productive, in every role", oriented, found


def _orientation(turns: pl.LazyFrame, measure: Measure) -> pl.DataFrame:
    spend = pl.col(measure)
    lower, upper = (spend.filter(pl.col("phase").is_in(phases)).sum() for phases in (LOWER_PHASES, UPPER_PHASES))
    return turns.group_by("sid").agg(lower=lower, upper=upper).collect()


def _under_one_rule(selection: Selection, batch: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Returns these sessions' orientation and re-finding under one rule for what is productive.

    They are labelled afresh, so that phases follow from the productive calls exactly as they always do.
    """
    frames = selection.dataset.frames.only(batch["sid"].to_list())
    sessions = replace(frames, blocks=frames.blocks.clear(), files=frames.files.clear()).to_facts()
    for facts in sessions:
        mark_own_output(facts.calls, _UNIFORM_ACTS)
        label_session(facts)
        facts.calls.clear()
    uniform = Frames.from_facts(sessions)
    turns = frames.turns.update(uniform.turns.select("sid", "key", "phase"), on=["sid", "key"])
    dataset = replace(selection.dataset, frames=replace(frames, turns=turns, beats=uniform.beats))
    orienting = uniform.touches.select("sid", "position", "orienting").unique()
    reads = selection.whole.reads.filter(among(batch["sid"])).update(orienting, on=["sid", "position"])
    relabelled = replace(selection, dataset=dataset, candidates=batch, condition_mask=None)
    measure = selection.query.measure
    found = weighted_refinding(orienting_spans(relabelled, measure), reads, _SIZE, _REPEAT)
    return _orientation(relabelled.turns, measure), found


def draw_rows(count: int) -> pl.Series:
    """Returns the row numbers of every resample of so many rows, one resample after another."""
    random = Random(_SEED)
    draws = (pl.Series(random.choices(range(count), k=count), dtype=pl.UInt32) for _ in range(_RESAMPLES))
    return pl.concat(draws, rechunk=True)


def resampled_shares(clusters: pl.DataFrame, whole: str, drawn: pl.Series) -> pl.DataFrame:
    """Returns every other column's share of `whole`, at each end of its 95% interval. Rows are drawn whole."""
    count, parts = clusters.height, [name for name in clusters.columns if name != whole]
    if count < FEWEST_OBSERVATIONS:
        return pl.DataFrame({name: [None, None] for name in parts}, dict.fromkeys(parts, pl.Float64))
    sums = pl.DataFrame(
        column.cast(pl.Float64).gather(drawn).reshape((_RESAMPLES, count)).arr.sum() for column in clusters
    )
    shares = sums.select(percent(pl.col(name), pl.col(whole)).alias(name) for name in parts)
    return pl.concat(shares.quantile(end, "linear") for end in (0.025, 0.975))
