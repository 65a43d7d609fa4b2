"""How rows are grouped, and what a group is called."""

from collections.abc import Collection, Sequence
from typing import TypeVar

import polars as pl

from harbour_tui.analysis.core.measures import stably_rounded
from harbour_tui.settings.query import PERIODS as PERIODS
from harbour_tui.settings.query import Query

ALL, NO_TICKET = "all", "no ticket"
_Frame = TypeVar("_Frame", pl.DataFrame, pl.LazyFrame)
_COLUMNS = {"source": "machine", "agent": "agent_name"}
NO_VALUE_NAMES = {
    "ticket": NO_TICKET,
    "repo": "no repo",
    "branch": "no branch",
    "pr": "no pull request",
    "skill": "no skill",
}


def value_of(group: str, value: pl.Expr | None = None) -> pl.Expr:
    """Returns a group's key, from its column or the given `value`. It is never null, and never the total's key."""
    value = pl.col(_COLUMNS.get(group, group)) if value is None else value
    named = pl.when(value == ALL).then(pl.lit(f"{ALL} ({group})")).when(value != "").then(value)
    return named.otherwise(pl.lit(NO_VALUE_NAMES.get(group, "unknown"))).alias(group)


def group_key(query: Query) -> pl.Expr:
    """Returns each row's `key` under `query.by`. A period goes by `at`, and a week is named by its Monday."""
    if query.by not in PERIODS:
        return value_of(query.by).alias("key")
    day = pl.col("at").dt.convert_time_zone(query.zone.key).dt.date()
    period = day.dt.truncate("1w") if query.by == "week" else day
    return period.dt.strftime("%Y-%m" if query.by == "month" else "%Y-%m-%d").alias("key")


def grouped(rows: pl.DataFrame, figures: Sequence[pl.Expr], query: Query, *sizes: str) -> pl.DataFrame:
    """Returns a row for each `key`, in time order or else largest first, and then the row `all`."""
    groups = rows.group_by("key").agg(figures)
    groups = groups.sort("key") if query.by in PERIODS else largest_first(groups, *sizes)
    return pl.concat([groups, rows.select(pl.lit(ALL).alias("key"), *figures)], how="vertical_relaxed")


def largest_first(rows: _Frame, *sizes: str, ties: Sequence[str] = ("key",)) -> _Frame:
    """Sorts by the sizes, with unknown ones last, in an order that is the same from run to run."""
    largest = (-stably_rounded(pl.col(size)) for size in sizes)
    return rows.sort(*largest, *ties, nulls_last=True)


def ticket_names(no_tickets: Collection[str]) -> dict[str, str]:
    """Returns the words to show for each key that is no ticket. The repo's name tells them apart."""
    return {repo: f"{NO_TICKET} ({repo})" for repo in no_tickets}
