"""What a repo's main branch holds: its files' changes and sizes, its pull requests, and what it tells agents."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.frames.commits import CHANGES, MEMORY_FILES, PULLS, RepoHistory
from harbour_tui.git.log import (
    LoggedCommit,
    commit_graph,
    first_parent_commits,
    first_parent_line,
    log_with_paths,
    shallow_boundary,
)
from harbour_tui.git.run import GitError, as_input, git_text
from harbour_tui.git.trees import blob_contents, blob_sizes
from harbour_tui.text.masking import mask, masked_start

_PULL = re.compile(r"Merge pull request #(\d{1,9}) from [^/\s]+/(\S+)")
_TEXT = (".md", ".json", ".yml", ".yaml", ".toml", ".sh", ".py", ".js", ".mjs", ".ts")
_MOST_FILES, _MOST_BYTES = 300, 500_000
_LINK = "120000"  # the mode of a symbolic link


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
    sizes = _file_sizes(checkout, current, changed) if current else {}
    return RepoHistory(
        instructions={repo: _instructions(checkout, current)} if current else {},
        sizes={f"{repo}:{path}": size for path, size in sizes.items()},
        checkouts={repo: checkout},
        changes=_changes(repo, (each for each in made if each.commit not in boundary)),
        landed=_changes(repo, (each for each in landed if each.commit not in boundary)),
        memory_files=_memory_files(repo, checkout, head),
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


def _instructions(checkout: Path, commit: str) -> dict[str, str]:
    """Returns the text of its memory files, agents, commands, hooks and workflows, by path.

    Advice then does not ask for what is there already. A clone that lacks their contents gives none.
    """
    wanted = {path for agent in AGENTS.values() for path in (*agent.memory_files, *agent.instruction_paths)}
    with suppress(GitError):
        entries = git_text(checkout, "ls-tree", "-r", "-l", "-z", commit, "--", *sorted(wanted)).split("\0")[:-1]
        blobs = {}
        for about, _, path in (entry.partition("\t") for entry in entries):
            mode, _, blob, size = about.split()
            if path.endswith(_TEXT) and mode != _LINK and size.isdigit() and int(size) <= _MOST_BYTES:
                blobs[path] = blob
        paths = sorted(blobs, key=lambda path: (path.count("/"), path))[:_MOST_FILES]
        contents = blob_contents(checkout, [blobs[path] for path in paths])
        return {path: content.decode(errors="replace") for path, content in zip(paths, contents, strict=True)}
    return {}


def _file_sizes(checkout: Path, commit: str, paths: Collection[str]) -> dict[str, int]:
    """Returns each file's bytes, which are 0 if it is gone. A clone that lacks all of their contents gives none."""
    paths = [path for path in paths if path.isprintable()]
    with suppress(GitError):
        sizes = blob_sizes(checkout, [(commit, path) for path in paths])
        if any(size is not None for size in sizes):
            return {path: size or 0 for path, size in zip(paths, sizes, strict=False)}
    return {}


def _memory_files(repo: str, checkout: Path, head: str) -> pl.DataFrame:
    """Returns a row for each commit of the main branch that changed a memory file. A removed one's `size` is 0."""
    versions = [
        (name, datetime.fromtimestamp(seconds, UTC), commit)
        for name in sorted({name for agent in AGENTS.values() for name in agent.memory_files})
        for seconds, commit in first_parent_commits(checkout, head, name)
    ]
    sizes = blob_sizes(checkout, [(commit, name) for name, _, commit in versions])
    rows = [(repo, *version, size or 0) for version, size in zip(versions, sizes, strict=True)]
    return pl.DataFrame(rows[::-1], MEMORY_FILES, orient="row").sort("at", maintain_order=True)
