"""What the children of a ticket spend on planning, where their parent was planned and where it was not."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import count_where, percent, total
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted

PLANNED = "planned"


def children(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    selection = Selection.of(dataset, query)
    if unknown := _without_parent_key(selection):
        listener.warn(f"The reads of {counted(unknown, 'ticket')} showed no parent key, so children may be missing.")
    spend, plans = pl.col(query.measure), pl.col("plans")
    whole = pl.lit(selection.totals[query.measure].sum())

    def count(condition: pl.Expr) -> pl.Expr:
        return count_where(pl.col("ticket").is_first_distinct() & condition)

    implemented = pl.col("implemented")
    return (
        child_sessions(selection)
        .join(selection.totals, on="sid")
        .group_by("key")
        .agg(
            parents=pl.col("parent").n_unique().cast(pl.Int64),
            children=pl.col("ticket").n_unique().cast(pl.Int64),
            implemented=count(implemented),
            **{name: count(implemented & pl.col(name)) for name in ("ran_research", "ran_plan", "ran_plan_review")},
            planning_pct=percent(spend.filter(plans).sum(), whole),
            with_research_pct=percent(spend.filter(plans | pl.col("researches")).sum(), whole),
            planning_cost=pl.when(total("cost").is_not_null()).then(pl.col("cost").filter(plans).sum()),
            unpriced_turns=pl.col("unpriced_turns").filter(plans).sum(),
        )
        .sort("key")
    )


def child_sessions(selection: Selection) -> pl.DataFrame:
    """Returns the selected sessions of tickets with siblings. What a child ran goes by all that is loaded."""
    dataset, settings = selection.dataset, selection.settings
    sessions = dataset.sessions.filter(pl.col("turns") > 0).select(
        "sid",
        "ticket",
        researches=has_role_in("research", settings),
        plan=has_role_in("plan", settings),
        plan_review=has_role_in("plan-review", settings),
        breakdown=has_role_in("breakdown", settings),
        implements=has_role_in("implementation", settings),
    )
    planned = sessions.filter(pl.col("plan") | pl.col("breakdown"))["ticket"].drop_nulls()
    return (
        sessions.join(_parents(dataset), on="ticket")
        .filter(pl.col("ticket").n_unique().over("parent") > 1)
        .select(
            "sid",
            "ticket",
            "parent",
            "researches",
            key=pl.when(among(planned, "parent")).then(pl.lit(PLANNED)).otherwise(pl.lit("unplanned")),
            plans=pl.col("plan") | pl.col("plan_review"),
            implemented=pl.col("implements").any().over("ticket"),
            ran_research=pl.col("researches").any().over("ticket"),
            ran_plan=pl.col("plan").any().over("ticket"),
            ran_plan_review=pl.col("plan_review").any().over("ticket"),
        )
        .filter(among(selection.sessions["sid"]))
    )


def _parents(dataset: Dataset) -> pl.DataFrame:
    """Returns each `ticket` that has a `parent`. The latest read decides."""
    links = dataset.touches.filter(pl.col("action").is_in(["parent", "child"])).sort("at", "position", "parent")
    return links.group_by(ticket="thing").agg(pl.col("parent").last()).drop_nulls()


def _without_parent_key(selection: Selection) -> int:
    touches = selection.dataset.touches.filter(kind="ticket")
    read = selection.of_selected_calls(touches.filter(among(selection.sessions["sid"]), action="read"))
    shown = touches.filter(action="parent")["thing"]
    return len(set(read["thing"].str.strip_prefix("ticket ").unique()) - set(shown.unique()))
