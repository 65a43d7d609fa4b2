"""When to ring the terminal's bell."""

from collections.abc import Hashable

from harbour_tui.ui.panes.live.board import Board
from harbour_tui.ui.view import View


class Bell:
    """It rings once for a cause, and not for one that only came into sight as the files loaded or the scope changed."""

    def __init__(self) -> None:
        self._heard: set[Hashable] = set()
        self._settled_scope: Hashable = None

    def rings(self, view: View, board: Board) -> bool:
        """The causes are alerts, and questions that block a session. Replies end too often to ring for."""
        asking = ((sid, each.state.since) for sid, each in board.sessions.items() if each.state.needs_you)
        new = {*(alert.key for alert in board.alerts), *asking} - self._heard
        self._heard |= new
        before, self._settled_scope = self._settled_scope, None if view.snapshot.progress else view.scope
        return bool(new) and before == view.scope
