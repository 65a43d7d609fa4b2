"""What a pane needs beyond its snapshot. These ask git, or read transcripts or other folders: call them off the UI."""

from dataclasses import replace
from pathlib import Path

from harbour_tui.analysis.compare.side_figures import Side, before_and_after
from harbour_tui.analysis.trials.planning import Forecast
from harbour_tui.engine.demo import DEMO_MARKER
from harbour_tui.engine.loader import load
from harbour_tui.engine.markers import marker_sides
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.host.setup import what_is_missing
from harbour_tui.host.trial import Trial
from harbour_tui.pointers.listing import PointerList, pointers
from harbour_tui.settings.comparison_sides import parse_side
from harbour_tui.settings.query import Query


def ticket_pointers(snapshot: Snapshot, ticket: str) -> PointerList:
    return pointers(snapshot.dataset, ticket)


def planned_trial(snapshot: Snapshot, trial: Trial) -> tuple[Trial, list[str]]:
    """Returns the trial with its size, and what to say of it. It goes by all history, whatever range is on screen."""
    dataset = snapshot.dataset
    if snapshot.progress or snapshot.span.since:
        dataset = load(snapshot.inputs, dataset.settings, git=False).dataset
    forecast = Forecast.of(dataset, trial, dataset.sessions)
    trial = trial._replace(planned=forecast.size_for())
    note = what_is_missing() if trial.gives and snapshot.inputs.store else None
    return trial, [*forecast.sentences(trial.planned), *filter(None, [note])]


def default_sides(snapshot: Snapshot, query: Query) -> tuple[Side, Side]:
    return chosen_sides(snapshot, query, marker=DEMO_MARKER * snapshot.inputs.demo)


def chosen_sides(snapshot: Snapshot, query: Query, a: str = "", b: str = "", marker: str = "") -> tuple[Side, Side]:
    """By a marker, else two periods, groups or folders, else the query's range and the time before it."""
    any_time = replace(query, since=None, until=None)
    if marker:
        return marker_sides(snapshot.dataset, any_time, marker)
    if a:
        return _side(snapshot, any_time, "side a", a), _side(snapshot, any_time, "side b", b)
    return before_and_after(snapshot.dataset, query)


def _side(snapshot: Snapshot, query: Query, name: str, side: str) -> Side:
    if chosen := parse_side(name, side, query):
        return Side.of(side, snapshot.dataset, *chosen)
    inputs = replace(snapshot.inputs, roots=(Path(side).expanduser(),), named=True)
    return Side.of(side, load(inputs, snapshot.dataset.settings, links=True).dataset, query)
