"""Loads what a pane asks for beyond its snapshot. What the first screen does not need is imported late."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from harbour_tui.engine.loader import load
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.full_text.entries import LastWords
from harbour_tui.full_text.last_words import closing_line, last_words
from harbour_tui.settings.query import Query

if TYPE_CHECKING:
    from harbour_tui.analysis.compare.sides import Side
    from harbour_tui.full_text.conversation import Conversation
    from harbour_tui.host.trial import Trial
    from harbour_tui.pointers.listing import PointerList


@dataclass(frozen=True)
class OnRequestLoader:
    """Reads git, transcripts and other folders for the panes. Call its methods off the screen's thread."""

    snapshot: Snapshot

    def last_words(self, agent_name: str, path: str) -> LastWords | None:
        return last_words(agent_name, path, self.snapshot.inputs.now)

    def closing_line(self, agent_name: str, path: str) -> str:
        return closing_line(agent_name, path, self.snapshot.inputs.now)

    def conversation(self, sid: int, thread: str) -> Conversation:
        """Raises a `UserError` if the session's transcript is not here."""
        from harbour_tui.full_text.sessions import conversation_of

        return conversation_of(self.snapshot.dataset, sid, thread, self.snapshot.inputs.now)

    def pointers(self, ticket: str) -> PointerList:
        from harbour_tui.pointers.listing import pointers

        return pointers(self.snapshot.dataset, ticket)

    def plan_trial(self, trial: Trial) -> tuple[Trial, list[str], str | None]:
        """Returns the trial with its size, its forecast from all of history, and what its hook still needs."""
        from harbour_tui.analysis.trials.planning import TrialForecast
        from harbour_tui.host.setup import what_is_missing

        dataset, inputs = self.snapshot.dataset, self.snapshot.inputs
        if self.snapshot.progress or self.snapshot.span.since:
            dataset = load(inputs, dataset.settings, git=False).dataset
        forecast = TrialForecast.of(dataset, trial, dataset.sessions)
        trial = trial._replace(planned=forecast.size_for())
        return trial, forecast.sentences(trial.planned), what_is_missing() if trial.gives and inputs.store else None

    def sides(self, query: Query, a: str = "", b: str = "", marker: str = "") -> tuple[Side, Side]:
        """Returns two periods, groups or folders; else a marker's sides; else the range and the time before it."""
        from harbour_tui.analysis.compare.sides import before_and_after
        from harbour_tui.engine.demo import DEMO_MARKER
        from harbour_tui.engine.markers import marker_sides

        any_time = replace(query, since=None, until=None)
        if a:
            return self._side(any_time, "side a", a), self._side(any_time, "side b", b)
        if marker or self.snapshot.inputs.demo:
            return marker_sides(self.snapshot.dataset, any_time, marker or DEMO_MARKER)
        return before_and_after(self.snapshot.dataset, query)

    def _side(self, query: Query, name: str, side: str) -> Side:
        from harbour_tui.analysis.compare.sides import Side
        from harbour_tui.settings.comparison_sides import parse_side

        if chosen := parse_side(name, side, query):
            return Side.of(side, self.snapshot.dataset, *chosen)
        inputs = replace(self.snapshot.inputs, roots=(Path(side).expanduser(),), named=True)
        return Side.of(side, load(inputs, self.snapshot.dataset.settings, links=True).dataset, query)
