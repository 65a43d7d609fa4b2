"""A clone that answers from a file and runs no git. The demo's synthetic history is kept so."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from harbour_tui.git.clones import Clone
from harbour_tui.git.diffs import Diff, FileDiff
from harbour_tui.git.log import CommitMessage, CommitNode, message_of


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
