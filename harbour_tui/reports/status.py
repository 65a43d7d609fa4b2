"""What `status` prints. Its line has no text from a transcript, so tmux and a prompt find nothing in it to expand."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from harbour_tui.analysis.alerts.status import LiveStatus
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import ESTIMATES, count_where, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollars


def status_frame(dataset: Dataset, query: Query, status: LiveStatus) -> pl.DataFrame:
    """Returns one row with the counts, the cost in the range, and as `sessions` those that need a person."""
    figures = *map(total, ("cost", *ESTIMATES)), count_where(pl.col("cost").is_null()).alias("unpriced_turns")
    spent = Selection.of(dataset, query).turns.select(figures).collect()
    needing = sorted(session.labels["session"] for session in status.needing_attention())
    counts = {"key": ALL, **status.counts()._asdict(), "alerts": len(status.alerts), "sessions": needing}
    return pl.DataFrame([counts], schema_overrides={"sessions": pl.List(pl.String)}).hstack(spent)


def status_line(row: Mapping[str, Any], is_today: bool, is_partial: bool) -> str:
    parts = [need_you_words(row["need_you"])] if row["need_you"] else []
    if row["alerts"] and not row["need_you"]:  # as for the day's budget, which is no one session's
        parts.append(f"▲ {counted(row['alerts'], 'alert')}")
    parts += [f"{row[name]} {name.replace('_', ' ')}" for name in ("working", "your_turn") if row[name]]
    cost = headline_cost(row, is_partial)
    return " · ".join([*parts, f"{cost} today" if is_today else cost])


def headline_cost(totals: Mapping[str, Any], is_partial: bool) -> str:
    """Returns the cost that `status` and Live show. It is a lower bound if a turn has no price or a file is unread."""
    return dollars(totals["cost"], is_partial or bool(totals["unpriced_turns"]))


def need_you_words(count: int) -> str:
    return f"▲ {count} {'needs' if count == 1 else 'need'} you"
