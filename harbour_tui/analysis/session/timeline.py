"""One session, step by step."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, rewrite_spend
from harbour_tui.analysis.core.selection import one_session
from harbour_tui.analysis.session.stretches import stretches_of, with_stretch_rows
from harbour_tui.settings.query import Query

REWRITE_PREFIX = "rewrite:"  # before a turn's key, for the row of its cache rewrite
WHOLE_SPEND = pl.sum_horizontal("spend", "delegated")  # of one of `chart_turns`


@dataclass(frozen=True, eq=False)
class SessionRows:
    """Holds one session's rows, which are cut out of the dataset once."""

    dataset: Dataset
    session: pl.DataFrame
    query: Query  # for the measure, the zone and the clock

    @cached_property
    def turns(self) -> pl.DataFrame:
        """Returns the turns, with `spend` and `rewrite_spend` in the query's measure.

        `idle` is the time since its thread's turn before, and `pause` the time since any thread's.
        """
        return (
            self.dataset.rows_of(self.dataset.turns, self.session)
            .with_columns(
                spend=pl.col(self.query.measure).cast(pl.Float64),
                rewrite_spend=rewrite_spend(self.query.measure, self.dataset.settings),
                time=pl.col("at").dt.convert_time_zone(self.query.zone.key),
                idle=pl.col("at").diff().over("thread"),
                pause=pl.col("at").diff(),
            )
            .collect()
        )

    @cached_property
    def calls(self) -> pl.DataFrame:
        return self.dataset.rows_of(self.dataset.calls, self.session).collect().with_row_index("index")


