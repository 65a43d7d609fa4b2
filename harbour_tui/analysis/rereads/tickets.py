"""Each ticket's spend and re-reads, for the report and for the pane's list."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, NO_TICKET, grouped
from harbour_tui.analysis.core.measures import ESTIMATES, SESSION_COUNT, count_where, percent, stably_rounded, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.orientation.shares import refinding_spend
from harbour_tui.analysis.rereads.costs import with_repeat_cost
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import MEASURES, Measure, Query


def tickets(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each ticket. Turns and reads count for their beat's ticket, which spreads a supervisor's."""
    return ticket_rows(Selection.of(dataset, query), "cost")


def ticket_rows(selection: Selection, repeat_measure: Measure) -> pl.DataFrame:
    """Returns the rows of `tickets`, with `repeat_cost` in the measure given."""
    query = replace(selection.query, by="ticket")
    every_read = selection.whole.reads.select("sid", "call", "kind", "size", "repeat", "opens_pair")
    every_read = selection.dataset.labels.with_call_rows(every_read)
    reads = selection.keyed(every_read.lazy(), "ticket").select("key", "size", "repeat", "opens_pair").collect()
    turns = selection.sums("ticket", ("sid",), *ESTIMATES, *MEASURES, at=pl.max("at"))
    spend_figures = [
        SESSION_COUNT,
        *map(total, MEASURES),
        *map(total, ESTIMATES),
        pl.sum("unpriced_turns"),
        pl.col("at").max().dt.convert_time_zone(query.zone.key).alias("last_active"),
    ]
    pair, repeat, size = pl.col("opens_pair"), pl.col("repeat"), pl.col("size")
    read_figures = [
        pl.len().cast(pl.Int64).alias("reads"),
        count_where(pair).alias("pairs"),
        count_where(pair & repeat).alias("repeat_pairs"),
        percent(count_where(repeat), pl.len()).alias("repeat_read_pct"),
        percent((size * repeat).sum(), size.sum()).alias("repeat_token_pct"),
    ]
    found = grouped(refinding_spend(selection, query.measure, "ticket"), [pl.sum("strict", "broad")], query, "broad")
    return (
        grouped(turns, spend_figures, query, query.measure)
        .join(grouped(reads, read_figures, query, "reads"), on="key", how="left", maintain_order="left")
        .join(found, on="key", how="left", maintain_order="left")
        .pipe(with_repeat_cost, selection, "ticket", repeat_measure, every_read)
        .with_columns(
            pl.col("reads", "pairs", "repeat_pairs").fill_null(0),
            refind_strict_pct=percent(pl.col("strict").fill_null(0), pl.col(query.measure)),
            refind_broad_pct=percent(pl.col("broad").fill_null(0), pl.col(query.measure)),
        )
        .drop("strict", "broad")
    )


def _topic() -> pl.Expr:
    """Returns what a branch says after its ticket's id: `ann/ent-7-fix-login` is about "fix login"."""
    branch, ticket = pl.col("branch").str.to_lowercase(), pl.col("key").str.to_lowercase()
    words = branch.str.split(ticket + "-").list.get(1, null_on_oob=True).str.replace_all("[-_]+", " ")
    return words.replace("", None)


def ticket_list(selection: Selection) -> pl.DataFrame:
    """Adds a row's `kind`, its `people`, a `title`, and `repeat_spend`: what its re-reads cost in the measure."""
    rows, key = ticket_rows(selection, selection.query.measure), pl.col("key")
    labels = (
        selection.sums("ticket", ("sid", "branch"), "units")
        .join(selection.sessions.select("sid", "session", "person", "title"), on="sid")
        .sort(stably_rounded(pl.col("units")), "session", "branch", descending=True)
        .with_columns(topic=_topic())
        .group_by("key")
        .agg(
            title=pl.coalesce(pl.col("topic").drop_nulls().first(), pl.col("title").first()),
            people=pl.col("person").drop_nulls().unique(maintain_order=True),
        )
    )
    kind = (
        pl.when(key == ALL)
        .then(pl.lit(ALL))
        .when((key == NO_TICKET) | among(selection.dataset.no_tickets, "key"))
        .then(pl.lit(NO_TICKET))
        .when(key.str.contains("@", literal=True))
        .then(pl.lit("branch"))
        .otherwise(pl.lit("ticket"))
    )
    return (
        rows.with_columns(kind=kind)
        .rename({"repeat_cost": "repeat_spend"})
        .join(labels, on="key", how="left", maintain_order="left")
        .sort(key == ALL, pl.col("kind") == NO_TICKET, maintain_order=True)
    )
