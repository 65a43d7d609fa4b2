"""One side of a comparison, and what is measured of each of its sessions."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import polars as pl

from harbour_tui.analysis.context.carried import base_windows
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, count_where
from harbour_tui.analysis.core.selection import Selection, started_in_range, unmatched_filters
from harbour_tui.analysis.orientation.shares import refinding_spend
from harbour_tui.analysis.spend.sessions import with_spend
from harbour_tui.fleets.vocabulary import LOWER_PHASES, UPPER_PHASES
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query


@dataclass(frozen=True, eq=False)
class Side:
    """Holds the sessions on one side of a comparison, each whole."""

    label: str
    dataset: Dataset
    sessions: pl.DataFrame
    # Set when the side is all of a period or a folder, so that the items closed then are its own.
    period: Query | None = None
    notices: tuple[str, ...] = ()
    group: str | None = None  # that it is one row of

    @staticmethod
    def of(label: str, dataset: Dataset, query: Query, group: str | None = None) -> "Side":
        sessions = started_in_range(dataset, query)
        if group is None:
            return Side(label, dataset, sessions, query)
        notices = unmatched_filters(dataset, query) if sessions.is_empty() else ()
        return Side(label, dataset, sessions, notices=tuple(notices), group=group)


def before_and_after(dataset: Dataset, query: Query) -> tuple[Side, Side]:
    """Returns as long a time before the range, and the range. If nothing ran then, it returns the range's halves."""
    after = Side.of("this range", dataset, query)
    if query.since:
        length = max(timedelta(days=1), min(query.until or query.now, query.now) - query.since)
        earlier = replace(query, since=query.since - length, until=query.since)
        before = Side.of("the same length of time before it", dataset, earlier)
        if before.sessions.height:
            return before, after
    middle = after.sessions.select(pl.col("started").median()).item() or query.now
    when = f"{middle.astimezone(query.zone):%Y-%m-%d %H:%M}"
    first, second = replace(query, until=middle), replace(query, since=middle)
    return Side.of(f"before {when}", dataset, first), Side.of(f"from {when}", dataset, second)


def sides_around(at: datetime, name: str, sids: pl.Series, dataset: Dataset, query: Query) -> tuple[Side, Side]:
    """Returns those of these sessions that started before that time, and the others."""
    theirs, is_after = dataset.sessions.filter(among(sids)), pl.col("started") >= at
    return (
        Side(f"{name} before {at.astimezone(query.zone):%Y-%m-%d %H:%M}", dataset, theirs.filter(~is_after)),
        Side(f"{name} from then on", dataset, theirs.filter(is_after)),
    )


def measured_sessions(side: Side, query: Query) -> pl.DataFrame:
    """Returns a row for each session, less any that has no price when the measure is cost."""
    dataset, picked, spend = side.dataset, side.sessions, pl.col(query.measure)
    whole = Selection(dataset, query, picked)
    found = refinding_spend(whole, query.measure).drop("key")
    first_productive = (
        dataset.rows_of(dataset.calls, picked)
        .filter("productive")
        .group_by("sid")
        .agg(productive_turn=pl.col("turn").min())
    )
    counted = spend.is_not_null()
    turns = (
        dataset.rows_of(dataset.turns, picked)
        .join(first_productive, on="sid", how="left")
        .group_by("sid")
        .agg(
            main_turns=count_where(IS_MAIN),
            windows=(pl.col("window") * IS_MAIN).sum(),
            compactions=count_where(pl.col("compacted")),
            to_productive=spend.filter(IS_MAIN, pl.col("turn") < pl.col("productive_turn")).sum(),
            counted_turns=count_where(counted),
            counted_tokens=pl.col("tokens").filter(counted).sum(),
            untiered=(pl.col("units") / pl.col("tier")).filter(counted, pl.col("tier") > 0).sum(),
        )
        .collect()
    )
    # A plain session with no ticket carries its repo's name in that place.
    ticket = pl.when(pl.col("ticket").ne_missing(pl.col("start_repo"))).then("ticket")
    return (
        with_spend(whole)
        .filter(pl.col("spend").is_not_null())
        .join(found, on="sid", how="left")
        .join(turns, on="sid")
        .join(_outcomes(whole), on="sid", how="left")
        .join(base_windows(dataset, picked).select("sid", startup="base").collect(), on="sid", how="left")
        .with_columns(
            pl.col("strict", "broad").fill_null(0),
            pl.col("repo").fill_null("no repo"),
            ticket=ticket,
            cluster=pl.coalesce(ticket, pl.col("sid").cast(pl.String)),
            lower=pl.sum_horizontal(LOWER_PHASES),
            upper=pl.sum_horizontal(UPPER_PHASES),
        )
        .sort("started", "sid")
    )


def _outcomes(whole: Selection) -> pl.DataFrame:
    """Returns, by `sid`, the spend that is `judged` to have some outcome, its parts, and the pieces that landed."""
    if not whole.dataset.history.has_outcomes:
        figures = dict.fromkeys(("judged", "landed", "unsettled"), pl.Float64())
        return pl.DataFrame(schema={"sid": whole.sessions["sid"].dtype, **figures, "landed_pieces": pl.List(pl.String)})
    spend, outcome = pl.col(whole.query.measure), pl.col("outcome")
    beats = whole.dataset.outcomes.beats.lazy().select("sid", "beat", "piece", "outcome")
    # Where the checkout has seen none of a repo's work, a question that changed nothing does not make the share 0.
    is_seen = outcome.is_in(["landed", "reverted", "open", "dropped"]).any().over("repo")
    return (
        whole.turns.group_by("sid", "beat")
        .agg(spend.sum())
        .join(beats, on=["sid", "beat"])
        .join(whole.sessions.lazy().select("sid", "repo"), on="sid")
        .filter(is_seen)
        .group_by("sid")
        .agg(
            judged=spend.filter(outcome != "unknown").sum(),
            landed=spend.filter(outcome == "landed").sum(),
            unsettled=spend.filter(outcome.is_in(["open", "unknown"])).sum(),
            landed_pieces=pl.col("piece").filter(outcome == "landed").unique().sort(),
        )
        .collect()
    )
