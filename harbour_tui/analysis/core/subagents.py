"""Tells whose each turn is: the main thread's, a type of subagent's, or a side call."""

import polars as pl

from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.frames.pricing import priced_notes
from harbour_tui.settings.model import Settings

_MAIN, _UNKNOWN, _NOT_SHOWN = "main thread", "unknown type", "not shown"
_SIDE_CALL = "side call: {}"
_TYPE = value_of("subagent", pl.col("subagent_type"))
_IS_TYPED = pl.col("subagent_type").is_not_null()


def subagent_of_turn(calls: pl.DataFrame) -> pl.Expr:
    """Returns the key of any turn whose session's calls these are."""
    launches = calls.lazy().filter(_IS_TYPED, pl.col("agent").is_not_null())
    types = launches.select(_TYPE, id=_id(pl.col("agent"))).unique("id", keep="first").collect()
    thread, side_call = pl.col("thread"), pl.col("side_call")
    # One call can launch several threads, which are then named after it.
    launched = pl.coalesce(
        _id(name).replace_strict(types["id"], types["subagent"], default=None, return_dtype=pl.String)
        for name in (thread, thread.str.splitn("/", 2).struct[0])
    )
    return (
        pl.when(side_call == "unshown")
        .then(launched.fill_null(_NOT_SHOWN))
        .when(side_call == "run")
        .then(pl.lit(_NOT_SHOWN))
        .when(side_call.is_not_null())
        .then(pl.format(_SIDE_CALL, side_call))
        .when(IS_MAIN)
        .then(pl.lit(_MAIN))
        .otherwise(launched.fill_null(_UNKNOWN))
    )


def missing_by_subagent(turns: pl.LazyFrame, calls: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns a row for each request that these turns lack: its turn's row, with its own `key` and `missing_cost`."""
    noted = turns.filter(pl.col("missing").list.len() > 0).collect()
    notes = priced_notes(noted, settings)
    named = notes["key"].str.replace(":[^:]*$", "").alias("named")
    rows = noted[notes["row"]].with_columns(notes["cause"], named, missing_cost=notes["cost"]).lazy()
    launches = calls.lazy().filter(_IS_TYPED).with_columns(_TYPE)
    # A note names the subagent, or else its call. Failing both, all that its turn launched may be of one type.
    by_name = pl.concat(launches.select("sid", "subagent", named=name) for name in ("agent", "key"))
    only = pl.when(pl.col("subagent").n_unique() == 1).then(pl.first("subagent"))
    by_turn = launches.group_by("sid", "thread", "turn").agg(only=only)
    key = (
        pl.when(cause="subagent")
        .then(pl.coalesce("subagent", "only", pl.lit(_UNKNOWN)))
        .when(cause="compaction")
        .then(pl.format(_SIDE_CALL, "cause"))
        .otherwise(pl.lit(_NOT_SHOWN))
    )
    return (
        rows.join(by_name.unique(["sid", "named"], keep="first"), on=["sid", "named"], how="left")
        .join(by_turn, on=["sid", "thread", "turn"], how="left")
        .with_columns(key=key)
        .collect()
    )


def _id(thread: pl.Expr) -> pl.Expr:
    return pl.col("sid").hash(1) ^ thread.hash(2)
