"""Where the operator is, so that `esc` can bring them back to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from textual.message import Message

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.ui.widgets.table import TableState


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


def session_place(session: str, call: str | None = None) -> Place:
    return Place("session", Subject("session", session), {"steps": TableState(call, moved=True)} if call else {})
