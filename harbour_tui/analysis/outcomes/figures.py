"""Spend by outcome, and what a change cost."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, grouped
from harbour_tui.analysis.core.measures import ESTIMATES, SESSION_COUNT, known_sum, total, totals_by
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_keys import KEY_AS_TEXT
from harbour_tui.analysis.outcomes.evidence import BEAT, MOST_REPLACED
from harbour_tui.analysis.outcomes.pieces import BEAT_ID, SURVIVING_PCT
from harbour_tui.frames.outcomes import OUTCOMES
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import name_list

_BEAT_FIGURES = ("lines_landed", "lines_surviving", "lines_replaced")


def outcomes(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    selection = Selection.of(dataset, query)
    if note := unknown_note(selection):
        listener.warn(note)
    return outcome_figures(selection, query.by)


def outcome_figures(selection: Selection, by: str = ALL) -> pl.DataFrame:
    """Returns a row for each key and then the row `all`. A piece or a beat counts in each row that has a turn of it."""
    beats = selection.dataset.outcomes.beats
    is_after = pl.col("at") > BEAT_ID.replace_strict(beats["id"], beats["opened"], default=None)
    turns = selection.categorised(by).with_columns(after_pr_cost=pl.col("cost") * is_after.cast(pl.Float64))
    sums = totals_by(turns, ("key", *BEAT), "cost", *ESTIMATES, after_pr_cost=known_sum("after_pr_cost"))
    wanted = (*BEAT, "piece", "is_beginning", "outcome", *_BEAT_FIGURES, "replaced_by", "replaced_subject")
    rows = sums.with_columns(KEY_AS_TEXT).join(beats.lazy().select(wanted), on=BEAT).collect()
    outcome, cost = pl.col("outcome"), total("cost")
    # A ticket's beginnings are in the row for no ticket, and its change is counted in its own.
    is_counted = (outcome == "landed") & ~(pl.col("is_beginning") & (by == "ticket"))
    changes = pl.col("piece").filter(is_counted).n_unique().cast(pl.Int64)
    figures = [
        cost,
        *(_part(cost, pl.col("cost").filter(outcome == name)).alias(f"{name}_cost") for name in OUTCOMES),
        changes.alias("changes"),
        pl.when(changes > 0).then(cost / changes).alias("cost_per_change"),
        known_sum("after_pr_cost"),
        pl.when((changes > 0) | (outcome != "unknown").all()).then(known_sum("lines_landed")),
        SURVIVING_PCT,
        MOST_REPLACED,
        pl.col("piece").n_unique().cast(pl.Int64).alias("pieces"),
        SESSION_COUNT,
        pl.sum("unpriced_turns"),
        *map(total, ESTIMATES),
    ]
    if by == "ticket":  # the sessions that have none share a row, and may differ
        figures.insert(0, pl.when(outcome.n_unique() == 1).then(outcome.first()).alias("outcome"))
    query = replace(selection.query, by=by)
    # A beat that runs into another day is in both rows, and its lines count only in the first.
    once = rows.sort("key").with_columns(pl.when(pl.struct(BEAT).is_first_distinct()).then(pl.col(_BEAT_FIGURES)))
    found = grouped(once, figures, query, "cost")
    if by == "ticket":
        found = found.with_columns(pl.when(pl.col("key") != ALL).then("outcome"))
    return found.tail(1) if by == ALL else found


def _part(whole: pl.Expr, costs: pl.Expr) -> pl.Expr:
    """Returns their sum, which is unknown if they are all unpriced, or the whole is."""
    return pl.when(whole.is_not_null(), (costs.count() > 0) | (costs.len() == 0)).then(costs.sum())


def unknown_note(selection: Selection) -> str | None:
    """Returns one line on how to learn the outcomes that are unknown, if any is."""
    beats = selection.dataset.outcomes.beats.filter(pl.col("edited_at").is_not_null(), outcome="unknown")
    unknown = beats.lazy().join(selection.turns.select(BEAT), on=BEAT, how="semi").collect()
    if unknown.is_empty():
        return None
    history, is_unseen = selection.dataset.history, pl.col("seen_at").is_null()
    # Only the commits since the first session are read, so a stale checkout can have branches and no commit.
    has_checkout, has_commits = (among(rows["repo"].unique(), "repo") for rows in (history.refs, history.commits))
    if repos := _repo_list(unknown.filter(is_unseen, ~has_checkout)):
        return f"Outcomes in {repos} are unknown, as there is no checkout. Give one with --checkout NAME=PATH."
    if repos := _repo_list(unknown.filter(~is_unseen | ~has_commits)):
        return f"Some outcomes in {repos} are unknown, as the checkout has no commit since the work. Try `git fetch`."
    return f"Some outcomes in {_repo_list(unknown)} are unknown, as those sessions came without their edits or links."


def _repo_list(beats: pl.DataFrame) -> str:
    repos = beats["repo"].drop_nulls().value_counts().sort("count", "repo", descending=[True, False])["repo"]
    return name_list(repos.to_list(), 3)
