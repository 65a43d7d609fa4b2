"""The palette: type a few words to reach any session, ticket or pane."""

from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.columns import Column
from harbour_tui.ui.drawing.lines import Line, plain
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.drawing.session_columns import SEARCHED, short_names
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.panes.catalogue import TABS
from harbour_tui.ui.panes.changes.pages import PAGES
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.field import Field
from harbour_tui.ui.widgets.table import Rows, Table


class JumpDialog(Dialog[Place]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+p", "dismiss"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]

    def __init__(self, view: View) -> None:
        super().__init__()
        self._query, self._places, self._found = view.query, _places(view), Table("found")
        self._found.can_focus = False

    def compose(self) -> ComposeResult:
        words = Field(placeholder="A title, ticket, role, repo or session id", id="words")
        words.cursor_blink, words.border_title = False, "Jump to"
        yield Vertical(words, self._found, id="jump")

    def on_mount(self) -> None:
        session_name = short_names(self._places)
        shorten = drop_shared_start(self._places.filter(kind="ticket")["title"].to_list())

        def name(row: Row, cells: int) -> Line:
            return session_name(row, cells) if row["kind"] == "session" else plain(shorten(row["title"], cells))

        columns = [
            Column("", lambda row, _: plain(row["kind"], "muted"), 7),
            Column("", name, 44, 400),
            Column("", lambda row, _: plain(row["repo"] or "", "muted"), 12, 20, spare=2),
            Column("", lambda row, _: plain((row["session"] or "")[:8], "muted"), 8, spare=1),
            Column("", self._when, 12, right=True),
        ]
        rows = Rows(self._places, columns, ("kind", *SEARCHED), header=False)
        self._found.fill(rows, footer=plain("enter go · esc back", "muted"))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._found.restore()
        self._found.set_filter(event.value)

    def on_input_submitted(self) -> None:
        self._found.action_choose()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        kind, name = event.row["kind"], event.row["key"]
        ticket = Place("tickets", Subject("ticket", name))
        self.dismiss(session_place(name) if kind == "session" else ticket if kind == "ticket" else Place(name))

    def action_move(self, rows: int) -> None:
        self._found.action_move(rows)

    def _when(self, row: Row, cells: int) -> Line:
        return plain(moment(row["last_at"], self._query), "muted") if row["last_at"] else []


def _places(view: View) -> pl.DataFrame:
    """Returns tickets and sessions, latest first and each ticket above its latest session, and then the panes."""
    sessions = view.dataset.sessions.filter(pl.col("turns") > 0).select(*SEARCHED, "session", "fleet", "last_at")
    sessions = sessions.sort("last_at").unique("session", keep="last", maintain_order=True)  # the store keeps copies
    tickets = sessions.drop_nulls("ticket").group_by(key="ticket").agg(pl.col("last_at").max())
    panes = list(({name: tab for tab, name in TABS.items()} | PAGES).items())
    parts = [
        tickets.with_columns(kind=pl.lit("ticket"), title=pl.col("key").replace(view.ticket_names)).sort("title"),
        sessions.with_columns(kind=pl.lit("session"), key="session"),
        pl.DataFrame(panes, ["key", "title"], orient="row").with_columns(kind=pl.lit("pane")),
    ]
    places = pl.concat(parts, how="diagonal")
    return places.sort("last_at", descending=True, nulls_last=True, maintain_order=True)
