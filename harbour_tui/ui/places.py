"""Where the operator is and has been, so that `esc` can bring them back."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from textual.message import Message

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.ui.widgets.table import TableState

_PLACES_KEPT = 100


@dataclass(frozen=True)
class Place:
    """Names somewhere to go in the dashboard: a pane and its subject."""

    pane: str
    subject: Subject = EVERYTHING
    marks: Mapping[str, TableState] = field(default_factory=dict)  # by table
    focus: str | None = None


@dataclass
class PlaceChosen(Message):
    place: Place


@dataclass
class Narrowed(Message):
    """Adds a step to the scope of every pane, and opens a place within it."""

    step: Subject
    place: Place


@dataclass
class MarksChanged(Message):
    """Says that a finding was marked or unmarked, or that its trial began. Changes will next open on that row."""

    row: str


def session_place(session: str, call: str | None = None) -> Place:
    return Place("session", Subject("session", session), {"steps": TableState(call, moved=True)} if call else {})


class Departure(NamedTuple):
    """Records a place that the operator left, for `esc` to come back to."""

    place: Place
    tab: str
    scope: tuple[Subject, ...]
    by_tab: bool = False


class PlaceHistory:
    def __init__(self) -> None:
        self._left: deque[Departure] = deque(maxlen=_PLACES_KEPT)

    def __bool__(self) -> bool:
        return bool(self._left)

    def add(self, departure: Departure) -> None:
        self._left.append(departure)

    def pop(self) -> Departure:
        return self._left.pop()

    def should_widen(self, scope: tuple[Subject, ...]) -> bool:
        """Returns whether `esc` takes a step off the scope, and does not go back to the last place."""
        has_narrowed = any(left.scope != scope for left in self._left)  # here, and not only on the command line
        return bool(scope) and (not self._left or (self._left[-1].by_tab and has_narrowed))

    def pop_out_of(self, scope: tuple[Subject, ...]) -> Departure | None:
        """Goes back to the last place in another scope, if there was one."""
        while self._left:
            if (left := self._left.pop()).scope != scope:
                return left
        return None

    def drop_narrower_than(self, scope: tuple[Subject, ...]) -> None:
        while self._left and len(self._left[-1].scope) > len(scope):
            self._left.pop()
