"""Applies a set of changes to whole sessions' turns, and prices what comes out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import polars as pl

from harbour_tui.analysis.context.base import memory_file_at_start
from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.core.measures import IS_MAIN, totals_by
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay import windows
from harbour_tui.analysis.replay.changes import (
    CapResults,
    CompactAt,
    CompactBeforeBreak,
    KeepCache,
    ReplayedChange,
    SetCacheLifetime,
    SkipTurns,
    Target,
    TrimMemory,
    TrimStartup,
    UseModel,
)
from harbour_tui.analysis.replay.restarts import RestartCost, measure_restart, with_restarts
from harbour_tui.frames.pricing import at_rates, priced, with_rates
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import MEASURES

Kind = TypeVar("Kind", bound=ReplayedChange)
_COUNTS = ("input", "output", "cache_read", "cache_write", "window")
_RATE_COLUMNS = ("thread", "at", "model", "fast", "service_tier")  # what tells a turn's rates, and whose it is
NO_SAVINGS = pl.DataFrame(schema={"sid": pl.Int64, **dict.fromkeys(MEASURES, pl.Float64), "restarts": pl.UInt32})
_TARGET_COLUMNS = {"person": "person", "role": "role", "repo": "start_repo", "agent": "agent_name"}


def in_target(target: Target) -> pl.Expr:
    """Returns a filter for the sessions that the target covers."""
    named = ((column, getattr(target, name)) for name, column in _TARGET_COLUMNS.items())
    return pl.all_horizontal(True, *(value_of(column) == wanted for column, wanted in named if wanted is not None))


@dataclass(frozen=True, eq=False)
class Replay:
    """Replays a selection, as often as it is asked. Keep one for as long as the selection stands."""

    selection: Selection

    def savings(self, changes: Sequence[ReplayedChange]) -> pl.DataFrame:
        """Returns what the changes save together in each `sid` that they reach, and the `restarts` that they add."""
        if not changes:
            return NO_SAVINGS
        turns = self.turns_reached({change: self._reached(change) for change in changes}).filter("selected")
        saved = (
            (pl.col(f"recorded_{each}") - pl.col(each)).round(12).cast(pl.Float64).alias(each) for each in MEASURES
        )
        return (
            totals_by(turns.select("sid", "restarts", *saved), ["sid"], *MEASURES, "restarts")
            .select(*NO_SAVINGS.columns)
            .collect()
        )

    def turns(self, changes: Sequence[ReplayedChange]) -> pl.DataFrame:
        """Returns every turn that the changes reach, with its new size in each measure beside the `recorded_` one.

        `row` is its place in the dataset's turns. A turn that has no price on either side keeps its recorded cost.
        """
        return self.turns_reached({change: self._reached(change) for change in changes}).collect()

    def turns_reached(self, reached: Mapping[ReplayedChange, pl.Series]) -> pl.LazyFrame:
        """Returns the same as `turns`, but each change reaches the sessions that it is given, whatever its target."""
        theirs = among(pl.concat([pl.Series(dtype=pl.Int64), *reached.values()]).unique())
        changed = _ChangeSet(self, reached)
        turns, settings = changed.main_turns(self.main_turns.lazy().filter(theirs)), self.selection.settings
        written = {"cache_write_1h": pl.col("cache_write") * pl.col("long")}
        if changed.of(UseModel):  # which alone changes what the rates are
            main = turns.collect()
            main = main.hstack(self.selection.dataset.turns.select(_RATE_COLUMNS)[main["row"]])
            parts = [main.lazy(), self.subagent_turns.lazy().filter(theirs)]
            turns = changed.with_models(pl.concat(parts, how="diagonal_relaxed"))
            turns = priced(turns.with_columns(**written).collect(), settings)
        else:
            turns = at_rates(turns.with_columns(**written).collect(), self._turns_and_rates[1], settings)
        # An agent's own cost is that of the recorded tokens, so it moves as they do.
        new_cost = pl.when("priced_by_agent").then(pl.col("units") * pl.col("unit_cost")).otherwise("cost")
        cost = pl.when(pl.col("recorded_cost").is_not_null()).then(pl.coalesce(new_cost, "recorded_cost"))
        return turns.with_columns(cost=cost)

    @cached_property
    def restart(self) -> RestartCost:
        return measure_restart(self.selection, self.main_turns)

    @property
    def main_turns(self) -> pl.DataFrame:
        """Returns them as recorded, with the columns that `windows` describes and no text, so that copies are quick."""
        return self._turns_and_rates[0]

    @cached_property
    def _turns_and_rates(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        rated, rates = with_rates(self._turns.filter(IS_MAIN).collect(), self.selection.settings)
        opens, model = (pl.col("sid") != pl.col("sid").shift()).fill_null(True), pl.col("model")
        turns = rated.lazy().with_columns(opens=opens, same_model=~opens & (model == model.shift()))
        turns = windows.with_gaps(turns.with_columns(startup=pl.when("opens").then("window").forward_fill()))
        return turns.drop(*_RATE_COLUMNS, "side_call").collect(), rates

    @cached_property
    def subagent_turns(self) -> pl.DataFrame:
        """Returns them as recorded, each with its `subagent_type`, less side calls such as those to an advisor."""
        launches = self.selection.whole.calls.drop_nulls("agent").select("sid", "subagent_type", thread="agent")
        launches = launches.drop_nulls().unique(["sid", "thread"], keep="first")
        turns = self._turns.filter(~IS_MAIN, pl.col("side_call").is_null())
        return turns.join(launches, on=["sid", "thread"], how="left").collect()

    @cached_property
    def results(self) -> pl.DataFrame:
        """Returns the main threads' results that some turn carried, with their `tokens`."""
        calls = self.selection.whole.calls.filter(IS_MAIN, pl.col("resends") > 0)
        return calls.select("sid", "item", "enters", "resends", tokens=self.selection.dataset.result_tokens).collect()

    @cached_property
    def memory_files(self) -> pl.DataFrame:
        return memory_file_at_start(self.selection.dataset, self.selection.sessions)

    @property
    def _turns(self) -> pl.LazyFrame:
        dataset = self.selection.dataset
        return dataset.rows_of(dataset.turns.with_row_index("row"), self.selection.sessions).select(
            *("row", "sid", "turn", "compacted", "side_call", "cache_seconds", *_RATE_COLUMNS),
            *("own_cost", "web_searches", "unrecorded_output"),
            pl.col(_COUNTS).cast(pl.Float64),
            pl.col(MEASURES).name.prefix("recorded_"),
            region=pl.when(pl.col("region").is_not_null()).then(True),
            long=pl.col("cache_write_1h") / pl.col("cache_write").clip(1),
            unit_cost=pl.col("cost") / pl.when(pl.col("units") > 0).then("units"),
            selected=self.selection.is_selected,
            restarts=False,
        )

    def _reached(self, change: ReplayedChange) -> pl.Series:
        """Returns its target's sessions, less those where it can do nothing, to save time."""
        theirs = self.selection.sessions.lazy().filter(in_target(change.target))
        match change:
            case CapResults():
                touched = self.results.lazy().filter(_is_capped(change))
            case UseModel(subagents=True):
                touched = self.subagent_turns.lazy().filter(_is_of_type(change))
            case SkipTurns() | KeepCache():
                touched = self.main_turns.lazy().filter(_is_named(change))
            case CompactAt():
                touched = self.main_turns.lazy().filter(change.tokens < windows.WINDOW)
            case CompactBeforeBreak():
                touched = self.main_turns.lazy().filter(change.tokens < windows.before(windows.WINDOW))
            case _:
                return theirs.select("sid").collect()["sid"]
        return theirs.select("sid").join(touched.select("sid"), on="sid", how="semi").collect()["sid"]


