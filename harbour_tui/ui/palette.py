"""What ctrl+p finds, beside the dashboard's own commands: any session or ticket that is loaded."""

from functools import partial
from typing import TYPE_CHECKING, cast

import polars as pl
from textual.command import Hit, Hits, Provider
from textual.content import Content

from harbour_tui.analysis.subjects import Subject
from harbour_tui.reports.text import safe
from harbour_tui.ui.drawing.lines import text_of
from harbour_tui.ui.drawing.names import moment, session_name
from harbour_tui.ui.drawing.session_columns import SEARCHED
from harbour_tui.ui.places import Place, session_place

if TYPE_CHECKING:
    from harbour_tui.ui.app import Dashboard

_MOST_TICKETS, _MOST_SESSIONS = 8, 30
# Scores put what holds every word above a command that merely has the same letters in order.
_TICKET_SCORE, _SESSION_SCORE = 2000, 1000


class Jumps(Provider):
    async def search(self, query: str) -> Hits:
        app = cast("Dashboard", self.app)
        if (view := app.view) is None:
            return

        def holds_all(*columns: str) -> list[pl.Expr]:
            text = pl.concat_str(columns, separator=" ", ignore_nulls=True).str.to_lowercase()
            return [text.str.contains(word, literal=True) for word in query.lower().split()]

        sessions = view.census.sessions.filter(pl.col("turns") > 0).sort("last_at", descending=True)
        tickets = sessions.filter(*holds_all("ticket"))["ticket"].drop_nulls().unique(maintain_order=True)
        for rank, ticket in enumerate(sorted(tickets, key=len)[:_MOST_TICKETS]):
            place = Place("tickets", Subject("ticket", ticket))
            yield Hit(_TICKET_SCORE - rank, Content(f"Ticket {safe(ticket)}"), partial(app.go, place))
        for rank, row in enumerate(sessions.filter(*holds_all(*SEARCHED)).head(_MOST_SESSIONS).to_dicts()):
            about = safe(f"  {row['session'][:8]} · {row['repo'] or 'no repo'} · {moment(row['started'], view.query)}")
            shown = Content.assemble(text_of(session_name(row)), (about, "dim"))
            yield Hit(_SESSION_SCORE - rank, shown, partial(app.go, session_place(row["session"])))
