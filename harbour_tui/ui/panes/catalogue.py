"""Every pane by name, and the pane that each tab opens. A pane is imported when it is first wanted."""

import asyncio
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Any

from textual.widget import Widget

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
    "compare": "changes.compare:ComparePane",
    "handoffs": "changes.handoffs:HandoffsPane",
    "sessions": "sessions:SessionsPane",
}
TABS = {
    name.title(): name
    for name in ("live", "spend", "orientation", "session", "context", "tickets", "levers", "changes")
}


class Panes:
    """Makes and mounts each pane when it is first wanted, so that the first screen comes sooner."""

    def __init__(self, below: Widget, on_made: Callable[[], object]) -> None:
        self._below, self._on_made = below, on_made
        self._made: dict[str, Pane[Any, Any]] = {}
        self._mounting: dict[str, asyncio.Future[None]] = {}

    def __iter__(self) -> Iterator[Pane[Any, Any]]:
        return iter(self._made.values())

    def __getitem__(self, name: str) -> Pane[Any, Any]:
        if name not in self._made:
            self._made[name] = pane_class(name)(name)
            self._on_made()
        return self._made[name]

    async def mounted(self, name: str) -> Pane[Any, Any]:
        if not (pane := self[name]).is_attached:
            self._mounting[name] = asyncio.ensure_future(self._below.screen.mount(pane, before=self._below)())
        if name in self._mounting:
            await asyncio.shield(self._mounting[name])
        return pane


def pane_class(name: str) -> type[Pane[Any, Any]]:
    found: type[Pane[Any, Any]] = resolve_name(f"harbour_tui.ui.panes.{PANES[name]}")
    return found


def pane_named(name: str) -> str:
    """Returns the pane of this name, or the first page of the tab of this name."""
    return name if name in PANES else TABS[name.title()]