def _is_named(change: SkipTurns | KeepCache) -> pl.Expr:
    return windows.MAIN_TURN.is_in(pl.lit(pl.Series(list(change.keys), dtype=pl.UInt64)).implode())


def _is_capped(change: CapResults) -> pl.Expr:
    is_large = pl.col("tokens") > max(change.tokens, change.over)
    return is_large if change.item is None else is_large & (pl.col("item") == change.item)


def _is_of_type(change: UseModel) -> pl.Expr:
    return ~IS_MAIN if change.subagent_type is None else pl.col("subagent_type") == change.subagent_type


@dataclass(frozen=True)
class _ChangeSet:
    """Applies one set of changes to the sessions that each reaches."""

    replay: Replay
    reached: Mapping[ReplayedChange, pl.Series]

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [change for change in self.reached if isinstance(change, kind)]

    def main_turns(self, turns: pl.LazyFrame) -> pl.LazyFrame:
        """Returns the changed turns. Each step works on what the one before left, so no token is saved twice."""
        if kept := self.of(KeepCache):
            turns = windows.without_rewrites(turns, pl.any_horizontal(self._each(kept, _is_named)))
        if caches := self.of(SetCacheLifetime):
            turns = windows.with_lifetime(turns, pl.coalesce(self._each(reversed(caches), lambda it: it.seconds)))
        if any(isinstance(change, TrimStartup | TrimMemory) for change in self.reached):
            turns = self._trimmed(turns)
        if self.of(CapResults):
            turns = self._capped(turns)
        if any(isinstance(change, CompactAt | CompactBeforeBreak) for change in self.reached):
            never = pl.lit(None, pl.Int64)
            limit = pl.min_horizontal(never, *self._each(self.of(CompactAt), lambda it: it.tokens))
            at_break = pl.min_horizontal(never, *self._each(self.of(CompactBeforeBreak), lambda it: it.tokens))
            turns = with_restarts(turns, self.replay.restart, limit, at_break)
        if skips := self.of(SkipTurns):
            skipped = pl.any_horizontal(self._each(skips, _is_named)) & ~pl.col("restarts")
            turns = turns.with_columns(cache_read=pl.when(skipped).then(0).otherwise("cache_read"))
        return turns

    def with_models(self, turns: pl.LazyFrame) -> pl.LazyFrame:
        """Returns the turns with their new models. A change for fewer turns wins over one for more."""
        for change in sorted(
            self.of(UseModel), key=lambda it: (it.subagents, bool(it.subagent_type), it.target != Target())
        ):
            moved = among(self.reached[change]) & (pl.col("model") != change.model)
            moved = (moved & _is_of_type(change) if change.subagents else moved).fill_null(False)
            turns = turns.with_columns(
                pl.when(~moved).then(pl.col("service_tier", "own_cost")).name.keep(),
                model=pl.when(moved).then(pl.lit(change.model)).otherwise("model"),
                fast=pl.col("fast") & ~moved,
            )
        return turns

    def _each(self, changes: Iterable[Kind], value: Callable[[Kind], pl.Expr | int]) -> list[pl.Expr]:
        """Returns each change's value in the sessions that it reaches, and null in the rest."""
        return [pl.when(among(self.reached[change])).then(value(change)) for change in changes]

    def _trimmed(self, turns: pl.LazyFrame) -> pl.LazyFrame:
        per_token = self.replay.selection.dataset.bytes_per_token
        cuts = []
        if trims := self.of(TrimStartup):  # there can be hundreds, so they are added up by session first
            rows = [(sid, it.tokens, it.keep) for it in trims for sid in self.reached[it].to_list()]
            each = pl.LazyFrame(rows, dict.fromkeys(("sid", "most", "keep"), pl.Int64), orient="row")
            starts = self.replay.main_turns.lazy().filter("opens").select("sid", "startup").join(each, on="sid")
            trimmed = starts.group_by("sid").agg(trim=(windows.STARTUP - pl.col("keep")).clip(0, pl.col("most")).sum())
            turns = turns.join(trimmed, on="sid", how="left", maintain_order="left")
            cuts.append(pl.col("trim"))
        if files := self.of(TrimMemory):
            turns = turns.join(self.replay.memory_files.lazy(), on="sid", how="left", maintain_order="left")
            over = self._each(files, lambda it: (pl.col("size") - it.keep).clip(0) * (pl.col("file") == it.file))
            cuts.append(pl.max_horizontal(over) / per_token)
        return windows.without_startup(turns, pl.sum_horizontal(cuts))

    def _capped(self, turns: pl.LazyFrame) -> pl.LazyFrame:
        excess = self._each(self.of(CapResults), lambda it: pl.when(_is_capped(it)).then(pl.col("tokens") - it.tokens))
        cuts = self.replay.results.lazy().with_columns(cut=pl.max_horizontal(excess)).drop_nulls("cut")
        cut, enters = pl.col("cut"), pl.col("enters")
        steps = pl.concat(
            [
                cuts.select("sid", turn=enters, step=cut, entering=cut),
                cuts.select("sid", turn=enters + pl.col("resends"), step=-cut, entering=0.0),
            ]
        )
        steps = steps.group_by("sid", "turn").sum().sort("sid", "turn")
        held = steps.select("sid", "turn", "entering", since="turn", held=pl.col("step").cum_sum().over("sid"))
        turns = turns.join_asof(held, on="turn", by="sid", check_sortedness=False)
        entering = pl.when(pl.col("since") == pl.col("turn")).then("entering").otherwise(0)
        tokens = pl.col("held").fill_null(0).clip(0)
        return windows.without_history(turns, tokens, (tokens - entering).clip(0))
