"""Writes sessions to an export. Only `forget` or `exclude` takes a session out of one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.outcomes.evidence import with_exported
from harbour_tui.engine.export.tables import git_tables, keyed_tables
from harbour_tui.errors import UserError
from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames, no_frames
from harbour_tui.privacy.gate import Gate
from harbour_tui.privacy.without_text import without_subjects, without_text
from harbour_tui.store import exports
from harbour_tui.store.digests import digest
from harbour_tui.store.parquet import DamagedError, NewerFormatError, Tables, read_unchecked
from harbour_tui.store.team import TeamExport


@dataclass(frozen=True)
class Exported:
    sessions: int
    turns: int
    carried_over: int  # sessions that only the earlier export had
    withheld: int


@dataclass(frozen=True)
class Exporter:
    dataset: Dataset
    gate: Gate
    source: str
    text: bool
    person: str | None = None  # for every session, in place of its own
    asked_for: Collection[str] = ()  # sessions to export even if they were forgotten

    def write(self, folder: Path, chosen: Frames) -> Exported:
        """Adds the sessions to what the export in the folder holds. Raises UserError."""
        with exports.locked(folder, self.source):
            earlier, history, damage = _read_earlier(folder)
            known = {*self.dataset.frames.sessions["session"], *earlier.sessions["session"]}
            # The export keeps its own note of what was forgotten, in case this machine loses its list.
            forgotten = exports.forgotten_in(folder) - set(map(digest, self.asked_for))
            withheld = self.gate.withheld(self.dataset.frames, earlier, asked_for=self.asked_for)
            withheld |= {name for name in known if digest(name) in forgotten}
            offered, published = set(chosen.sessions["session"]), set(earlier.sessions["session"])
            tables = self._joined(_without(chosen, withheld), _without(earlier, withheld), history)
            if damage and not _holds_all_of(folder, tables, withheld):
                raise UserError(
                    f"The export in {folder} is damaged ({damage}), and may hold sessions that this machine does not "
                    "have, so it is left alone. Restore it, or move it away."
                )
            if not damage and published:
                _refuse_newer(folder, tables)
            if published or tables["sessions"].height:
                forgotten |= set(map(digest, self.gate.forgotten(published & withheld)))
                exports.replace_export(folder, tables, self.source, forgotten)
        sessions = tables["sessions"]
        carried_over, turns = len(published - offered - withheld), int(sessions["turns"].sum())
        return Exported(sessions.height, turns, carried_over, len(offered & withheld))

    def _joined(self, chosen: Frames, earlier: Frames, history: RepoHistory) -> Tables:
        ledger = Ledger(self.dataset.settings)
        ledger.put(Frames.concat([chosen, earlier]))
        frames = replace(ledger.frames, quotas=_all_quotas(ledger.frames, chosen, earlier))
        if self.person:
            frames = replace(frames, sessions=frames.sessions.with_columns(person=pl.lit(self.person)))
        if not self.text:
            frames = without_text(frames, self.dataset.settings.ticket_keys)
        known = replace(self.dataset, history=with_exported(_in_own_repos(self.dataset), history))
        of_git = git_tables(known, frames.sessions["session"])
        return keyed_tables(dict(frames.tables()), self.source) | (of_git if self.text else without_subjects(of_git))


def remove_from_exports(
    teams: Sequence[TeamExport], to_remove: Callable[[Iterable[str]], set[str]], gate: Gate
) -> Iterator[str]:
    """Removes the chosen sessions from this account's exports in the teams' folders. Yields what went wrong."""
    ours = {team.folder for team in teams}
    for team in {team.shared: team for team in teams}.values():
        try:
            folders = team.own_exports()
            if not any(team.shared.iterdir()):  # as a share is while it is not mounted
                yield f"The team folder {team.shared} is empty, and may not be mounted."
        except OSError as error:
            yield f"Could not reach the team folder {team.shared} ({error.strerror})."
            continue
        for folder in folders:
            try:
                if names := to_remove(exports.exported_sessions(folder)):
                    exports.remove_sessions(folder, names, set(map(digest, gate.forgotten(names))))
            except UserError as error:
                yield f"{error}."
            except (DamagedError, NewerFormatError, OSError) as error:
                if folder in ours:
                    yield f"Could not read the export in {folder} ({error})."


def _in_own_repos(dataset: Dataset) -> RepoHistory:
    """Returns the history with only each session's links in repos that it worked in, since those decide sharing."""
    sessions, history = dataset.sessions, dataset.history
    worked = (
        sessions.select("sid", "repo"),
        sessions.select("sid", repo="start_repo"),
        dataset.touches.select("sid", "repo"),
    )
    own = pl.concat(worked).unique().join(sessions.select("sid", "session"), on="sid")
    return replace(history, links=history.links.join(own, on=["session", "repo"], how="semi", maintain_order="left"))


def _read_earlier(folder: Path) -> tuple[Frames, RepoHistory, str | None]:
    """Returns what the folder holds, or else what is wrong with it."""
    try:
        if not exports.is_export(folder):
            return no_frames(), RepoHistory(), None
        export = exports.Export(folder)
        return export.read(), export.history(), None
    except DamagedError as error:
        return no_frames(), RepoHistory(), str(error)


def _without(frames: Frames, sessions: Collection[str]) -> Frames:
    return frames.without(frames.sids_named(sessions))


def _all_quotas(joined: Frames, *parts: Frames) -> pl.DataFrame:
    """Returns the quota readings of every copy. The status line's are in no transcript, so the best may lack some."""
    named = pl.concat(part.quotas.join(part.sessions.select("sid", "session"), on="sid").drop("sid") for part in parts)
    distinct = named.unique(["session", "at", "window_minutes", "used_pct"]).sort("at", "window_minutes", "used_pct")
    ids = joined.sessions.select("sid", "session")
    return distinct.join(ids, on="session", maintain_order="left").select(joined.quotas.columns)


def _holds_all_of(damaged: Path, tables: Tables, withheld: set[str]) -> bool:
    """Returns whether the tables have each turn of a damaged export, as far as what is left of it can tell."""
    counts = []
    with suppress(DamagedError, pl.exceptions.PolarsError):
        counts += read_unchecked(damaged / "sessions.parquet").select("session", "turns").rows()
    with suppress(DamagedError, pl.exceptions.PolarsError):
        counts += read_unchecked(damaged / "turns.parquet").group_by("session").len().rows()
    ours = dict(tables["sessions"].select("session", "turns").rows())
    return bool(counts) and all(name in withheld or ours.get(name, -1) >= turns for name, turns in counts)


def _refuse_newer(folder: Path, tables: Tables) -> None:
    for table, columns in exports.exported_columns(folder).items():
        if unknown := sorted(set(columns) - set(tables[table].columns if table in tables else ())):
            raise UserError(
                f"The export in {folder} is from a newer harbour-tui (it has {table}.{unknown[0]}), so it is left "
                "alone. Upgrade to add to it."
            )
