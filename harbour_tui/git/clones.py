"""A clone of a repo, with all that linking asks of it. The demo's answers from a file, and runs no git."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from harbour_tui.git.diffs import Diff, FileDiff, diffs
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


class RecordedCommit(msgspec.Struct):
    id: str
    parents: list[str]
    at: datetime
    subject: str
    body: str
    changes: dict[str, list[str]]  # each file's lines, starting with `+` or `-`


class _Recording(msgspec.Struct):
    branches: dict[str, str]
    commits: list[RecordedCommit]


@dataclass(frozen=True)
class RecordedClone(Clone):
    commits: dict[str, RecordedCommit]

    def graph(self) -> dict[str, CommitNode]:
        return {id: CommitNode(int(commit.at.timestamp()), commit.parents) for id, commit in self.commits.items()}

    def boundary(self) -> frozenset[str]:
        return frozenset()

    def messages(self, commits: Collection[str]) -> dict[str, CommitMessage]:
        wanted = (self.commits[id] for id in commits)
        return {commit.id: message_of(int(commit.at.timestamp()), commit.subject, commit.body) for commit in wanted}

    def diffs(self, commits: Sequence[str]) -> Iterator[list[Diff]]:
        yield [
            Diff(id, [FileDiff(path, path, "\n".join(lines)) for path, lines in self.commits[id].changes.items()])
            for id in commits
        ]


def recorded_clone(file: Path, shift: timedelta) -> RecordedClone:
    """Returns the file's history, with every commit made later by `shift`."""
    found = msgspec.json.decode(file.read_bytes(), type=_Recording)
    commits = {commit.id: msgspec.structs.replace(commit, at=commit.at + shift) for commit in found.commits}
    tips = sorted((f"refs/heads/{branch}", commit) for branch, commit in found.branches.items())
    return RecordedClone(file, found.branches["main"], tips, 0, commits)
