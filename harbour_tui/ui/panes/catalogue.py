"""Every pane by name, and the pane that each tab opens. A pane is imported when it is first wanted."""

from pkgutil import resolve_name
from typing import Any

from harbour_tui.ui.panes.pane import Pane

PANES = {
    "live": "live.pane:LivePane",
    "spend": "spend.pane:SpendPane",
    "orientation": "orientation.pane:OrientationPane",
    "session": "session.pane:SessionPane",
    "context": "context.pane:ContextPane",
    "tickets": "tickets.pane:TicketsPane",
    "step-matrix": "tickets.steps:StepsPane",
    "levers": "levers.pane:LeversPane",
    "changes": "changes.pane:ChangesPane",
    "compare": "compare.pane:ComparePane",
    "handoffs": "handoffs.pane:HandoffsPane",
    "sessions": "sessions:SessionsPane",
}
TABS = {
    name.title(): name
    for name in ("live", "spend", "orientation", "session", "context", "tickets", "levers", "changes")
}


def pane_class(name: str) -> type[Pane[Any, Any]]:
    found: type[Pane[Any, Any]] = resolve_name(f"harbour_tui.ui.panes.{PANES[name]}")
    return found


def pane_named(name: str) -> str:
    """A tab's name stands for its first page."""
    return name if name in PANES else TABS[name.title()]
