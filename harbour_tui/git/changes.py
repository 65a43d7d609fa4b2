"""What happened on a repo's main branch: when each file changed, and which pull requests were merged."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from harbour_tui.frames.commits import CHANGES, PULLS, RepoHistory
from harbour_tui.git.branches import commit_graph, first_parent_line
from harbour_tui.git.instructions import file_sizes, instructions, memory_files
from harbour_tui.git.log import LoggedCommit, log_with_paths, shallow_boundary
from harbour_tui.git.run import as_input
from harbour_tui.text.masking import mask, masked_start

_PULL = re.compile(r"Merge pull request #(\d{1,9}) from [^/\s]+/(\S+)")


def read_history(repo: str, checkout: Path, head: str, since: datetime, now: datetime | None = None) -> RepoHistory:
    """Reads the main branch since that committer time. `git log --since` would stop at a slow clock's commit."""
    graph = commit_graph(checkout, [head])
    times, main_line = {commit: node.seconds for commit, node in graph.items()}, first_parent_line(graph, head)
    boundary = shallow_boundary(checkout) & times.keys()

    def recent(commits: Iterable[str], *options: str) -> list[LoggedCommit]:
        asked = as_input(each for each in commits if times[each] >= since.timestamp())
        return list(log_with_paths(checkout, "--no-walk=unsorted", "--stdin", *options, given=asked)) if asked else []

    made, landed = recent(times), recent(main_line, "--first-parent", "-m")
    current = next((each for each in main_line if not now or times[each] <= now.timestamp()), None)
    changed = {path for each in landed if not now or each.seconds <= now.timestamp() for path in each.paths}
    sizes = file_sizes(checkout, current, changed) if current else {}
    return RepoHistory(
        instructions={repo: instructions(checkout, current)} if current else {},
        sizes={f"{repo}:{path}": size for path, size in sizes.items()},
        checkouts={repo: checkout},
        changes=_changes(repo, (each for each in made if each.commit not in boundary)),
        landed=_changes(repo, (each for each in landed if each.commit not in boundary)),
        memory_files=memory_files(repo, checkout, head),
        pulls=_pulls(repo, made),
        known_since={repo: datetime.fromtimestamp(max(times[each] for each in boundary), UTC)} if boundary else {},
    )


def _changes(repo: str, commits: Iterable[LoggedCommit]) -> pl.DataFrame:
    rows = []
    for each in commits:
        subject = masked_start(each.subject, 100)
        rows += [(f"{repo}:{path}", each.seconds * 1_000_000, each.short, subject) for path in each.paths]
    return pl.DataFrame(rows, {**CHANGES, "at": pl.Int64()}, orient="row").cast(CHANGES)


def _pulls(repo: str, commits: Iterable[LoggedCommit]) -> pl.DataFrame:
    rows = [
        (repo, mask(named[2]), int(named[1]), each.seconds * 1_000_000)
        for each in commits
        if (named := _PULL.match(each.subject))
    ]
    return pl.DataFrame(rows, {**PULLS, "merged": pl.Int64()}, orient="row").cast(PULLS)
