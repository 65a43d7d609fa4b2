"""What orientation is spent on: the files, searches and other calls that come before productive calls."""

import polars as pl

from harbour_tui.analysis.core.groups import largest_first
from harbour_tui.analysis.core.measures import IS_MAIN, known_sum, rewrite_spend, stably_rounded
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import CALL_ID
from harbour_tui.fleets.vocabulary import UPPER_PHASES

_TURN = ("sid", "turn")
_TURN_ID = pl.col("sid").hash(1) ^ pl.col("turn").hash(3)


def targets(selection: Selection) -> pl.DataFrame:
    """Returns a row for each `kind` and `name`, most expensive first. Their `spend` adds up to orientation's upper end.

    A turn's spend is split evenly over its calls, and a call's over the files that it read. What would have been paid
    whatever the call was stands apart: a session's first turn as `start-up`, and `rewrite`. A turn with no call is a
    `reply`. Those have no name, and nor have calls that look at nothing, such as to-do lists.
    `session` and `call` say where the most expensive instance is.
    """
    measure = selection.query.measure
    spend, rewriting = pl.col(measure).cast(pl.Float64), rewrite_spend(measure, selection.settings)
    orienting = selection.where(pl.col("phase").is_in(UPPER_PHASES))
    turns = orienting.turns.select(*_TURN, rewriting=rewriting, spend=spend - rewriting).collect()
    calls = orienting.calls.filter(IS_MAIN).select(*_TURN, "tool", "summary", "call_class", call="key").collect()
    touches = selection.dataset.rows_of(selection.dataset.touches, selection.sessions)
    theirs = CALL_ID.is_in(calls.select(CALL_ID).to_series().implode())
    files = touches.filter(IS_MAIN, IS_FILE, theirs, action="read").select("sid", "call", "repo", "thing").collect()
    is_file = pl.col("thing").is_not_null() & (pl.col("call_class") != "search")
    described = pl.coalesce(pl.col("summary").replace("", None), "tool")
    made = (
        turns.join(calls, on=_TURN, how="left")
        .with_columns(pl.col("spend") / pl.len().over(_TURN_ID))
        .join(files.unique(), on=["sid", "call"], how="left")
        .select(
            "sid",
            "call",
            pl.col("spend") / pl.len().over(_TURN_ID ^ pl.col("call").hash(2)),
            kind=pl.when(pl.col("call").is_null())
            .then(pl.lit("reply"))
            .when(is_file)
            .then(pl.lit("file"))
            .when(call_class="search")
            .then(pl.lit("search"))
            .otherwise(pl.lit("other")),
            name=pl.when(is_file).then("thing").when(pl.col("call_class") != "other").then(described),
            is_first=pl.col("turn") == 1,
        )
    )
    rows = pl.concat(
        [
            made.filter(~pl.col("is_first")),
            made.filter("is_first").select("sid", "spend", kind=pl.lit("start-up")),
            made.filter("is_first", pl.col("call").is_not_null()).with_columns(pl.col("spend") * 0),
            turns.filter(pl.col("rewriting") > 0).select("sid", spend="rewriting", kind=pl.lit("rewrite")),
        ],
        how="diagonal",
    )
    return (
        rows.join(selection.sessions.select("sid", "session"), on="sid")
        .sort(stably_rounded(pl.col("spend")), "session", "call", descending=True, nulls_last=True)
        .group_by("kind", "name")
        .agg(
            pl.col("session", "call").first(),
            known_sum("spend"),
            sessions=pl.col("sid").n_unique(),
            calls=CALL_ID.n_unique(),
        )
        .with_columns(key=pl.concat_str("kind", "name", separator=":", ignore_nulls=True))
        .pipe(largest_first, "spend", "calls")
    )
