"""Lists a checkout's branches and commits, with their parents, their messages and the files that each changed."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harbour_tui.git.run import as_input, git, git_text, rev_parse_path
from harbour_tui.text.masking import mask, masked_start

_BRANCHES = ("refs/heads", "refs/remotes", "refs/pull/*/head", "refs/merge-requests/*/head")
# Tools keep their own snapshots of a work tree on these, which are nobody's commits.
_TOOL_BRANCH = re.compile(r"refs/(?:heads|remotes/[^/]+)/(?:entire/|gitbutler/|git-annex$)")
_DETACHED = re.compile(r"^HEAD ([0-9a-f]*[1-9a-f][0-9a-f]*)\ndetached$", re.MULTILINE)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_LONGEST_SUBJECT = 200


@dataclass(frozen=True)
class LoggedCommit:
    commit: str
    short: str
    seconds: int  # committer time
    parents: list[str]
    subject: str
    paths: list[str]


def log_with_paths(checkout: Path, *args: str, given: bytes = b"") -> Iterator[LoggedCommit]:
    """Yields each commit with its paths. They count from `checkout`, which may be a folder inside the repo."""
    options = ("--format=%x01%H %h %ct %P%n%s", "--name-only", "--no-renames", "--relative", "-z")
    log = git_text(checkout, "log", *options, *args, "--", given=given)
    for entry in f"\0{log}".split("\0\x01")[1:]:
        header, _, names = entry.partition("\0")
        ids, _, subject = header.partition("\n")
        commit, short, seconds, *parents = ids.split(" ")
        paths = [path for path in names.removeprefix("\n").split("\0") if path]
        yield LoggedCommit(commit, short, int(seconds or 0), list(filter(None, parents)), subject, paths)


def first_parent_commits(checkout: Path, head: str, *paths: str) -> list[tuple[int, str]]:
    """Returns the time and id of each first-parent commit, or of those that changed the paths, newest first."""
    words = git_text(checkout, "rev-list", "--first-parent", "--timestamp", head, "--", *paths).split()
    return list(zip(map(int, words[::2]), words[1::2], strict=True))


def shallow_boundary(checkout: Path) -> frozenset[str]:
    """Returns the commits whose parents a shallow clone lacks. Git wrongly shows each as adding every file."""
    file = checkout / rev_parse_path(checkout, "--git-path", "shallow")
    return frozenset(file.read_text(encoding="ascii").split()) if file.is_file() else frozenset()


class CommitNode(NamedTuple):
    seconds: int  # committer time
    parents: list[str]


class CommitMessage(NamedTuple):
    authored: int
    subject: str
    reverts: str | None


def branch_tips(checkout: Path) -> set[tuple[str, str]]:
    """Returns each ref with its commit. A worktree that is on no branch counts as a ref named HEAD."""
    listed = git_text(checkout, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", *_BRANCHES)
    rows = (line.split(" ") for line in listed.split("\n") if line)
    tips = {(mask(ref), commit) for commit, ref, target in rows if not target and not _TOOL_BRANCH.match(ref)}
    worktrees = git_text(checkout, "worktree", "list", "--porcelain")
    return tips | {("HEAD", commit) for commit in _DETACHED.findall(worktrees)}


def commit_graph(checkout: Path, tips: Collection[str]) -> dict[str, CommitNode]:
    """Returns every commit that leads to the tips, since `--since` would stop at the first with a slow clock."""
    listed = git(checkout, "rev-list", "--timestamp", "--parents", "--ignore-missing", "--stdin", given=as_input(tips))
    rows = map(str.split, listed.decode().splitlines())
    return {commit: CommitNode(int(seconds), parents) for seconds, commit, *parents in rows}


def message_of(authored: int, subject: str, body: str) -> CommitMessage:
    reverts = _REVERTS.search(body)
    return CommitMessage(authored, masked_start(subject, _LONGEST_SUBJECT), reverts[1] if reverts else None)


def first_parent_line(graph: Mapping[str, CommitNode], head: str) -> list[str]:
    """Returns the main branch's own commits, newest first."""
    line = [head]
    while (parents := graph[line[-1]].parents) and parents[0] in graph:
        line.append(parents[0])
    return line


def landing_commits(graph: Mapping[str, CommitNode], head: str) -> dict[str, str]:
    """Returns, for each commit on the main branch, the first-parent commit that brought it there."""
    found: dict[str, str] = {}
    for landing in reversed(first_parent_line(graph, head)):
        waiting = [landing]
        while waiting:
            if (commit := waiting.pop()) not in found and commit in graph:
                found[commit] = landing
                waiting += graph[commit].parents
    return found
