"""Which files a ticket's sessions read and edited, and which the ticket names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.git.trees import Repo
from harbour_tui.pointers.mentions import named_files, path_tokens
from harbour_tui.pointers.task_text import result_text, ticket_reads

Row = Mapping[str, Any]
_EDIT_POINTS, _NAMED_POINTS = 3, 2  # against 1 for each reader
_MOST_RANGES = 3


@dataclass
class Pointer:
    repo: str
    path: str
    readers: set[int] = field(default_factory=set)
    editors: set[int] = field(default_factory=set)
    named: bool = False
    ranges: list[tuple[int | None, int | None]] = field(default_factory=list)  # as its latest reader read it
    read_at: datetime | None = None
    edited_at: datetime | None = None
    commit: str | None = None  # where the main branch stood at `read_at`
    changed: bool | None = None  # since `read_at`; unknown without a checkout, unless a session edited it

    @property
    def thing(self) -> str:
        return f"{self.repo}:{self.path}"

    @property
    def points(self) -> int:
        return _EDIT_POINTS * len(self.editors) + _NAMED_POINTS * self.named + len(self.readers)

    @property
    def lines(self) -> str | None:
        """Returns the lines read, like `1-40,90-120`, or None for the whole file or too many parts to be of help."""
        merged: list[list[float]] = []
        for first, last in sorted((first, last or float("inf")) for first, last in self.ranges if first):
            if merged and first <= merged[-1][1] + 1:
                merged[-1][1] = max(merged[-1][1], last)
            else:
                merged.append([first, last])
        spelled = ",".join(f"{first}-{last}".removesuffix("inf") for first, last in merged)
        return spelled if spelled not in ("", "1-") and len(merged) <= _MOST_RANGES else None


class TicketFiles:
    """Ranks a ticket's files. `ours` picks the sessions and beats that made the `touches`.

    `by` is what counts as one reader: a session (`sid`), or within one session a `beat`.
    """

    def __init__(
        self, dataset: Dataset, touches: pl.DataFrame, ours: pl.Expr, repos: Mapping[str, Repo], by: str = "sid"
    ) -> None:
        self.dataset, self.repos, self.by = dataset, repos, by
        self._prompts = dataset.beats.filter(ours).select("at", "title").rows()
        self._session_repos = dataset.sessions.filter(ours).select("started", "repo").drop_nulls().rows()
        self._tokens: dict[str, list[str]] = {}
        # What is read before a task arrives says nothing about the task.
        files = touches.filter(IS_FILE, pl.col("action").is_in(["read", "edit"]), pl.col("beat") > 0)
        columns = ("sid", "beat", "at", "action", "repo", "thing", "first_line", "last_line", "orienting")
        self.touches: Sequence[Row] = files.sort("at", "position", "thing").select(columns).to_dicts()
        self._ticket_reads = ticket_reads(dataset, touches).to_dicts()
        self._commits: dict[str, list[datetime]] = {}
        for thing, at in dataset.history.changes.join(files, on="thing", how="semi").select("thing", "at").rows():
            self._commits.setdefault(thing, []).append(at)

    def pointers(self, before: datetime | None = None) -> list[Pointer]:
        """Returns the pointers, the most useful first, from only what happened `before`."""
        found = self._touched(before)
        session_repos = (repo for started, repo in self._session_repos if not before or started < before)
        trees = {name: self._tree(name, before) for name in sorted({*session_repos, *(p.repo for p in found.values())})}
        tokens = self._paths_mentioned(before)
        for name, tree in trees.items():
            # With no checkout, the files known to exist are those that a session opened.
            known = {*(tree or ()), *(p.path for p in found.values() if p.repo == name)}
            for path in named_files(tokens, name, known):
                found.setdefault(f"{name}:{path}", Pointer(name, path)).named = True
        for thing, pointer in found.items():
            self._note_changes(pointer, [at for at in self._commits.get(thing, ()) if not before or at < before])
        usable = [
            pointer
            for pointer in found.values()
            if pointer.thing.isprintable()
            and (pointer.editors or not trees[pointer.repo] or pointer.path in trees[pointer.repo])
        ]
        return sorted(usable, key=lambda p: (-p.points, -(p.read_at.timestamp() if p.read_at else 0), p.repo, p.path))

    def _touched(self, before: datetime | None) -> dict[str, Pointer]:
        found: dict[str, Pointer] = {}
        latest_reader: dict[str, int] = {}
        for touch in self.touches:
            if before and touch["at"] >= before:
                break
            thing, who = touch["thing"], touch[self.by]
            pointer = found.setdefault(thing, Pointer(touch["repo"], thing[len(touch["repo"]) + 1 :]))
            if touch["action"] == "edit":
                pointer.editors.add(who)
                pointer.edited_at = touch["at"]
                continue
            # Line numbers from another reader, or from before an edit, may no longer be right.
            if latest_reader.get(thing) != who or _edited_since_read(pointer):
                pointer.ranges = []
            latest_reader[thing], pointer.read_at = who, touch["at"]
            pointer.readers.add(who)
            pointer.ranges.append((touch["first_line"], touch["last_line"]))
        return found

    def _tree(self, name: str, before: datetime | None) -> Mapping[str, str]:
        repo = self.repos.get(name)
        return repo.files(repo.commit_at(before) if before else repo.head) if repo else {}

    def _paths_mentioned(self, before: datetime | None) -> list[str]:
        """Returns the paths in the prompts' openings, and in the ticket as first and last read, with its comments."""
        reads = [call for call in self._ticket_reads if not before or call["at"] < before]
        mentioned = path_tokens("\n".join(title for at, title in self._prompts if not before or at < before))
        for call in reads[:1] + reads[1:][-1:]:
            if call["key"] not in self._tokens:
                self._tokens[call["key"]] = path_tokens(result_text(self.dataset, call) or "")
            mentioned += self._tokens[call["key"]]
        return mentioned

    def _note_changes(self, pointer: Pointer, commits: Sequence[datetime]) -> None:
        if not pointer.read_at:
            return
        if repo := self.repos.get(pointer.repo):
            pointer.commit = repo.commit_at(pointer.read_at)
        if _edited_since_read(pointer) or any(at > pointer.read_at for at in commits):
            pointer.changed = True
        elif self.dataset.history.has_commits_since(pointer.repo, pointer.read_at):
            pointer.changed = False


def _edited_since_read(pointer: Pointer) -> bool:
    return bool(pointer.edited_at and pointer.read_at and pointer.edited_at >= pointer.read_at)


def checked_out_repos(dataset: Dataset) -> dict[str, Repo]:
    return {name: Repo(name, checkout) for name, checkout in dataset.history.checkouts.items()}
