"""How far back a pane looks, so that older sessions can stay in the store until one does."""

from datetime import datetime

import polars as pl

from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.levers.startup import LATELY
from harbour_tui.analysis.spend.movement import period_before
from harbour_tui.ui.view import View


def looks_back_to(view: View, tab: str | None, subject: Subject) -> datetime | None:
    """None for all time. Recent sessions, and whole tickets, are always loaded."""
    query = view.query
    if query.since is None or tab == "Changes":
        return None
    moments = [query.since - LATELY]  # for the levers' peers, and orientation's trend
    if tab == "Spend" and (before := period_before(query)) and before.since:
        moments.append(before.since)
    for by, key in (subject, *view.scope):
        if by in ("session", "ticket"):
            moments += view.dataset.sessions.filter(pl.col(by) == key)["last_at"].top_k(1).to_list()
    return min(moments)
