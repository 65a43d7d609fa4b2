"""Follows each commit's lines onto the main branch, and on to whatever removed them.

It replays the diffs that were read for the links, so it asks git nothing more.
"""

import polars as pl

from harbour_tui.frames.commits import RepoCommits
from harbour_tui.frames.outcomes import LANDINGS, SURVIVAL
from harbour_tui.frames.tables import among

_LEAST_LINES = 3  # fewer can be shared with a commit on the main branch by chance
_KEY = (pl.col("thing").hash(1) ^ pl.col("line").hash(2)).alias("key")
_SIGN = pl.when("added").then(1).otherwise(-1)
# A squash's message repeats those of its branch, which may have reverted its own commits.
_REVERTS_MAIN = pl.col("reverts").is_in(pl.col("commit").filter(pl.col("landed_by").is_not_null()).implode())
IS_REVERT = _REVERTS_MAIN.fill_null(False) | pl.col("subject").str.contains(r"(?i)^revert\b")


def main_line(commits: pl.DataFrame) -> pl.DataFrame:
    """Returns the main branch's first-parent commits in order, each with its `step` and a time that never falls."""
    own = commits.filter(pl.col("commit") == pl.col("landed_by")).sort("at", "commit")
    parents = dict(own.select("commit", pl.col("parents").list.first()).rows())
    steps: dict[str, int] = {}
    for commit in parents:  # several can have one time
        waiting = []
        while commit in parents and commit not in steps:
            waiting.append(commit)
            commit = parents[commit]
        for each in reversed(waiting):
            steps[each] = len(steps)
    ordered = pl.DataFrame({"commit": list(steps)}, {"commit": pl.String}).join(own, on="commit", maintain_order="left")
    return ordered.select("commit", "subject", "landed_at", clock=pl.col("landed_at").cum_max()).with_row_index("step")


def line_landings(repo: RepoCommits, main: pl.DataFrame) -> pl.DataFrame:
    """Returns the rows of `LANDINGS`. `main` is the `main_line`, with each commit's `pull_request`."""
    commits = (
        repo.commits.join(
            main.select(landed_by="commit", own_step="step"), on="landed_by", how="left", maintain_order="left"
        )
        .with_columns(first_step=pl.coalesce("own_step", main["clock"].search_sorted(repo.commits["authored"])))
        .select("commit", "repo", "authored", "at", "own_step", "first_step", is_revert=IS_REVERT)
        .with_row_index("number")
    )
    numbers = commits.select("commit", "number")
    lines = repo.lines.join(numbers, on="commit").select("number", "line", "added", _KEY)
    lines = lines.join(commits.select("number", "own_step", "first_step", "is_revert"), on="number")
    followed = _with_landing_steps(lines, _steps(lines, main))
    # A line that several copies have goes with the first, unless only a later one took it to the main branch.
    own = (
        repo.linked_lines.join(commits.select("commit", "number", "at"), on="commit")
        .select("session", "number", "at", "thing", "added", _KEY)
        .join(followed, on=["number", "key", "added"])
        .sort("at", "number")
        .group_by("session", "key", "added")
        .agg(
            pl.first("number", "thing"),
            pl.col("step", "is_on_main", "is_taken_back", "reverted_in", "replaced_in").get(
                (pl.col("step").is_not_null().cast(pl.Int8) * 2 + pl.col("is_on_main")).arg_max()
            ),
        )
    )
    files = own.group_by("session", "number").agg(pl.col("thing").mode().min())
    parts = (_summed(own, "session", "number").join(files, on=["session", "number"]), _summed(followed, "number"))
    replacers = main.select(replaced_in="step", replaced_by="commit", replaced_subject="subject")
    return (
        pl.concat(parts, how="diagonal")
        .join(commits.select("number", "repo", "commit", "authored"), on="number")
        .join(main.select("step", "landed_at", "pull_request"), on="step", how="left")
        .join(main.select(reverted_in="step", reverted_at="landed_at"), on="reverted_in", how="left")
        .join(replacers, on="replaced_in", how="left")
        .select(LANDINGS.names())
        .cast(LANDINGS)
        .sort("commit", "session")
    )


