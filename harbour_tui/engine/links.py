"""Keeps each repo's links up to date. It works only when a branch has moved or a session may have a new link."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.links.matching import match_commits
from harbour_tui.analysis.outcomes.branches import with_landings
from harbour_tui.engine.edits import Edits, SessionEdits
from harbour_tui.errors import UserError
from harbour_tui.fleets.schema import RULES_VERSION
from harbour_tui.frames.commits import ROUNDING, RepoCommits, RepoHistory
from harbour_tui.frames.tables import among
from harbour_tui.git.clones import Clone
from harbour_tui.git.run import GitError
from harbour_tui.settings.locations import default_store_path
from harbour_tui.store.commits import CommitFiles, StoredCommits
from harbour_tui.store.digests import digest
from harbour_tui.store.store import Store

MATCHING_VERSION = 3  # raise it when the same commits and edits would give other links
_IS_OURS = pl.col("source").is_null()


class Links:
    def __init__(self, edits: Edits, store: Store | None, now: datetime | None = None) -> None:
        self._edits, self._store, self._now = edits, store, now
        self._files = CommitFiles(store.folder) if store else None
        self._latest: dict[str, StoredCommits] = {}  # with hashes only where no file can keep them
        self.history = RepoHistory()
        self.notices: list[str] = []

    def are_kept(self, repo: str) -> bool:
        return bool(self._files and self._files.has(repo))

    def update(self, dataset: Dataset, clones: Mapping[str, Sequence[Clone]], is_stopped: Callable[[], bool]) -> bool:
        """Brings `history` up to date for these repos, which may have no clone left. Returns whether it changed."""
        sessions, latest, problems = _Sessions(dataset, self._edits, self._store), {}, []
        for repo, own in clones.items():
            if is_stopped():
                return False
            latest[repo] = self._latest.get(repo) or self._read(repo, hashes=False)
            try:
                if latest[repo].stamp != sessions.stamp(own, latest[repo].repo):
                    latest[repo] = self._updated(repo, own, sessions, is_stopped)
            except UserError as error:
                problems.append(f"No new commits are linked in {repo}. {error}")
                if not isinstance(error, GitError):  # it is not known which sessions must have none
                    del latest[repo]
        self._latest, self.notices = latest, [*problems, *(self._files.notices.values() if self._files else ())]
        history = RepoHistory.of_all([self._as_of_now(*each).as_history() for each in latest.items()])
        links = history.links.filter(among(sessions.ours["session"], "session"))
        history = replace(history, links=links, withheld=frozenset(sessions.withheld if latest else ()))
        if history.has_same_links(self.history):
            return False
        self.history = history
        return True

    def _as_of_now(self, repo: str, kept: StoredCommits) -> RepoCommits:
        """Returns the repo as it stood at the frozen clock. What is stored is as of the newest commit."""
        if self._now is None or kept.repo.commits.filter(pl.col("at") > self._now).is_empty():
            return kept.repo
        return with_landings(kept.repo if kept.repo.lines.height else self._read(repo).repo, self._now)

    def _read(self, repo: str, hashes: bool = True) -> StoredCommits:
        return self._files.read(repo, hashes) if self._files else StoredCommits(RepoCommits())

    def _updated(
        self, repo: str, clones: Sequence[Clone], sessions: "_Sessions", is_stopped: Callable[[], bool]
    ) -> StoredCommits:
        from harbour_tui.git.commits import with_new_commits  # with masking, which unchanged links do without

        key_id, held = self._edits.key_id, self._latest.get(repo)
        known = _valid_for_key(key_id, held if held and held.repo.lines.height else self._read(repo))
        if repo not in sessions.repos_allowed:
            return StoredCommits(RepoCommits(), sessions.stamp(clones, RepoCommits()), key_id)
        if clones:
            known = with_new_commits(known, repo, clones, sessions.since, self._edits.hash_lines, is_stopped)
        if is_stopped():
            fresh = StoredCommits(known, key_id=key_id)
        else:
            fresh = StoredCommits(with_landings(sessions.linked(repo, known)), sessions.stamp(clones, known), key_id)
        if not (self._files and self._store and self._store.has_edit_key()):
            return fresh

        def merged(stored: StoredCommits) -> StoredCommits:
            """Adds what is stored. The gate is asked under the lock, so that what was just forgotten stays so."""
            joined = _joined(fresh.repo, _valid_for_key(key_id, stored), set(sessions.ours["session"]))
            if joined.links.height > fresh.repo.links.height:  # of sessions under other PATHs
                joined = with_landings(joined)
            return fresh._replace(repo=joined.without(sessions.gate.forgotten(joined.links["session"].unique())))

        self._files.update(repo, merged)
        return fresh if repo in self._files.notices else fresh._replace(repo=fresh.repo.without_hashes())


class _Sessions:
    """Holds this machine's sessions in one dataset, and works out what is costly only if a repo needs it."""

    def __init__(self, dataset: Dataset, edits: Edits, store: Store | None) -> None:
        from harbour_tui.privacy.gate import Gate

        self._dataset, self._edits = dataset, edits
        self.ours = dataset.sessions.filter(_IS_OURS)
        self.since: datetime = dataset.sessions.select(pl.min("started")).item()
        self.gate = Gate(dataset.settings, store.folder if store else default_store_path(), may_write=False)

    def stamp(self, clones: Sequence[Clone], repo: RepoCommits) -> str:
        """Returns a digest of all that the links depend on, which leaves out whatever follows the newest commit."""
        newest = repo.commits.select(pl.max("at") + ROUNDING).item() or self.since
        # The id of a commit comes in the result of a call that began before it.
        awaited = pl.when(pl.col("awaiting_since") <= newest).then("awaiting_since")
        earlier = self.ours.filter(pl.col("started") <= newest).sort("session", "sid")
        sessions = earlier.select(
            "session", "start_repo", "reader_version", pl.col("last_at").clip(None, newest), awaited
        )
        settings = self._dataset.settings
        rules = (RULES_VERSION, MATCHING_VERSION, self._edits.key_id, self.since, settings.aliases)
        withheld = [rule.path for rule in settings.store.exclude], sorted(self.gate.forgotten(self.ours["session"]))
        return digest(repr((rules, withheld, settings.store.unreadable, clones, sessions.write_csv())))

    @cached_property
    def repos_allowed(self) -> set[str]:
        """Returns the repos that may be read. One in which only withheld sessions worked may not."""
        allowed = self._dataset.sessions.filter(~among(self.withheld, "session"))
        touches = self._dataset.touches.filter(among(allowed["sid"]))
        return {*allowed["repo"], *allowed["start_repo"], *touches["repo"].unique()}

    def linked(self, repo: str, known: RepoCommits) -> RepoCommits:
        """Returns the repo with fresh links. A session whose edits are not available keeps the links that it had."""
        names = self._allowed.select("sid", "session")
        lines = self._changes.lines.filter(pl.col("thing").str.starts_with(f"{repo}:")).join(names, on="sid")
        fresh = match_commits(known, lines, self._changes.commits.join(names, on="sid"))
        return _joined(fresh, known.without(self.withheld), set(lines["session"].unique()))

    @cached_property
    def withheld(self) -> set[str]:
        return self.gate.withheld(self._dataset.frames)

    @cached_property
    def _allowed(self) -> pl.DataFrame:
        return self.ours.filter(~among(self.withheld, "session"))

    @cached_property
    def _changes(self) -> SessionEdits:
        return self._edits.of(self._dataset, set(self._allowed["sid"]))


