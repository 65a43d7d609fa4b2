"""Names each session's repo as git does, finds a checkout for each repo, and asks git once for each head commit."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from harbour_tui.agents.agent import SetUp
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.engine.edits import Edits
from harbour_tui.engine.inputs import Inputs
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.tables import Frames
from harbour_tui.git.locations import repo_at, repo_location, repo_names
from harbour_tui.settings.model import Settings
from harbour_tui.store.store import Store

if TYPE_CHECKING:
    from harbour_tui.engine.links import Links

_SESSIONS_TRIED = 10
_NO_SUCH_REPO = "No session read a repo named {}. Name its checkout: --checkout NAME=PATH."
_Key = tuple[str, Path, str, datetime]  # a repo, its checkout, its head, and how far back


class GitHistory:
    """Keeps what git knows of the sessions' repos. Unless it is isolated, it also looks in the folders they ran in."""

    def __init__(self, inputs: Inputs, settings: Settings, edits: Edits, store: Store | None) -> None:
        self._given, self._search = {**settings.checkouts, **inputs.checkouts}, not (inputs.demo or inputs.isolated)
        self._edits, self._store, self._recorded, self._now = edits, store, inputs.recorded, inputs.now
        self._rules = {fleet.name: fleet.checkouts for fleet in all_fleets(settings.fleets)}
        self._place_of = cache(repo_location)  # so a worktree that is removed while we run keeps its name
        self._known: dict[_Key, RepoHistory] = {}
        self.history = self._set_up = RepoHistory(set_ups=self._set_ups([]))
        self._linked = RepoHistory()
        self._notices: list[str] = []
        self._link_notices: list[str] = []

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys([*self._notices, *self._link_notices]))

    def with_names(self, history: RepoHistory, frames: Frames) -> RepoHistory:
        """Adds the repo of each folder that a session started in, unless its fleet names that. It runs no git."""
        ours = frames.sessions.filter(pl.col("source").is_null() & self._search)
        places = {
            folder: place
            for folder, fleet in ours.select("checkout", "fleet").unique().rows()
            if (place := self._place_of(folder))
            and not any(rule.pattern.search(f"{folder}/") for rule in self._rules.get(fleet, ()))
        }
        subfolders = {folder: place.within for folder, place in places.items()}
        return replace(history, repos=repo_names(places), subfolders=subfolders)

    def update_changes(self, dataset: Dataset) -> bool:
        """Reads when each file changed, and returns whether that changed `history`."""
        from harbour_tui.git.changes import read_history  # which a report that asks git nothing does without
        from harbour_tui.git.run import GitError, main_commit

        since = dataset.sessions.select(pl.col("started").min()).item()
        given = checkouts_by_repo(self._given, dataset)
        repos = set(dataset.touches["repo"].drop_nulls().unique())
        known, notices = {}, []
        for repo in sorted(repos | set(given)) if since else ():
            problems = []
            for checkout in [given[repo]] if repo in given else self._candidates(dataset, repo):
                try:
                    if head := main_commit(checkout):
                        key = (repo, checkout, head, since)
                        known[key] = self._known.get(key) or read_history(*key, self._now)
                        break
                    if repo in given:
                        problems.append(f"git finds no commit in {checkout}.")
                except GitError as error:
                    problems.append(str(error))
            else:
                notices += [f"Only edits count as changes in {repo}, as {problem}" for problem in problems[:1]]
            if repo not in repos:
                notices.append(_NO_SUCH_REPO.format(repo))
        self._notices = notices
        set_ups = self._set_ups([checkout for _, checkout, *_ in known])
        if known.keys() == self._known.keys() and set_ups == self._set_up.set_ups:
            return False
        self._known, self._set_up = known, RepoHistory(set_ups=set_ups)
        self.history = replace(
            RepoHistory.of_all([*known.values(), self._linked, self._set_up]), is_pending=self.history.is_pending
        )
        return True

    def expect_links(self) -> None:
        """Marks `history` as pending until `update_links` has run."""
        self.history = replace(self.history, is_pending=True)

    def _set_ups(self, checkouts: list[Path]) -> dict[str, SetUp]:
        return {name: agent.read_set_up(checkouts) for name, agent in AGENTS.items() if self._search}

    def update_links(self, dataset: Dataset, is_stopped: Callable[[], bool] = lambda: False) -> bool:
        """Brings the commits and links of `history` up to date, and returns whether that changed it."""
        has_changed = self._link_repos(dataset, is_stopped) or self.history.is_pending
        if has_changed:
            self.history = RepoHistory.of_all([*self._known.values(), self._linked, self._set_up])
        return has_changed

    def _link_repos(self, dataset: Dataset, is_stopped: Callable[[], bool]) -> bool:
        from harbour_tui.git.clones import Clone, clone_at, recorded_clone
        from harbour_tui.git.run import GitError

        ours = dataset.sessions.filter(pl.col("source").is_null())
        given = checkouts_by_repo(self._given, dataset)
        if dataset.sessions.is_empty() or not (given or self._search or self._recorded):
            return False
        repos = {*dataset.sessions["repo"], *dataset.sessions["start_repo"], *dataset.touches["repo"].unique()} - {None}
        notices = [_NO_SUCH_REPO.format(repo) for repo in given if repo not in repos]
        clones: dict[str, list[Clone]] = {}
        for repo in sorted(repos if ours.height else repos & given.keys()):
            found: list[Clone] = [recorded_clone(*self._recorded[repo])] if repo in self._recorded else []
            for checkout in [given[repo]] if repo in given else self._clones(dataset, repo):
                try:
                    found += filter(None, [clone_at(checkout)])
                except GitError as error:
                    if not any(str(error) in notice for notice in self._notices):
                        notices.append(f"No new commits are linked in {repo}. {error}")
            if found or self._links.are_kept(repo):
                clones[repo] = found
        has_changed = bool(clones) and self._links.update(dataset, clones, is_stopped)
        self._link_notices = [*notices, *self._links.notices]
        if has_changed:
            self._linked = self._links.history
        return has_changed

    @cached_property
    def _links(self) -> "Links":
        from harbour_tui.engine.links import Links  # which a report that needs no links does without

        return Links(self._edits, self._store, self._now)

    def _clones(self, dataset: Dataset, repo: str) -> list[Path]:
        """Returns a checkout of each clone, since each has branches of its own. Worktrees share theirs."""
        found: dict[Path, tuple[str, Path]] = {}
        for checkout in self._candidates(dataset, repo):
            if place := repo_location(checkout):
                found.setdefault(place.git_folder, (place.name, checkout))
        latest = next(iter(found.values()), ("",))[0]
        return sorted(checkout for name, checkout in found.values() if name == latest)

    def _candidates(self, dataset: Dataset, repo: str) -> Iterator[Path]:
        """Yields where the repo's latest sessions on this machine started, or a clone of that name just below."""
        if not self._search:
            return
        ours = dataset.sessions.filter(
            pl.col("source").is_null(), (pl.col("repo") == repo) | (pl.col("start_repo") == repo)
        )
        latest = ours.sort("last_at", descending=True).select("checkout", "start_repo").unique(maintain_order=True)
        folders = (start if start_repo == repo else f"{start}/{repo}" for start, start_repo in latest.rows())
        found = (
            place.top if folder in dataset.history.repos else Path(folder)
            for folder in folders
            if (place := repo_location(folder))
        )
        yield from islice(found, _SESSIONS_TRIED)


def checkouts_by_repo(checkouts: Mapping[str, Path], dataset: Dataset) -> dict[str, Path]:
    """Returns the checkouts under the sessions' names for their repos. An unknown name is tried as git's name."""
    aliases, repos = dataset.settings.aliases, set(dataset.touches["repo"].unique())
    folders = dataset.history.repos if checkouts else {}
    places = {folder: place for folder in folders if (place := repo_location(folder))}
    names = {(place.owner, place.name.lower()): dataset.history.repos[folder] for folder, place in places.items()}
    named = {}
    for given, path in checkouts.items():
        name = aliases.get(given, given)
        if name not in repos and (place := repo_at(os.path.abspath(path))):
            by_git = names.get((place.owner, place.name.lower()), place.name)
            if (by_git := aliases.get(by_git, by_git)) in repos:
                name, path = by_git, place.top
        named[name] = path
    return named
