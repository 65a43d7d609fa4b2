"""The rows of `tickets` as a person scans them: the most expensive first, with whose they are and their topic."""

import polars as pl

from harbour_tui.analysis.core.groups import ALL, NO_TICKET
from harbour_tui.analysis.core.measures import stably_rounded
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.rereads.tickets import ticket_rows
from harbour_tui.frames.tables import among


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
