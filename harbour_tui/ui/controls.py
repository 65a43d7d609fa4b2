"""The operator's choices that hold on every pane: the range, the scope within it, and the measure."""

from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import given_filters
from harbour_tui.analysis.core.groups import PERIODS
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.query import MEASURES, Query
from harbour_tui.ui import ranges
from harbour_tui.ui.ranges import ALL_TIME, ONE_BACK, RANGES, SPANS, TODAY
from harbour_tui.ui.results import ResultCache
from harbour_tui.ui.view import Launch, View

_MOSTLY = 0.9
_DEMO_HOURS = 9  # the samples' last day is about this long


class Controls:
    """Holds the choices. Until the operator picks the range and the measure, they suit whatever has loaded."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._given_range = ranges.range_words(launch.query)
        self._ranges = [*filter(None, [self._given_range]), *RANGES]
        self._range = self._given_range
        self._periods_back = 0
        self._measure = launch.measure
        self._opened_on: str | None = None  # for want of anything today
        self._results = ResultCache()
        self.scope = tuple(Subject(*given) for given in given_filters(launch.query).items())
        self.paused_at: datetime | None = None

    def now(self) -> datetime:
        return self._launch.query.now if self._launch.frozen_clock else self.paused_at or datetime.now(UTC)

    def view(self, snapshot: Snapshot) -> View:
        dataset, sessions = snapshot.dataset, snapshot.dataset.sessions
        is_plain = (sessions["fleet"] == PLAIN).sum() >= _MOSTLY * sessions.height
        query = self._filtered()
        name = self._range or self._first_range(dataset, query)
        measure = self._measure or ("cost" if dataset.mostly_priced() else "units")
        if self._opened_on and ranges.opening_range(dataset, query) == TODAY:
            self._opened_on = None
        if snapshot.progress is None and not sessions.is_empty():
            self._range, self._measure = name, measure
        query = query if name == self._given_range else ranges.named_range(query, name)
        if self._periods_back:
            query = ranges.stepped(query, -self._periods_back, SPANS.get(name))
            name = ONE_BACK[name] if self._periods_back == 1 and name in ONE_BACK else ranges.range_words(query) or name
        for step in self.scope:
            query = ranges.within_period(query, *step) if step.by in PERIODS else query
        results = self._results.of(dataset, (name, self.scope, query.until, snapshot.progress is None), query)
        query = replace(query, since=results.since, measure=measure)
        return View(snapshot, query, name, is_plain, name == self._opened_on, results, self.scope)

    def present_query(self, view: View) -> Query:
        """Returns the query for notifications, which neither a pause nor looking into one ticket may silence."""
        now = self._launch.query.now if self._launch.frozen_clock else datetime.now(UTC)
        return replace(self._launch.query, now=now, measure=view.query.measure)

    def next_views(self, view: View) -> list[View]:
        """Returns the views that one key leads to: a longer range, the next measure, and a shorter range."""
        longer, shorter = copy(self), copy(self)
        longer.resize_range(view, 1)
        shorter.resize_range(view, -1)
        return [longer.view(view.snapshot), copy(self).in_next_measure(view), shorter.view(view.snapshot)]

    def narrow(self, step: Subject) -> None:
        self.scope = (*(kept for kept in self.scope if kept.by != step.by), step)

    def resize_range(self, view: View, steps: int) -> None:
        at = self._ranges.index(self._range or view.range_name)
        self._range, self._periods_back = self._ranges[(at + steps) % len(self._ranges)], 0
        self._range_chosen()

    def can_step(self, periods: int) -> bool:
        """Returns whether the range can move so far. All time cannot, and no range starts after now."""
        if self._range != self._given_range:
            return self._range != ALL_TIME and periods <= self._periods_back
        since = ranges.stepped(self._launch.query, periods - self._periods_back).since
        return since is not None and (periods < 0 or since < self.now())

    def step_range(self, periods: int) -> None:
        self._periods_back -= periods
        self._range_chosen()

    def in_next_measure(self, view: View) -> View:
        self._measure = MEASURES[(MEASURES.index(view.query.measure) + 1) % len(MEASURES)]
        return replace(view, query=replace(view.query, measure=self._measure))

    def _range_chosen(self) -> None:
        self.scope, self._opened_on = tuple(step for step in self.scope if step.by not in PERIODS), None

    def _filtered(self) -> Query:
        filters: dict[str, Any] = dict.fromkeys(given_filters(self._launch.query))
        filters |= {by: key for by, key in self.scope if by not in PERIODS}
        return replace(self._launch.query, now=self.now(), **filters)

    def _first_range(self, dataset: Dataset, query: Query) -> str:
        if query.session or query.ticket:
            return ALL_TIME
        if self._launch.inputs.demo and query.now.astimezone(query.zone).hour < _DEMO_HOURS:
            return next(iter(SPANS))
        name = ranges.opening_range(dataset, query)
        self._opened_on = None if name == TODAY else name
        return name
