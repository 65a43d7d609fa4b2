"""Finds what `forget` means, and takes it out of everything that this machine has written."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from harbour_tui.agents.registry import default_roots
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import given_filters
from harbour_tui.engine.export.writing import remove_from_exports
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.engine.quota_readings import remove_readings
from harbour_tui.errors import UserError
from harbour_tui.frames.tables import Frames, among, no_frames
from harbour_tui.host import readings
from harbour_tui.host.last_run import LOCK, note_problem
from harbour_tui.host.user_settings import user_settings
from harbour_tui.privacy.folders import sessions_in
from harbour_tui.privacy.gate import Gate
from harbour_tui.settings.folders import FolderRule
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from harbour_tui.store import damaged
from harbour_tui.store.commits import CommitFiles
from harbour_tui.store.exports import Export, is_export
from harbour_tui.store.files import file_lock
from harbour_tui.store.parquet import DamagedError, NewerFormatError
from harbour_tui.store.store import Store
from harbour_tui.store.team import TeamExport, list_path, listed_exports

_LOCK_TIMEOUT_SECONDS = 60


class Forgetter:
    def __init__(self, store: Store, settings: Settings) -> None:
        """Raises UserError if the store cannot be used."""
        self._store, self._gate = store, Gate(settings, store.folder)
        try:
            self._listed = listed_exports(store.folder)
        except OSError as error:
            raise UserError(f"Nothing was forgotten: {list_path(store.folder)}: {error.strerror}.") from None
        # The hook goes by the user's own settings, whatever --config says.
        named = (TeamExport.of(each.team) for each in (settings, user_settings()) if each)
        self._teams = list(dict.fromkeys([*self._listed, *filter(None, named)]))
        stored = _all_stored(store)
        if store.problem:
            raise UserError(store.problem)
        self._loader = Loader(Inputs(tuple(default_roots()), named=False, store=store.folder), settings)
        self._known = Frames.concat([stored, self._unstored(stored)])

    def under(self, folders: Sequence[FolderRule]) -> Frames:
        """Returns every reading of the sessions that `exclude` would match with these rules, or of all with none."""
        found = set[int]().union(*(sessions_in(self._known, rule) for rule in folders))
        return self._known.only(_with_other_readings(self._known, found)) if folders else self._known

    def dataset_of(self, frames: Frames) -> Dataset:
        git = self._loader.git_history
        return Dataset(frames, self._loader.settings, git.with_names(git.history, frames))

    def stray_readings(self, folders: Sequence[FolderRule], query: Query | None = None) -> set[str]:
        """Returns the sessions of which only quota readings are kept, which tell an id, agent, place and times."""
        filters = {name: value.lower() for name, value in given_filters(query).items()} if query else {}
        if filters.keys() - {"session", "agent"}:
            return set()
        since = query.since.timestamp() if query and query.since else 0
        until = query.until.timestamp() if query and query.until else float("inf")
        matches: dict[str, bool] = defaultdict(lambda: True)
        for reading in readings.kept(self._store.folder):
            matches[reading.session] &= (
                since <= reading.at < until
                and reading.session.lower().startswith(filters.get("session", ""))
                and reading.agent == filters.get("agent", reading.agent)
                and (not folders or any(rule.matches(reading.transcript) for rule in folders))
            )
        return {session for session in matches if matches[session]} - set(self._known.sessions["session"])

    def forget(self, sessions: Collection[str], sids: Collection[int]) -> None:
        """Removes the sessions. The gate is told first, so that even after a failure they are never written again."""
        folder = self._store.folder
        try:
            self._gate.forget(sessions, self._known)
            with file_lock(folder / LOCK, _LOCK_TIMEOUT_SECONDS):  # the hook may be about to export them
                remove_readings(folder, sessions)
                note_problem(folder, None)  # it can name a transcript
                self._store.forget(sessions, sids)
                CommitFiles(folder).forget(sessions)
        except OSError as error:
            cause = "the hook is still storing sessions" if isinstance(error, TimeoutError) else error.strerror
            raise UserError(f"Not all was forgotten. Could not write the store in {folder} ({cause}).") from None

    def clear_team_exports(self) -> None:
        """Takes out all that was ever forgotten, and so finishes what an earlier run could not. Raises UserError."""
        teams = [team for team in self._teams if team in self._listed or not _is_unused(team.shared)]
        if self._gate.has_forgotten() and (
            problems := list(remove_from_exports(teams, self._gate.forgotten, self._gate))
        ):
            left = f" If you have left that team, delete its line in {list_path(self._store.folder)}."
            raise UserError(
                f"{' '.join(problems)} The team may still have what was forgotten. It is taken out by the next "
                f"`forget`, or when a session next ends.{left if self._listed else ''}"
            )

    def _unstored(self, stored: Frames) -> Frames:
        """Returns the sessions that the store lacks: in a transcript that it has yet to read, or only in an export."""
        self._loader.scan()
        self._loader.read_all(self._loader.find())
        unread = self._loader.unsaved_frames()
        parts = [unread.only(set(unread.sessions["sid"]) - stored.sids())]
        for team in self._teams:
            with suppress(DamagedError, NewerFormatError, OSError):
                parts.append(Export(team.folder).read() if is_export(team.folder) else no_frames())
        others = Frames.concat(parts)
        gone = {*stored.sessions["session"], *self._gate.forgotten(others.sessions["session"])}
        return others.without(others.sids_named(gone))


def _is_unused(shared: Path) -> bool:
    with suppress(OSError):
        return not os.listdir(shared)
    return False


def _all_stored(store: Store) -> Frames:
    """Returns every reading in the store, with those in the parts that were set aside."""
    held = store.read(set(store.index()["sid"]))
    for part in damaged.salvaged_parts(store.folder) if not store.problem else ():
        held = Frames.concat([held, part.without(held.sids())])
    return held


def _with_other_readings(held: Frames, sids: set[int]) -> set[int]:
    """Adds the other readings of these sessions, since one that has moved has a reading for each place."""
    ids = set(held.sessions.filter(among(sids))["session"])
    # The first release named a log's session after its file, so those are told by their turns.
    stems = {os.path.basename(path).partition(".")[0] for path in held.files.filter(among(sids))["main_path"]}
    namesakes = held.turns.filter(among(held.sids_named(stems - ids)))
    copies = namesakes.filter(among(held.turns.filter(among(sids))["key"], "key"))["sid"]
    return sids.union(held.sids_named(ids), copies)
