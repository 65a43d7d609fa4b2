"""Repos that may be one, going by their files' paths. That is too weak to merge on, so it is only ever suggested."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset

_FEWEST_SHARED = 3
_LEAST_SHARE = 0.5


class LikelyAlias(NamedTuple):
    """Says that `shared` of the `paths` that sessions touched in `repo` are also among those of `same_as`."""

    repo: str
    same_as: str
    shared: int
    paths: int


def likely_aliases(dataset: Dataset) -> list[LikelyAlias]:
    """Pairs each smaller repo with the largest that it resembles, unless that one is itself renamed."""
    # Files at the top, like README.md and package.json, are in every repo.
    paths = (
        dataset.touches.filter(pl.col("thing").str.starts_with(pl.col("repo") + ":"))
        .select("repo", path=pl.col("thing").str.strip_prefix(pl.col("repo") + ":"))
        .filter(pl.col("path").str.contains("/", literal=True))
        .unique()
        .with_columns(paths=pl.len().over("repo"))
    )
    pairs = (
        paths.join(paths, on="path", suffix="_there")
        .group_by("repo", "repo_there", "paths", "paths_there")
        .len("shared")
        .filter(pl.col("shared") >= _FEWEST_SHARED, pl.col("shared") >= _LEAST_SHARE * pl.col("paths"))
        .sort("paths", "repo", "paths_there", "repo_there", descending=[True, False, True, False])
    )
    named_by_git = dataset.history.checkouts.keys()
    found: dict[str, LikelyAlias] = {}
    for repo, other, own, theirs, shared in pairs.rows():
        is_smaller = (own, other) < (theirs, repo)
        if is_smaller and not {repo, other} & found.keys() and not {repo, other} <= named_by_git:
            found[repo] = LikelyAlias(repo, other, shared, own)
    return sorted(found.values())
