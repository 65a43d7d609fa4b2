"""An invented repo's commits and branches, which the demo reads in place of git's."""

import difflib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .checkout import Checkout, Edit, Repo
from .clock import digest, monday, stamp

MAIN = "main"
_BEGAN = monday("09:00") - 28 * 86_400


@dataclass(frozen=True)
class Push:
    """A commit that a session made and pushed."""

    repo: str
    at: float
    branch: str
    subject: str
    edits: Sequence[Edit]


@dataclass(frozen=True)
class Node:
    """A commit, with all of its files."""

    at: float
    subject: str
    parents: Sequence["Node"]
    files: Mapping[str, str]
    body: str = ""

    @property
    def id(self) -> str:
        return digest(self.subject, 40)


class Graph:
    """What is to happen can be given in any order. `save` plays it out by the clock."""

    def __init__(self, repo: Repo, pushed: Sequence[Push]) -> None:
        self._name = repo.name
        self._nodes = [Node(_BEGAN, repo.history[-1].subject, [], repo.files)]
        self._tips = {MAIN: self._nodes[0]}
        self._pushed = sorted((push for push in pushed if push.repo == repo.name), key=lambda push: push.at)
        self._events: list[tuple[float, Callable[[], object]]] = [
            (push.at, partial(self._add, push.at, push.branch, push.subject, push.edits)) for push in self._pushed
        ]

    def merge(self, at: float, branch: str, pull: int | None = None) -> None:
        subject = f"Merge pull request #{pull} from quay/{branch}" if pull else f"Merge branch '{branch}'"
        self._events.append((at, lambda: self._add(at, MAIN, subject, self._edits(branch), [self._tips.pop(branch)])))

    def squash(self, at: float, branch: str, subject: str) -> None:
        self._events.append((at, partial(self._add, at, MAIN, subject, self._edits(branch))))

    def revert(self, at: float, subject: str) -> None:
        [push] = (push for push in self._pushed if push.subject == subject)
        undone = [Edit(edit.path, edit.new, edit.old) for edit in reversed(push.edits)]
        body = f"This reverts commit {digest(subject, 40)}."
        self._events.append((at, partial(self._add, at, MAIN, f'Revert "{subject}"', undone, body=body)))

    def release(self, at: float, old: str, new: str) -> None:
        bump = Edit("package.json", f'"version": "{old}"', f'"version": "{new}"')
        self._events.append((at, partial(self._add, at, MAIN, f"Release {new}", [bump])))

    def save(self, folder: Path) -> None:
        for _, happen in sorted(self._events, key=lambda event: event[0]):
            happen()
        history = {
            "branches": {branch: tip.id for branch, tip in self._tips.items()},
            "commits": [_described(node) for node in self._nodes],
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{self._name}.json").write_bytes(json.dumps(history, indent=1, ensure_ascii=False).encode() + b"\n")

    def _edits(self, branch: str) -> list[Edit]:
        return [edit for push in self._pushed if push.branch == branch for edit in push.edits]

    def _add(
        self, at: float, branch: str, subject: str, edits: Sequence[Edit], merged: Sequence[Node] = (), body: str = ""
    ) -> None:
        parent = self._tips.get(branch, self._tips[MAIN])
        copy = Checkout(self._name, dict(parent.files), [])
        copy.commit(subject, edits)
        self._tips[branch] = Node(at, subject, [parent, *merged], copy.files, body)
        self._nodes.append(self._tips[branch])


def _described(node: Node) -> dict[str, object]:
    """Its changes are against its first parent. The first commit's are left out, as in a shallow clone."""
    before = node.parents[0].files if node.parents else node.files
    changes = {
        path: [
            line
            for line in list(difflib.unified_diff(before.get(path, "").splitlines(), text.splitlines(), n=0))[2:]
            if line[0] in "+-"
        ]
        for path, text in sorted(node.files.items())
        if text != before.get(path)
    }
    parents = [parent.id for parent in node.parents]
    message = {"subject": node.subject, "body": node.body}
    return {"id": node.id, "parents": parents, "at": stamp(node.at), **message, "changes": changes}