def _valid_for_key(key_id: str, kept: StoredCommits) -> RepoCommits:
    """Returns the repo, marked to be read again if its hashes are under another key and so match nothing."""
    if kept.key_id == key_id:
        return kept.repo
    return replace(kept.repo.without_hashes(), commits=kept.repo.commits.with_columns(is_whole=False))


def _joined(fresh: RepoCommits, older: RepoCommits, settled: set[str]) -> RepoCommits:
    """Adds the commits that only the older one has, and its links of any session that is not `settled`."""
    link, older = ["session", "commit"], older.without(settled)
    commits = pl.concat([fresh.commits, older.commits.join(fresh.commits, on="commit", how="anti")])
    links = (
        older.links.join(fresh.links, on=link, how="anti")
        .update(commits.select("commit", "landed_at"), on="commit")
        .with_columns(landed=pl.col("landed_at").is_not_null())
    )
    return replace(
        fresh,
        commits=commits,
        refs=pl.concat([fresh.refs, older.refs.join(fresh.refs, on="ref", how="anti").filter(pl.col("ref") != "HEAD")]),
        lines=pl.concat([fresh.lines, older.lines.join(fresh.commits, on="commit", how="anti")]),
        links=pl.concat([fresh.links, links]).sort("at", *link),
        linked_lines=pl.concat([fresh.linked_lines, older.linked_lines.join(links, on=link, how="semi")]),
    )
