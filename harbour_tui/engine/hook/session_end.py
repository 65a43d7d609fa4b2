"""What the hook does once sessions end."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import polars as pl

from harbour_tui.agents.registry import default_roots
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.engine.export.tables import whole_sessions
from harbour_tui.engine.export.writing import Exporter, remove_from_exports
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.engine.quota_readings import remove_readings
from harbour_tui.errors import UserError
from harbour_tui.frames.tables import among
from harbour_tui.host import readings
from harbour_tui.host.user_settings import is_under
from harbour_tui.privacy.gate import Gate
from harbour_tui.privacy.repos import SessionRepos, shared_with_team
from harbour_tui.settings.model import Settings
from harbour_tui.store.exports import forgotten_in, is_export
from harbour_tui.store.parquet import NewerFormatError
from harbour_tui.store.team import TeamExport, add_to_list, list_path, listed_exports

_MOST_SUGGESTED = 8


def store_and_share(transcripts: Collection[Path], store: Path, settings: Settings) -> None:
    """Stores these sessions and all the others, since one that was killed ran no hook. Raises UserError."""
    usual = default_roots()
    roots = (*usual, *(path for path in sorted(transcripts) if not is_under(str(path), usual)))
    team = TeamExport.of(settings.team)
    snapshot = load(Inputs(roots, named=False, store=store), settings, git=False, links=bool(team))
    dataset, gate = snapshot.dataset, Gate(settings, store)
    excluded = gate.excluded(dataset.frames)
    unkept = excluded | gate.forgotten(reading.session for reading in readings.kept(store))
    remove_readings(store, unkept)
    # A folder that is out of reach now is tried again next time.
    teams = [*listed_exports(store), *filter(None, [team])]
    for each in teams:  # their notes of what was forgotten outlive this machine's
        with suppress(OSError, NewerFormatError):
            gate.add_forgotten(digest for folder in each.own_exports() for digest in forgotten_in(folder))
    list(remove_from_exports(teams, lambda names: excluded.intersection(names) | gate.forgotten(names), gate))
    if team:
        _publish(dataset, gate, team, store)
    if snapshot.store and snapshot.store.problem:
        raise UserError(snapshot.store.problem)


def _publish(dataset: Dataset, gate: Gate, team: TeamExport, store: Path) -> None:
    """Writes the team's export. Its name stands for the person, since two home folders can be called the same."""
    wanted = dataset.settings.team
    ours = whole_sessions(dataset, dataset.sessions.filter(pl.col("source").is_null()))
    shared, unnamed = shared_with_team(ours, wanted.repos)
    if team in listed_exports(store) and team.shared.is_dir() and not any(team.shared.iterdir()):
        raise UserError(
            f"The team folder {team.shared} is empty, and may not be mounted. To start again there, delete its line "
            f"in {list_path(store)}."
        )
    if shared or is_export(team.folder) or not team.shared.is_dir():
        with team.opened() as folder:
            Exporter(dataset, gate, team.source, wanted.text, team.source).write(folder, ours.only(shared))
            add_to_list(store, team)
    for name in wanted.repos:
        if len(candidates := [repo for repo in unnamed if repo.lower().endswith(f"/{name.lower()}")]) > 1:
            raise UserError(f"{name} could be {' or '.join(candidates)}. Name one in `repos` under [team].")
    if not shared:
        allowed = ours.only(set(ours.sessions.filter(~among(gate.withheld(dataset.frames), "session"))["sid"]))
        in_git = set(SessionRepos(allowed).in_git()["repo"])
        if others := [repo for repo in unnamed if repo in in_git][:_MOST_SUGGESTED]:
            cause = "No session is in a repo that you named" if wanted.repos else "You have named no repo to share"
            names = ", ".join(f'"{name}"' for name in others)
            raise UserError(f"{cause}. Under [team] in the settings, add to `repos` any of: [{names}].")
