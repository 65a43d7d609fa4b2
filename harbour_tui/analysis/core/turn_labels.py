"""The groups that a turn's own row does not hold: its activity, commands, skill and pull request."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from harbour_tui.analysis.core.groups import NONE, value_of
from harbour_tui.analysis.core.measures import ESTIMATES, IS_MAIN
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
# A pull request that is named from one of these is being looked at: it is not the branch's own.
_TRUNKS = ("main", "master", "trunk", "develop", "HEAD", "")

# One number makes a look-up several times cheaper than its parts do.
# A call that comes before its thread's first turn, as in a fork, goes with that turn.
TURN_ID = pl.col("sid").hash(1) ^ pl.col("thread").hash(2) ^ pl.col("turn").clip(1).hash(3)
CALL_ID = pl.col("sid").hash(1) ^ pl.col("call").hash(2)  # over what a call did, such as its reads
_BEAT_ID = pl.col("sid").hash(1) ^ pl.col("beat").hash(2)
_BRANCH_ID = pl.col("sid").hash(1) ^ pl.col("branch").hash(2)
PROGRAM = pl.coalesce("program", "connector", "tool")  # over calls


@dataclass(frozen=True, eq=False)
class TurnLabels:
    """Each label is an expression over turns. It is worked out when it is first asked for, since few views need it."""

    sessions: pl.DataFrame
    beats: pl.DataFrame
    turns: pl.DataFrame
    calls: pl.DataFrame
    merges: pl.DataFrame  # the pull requests that git knows to have merged

    @cached_property
    def turn_of_call(self) -> pl.Series:
        """For each call, the number of its turn's row."""
        turns = self.turns.select(id=TURN_ID).with_row_index("row")
        return self.calls.select(id=TURN_ID).join(turns, on="id", how="left", maintain_order="left")["row"]

    @cached_property
    def call_ids(self) -> pl.Series:
        return self.calls.select("sid", call="key").select(call_id=CALL_ID).to_series()

    @cached_property
    def activity(self) -> pl.Expr:
        return _looked_up(TURN_ID, self._activities).fill_null("reply")

    def doing(self, activity: str) -> pl.Expr:
        """Whether that is a turn's activity. This is several times quicker than looking its activity up."""
        if activity == "reply":
            return ~TURN_ID.is_in(self._activities["id"].implode())
        return TURN_ID.is_in(self._activities.filter(value=activity)["id"].implode())

    @cached_property
    def _activities(self) -> pl.DataFrame:
        ranks = {name: ACTIVITIES.index(activity) for name, activity in _ACTIVITY_OF_CLASS.items()}
        of_class = pl.col("call_class").replace_strict(ranks, default=ranks["other"])
        rank = pl.when(pl.col("tool_kind").is_in(_PLANNING_TOOLS)).then(ACTIVITIES.index("plan")).otherwise(of_class)
        first = self.calls.select(id=TURN_ID, rank=rank).group_by("id").min()
        return first.select("id", value=pl.Series(ACTIVITIES).gather(first["rank"]))

    @cached_property
    def skill(self) -> pl.Expr:
        """Its own, else its beat's slash command, else the skill that was its beat's first call."""
        typed = self.beats.select(id=_BEAT_ID, value=pl.col("title").str.extract(_SLASH_COMMAND))
        called = (
            self.calls.lazy()
            .filter(IS_MAIN)
            .select("tool_kind", id=_BEAT_ID, value="summary")
            .filter(pl.col("id").is_first_distinct(), pl.col("value") != "", tool_kind="skill")
            .drop("tool_kind")
        )
        opened = pl.concat([typed.drop_nulls(), called.collect()]).unique("id", keep="first")
        opened = opened.with_columns(value=value_of("skill", pl.col("value")))
        return pl.when(pl.col("skill").is_null()).then(_looked_up(_BEAT_ID, opened)).fill_null(value_of("skill"))

    @cached_property
    def pr(self) -> pl.Expr:
        return _looked_up(_BRANCH_ID, self.pull_requests.select(id=_BRANCH_ID, value="key")).fill_null(NONE["pr"])

    @cached_property
    def pull_requests(self) -> pl.DataFrame:
        """For each `sid` and `branch` that has one: its `key`, like `app#12`, and whether git knows that it `merged`.

        A branch can have had several. A session's is the one that it named itself, or else the latest.
        """
        named = (
            self.sessions.select("remote", "pull_requests", named_by="sid", own_repo="repo")
            .explode("pull_requests")
            .unnest("pull_requests")
            .filter(pl.col("repo").str.split("/").list.last() == pl.col("remote"))
            .select("branch", "number", "named_by", repo="own_repo")
        )
        known = pl.concat([named, self.merges.drop("merged")], how="diagonal").filter(~pl.col("branch").is_in(_TRUNKS))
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

    @cached_property
    def commands(self) -> pl.DataFrame:
        """A row for each turn's `id` and each `command` that it called, or one for no command.

        Of the turn's `calls`, the command has those from number `low` up to `high`.
        """
        every_turn = self.turns.lazy().select(id=TURN_ID)
        own = self.calls.lazy().group_by(id=TURN_ID, command=PROGRAM).agg(own=pl.len().cast(pl.Int64))
        so_far = pl.col("own").cum_sum()
        before = pl.when(pl.col("id").is_first_distinct()).then(so_far - pl.col("own")).forward_fill()
        through = pl.when(pl.col("id").is_last_distinct()).then(so_far).backward_fill()
        return (
            every_turn.join(own, on="id", how="left")
            .with_columns(pl.col("command").fill_null(NO_COMMAND), pl.col("own").fill_null(1))
            .sort("id", pl.col("command").hash())
            .select("id", "command", low=so_far - before - pl.col("own"), high=so_far - before, calls=through - before)
            .collect()
        )


def commands_part(turns: pl.LazyFrame, commands: pl.DataFrame) -> pl.LazyFrame:
    """A row for each turn and each of these `commands` of its, with that command's part of the turn's spend.

    Counts stay whole numbers, and the parts of each add up to it exactly.
    """
    low, high, calls = pl.col("low"), pl.col("high"), pl.col("calls")

    def part(count: pl.Expr) -> pl.Expr:
        return count * high // calls - count * low // calls

    long_writes = pl.col("cache_write_1h")
    return (
        turns.with_columns(id=TURN_ID)
        .join(commands.lazy(), on="id", maintain_order="left")
        .with_columns(
            part(pl.col("input", "output", "cache_read", "cache_write_1h", "unrecorded_output")),
            pl.col("units", "cost", *ESTIMATES, "read_price", "write_price", "output_price") * (high - low) / calls,
            cache_write=part(pl.col("cache_write") - long_writes) + part(long_writes),
        )
        .with_columns(tokens=pl.sum_horizontal("input", "output", "cache_read", "cache_write"))
        .drop("id", "low", "high", "calls")
    )


def _looked_up(key: pl.Expr, table: pl.DataFrame) -> pl.Expr:
    return key.replace_strict(table["id"], table["value"], default=None, return_dtype=pl.String)
