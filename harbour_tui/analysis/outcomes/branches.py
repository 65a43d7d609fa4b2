"""Finds the branches and pull requests that were merged, whether by a merge, a squash or a rebase."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

import polars as pl

from harbour_tui.analysis.outcomes.landings import IS_REVERT, line_landings, main_line
from harbour_tui.frames.commits import RepoCommits
from harbour_tui.frames.outcomes import BRANCHES

# As GitHub, Bitbucket, Azure DevOps, Gitea, GitLab and git itself word a merge or a squash.
_NUMBERS = (
    r"^Merge pull request #(\d{1,9})\b",
    r"^Merged in \S+ \(pull request #(\d{1,9})\)",
    r"^(?:Merged PR |Pull request #)(\d{1,9}):",
    r"\([#!](\d{1,9})\)(?: from \S+ into \S+)?\s*$",
)
_BRANCHES = (
    r"^Merge pull request #\d+ (?:in \S+ )from (\S+)",
    r"^Merge pull request #\d+ from [^/\s]+/(\S+)",
    r"^Merged in (\S+) \(pull request",
    r"^Merge pull request '.*' \(#\d+\) from (?:\S+:)?(\S+) into",
    r"^Merge remote-tracking branch '[^/']+/([^']+)'",
    r"^Merge branch '([^']+)'",
)
_TICKET = r"\b[A-Z][A-Z0-9]{1,9}-\d{1,7}\b"
_BRANCH_REF = r"^refs/(?:heads|remotes/[^/]+)/(.+)"
_PULL_REF = r"^refs/(?:pull|merge-requests)/(\d{1,9})/head$"
_PULL_REQUEST = pl.coalesce(map(pl.col("subject").str.extract, _NUMBERS)).cast(pl.Int64).alias("pull_request")
_UNDONE = pl.Schema({"landed_by": pl.String(), "named_at": BRANCHES["reverted_at"]})
_LANDING = ("pull_request", "landed_at", "reverted_pct", "reverted_at")


def with_landings(repo: RepoCommits, now: datetime | None = None) -> RepoCommits:
    """Works out the repo's `landings` and `branches` from its hashes, as they stood at `now` if that is given."""
    then = repo
    if now:
        history = repo.as_history().as_of(now)
        then = replace(repo, commits=history.commits, refs=history.refs)
    main = main_line(then.commits).with_columns(_PULL_REQUEST)
    found = line_landings(then, main)
    return replace(repo, landings=found, branches=_branches(then, main, found.filter(pl.col("session").is_null())))


def _branches(repo: RepoCommits, main: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    steps = main.join(_reverted(repo.commits, whole), on="commit").select("commit", *_LANDING)
    brought = repo.commits.drop("landed_at").join(steps, left_on="landed_by", right_on="commit")
    merges = brought.with_columns(
        _PULL_REQUEST.fill_null(pl.when(pl.col("parents").list.len() > 1).then("pull_request")),
        branch=pl.coalesce(map(pl.col("subject").str.extract, _BRANCHES)),
    ).filter(pl.any_horizontal(pl.col("branch", "pull_request").is_not_null()))
    merges = merges.with_columns(title=pl.when(~IS_REVERT, _PULL_REQUEST.is_not_null()).then("subject"))
    rows = pl.concat([merges, _tips(repo, brought, whole)], how="diagonal")
    # The branch that takes a ticket's work back is often named after it.
    about = pl.concat_str(pl.col("branch").str.to_uppercase(), "title", separator=" ", ignore_nulls=True)
    tickets = pl.when(~about.str.contains(r"^REVERT\b")).then(about).str.replace_all("_", " ").str.extract_all(_TICKET)
    named = (
        rows.with_columns(name="@" + pl.col("branch")),
        rows.with_columns(name="#" + pl.col("pull_request").cast(pl.String)),
        rows.with_columns(name=tickets).explode("name", empty_as_null=True),
    )
    return pl.concat(named).select(BRANCHES.names()).drop_nulls("name").cast(BRANCHES).unique().sort(BRANCHES.names())


def _reverted(commits: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """Returns how much of each step was reverted: by its lines, or where it has none, by what a revert says."""
    landed = commits.drop_nulls("landed_by")
    undone: dict[str, datetime] = {}
    reverts = landed.drop_nulls("reverts").sort("at", descending=True)
    for commit, target, at in reverts.select("commit", "reverts", "landed_at").rows():
        if commit not in undone:
            undone[target] = at
    weight = pl.col("lines_landed").fill_null(0) + pl.col("reverted_pct").is_not_null() * 1e-6
    has_lines, by_lines = weight.sum() > 0, (pl.col("reverted_pct") * weight).sum() / weight.sum()
    named = pl.col("named_at").max()
    return (
        landed.join(whole.select("commit", "lines_landed", "reverted_pct", "reverted_at"), on="commit", how="left")
        .join(pl.DataFrame(list(undone.items()), _UNDONE, orient="row"), on="landed_by", how="left")
        .group_by(step="landed_by")
        .agg(
            reverted_pct=pl.when(has_lines).then(by_lines).otherwise(named.is_not_null() * 100.0),
            reverted_at=pl.when(has_lines).then(pl.max("reverted_at")).otherwise(named),
        )
        .rename({"step": "commit"})
    )


def _tips(repo: RepoCommits, brought: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """Returns a row for each branch with commits of its own. One that stands on the main line may have had none."""
    refs = repo.refs.select(
        "repo",
        "commit",
        branch=pl.col("ref").str.extract(_BRANCH_REF),
        number=pl.col("ref").str.extract(_PULL_REF).cast(pl.Int64),
    )
    merged = brought.filter(pl.col("commit") != pl.col("landed_by")).select("commit", *_LANDING)
    unmerged = repo.commits.filter(pl.col("landed_by").is_null()).drop("landed_at").join(whole, on="commit", how="left")
    copied = pl.DataFrame(list(_copied(unmerged)), {"commit": pl.String, "last": pl.String}, orient="row")
    copied = copied.join(whole.select(*_LANDING, last="commit"), on="last").drop("last")
    others = unmerged.select("commit", committed_at="at").join(copied, on="commit", how="left")
    return (
        refs.with_columns(pl.col("number").fill_null(pl.col("number").max().over("commit")))
        .join(pl.concat([merged, others], how="diagonal"), on="commit")
        .with_columns(pull_request=pl.coalesce("number", "pull_request"))
        .drop("number")
    )


def _copied(unmerged: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Yields each commit whose branch, up to there, reached the main branch as copies, with the last that has lines.

    Half of that one must have landed too, or a branch would pass for merged with the one that it was started from.
    """
    own: dict[str, Any] = {
        commit: rest
        for commit, *rest in unmerged.select(
            "commit", pl.col("parents").list.first(), pl.col("lines_committed", "lines_on_main").fill_null(0)
        ).rows()
    }
    sums: dict[str, tuple[int, int, str | None]] = {}
    for commit in own:
        waiting = []
        while commit in own and commit not in sums:
            waiting.append(commit)
            commit = own[commit][0]
        committed, on_main, last = sums.get(commit, (0, 0, None))
        for each in reversed(waiting):
            _, more, more_on_main = own[each]
            committed, on_main = committed + more, on_main + more_on_main
            if more:
                last = each if more_on_main * 2 >= more else None
            sums[each] = committed, on_main, last
            if last and on_main * 2 >= committed:
                yield each, last
