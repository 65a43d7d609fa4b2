"""The change that would have saved a session most, which is looked for once the rest is shown."""

import asyncio
from collections.abc import Hashable

from harbour_tui.text.numbers import dollars
from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.panes.levers.figures import plan_of
from harbour_tui.ui.view import View


class SavingSearch:
    """Holds the line for one session and scope. It is slow to find, so a new call or range does not renew it."""

    def __init__(self) -> None:
        self.line: Line = []
        self._wanted: Hashable = None
        self._lock = asyncio.Lock()  # or keys pressed in a row would each start a plan of their own

    def needs_running(self, view: View, session: str) -> bool:
        """Forgets the line of any other session or scope, and returns whether this one's must now be looked for."""
        is_loaded = view.snapshot.progress is None
        if self._wanted == (wanted := (session, view.scope, is_loaded)):
            return False
        self._wanted, self.line = wanted, []
        return is_loaded

    async def run(self, view: View, sid: int) -> None:
        """Finds the line in a thread, unless another session is wanted meanwhile."""
        wanted = self._wanted
        async with self._lock:
            line = await asyncio.to_thread(_saving_line, view, sid) if self._wanted == wanted else []
        if self._wanted == wanted:
            self.line = line


def _saving_line(view: View, sid: int) -> Line:
    if not (view.is_small and (best := plan_of(view).finding_for(sid))):
        return []
    finding, cost = best
    return joined([plain(f"{dollars(cost)} here", "down") if cost else None, plain(finding.title)])
