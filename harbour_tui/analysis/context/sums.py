"""What a selection's turns carried, summed by item and by session. The items' and the blocks' rows come from it."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.context.carried import window_entries
from harbour_tui.analysis.context.held import fit_factors, growing_turns, priced_main_turns, scaled_to_fit, with_costs
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import TURN_GROUPS

ATTRIBUTED = [block for block in BLOCKS if block != "unattributed"]
ITEM_ID = pl.col("block").hash(1) ^ pl.col("item").hash(2)  # one number groups far more quickly than two strings
ITEM_SUMS = ("carried", "cost", "priced", "unpriced_turns", "sessions", "copies", "copy_tokens", "instances", "tokens")
_TURNS_AT_ONCE = 150_000  # so that a large fleet needs little more memory than a small one


class CarriedSums(NamedTuple):
    items: pl.DataFrame  # an `id` may have several rows. Its `copies` include remnants, and its `instances` do not.
    sessions: pl.DataFrame  # each block's tokens and cost, by `sid`, and by `key` if the query groups turns
    fits: pl.DataFrame


def carried_sums(selection: Selection) -> CarriedSums:
    sessions = selection.sessions
    batches = sessions.with_columns(batch=pl.col("turns").cum_sum() // _TURNS_AT_ONCE).partition_by("batch")
    summed = [_summed(selection, batch) for batch in batches or [sessions]]
    return CarriedSums(*map(pl.concat, zip(*summed, strict=True)))


def _summed(selection: Selection, sessions: pl.DataFrame) -> CarriedSums:
    query = selection.query
    keys = ["key"] if query.by in TURN_GROUPS else []
    turns = (selection.keyed_turns(query.by) if keys else selection.turns).filter(among(sessions["sid"]))
    turns = turns.select("sid", *keys, "thread", "turn", "window", "cost", "cache_read", "read_price", "write_price")
    turns = turns.collect().lazy()
    priced = priced_main_turns(turns, "cost", selection.settings, *keys)
    entered = window_entries(selection.dataset, sessions, query.attribution).with_row_index("entry")
    is_first = pl.col("entry").ne_missing(pl.col("entry").shift())  # it counts once, however many runs held it
    owner = pl.col("sid").hash(3) ^ pl.col("key").hash(4) if keys else pl.col("sid").hash(3)
    parts = (
        with_costs(entered, priced, growing_turns(selection.dataset, sessions, query.attribution))
        .select(
            *("sid", "block", "item", "tokens", "carried", "cost", "unpriced_turns"),
            id=ITEM_ID,
            owner=owner,
            copies=is_first,
            instances=is_first & pl.col("instance"),
        )
        .collect()
    )
    blocks = parts.group_by(group=pl.col("owner") ^ pl.col("block").hash()).agg(
        pl.first("sid", "owner", "block"), pl.sum("carried", "cost")
    )
    fits = fit_factors(blocks, priced)
    by_session = _windows(turns.with_columns(owner=owner), keys).join(
        _blocks_as_columns(scaled_to_fit(blocks, fits)), on="owner", how="left"
    )
    return CarriedSums(_by_item(scaled_to_fit(parts, fits)), by_session.collect(), fits)


def _by_item(parts: pl.DataFrame) -> pl.DataFrame:
    """Sums the parts by item. Figures are worked out before grouping, since plain sums are several times quicker."""
    return (
        parts.lazy()
        .with_columns(
            copy_tokens=pl.col("tokens") * pl.col("copies"),
            tokens=pl.col("tokens") * pl.col("instances"),
            priced=pl.col("cost").is_not_null(),
            sessions=(pl.col("id") ^ pl.col("sid").hash(3)).is_first_distinct(),
        )
        .group_by("id")
        .agg(pl.first("block", "item"), pl.sum(*ITEM_SUMS))
        .collect()
    )


def _windows(turns: pl.LazyFrame, keys: list[str]) -> pl.LazyFrame:
    priced, is_main = pl.col("cost").is_not_null(), pl.col("is_main")
    return (
        turns.with_columns(is_main=IS_MAIN)
        .with_columns(pl.col("window") * is_main, unpriced_turns=is_main & ~priced, priced=is_main & priced)
        .group_by("owner")
        .agg(pl.first("sid", *keys), pl.sum("window"), pl.sum("unpriced_turns").cast(pl.Int64), pl.sum("priced") > 0)
    )


def _blocks_as_columns(blocks: pl.DataFrame) -> pl.LazyFrame:
    """Returns a row for each `owner`, with two columns for each block."""
    is_block = {name: pl.col("block") == name for name in ATTRIBUTED}
    tokens = ((pl.col("carried") * is_it).alias(name) for name, is_it in is_block.items())
    costs = ((pl.col("cost") * is_it).alias(f"{name}_cost") for name, is_it in is_block.items())
    return blocks.lazy().select("owner", *tokens, *costs).group_by("owner").sum()
