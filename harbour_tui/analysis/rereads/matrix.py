"""For one ticket: who read what, whether it had changed, and what reading it again cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import count_where, stably_rounded, total
from harbour_tui.analysis.core.recent import recent_or_in_range
from harbour_tui.analysis.core.repeats import classify_reads, read_verdict, with_overlap
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.rereads.costs import with_read_cost
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import MEASURES, Query

_REPEAT, _COST = pl.col("repeat"), pl.col("cost")
_REPEAT_SPEND = pl.when(~_REPEAT.any() | (_REPEAT & _COST.is_not_null()).any()).then((_COST * _REPEAT).sum())


@dataclass(frozen=True, eq=False)
class ReadMatrix:
    """Holds who read what on one ticket. Spend is in the query's measure."""

    sessions: pl.DataFrame  # with a `number` from 1, in `reading_order`
    things: pl.DataFrame  # the most expensive to re-read first, with who read each first
    cells: pl.DataFrame  # a session's first repeat of a thing, or else its first read; and whether it edited it

    def total(self, column: str) -> float | None:
        """Returns a column's sum over the sessions, or None if none has a figure."""
        return float(self.sessions[column].sum()) if self.sessions[column].count() else None


def read_matrix(dataset: Dataset, ticket: str, query: Query) -> ReadMatrix:
    """Returns the reads of all the ticket's sessions, whatever the filters, since a repeat needs what it repeats.

    Work on no ticket has no beginning, so of that it takes only the recent sessions and the range's.
    """
    spent = dataset.turns.select("sid", "ticket", "at", *MEASURES)
    touches, turns = dataset.touches.filter(ticket=ticket), spent.filter(ticket=ticket)
    if ticket in dataset.no_tickets:
        touches, turns = (rows.filter(among(recent_or_in_range(dataset, query)["sid"])) for rows in (touches, turns))
    on_ticket = dataset.sessions.filter(among(turns["sid"].unique()))
    reads = classify_reads(touches, dataset.history.changes, dataset.no_tickets)
    reads = with_overlap(reads, reads).with_columns(read_verdict(), tokens=pl.col("size") / dataset.bytes_per_token)
    reads = with_read_cost(Selection(dataset, query, on_ticket), reads, query.measure)
    things, cells = _things(reads), _cells(reads, touches, dataset)
    sessions = (
        turns.group_by("sid")
        .agg(
            total(query.measure).alias("spend"),
            unpriced_turns=count_where(_COST.is_null()),
            joined=pl.col("at").min(),
            turns=pl.len(),
        )
        .join(on_ticket.select("sid", "session", "role", "person", "title", "fleet", "gone", "source"), on="sid")
        .join(reads.group_by("sid").agg(reads=pl.len(), repeat_spend=_REPEAT_SPEND), on="sid", how="left")
        .with_columns(repeat_spend=pl.when(pl.col("reads").is_null()).then(0.0).otherwise("repeat_spend"))
        .sort("joined", "session")
    )
    repeats = cells.filter(pl.col("repeats") > 0).join(things, on="thing").select("sid", "first_sid").unique()
    order = pl.Series("sid", reading_order(sessions["sid"].to_list(), repeats.rows()), sessions["sid"].dtype)
    numbers = order.to_frame().with_row_index("number", 1)
    return ReadMatrix(sessions.join(numbers, on="sid").sort("number"), things, cells)


def _things(reads: pl.DataFrame) -> pl.DataFrame:
    return (
        reads.group_by("thing")
        .agg(
            pl.col("repo").first(),
            pl.col("sid", "thread", "at", "first_line", "last_line").first().name.prefix("first_"),
            tokens=pl.col("tokens").sum(),
            repeats=count_where(_REPEAT),
            repeaters=pl.col("sid").filter(_REPEAT).n_unique(),
            repeat_tokens=(pl.col("tokens") * _REPEAT).sum(),
            repeat_spend=_REPEAT_SPEND,
            changed=count_where(pl.col("verdict") == "changed"),
            unchanged_since=pl.col("earlier_at").filter("unchanged").min(),
        )
        .sort(
            *(stably_rounded(pl.col(size)) for size in ("repeat_spend", "repeat_tokens", "tokens")),
            "thing",
            descending=[True, True, True, False],
        )
    )


def _cells(reads: pl.DataFrame, touches: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    edits = touches.filter(action="edit").sort("at", maintain_order=True)
    commits = dataset.history.changes.unique(["thing", "at"], keep="first")
    commits = commits.rename({"at": "committed_at", "subject": "commit_subject"})
    shown = ("call", "thread", "at", "first_line", "last_line", "verdict", "earlier_at", "edited_at", "committed_at")
    return (
        reads.sort("repeat", descending=True, maintain_order=True)
        .group_by("thing", "sid", maintain_order=True)
        .agg(
            pl.col(shown).first(),
            pl.col("tokens").sum(),
            repeats=count_where(_REPEAT),
            repeat_spend=_REPEAT_SPEND,
        )
        .join(
            edits.group_by("thing", "sid").agg(edit_call=pl.col("call").first()),
            on=["thing", "sid"],
            how="full",
            coalesce=True,
        )
        .join(
            edits.select("thing", edited_at="at", editor="sid").unique(["thing", "edited_at"], keep="first"),
            on=["thing", "edited_at"],
            how="left",
        )
        .join(commits, on=["thing", "committed_at"], how="left")
    )


def reading_order(by_start: Sequence[int], repeats: Iterable[tuple[int, int]]) -> list[int]:
    """Returns the sessions by their start, except that one waits for those whose reads it repeats.

    Each of `repeats` is a session and the one whose read it repeated. Sessions that overlap in time can each repeat the
    other. No order suits them, so the earlier one goes first.
    """
    start = {session: at for at, session in enumerate(by_start)}
    follows: dict[int, set[int]] = {session: set() for session in by_start}
    for repeater, first in repeats:
        if repeater in start and first in start:
            follows[repeater].add(first)
    placed: dict[int, None] = {}
    for session in by_start:
        needed: dict[int, list[int]] = {}
        waiting = [session]
        while waiting:
            if (one := waiting.pop()) not in needed and one not in placed:
                needed[one] = sorted((other for other in follows[one] if other not in placed), key=start.__getitem__)
                waiting += needed[one]
        try:
            placed |= dict.fromkeys(list(TopologicalSorter(needed).static_order()))
        except CycleError:
            placed[session] = None
    return list(placed)