def _steps(lines: pl.DataFrame, main: pl.DataFrame) -> pl.DataFrame:
    """Returns each line that a step of the main branch gained or lost, with what became of that change."""
    sign, count = pl.col("sign"), pl.col("count")
    is_moved = pl.col("sign").max().over("step", "line") > 0
    net = (
        lines.drop_nulls("own_step")
        .with_columns(sign=_SIGN)
        .group_by("key", step="own_step")
        .agg(sign.sum(), pl.first("line"), pl.any("is_revert"))
        .filter(sign != 0)
        .with_columns(sign.sign())
        # A file can hold a line several times, so it is counted. One that moves to another file is still there.
        .with_columns(change=pl.when(sign < 0, is_moved).then(0).otherwise(sign))
        .sort("key", "step")
        .with_columns(count=pl.col("change").cum_sum())  # only differences within a key are used
    )
    horizons = main["clock"].search_sorted(main["clock"] + SURVIVAL, side="right") - 1
    later = net.select("key", horizon="step", later_step="step", later_count="count")
    last = net.unique("key", keep="last").select(
        "key", last_step="step", last_count="count", ends_in_revert="is_revert"
    )
    return (
        net.with_columns(horizon=horizons.gather(net["step"]))
        .join_asof(later, on="horizon", by="key", check_sortedness=False)
        .join(last, on="key", maintain_order="left")
        .select(
            "key",
            "step",
            added=sign > 0,
            replaced_in=pl.when(sign > 0, pl.col("later_count") < count).then("later_step"),
            reverted_in=pl.when("ends_in_revert", (pl.col("last_count") - count) * sign < 0).then("last_step"),
        )
    )


def _with_landing_steps(lines: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    """Gives each commit's line the `step` at which it landed: its commit's own, or else the first since to have it."""
    merged = lines.drop_nulls("own_step").with_columns(step="own_step")
    merged = merged.join(steps, on=["key", "added", "step"]).with_columns(is_on_main=True, is_taken_back=False)
    # Its own branch rewrote it, or it only moved within its file.
    passed = lines.drop_nulls("own_step").join(merged, on=["number", "key", "added"], how="anti")
    unmerged = lines.filter(pl.col("own_step").is_null())
    both_ways = unmerged.filter("added")["key"].to_frame().join(unmerged.filter(~pl.col("added")), on="key", how="semi")
    shared = pl.len().over("number", "step")
    is_copied = pl.col("step").is_not_null() & ((shared >= _LEAST_LINES) | (shared * 2 >= pl.len().over("number")))
    copied = (
        unmerged.sort("first_step")
        .join_asof(
            steps,
            left_on="first_step",
            right_on="step",
            by=["key", "added"],
            strategy="forward",
            check_sortedness=False,
        )
        .with_columns(pl.when(is_copied).then(pl.col("step", "replaced_in", "reverted_in")), is_on_main=is_copied)
        .with_columns(is_taken_back=~pl.col("is_on_main") & among(both_ways["key"], "key"))
    )
    parts = (merged, passed.with_columns(is_on_main=True, is_taken_back=False), copied)
    return pl.concat(parts, how="diagonal").drop("line", "own_step", "first_step", "is_revert")


def _summed(lines: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Sums the lines by group. Work counts the lines that it added, and those it removed only if it added none."""
    lines = lines.filter(~pl.col("is_taken_back"))
    lines = lines.filter(pl.col("added") | ~pl.col("added").any().over(by))
    landed = pl.col("step").is_not_null()
    gained = landed & pl.col("added")
    sums = (
        lines.with_columns(landed=landed, gained=gained, surviving=gained & pl.col("replaced_in").is_null())
        .group_by(by)
        .agg(
            lines_committed=pl.len(),
            lines_on_main=pl.sum("is_on_main"),
            lines_landed=pl.sum("gained"),
            lines_surviving=pl.sum("surviving"),
            reverted_pct=100 * pl.col("reverted_in").count() / pl.sum("landed").clip(1),
            reverted_in=pl.max("reverted_in"),
        )
    )
    for column, count in (("step", "lines_in_step"), ("replaced_in", "lines_replaced")):
        counts = lines.drop_nulls(column).group_by(*by, column).len(count)
        sums = sums.join(counts.sort(count, column).unique(by, keep="last"), on=by, how="left")
    return sums
