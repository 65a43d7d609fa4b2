"""Whether a session has ended, waits for a person, is working or is idle. docs/watch-today.md gives the rules."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.facts.rows import EXIT_ITEM
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.tables import TIME

WAITING, WORKING, IDLE, ENDED = "waiting", "working", "idle", "ended"
QUIET_AFTER, ENDED_AFTER = timedelta(minutes=2), timedelta(hours=1)
ASKING = ("question", "approval")  # the kinds of call that only a person can answer
_SIGNS = ("sid", "fleet", "headless", "last_at", "main_last_at", "last_reply")
_SCHEMA = pl.Schema({"sid": pl.Int64(), "state": pl.String(), "reason": pl.String(), "since": TIME})


class State(NamedTuple):
    state: str
    reason: str | None  # question, approval or reply if it waits; call if it awaits one; closed after /exit
    since: datetime | None  # when it asked, replied or called; otherwise its last line


def states(dataset: Dataset, sessions: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """These sessions, in their order, with the columns of `State`. It goes by what had happened by `now`."""
    is_here = pl.col("source").is_null()  # an export cannot tell what a session has done since
    recent = sessions.filter(is_here, pl.col("last_at") > now - ENDED_AFTER, pl.col("started") <= now + QUIET_AFTER)

    def work_out() -> pl.DataFrame:
        found = [(row["sid"], *state_of(row, now)) for row in _signs(dataset, recent, now).iter_rows(named=True)]
        return pl.DataFrame(found, _SCHEMA, orient="row")

    # The list of sessions, the alerts and the bell all ask this of the same sessions at the same moment.
    found = dataset.once("states", work_out, version=(now, frozenset(recent["sid"])))
    return sessions.join(found, on="sid", how="left", maintain_order="left").with_columns(
        pl.col("state").fill_null(ENDED), pl.col("since").fill_null(pl.col("last_at"))
    )


def state_of(signs: Mapping[str, Any], now: datetime) -> State:
    """From some of a session's columns, what it `asked` and when (`asked_at`), and whether it was `closed`."""
    last_at, reply = signs["last_at"], signs["last_reply"]
    if now - last_at >= ENDED_AFTER:
        return State(ENDED, None, last_at)
    if signs["asked"]:
        return State(WAITING, signs["asked"], signs["asked_at"])
    has_driver = signs["fleet"] == PLAIN and not signs["headless"] and not signs["closed"]
    if has_driver and (reply == "ended" or (reply == "text" and now - signs["main_last_at"] >= QUIET_AFTER)):
        return State(WAITING, "reply", signs["main_last_at"])
    if signs["awaiting_since"]:
        return State(WORKING, "call", signs["awaiting_since"])
    return State(WORKING if now - last_at <= QUIET_AFTER else IDLE, "closed" if signs["closed"] else None, last_at)


def _signs(dataset: Dataset, sessions: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """What `state_of` goes by. A session that went on after `now` has it worked out from its earlier rows."""
    at = pl.col("at")
    turns, calls, blocks = (
        dataset.rows_of(rows, sessions).filter(at <= now) for rows in (dataset.turns, dataset.calls, dataset.blocks)
    )
    last_turns = turns.group_by("sid", "thread").agg(pl.col("turn", "finished").last(), turn_at=at.last())
    answered_at = pl.col("result_position").cast(TIME)  # a position is its line's time, or just after it
    is_open = (pl.col("status") == "pending") | (answered_at > now)
    asks = is_open & IS_MAIN & pl.col("tool_kind").is_in(ASKING)
    # A call that its thread went on without was abandoned, so only each thread's last turn counts.
    threads = last_turns.join(
        calls.join(last_turns, on=["sid", "thread", "turn"], how="semi")
        .group_by("sid", "thread")
        .agg(
            asked=pl.col("tool_kind").filter(asks).last(),
            asked_at=at.filter(asks).last(),
            answered_later=(answered_at > now).any(),
            open_at=at.filter(is_open).max(),
            call_at=pl.max_horizontal(at, pl.when(~is_open).then(answered_at)).max(),
        ),
        on=["sid", "thread"],
        how="left",
    ).with_columns(line_at=pl.max_horizontal("turn_at", "call_at"))
    seen = threads.group_by("sid").agg(
        pl.col("open_at", "line_at").max(),
        (IS_MAIN & pl.col("answered_later")).any().alias("mid_call"),
        pl.col("asked", "asked_at", "turn_at", "finished", "call_at").filter(IS_MAIN).last(),
    )
    entered = blocks.group_by("sid").agg(
        block_at=at.max(),
        prompt_at=at.filter(pl.col("text").is_not_null()).max(),
        exit_at=at.filter(pl.col("item") == EXIT_ITEM).max(),
    )
    replied = pl.col("call_at").is_null() & (pl.col("turn_at") > pl.coalesce("prompt_at", pl.lit(0).cast(TIME)))
    earlier = {
        "last_at": pl.max_horizontal("line_at", "block_at", "started"),
        "main_last_at": pl.col("turn_at"),
        "last_reply": pl.when(replied).then(pl.when("finished").then(pl.lit("ended")).otherwise(pl.lit("text"))),
    }
    went_on = pl.col("last_at") > now
    return (
        sessions.lazy()
        .select(*_SIGNS, "started")
        .join(seen, on="sid", how="left")
        .join(entered, on="sid", how="left")
        .with_columns(pl.when(went_on).then(then).otherwise(name).alias(name) for name, then in earlier.items())
        .with_columns(last_reply=pl.when(pl.col("mid_call").ne_missing(True)).then("last_reply"))
        .select(*_SIGNS, "asked", "asked_at", awaiting_since="open_at", closed=pl.col("exit_at") >= pl.col("turn_at"))
        .collect()
    )
