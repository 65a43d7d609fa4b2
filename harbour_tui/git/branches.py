"""Lists a checkout's branches and the commits that lead to them."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from harbour_tui.git.run import as_input, git, git_text
from harbour_tui.text.masking import mask, masked_start

_BRANCHES = ("refs/heads", "refs/remotes", "refs/pull/*/head", "refs/merge-requests/*/head")
# Tools keep their own snapshots of a work tree on these, which are nobody's commits.
_TOOL_BRANCH = re.compile(r"refs/(?:heads|remotes/[^/]+)/(?:entire/|gitbutler/|git-annex$)")
_DETACHED = re.compile(r"^HEAD ([0-9a-f]*[1-9a-f][0-9a-f]*)\ndetached$", re.MULTILINE)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_LONGEST_SUBJECT = 200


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


def messages(checkout: Path, commits: Collection[str]) -> dict[str, CommitMessage]:
    options = ("--no-walk=unsorted", "--stdin", "-z", "--format=%H %at %s%n%b")
    listed = git_text(checkout, "log", *options, given=as_input(commits)) if commits else ""
    found = {}
    for entry in filter(None, listed.split("\0")):
        header, _, body = entry.partition("\n")
        commit, authored, subject = header.split(" ", 2)
        found[commit] = message_of(int(authored or 0), subject, body)
    return found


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
