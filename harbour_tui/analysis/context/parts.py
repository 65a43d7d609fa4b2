"""What one item is made of: a search's patterns, a command's runs, a file's reads, or else whose it is."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.context.carried import main_turn_id
from harbour_tui.analysis.context.items import largest_copies
from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.core.measures import IS_MAIN, steady, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import CALL_ID
from harbour_tui.fleets.schema import PLAIN

_POOLED = ("pattern", "file")  # calls with the same summary make one row
_LINES_READ = pl.when(pl.col("tool_kind") == "read", pl.col("call_class") == "read").then(
    pl.format("lines {}", pl.col("summary").str.extract(r":(\d+-\d*)$")).fill_null("whole file")
)


class Parts(NamedTuple):
    """One item's copies, as rows that add up to it."""

    block: str
    item: str
    by: str  # what a row is: a pattern, file, read, run, call, copy, person, role or session
    rows: pl.DataFrame


def item_parts(selection: Selection, held: pl.DataFrame, block: str, item: str) -> Parts:
    """From the selection's `held_entries`, the most expensive first.

    A row's `session`, `call`, `who` and `at` are those of its most expensive copy, and `each` is one copy's tokens.
    """
    copies = _described(selection, held.filter(block=block, item=item))
    by = _natural_parts(copies, block)
    if by in ("person", "role"):
        key = name = value_of(by)
    elif by == "session":
        key, name = pl.col("session"), pl.col("title")
    else:
        name = pl.coalesce(_LINES_READ, pl.col("summary").replace("", None), pl.format("before turn {}", "enters"))
        key = name if by in _POOLED else pl.format("{}:{}", "session", "entry")
    copies = copies.with_columns(key=key, name=name, carried_tokens="carried")
    largest = _largest_first(largest_copies(copies, "key")).unique("key", keep="first")
    sums = copies.group_by("key").agg(
        total("cost"),
        pl.col("carried_tokens").sum(),
        instances=pl.len().cast(pl.Int64),
        each=pl.col("tokens").mean(),
        resends=(pl.col("carried").sum() / pl.col("tokens").sum()).fill_nan(None),
    )
    rows = largest.select("key", "name", "session", "title", "call", "who", "at").join(sums, on="key")
    return Parts(block, item, by, _largest_first(rows))


def _largest_first(rows: pl.DataFrame) -> pl.DataFrame:
    sizes = steady(pl.col("cost")), steady(pl.col("carried_tokens"))
    return rows.sort(*sizes, "key", "session", descending=[True, True, False, False], nulls_last=True)


def _described(selection: Selection, copies: pl.DataFrame) -> pl.DataFrame:
    """With the session that carried each, the call that it came from, and when it entered."""
    dataset, sessions = selection.dataset, selection.sessions.join(copies, on="sid", how="semi")
    who = pl.when(pl.col("fleet") == PLAIN).then(value_of("person")).otherwise("role")
    title = pl.coalesce(pl.col("title").replace("", None), pl.col("session").str.head(8))
    calls = dataset.rows_of(dataset.calls, sessions).select("sid", "summary", "call_class", "tool_kind", call="key")
    calls = calls.with_columns(call_id=CALL_ID).drop("sid", "call")
    turns = dataset.rows_of(dataset.turns, sessions).filter(IS_MAIN).select("at", turn_id=main_turn_id("turn"))
    return (
        copies.lazy()
        .join(sessions.lazy().select("sid", "session", "person", "role", who=who, title=title), on="sid")
        .with_columns(call_id=CALL_ID, turn_id=main_turn_id("enters"))
        .join(calls, on="call_id", how="left")
        .join(turns, on="turn_id", how="left")
        .collect()
    )


def _natural_parts(copies: pl.DataFrame, block: str) -> str:
    if copies["call"].count():
        usual = copies.filter(pl.col("call").is_not_null()).select(pl.col("call_class", "tool_kind").mode().min())
        call_class, tool_kind = usual.row(0)
        if call_class == "read":
            return "read"
        return "run" if tool_kind == "shell" else {"search": "pattern", "edits": "file"}.get(block, "call")
    if block != "base" and copies["sid"].n_unique() == 1:
        return "copy"
    groups = ("role", "person") if block == "base" else ()
    return next((group for group in groups if copies[group].n_unique() > 1), "session")
