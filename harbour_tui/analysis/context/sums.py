"""What a selection's turns carried, summed by session and item. The blocks' and the items' rows both come from it."""

import polars as pl

from harbour_tui.analysis.context.carried import entries
from harbour_tui.analysis.context.held import fits_of, fitted, growing_turns, priced_main_turns, with_costs
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import TURN_GROUPS

ITEM_ID = pl.col("block").hash(1) ^ pl.col("item").hash(2)  # one number groups far more quickly than two strings
_ROWS_AT_ONCE = 200_000  # so that a large fleet needs little more memory than a small one
_ADDED = ("carried", "cost", "unpriced_turns", "copies", "copies_tokens", "instances", "tokens")


def item_sums(selection: Selection) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Returns the sums of each `sid` and item, by `key` too if the query groups turns, and then each session's fit.

    A session's item may have several rows. Its `copies` include remnants, and its `instances` do not.
    """
    query = selection.query
    keys = ["key"] if query.by in TURN_GROUPS else []
    turns = selection.keyed_turns(query.by) if keys else selection.turns
    priced = priced_main_turns(turns, "cost", selection.settings, *keys)
    entered = entries(selection.dataset, selection.sessions, query.attribution).drop("call", "size", "carried")
    growing = growing_turns(selection, query.attribution)
    # An entry counts once, however many runs held it.
    is_first = pl.col("entry").ne_missing(pl.col("entry").shift())
    is_instance, tokens = is_first & pl.col("instance"), pl.col("tokens")
    owner = pl.col("sid").hash(3) ^ pl.col("key").hash(4) if keys else pl.col("sid").hash(3)

    def summed(some: pl.DataFrame) -> pl.DataFrame:
        return (
            with_costs(some.lazy().with_row_index("entry"), priced, growing)
            .with_columns(id=ITEM_ID, copies=is_first, instances=is_instance)
            .with_columns(copies_tokens=tokens * pl.col("copies"), tokens=tokens * pl.col("instances"))
            .group_by(group=owner ^ pl.col("id"))
            .agg(pl.first("sid", *keys, "id", "block", "item"), pl.sum(*_ADDED), priced=pl.count("cost"))
            .collect()
        )

    rows = entered.collect()
    sums = pl.concat(summed(rows.slice(at, _ROWS_AT_ONCE)) for at in range(0, max(1, rows.height), _ROWS_AT_ONCE))
    fits = fits_of(sums, priced)
    return fitted(sums, fits), fits
