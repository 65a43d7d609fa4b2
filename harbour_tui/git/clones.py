"""A clone of a repo, with all that linking asks of it."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harbour_tui.git.diffs import Diff, diffs
from harbour_tui.git.locations import repo_at
from harbour_tui.git.log import CommitMessage, CommitNode, branch_tips, commit_graph, message_of, shallow_boundary
from harbour_tui.git.run import as_input, git_text, main_commit


@dataclass(frozen=True)
class Clone:
    """Describes how a checkout stands. While this is the same, git has nothing new to say of it."""

    checkout: Path
    head: str  # of the main branch
    tips: list[tuple[str, str]]
    packed_at: int  # a fetch can bring missing objects or parents, and move no branch

    def graph(self) -> dict[str, CommitNode]:
        return commit_graph(self.checkout, {self.head, *(commit for _, commit in self.tips)})

    def boundary(self) -> frozenset[str]:
        return shallow_boundary(self.checkout)

    def messages(self, commits: Collection[str]) -> dict[str, CommitMessage]:
        options = ("--no-walk=unsorted", "--stdin", "-z", "--format=%H %at %s%n%b")
        listed = git_text(self.checkout, "log", *options, given=as_input(commits)) if commits else ""
        found = {}
        for entry in filter(None, listed.split("\0")):
            header, _, body = entry.partition("\n")
            commit, authored, subject = header.split(" ", 2)
            found[commit] = message_of(int(authored or 0), subject, body)
        return found

    def diffs(self, commits: Sequence[str]) -> Iterator[list[Diff]]:
        return diffs(self.checkout, commits)


def clone_at(checkout: Path) -> Clone | None:
    """Returns how the checkout stands, or None if it has no commit."""
    if not (head := main_commit(checkout)):
        return None
    packed_at, location = 0, repo_at(os.path.abspath(checkout))
    for path in (location.git_folder / "objects" / "pack", location.git_folder / "shallow") if location else ():
        with suppress(OSError):
            packed_at += path.stat().st_mtime_ns
    return Clone(Path(os.path.abspath(checkout)), head, sorted(branch_tips(checkout)), packed_at)
