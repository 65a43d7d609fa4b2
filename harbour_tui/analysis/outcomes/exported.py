"""Joins the links and outcomes that exports carry to what this machine's own checkouts show."""

from dataclasses import replace

import polars as pl

from harbour_tui.analysis.outcomes.evidence import HAS_LANDED, merge_evidence
from harbour_tui.frames.commits import RepoHistory


def with_exported(own: RepoHistory, exported: RepoHistory) -> RepoHistory:
    """Adds the exports' links and outcomes. A checkout can show that a link has landed, never that it has not."""
    if exported.links.is_empty() and exported.outcomes.is_empty():
        return own
    copied = own.landings.filter(pl.col("session").is_null(), HAS_LANDED)
    landings = pl.concat(rows.select("commit", "landed_at") for rows in (own.commits, copied)).drop_nulls()
    theirs = exported.links.join(landings.group_by("commit").min(), on="commit", how="left", suffix="_here")
    theirs = theirs.with_columns(pl.coalesce("landed_at", "landed_at_here")).drop("landed_at_here")
    links = (
        pl.concat([own.links, theirs])
        .with_columns(pl.col("landed_at").fill_null(pl.min("landed_at").over("session", "commit")))
        .unique(["session", "commit"], keep="first")
        .with_columns(landed=pl.col("landed_at").is_not_null())
        .sort("at", "session", "commit")
    )
    return replace(
        own,
        links=links,
        outcomes=merge_evidence(pl.concat([own.outcomes, exported.outcomes])),
        subjects=pl.concat([own.subjects, exported.subjects]).unique("commit", keep="first"),
    )
