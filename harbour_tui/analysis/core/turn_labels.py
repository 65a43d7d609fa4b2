"""The groups that a turn's own row does not hold: its activity, commands, skill, subagent, pull request and outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from harbour_tui.analysis.core.groups import NO_VALUE_NAMES, value_of
from harbour_tui.analysis.core.measures import ESTIMATES, IS_MAIN
from harbour_tui.analysis.core.subagents import subagent_of_turn
from harbour_tui.analysis.outcomes.evidence import HAS_LANDED, TRUNKS
from harbour_tui.analysis.outcomes.pieces import BEAT_ID, Outcomes
from harbour_tui.fleets.vocabulary import CLASSES

# A turn's activity is the first of these that any of its calls is.
ACTIVITY_WORDS = {
    "edit": "editing files",
    "check": "running tests, lint, builds, scripts",
    "ship": "committing, and updating tickets",
    "delegate": "handing work to other agents",
    "explore": "reading and searching",
    "plan": "planning",
    "other": "using other tools",
    "reply": "writing replies",
}
ACTIVITIES = tuple(ACTIVITY_WORDS)
NO_COMMAND = "no command"
_ACTIVITY_OF_CLASS = {
    **dict.fromkeys(CLASSES, "explore"),
    **dict.fromkeys(("dispatch", "ticket-write", "message", "gh-write", "git-write"), "ship"),
    "edit": "edit",
    "run": "check",
    "subagent": "delegate",
    "other": "other",
}
_PLANNING_TOOLS = ("plan", "approval")
_SLASH_COMMAND = r"^/([\w:.-]+)(?:\s|$)"

# One number makes a look-up several times cheaper than its parts do.
THREAD_ID = pl.col("sid").hash(1) ^ pl.col("thread").hash(2)
# A call that comes before its thread's first turn, as in a fork, goes with that turn.
TURN_ID = THREAD_ID ^ pl.col("turn").clip(1).hash(3)
CALL_ID = pl.col("sid").hash(1) ^ pl.col("call").hash(2)  # over what a call did, such as its reads
_BRANCH_ID = pl.col("sid").hash(1) ^ pl.col("branch").hash(2)
_BEAT_BRANCH_ID = BEAT_ID ^ pl.col("branch").hash(3)
PROGRAM = pl.coalesce("program", "connector", "tool")  # over calls


@dataclass(frozen=True, eq=False)
class TurnLabels:
    """Gives each label as an expression over turns. One is worked out on first use, since few views need it."""

    sessions: pl.DataFrame
    beats: pl.DataFrame
    turns: pl.DataFrame
    calls: pl.DataFrame
    merges: pl.DataFrame  # the pull requests that git knows to have merged
    outcomes: Outcomes

    @cached_property
    def turn_ids(self) -> pl.Series:
        return self.turns.select(id=TURN_ID).to_series()

    @cached_property
    def turn_of_call(self) -> pl.Series:
        """Returns, for each call, the number of its turn's row."""
        # Each thread gets a range of places, one for each of its turns. That is cheaper than a join of calls to turns.
        turns, calls = (rows.select(id=THREAD_ID, turn=pl.col("turn").clip(1)) for rows in (self.turns, self.calls))
        ends = turns.filter(pl.col("id").ne_missing(pl.col("id").shift(-1)))
        threads = ends.group_by("id").agg(last=pl.max("turn")).with_columns(end=pl.col("last").cum_sum())

        def slots(rows: pl.DataFrame) -> pl.Series:
            thread = map_runs(
                rows["id"], lambda ids: ids.join(threads, on="id", how="left", maintain_order="left")[:, 1:]
            )
            to_go = thread["last"] - rows["turn"]
            return (thread["end"] - to_go - 1).set(to_go < 0, None)

        numbers = pl.Series("row", dtype=pl.UInt32).clear(int(threads["last"].sum()))
        return numbers.scatter(slots(turns), pl.int_range(turns.height, eager=True)).gather(slots(calls))

    @cached_property
    def call_ids(self) -> pl.Series:
        return self.calls.select("sid", call="key").select(call_id=CALL_ID).to_series()

    def with_call_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds `call_row`, the number of the row of each one's `call`, unless they have it already."""
        if "call_row" in rows.columns:
            return rows
        calls = self.call_ids.to_frame().with_row_index("call_row")
        wanted = rows.select(call_id=CALL_ID).with_row_index("row")
        found = wanted.join(calls, on="call_id")
        numbers = pl.Series("call_row", dtype=pl.UInt32).clear(rows.height)
        return rows.with_columns(numbers.scatter(found["row"], found["call_row"]))

    @cached_property
    def activities(self) -> pl.Series:
        """Returns each turn's activity as a category."""
        ranks = {name: ACTIVITIES.index(activity) for name, activity in _ACTIVITY_OF_CLASS.items()}
        of_class = pl.col("call_class").replace_strict(ranks, default=ranks["other"], return_dtype=pl.UInt8)
        rank = pl.when(pl.col("tool_kind").is_in(_PLANNING_TOOLS)).then(ACTIVITIES.index("plan")).otherwise(of_class)
        called = self.calls.select(rank=rank).with_columns(self.turn_of_call).drop_nulls()
        first = pl.repeat(ACTIVITIES.index("reply"), self.turns.height, dtype=pl.UInt8, eager=True)
        for number in called["rank"].unique().sort(descending=True):
            first.scatter(called["row"].filter(called["rank"] == number), number)
        return pl.Series("key", ACTIVITIES, pl.Categorical).gather(first)

    @cached_property
    def activity(self) -> pl.Expr:
        return TURN_ID.replace_strict(self.turn_ids, self.activities, default="reply", return_dtype=pl.String)

    def mask_filter(self, mask: pl.Series) -> pl.Expr:
        """Returns a filter, over any of the turns, for those that the mask keeps."""
        return TURN_ID.is_in(self.turn_ids.filter(mask).implode())

    @cached_property
    def skill(self) -> pl.Expr:
        """Returns a turn's own skill, else its beat's slash command, else the skill that its beat called first."""
        typed = self.beats.select(id=BEAT_ID, value=pl.col("title").str.extract(_SLASH_COMMAND))
        called = (
            self.calls.lazy()
            .filter(IS_MAIN)
            .select("tool_kind", id=BEAT_ID, value="summary")
            .filter(pl.col("id").is_first_distinct(), pl.col("value") != "", tool_kind="skill")
            .drop("tool_kind")
        )
        opened = pl.concat([typed.drop_nulls(), called.collect()]).unique("id", keep="first")
        opened = opened.with_columns(value=value_of("skill", pl.col("value")))
        return pl.when(pl.col("skill").is_null()).then(_lookup(BEAT_ID, opened)).fill_null(value_of("skill"))

    @cached_property
    def subagent(self) -> pl.Expr:
        return subagent_of_turn(self.calls)

    @cached_property
    def pr(self) -> pl.Expr:
        """Returns the pull request that a turn's beat went into, or else its branch's."""
        of_beats = self._beats_pulls.select(id=_BEAT_BRANCH_ID, value="key")
        of_branches = self.pull_requests.select(id=_BRANCH_ID, value="key")
        found = _lookup(_BEAT_BRANCH_ID, of_beats), _lookup(_BRANCH_ID, of_branches)
        return pl.coalesce(*found, pl.lit(NO_VALUE_NAMES["pr"]))

    @property
    def outcome(self) -> pl.Expr:
        return self.outcomes.outcome

    @cached_property
    def merged_pulls(self) -> pl.DataFrame:
        """Returns the `key` of each pull request that is known to have `merged`."""
        has_merged = pl.col("merged_at").is_not_null() | HAS_LANDED
        keys = (self._beats_pulls.filter(has_merged), self.pull_requests.filter("merged"))
        return pl.concat(rows.select("key") for rows in keys).unique().with_columns(merged=True)

    @cached_property
    def _beats_pulls(self) -> pl.DataFrame:
        keyed = self.outcomes.evidence.with_columns(key=pl.format("{}#{}", "repo", "pull_request"))
        return keyed.drop_nulls("key")

    @cached_property
    def pull_requests(self) -> pl.DataFrame:
        """Returns each `sid` and `branch` with a pull request: its `key`, like `app#12`, and whether it `merged`.

        A branch can have had several. A session's is the one that it named itself, or else the latest.
        """
        named = (
            self.sessions.select("remote", "pull_requests", named_by="sid", own_repo="repo")
            .explode("pull_requests")
            .unnest("pull_requests")
            .filter(pl.col("repo").str.split("/").list.last() == pl.col("remote"))
            .select("branch", "number", "named_by", repo="own_repo")
        )
        known = pl.concat([named, self.merges.drop("merged")], how="diagonal").filter(~pl.col("branch").is_in(TRUNKS))
        merged = self.merges.select("repo", "number", merged=True).unique()
        return (
            self.turns.select("sid", "branch")
            .unique()
            .join(self.sessions.select("sid", "repo"), on="sid")
            .join(known, on=["repo", "branch"])
            .sort(pl.col("sid").eq_missing(pl.col("named_by")), "number")
            .unique(["sid", "branch"], keep="last")
            .join(merged, on=["repo", "number"], how="left")
            .select("sid", "branch", "merged", key=pl.format("{}#{}", "repo", "number"))
        )

    def calls_command(self, command: str) -> pl.Series:
        """Returns, for each turn, whether this is one of its commands."""
        calls = self.calls.select(value_of("command", PROGRAM) == command).to_series()
        without_calls = self.activities == ("reply" if command == NO_COMMAND else "")
        return without_calls.scatter(self.turn_of_call.filter(calls).drop_nulls().sort(), True)

    def commands_of(self, mask: pl.Series) -> pl.DataFrame:
        """Returns the `commands` of the turns that the mask keeps. For a few, only their own calls are looked at."""
        if "commands" in self.__dict__ or mask.sum() * 4 > len(mask):
            return self.commands if mask.all() else self.commands.filter(mask.gather(self.commands["row"]))
        return self._commands(mask)

    @cached_property
    def commands(self) -> pl.DataFrame:
        """Returns a row for each turn's `row` and each `command` that it called, or one for no command.

        Of the turn's `calls`, the command has those from number `low` up to `high`.
        """
        return self._commands(pl.repeat(True, self.turns.height, eager=True))

    def _commands(self, mask: pl.Series) -> pl.DataFrame:
        row, order, high = pl.col("row"), pl.col("order"), pl.col("high")
        number = pl.int_range(pl.len(), dtype=pl.Int32)
        called = (
            self.calls.select("program", "connector", "tool")
            .hstack([self.turn_of_call, mask.gather(self.turn_of_call).alias("kept")])
            .lazy()
            .filter("kept")
            .select("row", command=PROGRAM)
            # One number sorts far quicker than two columns do.
            .with_columns(order=row.cast(pl.UInt64) * 2**32 + pl.col("command").hash() // 2**32)
            .sort("order")
            .with_columns(high=number + 1 - pl.when(row.ne_missing(row.shift())).then(number).forward_fill())
            .filter(order.ne_missing(order.shift(-1)))
            .select(
                "row",
                pl.col("command").cast(pl.Categorical),
                low=pl.when(row == row.shift()).then(high.shift()).otherwise(0),
                high=high,
                calls=pl.when(row.ne_missing(row.shift(-1))).then(high).backward_fill(),
            )
            .collect()
        )
        without_calls = (mask & (self.activities == "reply")).arg_true().to_frame("row")
        none = without_calls.with_columns(command=pl.lit(NO_COMMAND, pl.Categorical), low=0, high=1, calls=1)
        return pl.concat([called, none], rechunk=True)


def split_by_command(all_turns: pl.DataFrame, commands: pl.DataFrame) -> pl.LazyFrame:
    """Returns a row for each of these `commands`: its turn's, with that command's part of the spend.

    Counts stay whole numbers, and the parts of each add up to it exactly.
    """
    low, high, calls = pl.col("low"), pl.col("high"), pl.col("calls")

    def part(count: pl.Expr) -> pl.Expr:
        return count * high // calls - count * low // calls

    long_writes = pl.col("cache_write_1h")
    return (
        all_turns.lazy()
        .select(pl.all().gather(commands["row"]))
        .with_columns(commands.drop("row").get_columns())
        .with_columns(
            part(pl.col("input", "output", "cache_read", "cache_write_1h", "unrecorded_output")),
            pl.col("units", "cost", *ESTIMATES, "read_price", "write_price", "output_price") * (high - low) / calls,
            cache_write=part(pl.col("cache_write") - long_writes) + part(long_writes),
        )
        .with_columns(tokens=pl.sum_horizontal("input", "output", "cache_read", "cache_write"))
        .drop("low", "high", "calls")
    )


def map_runs(column: pl.Series, compute: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Returns what `compute` makes of the column, row for row. It is given one row of each run of equal values."""
    run = column.rle_id()
    return compute(column.filter(run.ne_missing(run.shift())).to_frame())[run]


def _lookup(key: pl.Expr, table: pl.DataFrame) -> pl.Expr:
    return key.replace_strict(table["id"], table["value"], default=None, return_dtype=pl.String)
