"""Gives each piece of work its outcome. A piece is a ticket or a branch, or else a session by itself."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import polars as pl

from harbour_tui.analysis.core.measures import known_sum, percent
from harbour_tui.analysis.outcomes.evidence import HAS_LANDED, MOST_REPLACED, evidence
from harbour_tui.frames.commits import RepoHistory

DROPPED_AFTER = timedelta(days=14)  # after which work that has not landed is dropped
BEAT_ID = pl.col("sid").hash(1) ^ pl.col("beat").hash(2)  # over turns or beats
_REACHED_MAIN = pl.col("outcome").is_in(["landed", "reverted"])
# It sums beats, and leaves out the lines that are not known to have survived or gone.
SURVIVING_PCT = percent(
    pl.sum("lines_surviving"), pl.col("lines_landed").filter(pl.col("lines_surviving").is_not_null()).sum()
).alias("surviving_pct")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Works out the outcome of each beat and each piece of work, when it is first asked for."""

    sessions: pl.DataFrame
    turns: pl.DataFrame
    touches: pl.DataFrame
    no_tickets: frozenset[str]
    history: RepoHistory

    @cached_property
    def evidence(self) -> pl.DataFrame:
        """Returns a row for each beat, with its piece's `outcome`."""
        rows = evidence(self.sessions, self.turns, self.touches, self.no_tickets, self.history).lazy()
        rows = _with_beginnings(rows.drop("outcome").sort("first_at", "session", "beat"))
        # A review or a question has the pull request that the rest of the work on its branch went into.
        number = pl.col("pull_request").backward_fill().forward_fill().over("piece", "repo", "branch")
        outcomes = rows.group_by("piece").agg(_PIECE_FACTS).select("piece", outcome=_OUTCOME)
        return rows.with_columns(number).join(outcomes, on="piece", maintain_order="left").collect()

    @cached_property
    def beats(self) -> pl.DataFrame:
        """Returns the `evidence`, with when the piece's pull request was `opened`, and lines only if it landed."""
        is_unknown = pl.col("outcome") == "unknown"
        is_unedited = pl.col("edited_at").is_null() | pl.col("lines_committed").count().over("piece").cast(pl.Boolean)
        landed = pl.col("lines_landed").fill_null(pl.when(is_unedited).then(0))
        return self.evidence.with_columns(
            pl.when(_REACHED_MAIN).then(pl.col("lines_surviving", "replaced_by", "replaced_subject", "lines_replaced")),
            lines_landed=pl.when(_REACHED_MAIN).then(landed).when(~is_unknown).then(0),
            opened=pl.min("opened_at").over("piece"),
            id=BEAT_ID,
        )

    @cached_property
    def pieces(self) -> pl.DataFrame:
        """Returns a row for each `piece`, keyed by its ticket or else its session's id. Its `pr` is like `app#12`.

        Only a piece with a turn in the loaded range is sure to be whole.
        """
        return (
            self.beats.group_by("piece", maintain_order=True)
            .agg(
                pl.first("outcome", "opened"),
                pl.max("last_at"),
                known_sum("lines_landed"),
                SURVIVING_PCT,
                MOST_REPLACED,
                commits=pl.col("commits").explode().drop_nulls().n_unique().cast(pl.Int64),
                pr=pl.format("{}#{}", "repo", "pull_request").drop_nulls().last(),
                merged=pl.coalesce(pl.max("merged_at"), pl.max("landed_at")),
            )
            .with_columns(pl.when(_REACHED_MAIN).then("merged"))
        )

    @cached_property
    def outcome(self) -> pl.Expr:
        """Returns each turn's outcome, as an expression."""
        beats = self.beats
        return BEAT_ID.replace_strict(beats["id"], beats["outcome"], default="unknown", return_dtype=pl.String)


def _with_beginnings(beats: pl.LazyFrame) -> pl.LazyFrame:
    """Gives a ticket the work that began on a main branch and was first committed once on that ticket."""
    has_commits, has_ticket = pl.col("commits").list.len().fill_null(0) > 0, pl.col("ticket").is_not_null()
    is_uncommitted = (pl.col("edited_at").is_not_null().any() & ~has_commits.any()).over("sid", "piece")
    later = pl.when(has_ticket, has_commits).then(pl.col("piece", "pull_request")).backward_fill().over("sid")
    is_beginning = ~has_ticket & is_uncommitted & pl.col("later_piece").is_not_null()
    return (
        beats.with_columns(later.name.prefix("later_"))
        .with_columns(is_beginning=is_beginning)
        .with_columns(
            pl.when("is_beginning").then(f"later_{name}").otherwise(name).alias(name)
            for name in ("piece", "pull_request")
        )
        .drop("later_piece", "later_pull_request")
    )


# A beat that was merged with no lines of its own, such as a review, counts only where no beat has any.
_WEIGHT = pl.when(pl.col("reverted_pct").is_not_null()).then(pl.col("lines_on_main").fill_null(0) + 1e-6)
_HAS_WORKED = pl.col("edited_at").is_not_null() | (pl.col("commits").list.len() > 0)
_PIECE_FACTS = (
    pl.sum("lines_committed", "lines_on_main"),
    pl.col("merged_at").is_not_null().any().alias("is_merged"),
    ((pl.col("reverted_pct") * _WEIGHT).sum() > 50.001 * _WEIGHT.sum()).alias("is_reverted"),
    pl.coalesce("edited_at", pl.when(_HAS_WORKED).then("first_at")).max().alias("worked_at"),
    pl.col("seen_at").filter(_HAS_WORKED).max(),
    pl.max_horizontal("last_at", "committed_at").max().alias("touched_at"),
)
_HAS_LANDED = pl.col("is_merged") | HAS_LANDED
_OUTCOME = (
    pl.when(_HAS_LANDED, "is_reverted")
    .then(pl.lit("reverted"))
    .when(_HAS_LANDED)
    .then(pl.lit("landed"))
    .when(pl.col("worked_at").is_null())
    .then(pl.lit("no_change"))
    .when((pl.col("seen_at") < pl.col("worked_at").dt.truncate("1s")).fill_null(True))
    .then(pl.lit("unknown"))
    .when(pl.col("seen_at") - pl.col("touched_at") >= DROPPED_AFTER)
    .then(pl.lit("dropped"))
    .otherwise(pl.lit("open"))
)
