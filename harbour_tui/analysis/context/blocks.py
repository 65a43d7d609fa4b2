"""Each block's share of what the main threads' windows carried."""

import polars as pl

from harbour_tui.analysis.context.carried import main_turn_id, window_entries
from harbour_tui.analysis.context.sums import ATTRIBUTED, carried_sums
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import grouped
from harbour_tui.analysis.core.measures import IS_MAIN, SESSION_COUNT, percent
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import name_list

LARGE_MISMATCH_PCT = 20
_LEAST_STEP_BYTES = 4000
_COSTS = [f"{block}_cost" for block in ATTRIBUTED]


def context(dataset: Dataset, query: Query) -> pl.DataFrame:
    selection = Selection.of(dataset, query)
    entered = window_entries(dataset, selection.sessions, query.attribution)
    sessions = keyed_sessions(selection, carried_sums(selection).sessions)
    sessions = sessions.join(_step_ratios(selection, entered), on=["sid", "key"], how="left")
    return block_shares(sessions, query, pl.col("ratios").explode().median().alias("measured_bytes_per_token"))


def mismatch_warning(rows: pl.DataFrame) -> str | None:
    """Names the rows of `context` that the ratio explains badly."""
    off = pl.max_horizontal("unattributed_pct", "over_attributed_pct")
    if keys := rows.filter(off > LARGE_MISMATCH_PCT)["key"].to_list():
        return f"Sizes by bytes miss the windows by more than {LARGE_MISMATCH_PCT}% for {name_list(keys)}."
    return None


def keyed_sessions(selection: Selection, sessions: pl.DataFrame) -> pl.DataFrame:
    """Gives the sessions of its `carried_sums` their key, where the query groups whole sessions."""
    return sessions if "key" in sessions else selection.keyed(sessions.lazy(), selection.query.by).collect()


def block_shares(sessions: pl.DataFrame, query: Query, *extra: pl.Expr) -> pl.DataFrame:
    """Returns each group's blocks, from the `keyed_sessions`, with any `extra` figures of theirs.

    A row is pooled first, and blocks that then exceed its windows are scaled down.
    A block's cost is that of carrying its items. What is unattributed is priced as its session's mean token.
    """
    window, attributed = pl.col("window"), pl.sum_horizontal(ATTRIBUTED)
    unattributed_cost = pl.sum_horizontal(_COSTS) * (window - attributed).round(2).clip(0) / attributed.clip(1)
    figures = [
        SESSION_COUNT,
        pl.col("window", "unpriced_turns", *ATTRIBUTED, *_COSTS).sum(),
        pl.col("priced").any(),
        unattributed_cost.sum().alias("unattributed_cost"),
        (pl.sum_horizontal(_COSTS) + unattributed_cost).sum().alias("carried_cost"),
        *extra,
    ]
    whole = pl.max_horizontal(window, attributed)
    return grouped(sessions, figures, query, "carried_cost", "window").select(
        "key",
        "sessions",
        window.alias("carried_tokens"),
        *(percent(pl.col(block), whole).alias(f"{block}_pct") for block in ATTRIBUTED),
        percent((whole - attributed).round(2), whole).alias("unattributed_pct"),
        percent((whole - window).round(2), window).alias("over_attributed_pct"),
        *(figure.meta.output_name() for figure in extra),
        *(pl.when("priced").then(cost).alias(cost) for cost in ("carried_cost", *_COSTS, "unattributed_cost")),
        "unpriced_turns",
    )


def _step_ratios(selection: Selection, entered: pl.LazyFrame) -> pl.DataFrame:
    """Returns, by `sid` and `key`, the bytes that entered over the tokens that the window grew by in large steps."""
    sizes = entered.filter(pl.col("size") > 0).group_by(id=main_turn_id("enters")).agg(pl.col("size").sum())
    growth = pl.col("window").diff() - pl.col("output").shift()
    steps = (
        selection.whole.turns.filter(IS_MAIN)
        .select("sid", "thread", "turn", "compacted", growth=growth, selected=selection.is_selected)
        .filter("selected", pl.col("turn") > 1, pl.col("growth") > 0, ~pl.col("compacted"))
        .join(sizes.filter(pl.col("size") > _LEAST_STEP_BYTES), left_on=main_turn_id("turn"), right_on="id")
    )
    ratios = pl.col("size") / pl.col("growth")
    return selection.keyed(steps, selection.query.by).group_by("sid", "key").agg(ratios=ratios).collect()
