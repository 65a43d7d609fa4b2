"""Each ticket's cost, what came of it, what its sessions read again, and what that cost."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.outcomes.figures import outcome_figures
from harbour_tui.analysis.rereads.listing import ticket_list
from harbour_tui.analysis.rereads.matrix import read_matrix
from harbour_tui.analysis.steps.overlap import has_steps
from harbour_tui.engine.on_request import ticket_pointers
from harbour_tui.errors import UserError
from harbour_tui.reports.bought import Bought, bought
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, joined, plain, width_of, wrap
from harbour_tui.ui.drawing.names import Row, ticket_name
from harbour_tui.ui.drawing.outcomes import telling_note
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.tickets.drawing import list_summary, ticket_columns, ticket_summary
from harbour_tui.ui.panes.tickets.life import Life, life_lines, life_of
from harbour_tui.ui.panes.tickets.matrix import LEGEND_TERMS, Grid, Matrix
from harbour_tui.ui.panes.tickets.sentences import explanation
from harbour_tui.ui.panes.tickets.sessions import session_columns, session_key
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_TERMS = (
    ("lines", "The lines that it added to the main branch, less the shortest. A change's size."),
    ("after PR", "Spend after its pull request was opened. It is known only if a session opened or named that."),
    (
        "re-read",
        "A read of something that an earlier session on the ticket or branch had read, in any phase or subagent. "
        "With no ticket, it is of lines that such a session in the same repo had read.",
    ),
    ("re-read $", "What their results cost to carry: written to the cache once, then read by each later turn."),
    ("repeat rate", "The share of a ticket's reads that are re-reads."),
    ("tokens again", "The size of what was re-read, estimated from its bytes."),
)


class TicketsAnswer(NamedTuple):
    tickets: pl.DataFrame
    whole: Row  # the row `all`
    matrix: Matrix | None
    life: Life | None
    bought: Bought


class TicketsPane(Pane[tuple[bool, str | None], TicketsAnswer]):
    TAB = "Tickets"
    FIRST_FOCUS = "ticket-list"
    TERMS = ("outcomes", *_TERMS, *LEGEND_TERMS, "re-finding", "pointers", "ticket", "range totals")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy_pointers", "copy pointers", tooltip="Copy the file list for this ticket's next prompt"),
        Binding("f", "show_pointers", "files", tooltip="Show that list"),
        Binding("v", "steps", "steps", tooltip="What each step of the tickets read again"),
        Binding("right,l", "reader(1)", "session", key_display="←/→", tooltip="The next session, or the one before"),
        Binding("left,h", "reader(-1)", show=False),
    ]

    _reader: int | None = None  # the matrix's column; None for the first that repeats the selected row

    def compose(self) -> ComposeResult:
        yield Canvas("ticket-summary", classes="summary")
        yield Table("ticket-list")
        yield Canvas("ticket-life", classes="summary")
        yield Table("matrix", leads=False)
        yield Canvas("session-key", classes="summary")
        yield Canvas("cell")
        yield Table("readers")

    def enter(self, place: Place) -> None:
        if place.subject != self.subject:
            self._reader = None
        super().enter(place)
        self.set_class(place.subject.by == "ticket", "-one")

    def first_focus(self) -> str:
        return "matrix" if self.subject.by == "ticket" else self.FIRST_FOCUS

    def question(self) -> tuple[bool, str | None]:
        opened = self.subject.by == "ticket"
        return opened, self.subject.key if opened else self.table("ticket-list").mark.key

    @staticmethod
    def answer(view: View, question: tuple[bool, str | None]) -> TicketsAnswer:
        opened, ticket = question
        nothing: tuple[pl.DataFrame, Row, Bought] = pl.DataFrame(), {}, Bought(None, None)
        listed, whole, in_all = nothing if opened else view.once("tickets", partial(_listed, view))
        matrix = view.once(("matrix", ticket), partial(_matrix, view, ticket)) if ticket else None
        life = view.once_in_any_measure(("life", ticket), partial(life_of, view, ticket)) if ticket else None
        return TicketsAnswer(listed, whole, matrix, life, in_all)

    def show(self, view: View, answer: TicketsAnswer) -> None:
        summary, matrix = self.get_widget_by_id("ticket-summary", Canvas), answer.matrix
        if self.subject.by != "ticket" and self.is_new("tickets", answer.tickets):
            listed = answer.tickets
            searched = [name for name in ("key", "title", "who", "outcome") if name in listed.columns]
            rows = Rows(listed, ticket_columns(view, listed), searched, view.nothing("No session ran"))
            note = plain(words, "muted") if (words := telling_note(answer.bought)) else None
            self.table("ticket-list").fill(replace(rows, elsewhere=ELSEWHERE), "Tickets", note)
            summary.show(partial(list_summary, view, listed, answer.whole, answer.bought))
        elif self.subject.by == "ticket" and matrix:
            summary.show(partial(ticket_summary, view, matrix.ticket, matrix.read, matrix.is_wider))
            sessions = matrix.session_rows
            self.table("readers").fill(Rows(sessions, session_columns(view, sessions), ("title", "who")), "Sessions")
        life = self.get_widget_by_id("ticket-life", Canvas)
        life.set_class(not answer.life, "-absent")
        if answer.life:
            life.show(partial(life_lines, answer.life, view.query))
        self._show_matrix()

    def has_nothing(self) -> bool:
        return self.subject.by != "ticket" and super().has_nothing()

    def in_hand(self) -> Subject:
        if self.table("matrix").has_focus and (cell := self._cell()):
            return Subject("session", cell[0])
        return Subject("ticket", ticket) if (ticket := self.question()[1]) else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "steps":
            return self.view is not None and self.view.once_in_any_measure(
                "has steps", partial(has_steps, self.view.dataset)
            )
        return action != "reader" or self.subject.by == "ticket"

    def on_table_moved(self) -> None:
        if self.subject.by != "ticket":
            self.table("matrix").restore()
            return
        readers = self.table("readers")
        if readers.has_focus and readers.selected:
            self._reader = readers.selected["number"] - 1
        self._show_matrix()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.table.id == "ticket-list":
            place = Place("tickets", Subject("ticket", event.row["key"]))
            if self.view and self.view.query.ticket:
                self.go(place)
            else:
                self.narrow(*place.subject, place)
        elif event.table.id == "readers":
            self.go(session_place(event.row["key"]))
        elif cell := self._cell():
            self.go(session_place(*cell))

    def on_click(self, event: events.Click) -> None:
        table = self.table("matrix")
        if table.content_region.contains_point(event.screen_offset) and self.subject.by == "ticket":
            x = event.screen_x - table.content_region.x
            if isinstance(grid := table.column_at(x), Grid):
                start = next(at for at in range(x + 1) if table.column_at(at) is grid)
                self._reader = max(0, grid.session_at(x - start))
                self._show_matrix()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """The matrix under the list is a preview: going to it opens its ticket."""
        if event.widget.id == "matrix" and self.subject.by != "ticket":
            self.table("ticket-list").focus()
            self.table("ticket-list").action_choose()

    def action_reader(self, step: int) -> None:
        if self.latest and (matrix := self.latest.matrix):
            self._reader = max(0, min(self._column(matrix) + step, len(matrix.sessions) - 1))
            self._show_matrix()

    def action_steps(self) -> None:
        self.go(Place("step-matrix"))

    def action_copy_pointers(self) -> None:
        self.run_worker(self._pointers(copy=True))

    def action_show_pointers(self) -> None:
        self.run_worker(self._pointers(copy=False))

    async def _pointers(self, copy: bool) -> None:
        ticket = self.question()[1]
        if not (self.view and ticket):
            return
        try:
            found = await asyncio.to_thread(ticket_pointers, self.view.snapshot, ticket)
        except UserError as error:
            self.notify(safe(str(error)), severity="error", markup=False)
            return
        name = safe(ticket_name(ticket, self.view))
        size = f"{counted(found.rows.height, 'file')}, {counted(found.tokens, 'token')}"
        if not found.text:
            self.notify(f"No session on {name} has read or edited a file.", markup=False)
        elif copy:
            self.app.copy_to_clipboard(found.text)
            self.notify(f"Copied the pointers for {name}: {size}.", markup=False)
        else:
            title = plain(f"Pointers for {name} · {size}", "bold")
            self.app.push_screen(TextDialog(title, partial(_wrapped, found.text), found.text))

    def _column(self, matrix: Matrix) -> int:
        row = self.table("matrix").selected
        chosen = matrix.first_repeater(row) if self._reader is None and row else self._reader or 0
        return min(chosen, len(matrix.sessions) - 1)

    def _cell(self) -> tuple[str, str | None] | None:
        """The selected cell's session and call."""
        matrix, row = self.latest and self.latest.matrix, self.table("matrix").selected
        return matrix.call_at(row, self._column(matrix)) if matrix and row else None

    def _show_matrix(self) -> None:
        table, matrix, opened = self.table("matrix"), self.latest and self.latest.matrix, self.subject.by == "ticket"
        detail, key = (self.get_widget_by_id(name, Canvas) for name in ("cell", "session-key"))
        for widget in (table, key, self.table("readers")):
            widget.set_class(not matrix and not (opened and widget is table), "-absent")
        detail.set_class(not matrix or matrix.things.is_empty(), "-absent")
        if not matrix or not self.view:
            table.fill(Rows.none("No session has worked on this ticket."))
            self.get_widget_by_id("ticket-summary", Canvas).set_class(opened, "-absent")
            return
        self.get_widget_by_id("ticket-summary", Canvas).remove_class("-absent")
        empty = "Its sessions read no file or ticket."
        table.take(Rows(matrix.things, (), empty=empty, summed=("repeat_spend", "tokens")))
        row, column = table.selected, self._column(matrix) if opened else None
        selected = (row["key"], column) if row and column is not None else None
        name = plain(ticket_name(matrix.ticket, self.view), "bold")
        wider = plain("whole ticket", "muted") * matrix.is_wider
        title = plain("Reads by session", "bold") if opened else joined([name, wider, plain("reads by session")])
        figures, grid = matrix.columns(self.app.size.width - 4, selected)
        table.fill(replace(table.rows, columns=[*figures, grid]), title, matrix.legend)
        key.show(partial(session_key, self.view, matrix.sessions, grid.in_sight, column if selected else None))
        readers = self.table("readers")
        if column is not None and not readers.has_focus:
            readers.restore(replace(readers.mark, key=matrix.sessions[column]["key"]))
            readers.fill(readers.rows, readers.title_line)
        if row:
            lead = plain("Most expensive re-read: ", "muted") * (not opened and row["repeats"] > 0)
            path = matrix.thing_name(row, self.app.size.width - 8 - width_of(lead))
            detail.show(partial(explanation, matrix, row, column), lead + path)
        else:
            detail.show(lambda width, height: [])


def _wrapped(text: str, width: int, height: int) -> list[Line]:
    return [line for paragraph in text.splitlines() for line in wrap(plain(paragraph), width)]


def _listed(view: View) -> tuple[pl.DataFrame, Row, Bought]:
    rows = ticket_list(view.selection).with_columns(who=pl.col("people").list.join(" "))
    outcomes = outcome_figures(view.selection, "ticket") if view.dataset.history.has_outcomes else None
    if outcomes is not None:
        shown = outcomes["key", "outcome", "lines_landed", "after_pr_cost"]
        rows = rows.join(shown, on="key", how="left", maintain_order="left")
    return rows[:-1], rows.row(-1, named=True), bought(view.selection, outcomes)


def _matrix(view: View, ticket: str) -> Matrix | None:
    read = read_matrix(view.dataset, ticket, view.query)
    return Matrix(view, ticket, read) if read.sessions.height else None
