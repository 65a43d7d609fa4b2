"""The turns that a query means. Every analysis takes its sessions, turns, calls and reads from a `Selection`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import (
    TURN_FILTERS,
    command_key,
    filter_conditions,
    given_filters,
    group_keys,
    in_range,
    matching_sessions,
    passing_turns,
    turn_mask,
)
from harbour_tui.analysis.core.groups import ALL, value_of
from harbour_tui.analysis.core.measures import (
    ESTIMATES,
    TURN_COUNT,
    UNPRICED_TURNS,
    collect_streaming,
    total,
    totals_by,
)
from harbour_tui.analysis.core.subagents import missing_by_subagent
from harbour_tui.analysis.core.turn_keys import KEY_AS_TEXT, key_in, turn_keys
from harbour_tui.analysis.core.turn_labels import PROGRAM, split_by_command
from harbour_tui.errors import UserError, suggest
from harbour_tui.frames.tables import among
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import MEASURES, TURN_GROUPS, Query

# A call that comes before its thread's first turn, as in a fork, goes with that turn.
_TURN = ("sid", "thread", pl.col("turn").clip(1))


@dataclass(frozen=True, eq=False)
class Selection:
    """Holds some turns, with their sessions and the calls and reads that they made.

    Every sum is of these turns. What needs a session's past, such as what a window holds or whether a read repeats, is
    worked out on `whole` and then summed over these turns.
    """

    dataset: Dataset
    query: Query  # for the measure, the zone and the grouping
    candidates: pl.DataFrame  # the sessions that the turns are taken from
    wanted: tuple[pl.Expr, ...] = ()  # conditions on their turns
    command: str | None = None  # only its calls count, and only its part of each turn's spend
    condition_mask: pl.Series | None = None  # the `turn_mask` of `wanted`, where there was a quicker way to it

    @staticmethod
    def of(dataset: Dataset, query: Query) -> "Selection":
        ranged = [in_range("at", query)] if query.since or query.until else []
        wanted = (*ranged, *filter_conditions(TURN_FILTERS, dataset, query))
        command = command_key(dataset, query.command) if query.command else None
        condition_mask = passing_turns(dataset, query) & turn_mask(dataset, *ranged)
        return Selection(dataset, query, matching_sessions(dataset, query), wanted, command, condition_mask)

    @property
    def settings(self) -> Settings:
        return self.dataset.settings

    @property
    def is_selected(self) -> pl.Expr:
        """Returns a filter that picks these turns out of those of `whole`."""
        # On several threads, polars fails to filter a large frame by a constant that has been through `fill_null`.
        return pl.all_horizontal(*self.wanted).fill_null(False) if self.wanted else pl.lit(True)

    @property
    def whole(self) -> "Selection":
        """Returns all the turns of the same sessions."""
        return self._unfiltered if self.wanted else self  # were that cached, the cycle would keep the dataset alive

    @cached_property
    def _unfiltered(self) -> "Selection":
        return Selection(self.dataset, self.query, self.sessions)

    @cached_property
    def sessions(self) -> pl.DataFrame:
        """Returns the sessions that have one of the turns. Their own columns describe the whole session."""
        if not self.wanted:
            return self.candidates.filter(pl.col("turns") > 0)
        sids = self.dataset.turns["sid"].filter(self.turn_mask)
        return self.candidates.filter(among(sids.rle().struct.field("value")))

    @cached_property
    def turn_mask(self) -> pl.Series:
        """Returns, for each of the dataset's turns, whether it is one of these."""
        if self.candidates.height == self.dataset.sessions.height:
            return self._meets_conditions
        return self._meets_conditions & turn_mask(self.dataset, among(self.candidates["sid"]))

    @cached_property
    def turns(self) -> pl.LazyFrame:
        return self._selected(self.dataset.turns)

    @property
    def _meets_conditions(self) -> pl.Series:
        return turn_mask(self.dataset, *self.wanted) if self.condition_mask is None else self.condition_mask

    def _selected(self, all_turns: pl.DataFrame, by: str = ALL) -> pl.LazyFrame:
        if self.command is None and by != "command":
            return _masked(all_turns, self.turn_mask)
        return split_by_command(all_turns, self._commands)

    @cached_property
    def _commands(self) -> pl.DataFrame:
        """Returns these turns' rows of `TurnLabels.commands`, with each `command` spelled as its group's key."""
        commands = self.dataset.labels.commands_of(self.turn_mask)
        if (commands["command"] == ALL).any() or (commands["command"] == "").any():
            commands = commands.with_columns(
                value_of("command", pl.col("command").cast(pl.String)).cast(pl.Categorical)
            )
        return commands if self.command is None else commands.filter(command=self.command)

    @cached_property
    def calls(self) -> pl.LazyFrame:
        dataset = self.dataset
        if not self.wanted:
            return dataset.rows_of(dataset.calls, self.sessions)
        return _masked(dataset.calls, self._call_mask)

    @cached_property
    def _call_mask(self) -> pl.Series:
        mask = self.turn_mask.gather(self.dataset.labels.turn_of_call).fill_null(False)
        if self.command is None:
            return mask
        return mask & self.dataset.calls.select(value_of("command", PROGRAM) == self.command).to_series()

    @cached_property
    def reads(self) -> pl.DataFrame:
        """Returns the reads that these turns made, each classified against all that is loaded."""
        return self.of_selected_calls(self.whole.reads) if self.wanted else self.dataset.reads_of(self.sessions)

    @cached_property
    def totals(self) -> pl.DataFrame:
        """Returns, by `sid`, the count of the `turns` and their sum in each measure."""
        sums = map(total, (*MEASURES, *ESTIMATES))
        return self.turns.group_by("sid").agg(*sums, TURN_COUNT, UNPRICED_TURNS).collect()

    def of_selected_calls(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Keeps those of these sessions' rows whose `call` one of the turns made."""
        if not self.wanted:
            return rows
        return rows.filter(self._call_mask.gather(self.dataset.labels.with_call_rows(rows)["call_row"]))

    def only(self, sessions: pl.DataFrame) -> "Selection":
        return replace(self, candidates=self.candidates.filter(among(sessions["sid"])))

    def where(self, condition: pl.Expr) -> "Selection":
        condition_mask = self._meets_conditions & turn_mask(self.dataset, condition)
        return replace(self, wanted=(*self.wanted, condition), condition_mask=condition_mask)

    def within(self, by: str, key: str) -> "Selection":
        """Narrows the selection to one row of a report that is grouped `by`."""
        if key == ALL:
            return self
        if by == "command":
            calling = self.dataset.labels.calls_command(key) & (self.command in (None, key))
            wanted = (*self.wanted, self.dataset.labels.mask_filter(calling))
            return replace(self, wanted=wanted, command=key, condition_mask=self._meets_conditions & calling)
        in_row = key_in(self.dataset, self.query, by) == key
        if by in TURN_GROUPS:
            condition_mask = self._meets_conditions & (turn_keys(self.dataset, self.query, by) == key)
            return replace(self, wanted=(*self.wanted, in_row), condition_mask=condition_mask)
        return replace(self, candidates=self.candidates.filter(in_row))

    def keyed_turns(self, by: str) -> pl.LazyFrame:
        """Returns the turns, each with its group's `key` in place of its own. By command, a turn is split up."""
        if by not in TURN_GROUPS:
            return self.keyed(self.turns, by)
        return self.categorised(by).with_columns(KEY_AS_TEXT)

    def categorised(self, by: str, *also: str) -> pl.LazyFrame:
        """Returns the rows of `keyed_turns`, with a column for each group that is `also` wanted.

        The keys are categories, which are several times quicker to group by: apply `KEY_AS_TEXT` after summing.
        """
        groups = ({} if by in (ALL, "command") else {"key": by}) | {group: group for group in also}
        keys = [turn_keys(self.dataset, self.query, group).alias(name) for name, group in groups.items()]
        turns = self._selected(self.dataset.turns.drop("key").hstack(keys), by)
        if "key" in groups:
            return turns
        return turns.with_columns(key=pl.lit(ALL, pl.Categorical) if by == ALL else "command")

    def sums(self, by: str, also: Sequence[str], *columns: str, **more: pl.Expr) -> pl.DataFrame:
        """Returns the totals of the turns' columns by their group's `key`, and `also` by these columns."""
        totals = totals_by(self.categorised(by), ("key", *also), *columns, **more)
        sums = collect_streaming(totals.with_columns(KEY_AS_TEXT))
        return self.with_missing_moved(sums, *also) if by == "subagent" and "missing_cost" in columns else sums

    def with_missing_moved(self, sums: pl.DataFrame, *also: str) -> pl.DataFrame:
        """Moves `missing_cost`, in sums by subagent, from the turns that it is noted on to whoever spent it.

        A type that left no lines at all gains rows, which have 0 in every other figure.
        """
        groups = ("key", *also)
        missing = missing_by_subagent(self.turns, self.dataset.calls, self.settings)
        moved = missing.group_by(groups).agg(total("missing_cost"))
        # A 0 beside turns that have no price would hide that their cost is unknown.
        nothing = pl.when(~among(sums["key"], "key")).then(0)
        figures = {name: kind for name, kind in sums.schema.items() if kind.is_numeric() and name not in moved.columns}
        added = moved.join(sums, on=groups, how="anti", nulls_equal=True)
        added = added.with_columns(nothing.cast(kind).alias(name) for name, kind in figures.items())
        kept = sums.drop("missing_cost").join(
            moved.with_columns(is_moved=True), on=groups, how="left", nulls_equal=True
        )
        kept = kept.with_columns(pl.when("is_moved").then("missing_cost").otherwise(0.0)).select(sums.columns)
        return pl.concat([kept, added], how="diagonal")

    def keyed(self, rows: pl.LazyFrame, by: str) -> pl.LazyFrame:
        """Gives turns, calls or reads the `key` of their turn's group. By command, it takes only calls or reads."""
        rows = rows.drop("key", strict=False)
        if by == ALL:
            return rows.with_columns(key=pl.lit(ALL))
        if by not in TURN_GROUPS:
            keys = self.candidates.lazy().select("sid", key_in(self.dataset, self.query, by))
            return rows.join(keys, on="sid", maintain_order="left")
        if by == "command":
            key = value_of(by, PROGRAM).alias("key")
            if "program" in rows.collect_schema():
                return rows.with_columns(key)
            return rows.join(self.calls.select("sid", key, call="key"), on=["sid", "call"], maintain_order="left")
        if "turn" not in rows.collect_schema():
            labels, found = self.dataset.labels, rows.collect()
            calls = labels.with_call_rows(found)["call_row"]
            of_rows = turn_keys(self.dataset, self.query, by).gather(labels.turn_of_call.gather(calls))
            ours = self._call_mask.gather(calls).fill_null(False)
            return _masked(found.hstack([of_rows]), ours).with_columns(KEY_AS_TEXT)
        keys = self.keyed_turns(by).select(*_TURN, "key")
        return rows.with_columns(_TURN).join(keys, on=["sid", "thread", "turn"], maintain_order="left")

    def leaves_out_part_of(self, session: pl.DataFrame) -> bool:
        """Returns whether some of the session's turns are not selected."""
        kept = self.only(session).turns.select(pl.len()).collect().item()
        return bool(kept < session["turns"].sum())


def _masked(rows: pl.DataFrame, mask: pl.Series) -> pl.LazyFrame:
    """Filters lazily, so that each query copies only the few columns that it reads."""
    return rows.lazy() if mask.all() else rows.hstack([mask.alias("masked")]).lazy().filter("masked").drop("masked")


def started_in_range(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the matching sessions that started in the range, so that two ranges never share one."""
    return matching_sessions(dataset, query).filter(in_range("started", query), pl.col("turns") > 0)


def one_session(dataset: Dataset, query: Query) -> pl.DataFrame:
    found = matching_sessions(dataset, query)
    if found.height != 1:
        ids = ", ".join(found["session"].sort().head(6))
        raise UserError(f"--session {query.session} matches {found.height} sessions" + (f": {ids}" if ids else "."))
    return found


def unmatched_filters(dataset: Dataset, query: Query) -> list[str]:
    """Returns a message for each filter that matches nothing at all, which says what is there."""
    messages = []
    for name, wanted in given_filters(query).items():
        alone: dict[str, Any] = {name: wanted}
        if matching_sessions(dataset, Query(query.now, query.zone, **alone)).is_empty():
            messages.append(f"No session matches --{name} {wanted}. {_advice(dataset, name, wanted)}")
    return messages or _why_empty(Selection.of(dataset, query))


def _advice(dataset: Dataset, name: str, wanted: str) -> str:
    if name == "match":
        return "It looks in titles, and in the start of each prompt and command."
    known = group_keys(dataset, name)
    return suggest(wanted, known.str.head(8) if name == "session" else known)


def _why_empty(selection: Selection) -> list[str]:
    """Explains why filters that each match something leave nothing, together or with the range."""
    query, matching = selection.query, selection.candidates
    given = [f"--{name} {wanted}" for name, wanted in given_filters(query).items()]
    if matching.is_empty():
        return [f"No session matches {' and '.join(given)} together."] if given else []
    if not (query.since or query.until) or selection.sessions.height:
        return []
    first, last = matching.select(pl.col("started").min(), pl.col("last_at").max()).row(0)
    days = " to ".join(f"{moment.astimezone(query.zone):%Y-%m-%d}" for moment in (first, last))
    return [f"Nothing is in that range. The sessions run from {days}."]
