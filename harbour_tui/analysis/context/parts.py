"""What one item is made of: a search's patterns, a command's runs, a file's reads, or else whose it is."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.context.carried import main_turn_id, window_entries
from harbour_tui.analysis.context.held import held_entries
from harbour_tui.analysis.context.items import largest_copies
from harbour_tui.analysis.core.groups import largest_first, value_of
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import CALL_ID
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.tables import among

_SIZES = ("tokens", "carried", "cost")
_RANKED_BY, _TIES = ("cost", "carried_tokens"), ("key", "session")
_POOLED = ("pattern", "file")  # calls with the same summary make one row
_LINES_READ = pl.when(pl.col("tool_kind") == "read", pl.col("call_class") == "read").then(
    pl.format("lines {}", pl.col("summary").str.extract(r":(\d+-\d*)$")).fill_null("whole file")
)


class ItemParts(NamedTuple):
    """Holds one item's copies, as rows that add up to it."""

    block: str
    item: str
    by: str  # what a row is: a pattern, file, read, run, call, copy, person, role or session
    rows: pl.DataFrame


def item_parts(selection: Selection, fits: pl.DataFrame, block: str, item: str) -> ItemParts:
    """Takes the fits of the selection's `carried_sums`, and returns the most expensive first.

    A row's `session`, `call`, `who` and `at` are those of its most expensive copy, and `each` is one copy's tokens.
    """
    attribution = selection.query.attribution
    entered = window_entries(selection.dataset, selection.sessions, attribution, block)
    copies = held_entries(selection, entered.filter(block=block, item=item), attribution, fits=fits)
    copies = _with_calls(selection, copies.select("sid", "entry", "call", "enters", *_SIZES), item)
    sessions = _with_names(selection.sessions.filter(among(copies["sid"].unique())))
    by = _kind_of_part(copies, sessions, block)
    name = pl.coalesce(_LINES_READ, pl.col("summary").replace("", None), pl.format("before turn {}", "enters"))
    if by in ("person", "role", "session"):
        keys = sessions.select(value_of(by)).to_series()
        key = pl.col("sid").replace_strict(sessions["sid"], keys, return_dtype=pl.String)
        name = pl.col("title" if by == "session" else "key")
    else:
        key = name if by in _POOLED else pl.format("{}:{}", "sid", "entry")
    copies = copies.with_columns(key=key).with_columns(part=pl.col("key").hash())
    sums = copies.group_by("part").agg(
        pl.sum("cost", "tokens"), priced=pl.count("cost"), carried_tokens=pl.sum("carried"), instances=pl.len()
    )
    largest = largest_copies(copies, "part").join(sessions, on="sid")
    largest = largest.with_columns(carried_tokens="carried", id=main_turn_id("enters"))
    largest = largest_first(largest, *_RANKED_BY, ties=_TIES).unique("key", keep="first")
    turns = selection.dataset.turns.lazy().with_columns(id=main_turn_id("turn"))
    rows = (
        largest.lazy()
        .join(turns.filter(among(largest["id"], "id"), IS_MAIN).select("id", "at"), on="id", how="left")
        .select("part", "key", name.alias("name"), "session", "title", "call", "who", "at")
        .join(sums.lazy(), on="part")
        .with_columns(
            pl.col("instances").cast(pl.Int64),
            cost=pl.when(pl.col("priced") > 0).then("cost"),
            each=pl.col("tokens") / pl.col("instances"),
            resends=(pl.col("carried_tokens") / pl.col("tokens")).fill_nan(None),
        )
    )
    rows = largest_first(rows.drop("part", "priced", "tokens"), *_RANKED_BY, ties=_TIES)
    return ItemParts(block, item, by, rows.collect())


def _with_names(sessions: pl.DataFrame) -> pl.DataFrame:
    who = pl.when(pl.col("fleet") == PLAIN).then(value_of("person")).otherwise("role")
    title = pl.coalesce(pl.col("title").replace("", None), pl.col("session").str.head(8))
    return sessions.select("sid", "session", "person", "role", who=who, title=title)


def _with_calls(selection: Selection, copies: pl.DataFrame, item: str) -> pl.DataFrame:
    calls = selection.dataset.calls.lazy().filter(item=item).with_columns(call="key")
    calls = calls.select("summary", "call_class", "tool_kind", call_id=CALL_ID)
    return copies.lazy().with_columns(call_id=CALL_ID).join(calls, on="call_id", how="left").collect()


def _kind_of_part(copies: pl.DataFrame, sessions: pl.DataFrame, block: str) -> str:
    if copies["call"].count():
        usual = copies.filter(pl.col("call").is_not_null()).select(pl.col("call_class", "tool_kind").mode().min())
        call_class, tool_kind = usual.row(0)
        if call_class == "read":
            return "read"
        return "run" if tool_kind == "shell" else {"search": "pattern", "edits": "file"}.get(block, "call")
    if block != "base" and sessions.height == 1:
        return "copy"
    groups = ("role", "person") if block == "base" else ()
    return next((group for group in groups if sessions[group].n_unique() > 1), "session")
