"""What a pane looks at, so that older sessions can stay in the store until one does."""

from datetime import datetime

import polars as pl

from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.levers.startup import LATELY
from harbour_tui.analysis.spend.movement import period_before
from harbour_tui.engine.inputs import ALL_HISTORY, Span
from harbour_tui.ui.view import View


def looked_at(view: View, tab: str | None, subject: Subject) -> Span:
    """Recent sessions, and the whole of their tickets, are always loaded."""
    query = view.query
    if query.since is None or tab == "Changes":
        return ALL_HISTORY
    since = query.since - LATELY  # for the levers' peers, and orientation's trend
    if tab == "Spend" and (before := period_before(query)) and before.since:
        since = min(since, before.since)
    moments: list[datetime] = []
    for by, key in (subject, *view.scope):
        if by in ("session", "ticket"):
            moments += view.dataset.sessions.filter(pl.col(by) == key)["last_at"].top_k(1).to_list()
    return Span(since, None, moments=frozenset(at for at in moments if at < since))
