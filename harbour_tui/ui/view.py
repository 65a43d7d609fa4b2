"""What the panes are asked to show: one snapshot, seen through the operator's choices."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ticket_names
from harbour_tui.analysis.core.selection import Selection, unmatched_filters
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.on_request import OnRequestLoader
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.settings.query import Measure, Query
from harbour_tui.ui.ranges import ALL_TIME
from harbour_tui.ui.results import Results

T = TypeVar("T")
_MOST_TURNS_UNASKED = 400_000
ELSEWHERE = "t changes the range, and ctrl+p finds any session or ticket of any date."


@dataclass(frozen=True)
class Launch:
    """Holds what the command line asked the dashboard to open with."""

    query: Query
    inputs: Inputs
    measure: Measure | None = None  # None leaves it to the sessions
    frozen_clock: bool = False
    pane: str = "live"
    theme: str | None = None
    note: str | None = None  # to show as it opens
    notifies: bool = False  # it tells of events, and keeps a count in the terminal's title


@dataclass(frozen=True, eq=False)
class View:
    """Holds one snapshot, with the range, filters and measure that every pane shows it in."""

    snapshot: Snapshot
    query: Query
    range_name: str
    is_plain: bool  # all or nearly all of the sessions are
    nothing_today: bool  # which is why it opened on this range
    results: Results  # shared with the views that differ from this one only in their measure or their clock
    scope: tuple[Subject, ...] = ()  # the steps that narrowed `query`, in order

    @property
    def dataset(self) -> Dataset:
        return self.snapshot.dataset

    @property
    def loader(self) -> OnRequestLoader:
        return OnRequestLoader(self.snapshot)

    @cached_property
    def selection(self) -> Selection:
        return Selection.of(self.dataset, self.query)

    @cached_property
    def ticket_names(self) -> dict[str, str]:
        """Returns the names of the tickets that are not shown by their keys."""
        return ticket_names(self.dataset.no_tickets)

    @cached_property
    def group(self) -> str:
        """Returns the group that sessions are compared by."""
        return "role" if not self.is_plain and self.dataset.sessions["role"].n_unique() > 1 else "repo"

    @cached_property
    def asked(self) -> Hashable:
        """Returns a value that changes with the operator's choices and at midnight, but not with newer data."""
        return self.range_name, self.scope, self.query.measure, self.query.until

    @cached_property
    def choices(self) -> tuple[Hashable, bool]:
        """Returns `asked`, and whether loading has ended."""
        return self.asked, self.snapshot.progress is None

    @property
    def is_small(self) -> bool:
        """Returns whether what nobody has asked for yet can be worked out in a moment."""
        return self.once_in_any_measure("turns", lambda: int(self.selection.turn_mask.sum())) <= _MOST_TURNS_UNASKED

    def nothing(self, what: str) -> str:
        for mismatch in unmatched_filters(self.dataset, replace(self.query, since=None, until=None)):
            return mismatch
        longer = "" if self.range_name == ALL_TIME else " t widens it."
        wider = " esc widens the scope." if self.scope else ""
        return f"{what} in this range ({self.range_name}).{longer}{wider}"

    def once(self, name: Hashable, work: Callable[[], T], version: object = None) -> T:
        """Keeps a result for this range, scope and measure. What changes with the clock goes in the `version`."""
        return self.results.once((name, self.query.measure), work, version)

    def once_in_any_measure(self, name: Hashable, work: Callable[[], T]) -> T:
        return self.results.once(name, work)