def timeline(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a session's calls, with a subagent's after the one that launched it."""
    listed = steps(SessionRows(dataset, one_session(dataset, query), query))
    return (
        with_stretch_rows(listed, stretches_of(listed))
        .with_columns(stretch=pl.when(pl.col("stretch").is_not_null()).then(pl.col("summary").first().over("stretch")))
        .filter(kind="call")
        .select(
            pl.int_range(1, pl.len() + 1).cast(pl.String).alias("key"),
            *("time", "beat", "turn", "phase"),
            pl.col("call_class").alias("class"),
            *("tool", "summary", "status", "productive", "repeat", "result_tokens", "carried_tokens"),
            subagent=pl.when(~IS_MAIN).then("thread"),
            stretch="stretch",
        )
    )


def steps(session_rows: SessionRows) -> pl.DataFrame:
    """Returns a row for each call, turn without a call (a `reply`), beat, compaction and cache `rewrite`, by `kind`.

    A turn's spend stands on its first row only, so the column adds up. `column` is the turn of the chart that the row
    belongs under: its own, or for a subagent's row the one that launched it. `under` is the beat that it is listed
    under; a bootstrap is listed as beat 0.
    """
    dataset, session = session_rows.dataset, session_rows.session
    turns, calls = session_rows.turns.lazy(), session_rows.calls.lazy()
    of_turn = turns.select("thread", "turn", "phase", "spend", "window")
    tokens = pl.when(pl.col("status") != "pending").then(dataset.result_tokens)
    repeated = dataset.reads_of(session).filter("repeat")["call"]
    made = (
        calls.join(of_turn, on=["thread", "turn"], how="left", maintain_order="left")
        .with_columns(
            pl.when(pl.struct("thread", "turn").is_first_distinct()).then("spend").alias("spend"),
            kind=pl.lit("call"),
            # The class "other" does not say what a call was, so its tool must.
            summary=pl.when(pl.col("tool_kind") != "shell", call_class="other")
            .then(pl.concat_str("tool", "summary", separator=" ").str.strip_chars())
            .otherwise("summary"),
            repeat=pl.col("key").is_in(repeated.implode()),
            result_tokens=tokens,
            carried_tokens=pl.when(IS_MAIN).then(tokens * pl.col("resends")),
        )
        .drop("command", "command_size", "cwd", "acts", "questions", "own_output", "result_position", "enters")
    )
    placed = ("key", "position", "at")
    on_main = {"thread": pl.lit(MAIN_THREAD)}
    replies = turns.join(calls, on=["thread", "turn"], how="anti").select(
        *placed, "beat", *of_turn.collect_schema(), kind=pl.lit("reply")
    )
    beats = dataset.rows_of(dataset.beats, session).select(
        *placed, "beat", "ticket", "productive", summary="title", kind=pl.lit("beat"), **on_main
    )
    bootstrap = (
        turns.filter(beat=0).head(1).select("at", "beat", key=pl.lit("bootstrap"), kind=pl.lit("beat"), **on_main)
    )
    resets = (
        dataset.rows_of(dataset.blocks, session).filter("resets").select(*placed, kind=pl.lit("compaction"), **on_main)
    )
    rewrites = turns.filter(pl.col("rewritten") > 0).select(
        *("position", "at", "thread", "turn", "rewritten", "rewrite_spend", "rewrite_cause", "idle"),
        key=REWRITE_PREFIX + pl.col("key"),
        kind=pl.lit("rewrite"),
    )
    rows = pl.concat([made, replies, beats, bootstrap, resets, rewrites], how="diagonal")
    time, under = pl.col("at").dt.convert_time_zone(session_rows.query.zone.key), pl.when(kind="beat").then("beat")
    return (
        _nested(rows, session_rows.calls, session_rows.turns)
        .with_columns(time=time, under=under.forward_fill())
        .collect()
    )


def _nested(rows: pl.LazyFrame, calls: pl.DataFrame, turns: pl.DataFrame) -> pl.LazyFrame:
    """Sorts by a path of positions that leads from the main thread through each launch."""
    paths: dict[str, list[int]] = {MAIN_THREAD: []}
    launching = calls.lazy().drop_nulls("agent").reverse().select("agent", "thread", "position", "index")
    launches = {row[0]: row[1:] for row in launching.collect().rows()}
    starts = pl.concat(each.lazy().select("thread", "position") for each in (turns, calls)).sort("position")
    for thread, start in starts.unique("thread", keep="first", maintain_order=True).collect().rows():
        if thread != MAIN_THREAD:
            parent, *launch = launches.get(thread.partition("/")[0], (MAIN_THREAD, start, 0))
            paths[thread] = [*paths.get(parent, []), *launch]
    prefixes = {thread: "".join(f"{step:020}" for step in path) for thread, path in paths.items()}
    own = (pl.col(name).fill_null(0).cast(pl.String).str.zfill(20) for name in ("position", "index"))
    is_step = pl.col("kind").is_in(["call", "reply"])
    has_main = turns.select(IS_MAIN.any()).item()
    column = pl.when(IS_MAIN).then("turn") if has_main else pl.col("turn_in_order")
    in_order = turns.lazy().select("thread", "turn", turn_in_order=pl.int_range(1, pl.len() + 1))
    return (
        rows.join(in_order, on=["thread", "turn"], how="left")
        .sort(pl.concat_str(pl.col("thread").replace_strict(prefixes, default=""), *own), is_step, "key")
        .with_columns(
            depth=pl.col("thread").replace_strict({t: len(path) // 2 for t, path in paths.items()}, default=0),
            column=pl.when(pl.col("kind").is_in(["beat", "compaction"]))
            .then(column.backward_fill())
            .otherwise(column)
            .forward_fill()
            .fill_null(1),
        )
        .drop("index", "turn_in_order")
    )


def with_subagent_spend(steps: pl.DataFrame) -> pl.DataFrame:
    """Gives each launch the `subagent_spend` of the threads that it started, and of those that they started."""
    launches = (
        steps.select("key", "thread", "agent").drop_nulls("agent").unique("agent", keep="first", maintain_order=True)
    )
    spends: dict[str, float] = {}
    if launches.height:
        priced = steps.select(pl.col("thread").str.split("/").list.first(), "spend").drop_nulls()
        totals = dict(priced.group_by("thread").sum().rows())
        for key, thread, agent in reversed(launches.rows()):  # a subagent's own launches come after its parent's
            if agent in totals and agent != (parent := thread.partition("/")[0]):
                spends[key] = totals[agent]
                totals[parent] = totals.get(parent, 0) + totals[agent]
    return steps.with_columns(
        subagent_spend=pl.col("key").replace_strict(spends, default=None, return_dtype=pl.Float64)
    )


def chart_turns(turns: pl.DataFrame, session_steps: pl.DataFrame) -> pl.DataFrame:
    """Returns a row for each `column` of `steps`: the main turns, or all turns if it has only subagents."""
    main = turns.filter(IS_MAIN)
    shown = turns if main.is_empty() else main
    aside = pl.col("spend") * (0 if main.is_empty() else pl.col("depth") > 0)
    marks = (
        session_steps.lazy()
        .group_by("column")
        .agg(
            productive=(pl.col("productive") & (pl.col("kind") == "call")).any(),
            delegated=aside.filter(IS_SUBAGENT).sum(),
            upkeep=aside.filter(~IS_SUBAGENT).sum(),
        )
    )
    return (
        shown.lazy()
        .select("time", "pause", "window", "spend", "phase", "beat", "rewrite_spend")
        .with_columns(column=pl.int_range(1, pl.len() + 1), last_beat="beat")
        .join(marks, on="column", how="left", maintain_order="left")
        .with_columns(pl.col("spend") + pl.col("upkeep").fill_null(0))
        .drop("upkeep")
        .collect()
    )


def bucketed(turns: pl.DataFrame, cells: int) -> pl.DataFrame:
    """Returns at most this many runs of turns with their largest window. `chart_turns` keep their other figures."""
    bucket = pl.int_range(pl.len()) * min(cells, turns.height) // max(1, turns.height)
    figures = [pl.col("window").max()]
    if "delegated" in turns.columns:
        figures += [
            pl.col("column", "time", "beat").first(),
            pl.col("last_beat").max(),
            pl.col("phase").mode().sort().first(),
            pl.col("struggling").any(),
            # The parts of a stack are one turn's, or it could stand higher than any turn does.
            pl.col("spend", "delegated", "rewrite_spend").fill_null(0).get(WHOLE_SPEND.arg_max()),
        ]
    return turns.group_by(bucket.alias("bucket"), maintain_order=True).agg(figures)
