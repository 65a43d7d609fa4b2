"""Classifies each read: does it repeat another session's on the same ticket, and had the thing changed since?"""

from collections.abc import Collection

import polars as pl

from harbour_tui.frames.tables import among

IS_FILE = pl.col("repo").is_not_null()


def classify_reads(touches: pl.DataFrame, changes: pl.DataFrame, no_tickets: Collection[str]) -> pl.DataFrame:
    """Returns the reads in time order, with these columns:

    - `opens_pair`: it is its session's first read of that thing on that ticket;
    - `repeat`: another session had read the thing before this session first did. Sessions under one of the
      keys `no_tickets` are unrelated, so there it must also have read some of the same lines;
    - `earlier_at`: for a repeat, the latest of the other sessions' first reads before it;
    - `edited_at`, `committed_at`: the last edit on the ticket and the last commit, if they came after that;
    - `unchanged`: a repeat of a repo file with neither.
    """
    # One number for a ticket and a thing makes every join below several times cheaper than two strings do.
    touches = touches.with_columns(subject=pl.col("ticket").hash(1) ^ pl.col("thing").hash(2))
    at, pair = pl.col("at"), pl.col("subject") ^ pl.col("sid").hash(3)
    in_order = (
        touches.lazy()
        .filter(action="read")
        .drop("action", "parent")
        .sort("at", "sid", "position", maintain_order=True)
        .with_columns(
            opens_pair=pair.is_first_distinct(),
            repeat=pl.col("ticket").is_not_null() & ~pair.is_in(pair.filter(at == at.min().over("subject")).implode()),
        )
        .collect()
    )
    reads = _without_repeats_of_other_lines(in_order, among(no_tickets, "ticket")).lazy()
    firsts = reads.filter("opens_pair").select("subject", "sid", "at")
    # Sorting and then shifting is ten times cheaper than shifting `over` so many small groups.
    before = pl.when(pl.col("subject") == pl.col("subject").shift()).then(at.shift())
    latest = firsts.sort("subject", maintain_order=True).select("subject", "at", by="sid", latest="at", before=before)
    edits = touches.lazy().filter(action="edit").select("subject", "at", edited_at="at").sort("at")
    commits = changes.lazy().select("thing", "at", committed_at="at").sort("at")
    repeats = reads.filter("repeat").select("sid", "subject", "thing", "at")
    for events, by in ((latest, "subject"), (edits, "subject"), (commits, "thing")):
        repeats = repeats.join_asof(events, on="at", by=by, allow_exact_matches=False, check_sortedness=False)
    earlier = pl.when(pl.col("by") == pl.col("sid")).then("before").otherwise("latest")
    changed = pl.col("edited_at", "committed_at")
    times = repeats.select(pl.when(changed > earlier).then(changed), earlier_at=earlier).collect()
    number = pl.when("repeat").then(pl.col("repeat").cum_sum() - 1)
    return (
        reads.with_columns(pl.lit(column).gather(number) for column in times)
        .with_columns(unchanged=pl.col("repeat") & IS_FILE & pl.all_horizontal(changed.is_null()))
        .collect()
    )


def _without_repeats_of_other_lines(reads: pl.DataFrame, unrelated: pl.Expr) -> pl.DataFrame:
    numbered = reads.with_row_index("row")
    theirs = numbered.filter(unrelated)
    if not theirs["repeat"].any():
        return reads
    apart = with_overlap(theirs, theirs).filter(~pl.col("overlaps"))["row"]
    return numbered.with_columns(pl.col("repeat") & ~among(apart, "row")).drop("row")


def with_overlap(reads: pl.DataFrame, all_reads: pl.DataFrame) -> pl.DataFrame:
    """Adds `overlaps`: a repeat whose lines another session had read. An unknown range overlaps any."""
    lines = {"low": pl.col("first_line").fill_null(0), "high": pl.col("last_line").fill_null(1 << 62)}
    # Of all who read one range, the first two are enough: at least one of them is another session.
    earlier = (
        all_reads.lazy()
        .select("subject", reader="sid", read_at="at", **lines)
        .unique(["subject", "reader", "low", "high"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("subject", "low", "high") < 2)
    )
    numbered = reads.with_row_index("number")
    overlapping = (
        numbered.lazy()
        .filter("repeat")
        .join(earlier, on="subject")
        .filter(pl.col("reader") != pl.col("sid"), pl.col("read_at") < pl.col("at"))
        .filter(pl.col("low") <= lines["high"], pl.col("high") >= lines["low"])
        .select("number")
        .collect()["number"]
    )
    return numbered.with_columns(overlaps=pl.col("number").is_in(overlapping.implode())).drop("number")


def read_verdict() -> pl.Expr:
    """Labels a row of `with_overlap` first, unchanged, changed, other-lines, or again if it is no file."""
    return (
        pl.when(~pl.col("repeat"))
        .then(pl.lit("first"))
        .when(~IS_FILE)
        .then(pl.lit("again"))
        .when(~pl.col("unchanged"))
        .then(pl.lit("changed"))
        .when("overlaps")
        .then(pl.lit("unchanged"))
        .otherwise(pl.lit("other-lines"))
        .alias("verdict")
    )
