"""Each ticket's cost, what came of it, what its sessions read again, and what that cost."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.outcomes.figures import outcome_figures
from harbour_tui.analysis.rereads.matrix import read_matrix
from harbour_tui.analysis.rereads.tickets import ticket_list
from harbour_tui.analysis.steps.overlap import has_steps
from harbour_tui.errors import UserError
from harbour_tui.reports.outcomes import OutcomeTotals, outcome_totals
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import joined, plain, wrap_all
from harbour_tui.ui.drawing.names import Row, ticket_name
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.tickets.columns import OUTCOME_COLUMNS, session_columns, ticket_columns
from harbour_tui.ui.panes.tickets.headline import TicketOutcome, list_headline, outcome_of, ticket_headline
from harbour_tui.ui.panes.tickets.matrix import LEGEND_TERMS, Grid, Matrix
from harbour_tui.ui.panes.tickets.sentences import explanation
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_TERMS = (
    (
        "re-reads",
        "Reads of what an earlier session on the ticket or branch had read, or with no ticket in the same repo. "
        "They cost what their text does on each later turn. Levers also counts the turns spent finding it.",
    ),
    ("since PR opened", "What was spent after its pull request was opened, if a session opened or named that."),
)


class TicketsAnswer(NamedTuple):
    tickets: pl.DataFrame
    whole: Row  # the row `all`
    matrix: Matrix | None
    outcome: TicketOutcome | None
    outcomes: OutcomeTotals


class TicketsPane(Pane[tuple[bool, str | None], TicketsAnswer]):
    TAB = "Tickets"
    FIRST_FOCUS = "ticket-list"
    TERMS = (*_TERMS, "outcomes", *LEGEND_TERMS, "ticket")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "right,l", "session(1)", "session", key_display="←/→", tooltip="Go to the next session, or the one before"
        ),
        Binding("f", "files(False)", "files", tooltip="List the files to start this ticket's next prompt from"),
        Binding("y", "files(True)", "copy files", tooltip="Copy that list"),
        Binding("v", "steps", "steps", tooltip="Show what each step of the tickets read again"),
        Binding("left,h", "session(-1)", show=False),
    ]

    _session_column: int | None = None  # the matrix's column; None for the first that repeats the selected row

    def compose(self) -> ComposeResult:
        yield Canvas("ticket-summary", classes="summary")
        yield Table("ticket-list")
        yield Canvas("selected-ticket", classes="summary")
        yield Table("matrix", leads=False)
        yield Canvas("cell")
        yield Table("ticket-sessions")

    def enter(self, place: Place) -> None:
        if place.subject != self.subject:
            self._session_column = None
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
        nothing: tuple[pl.DataFrame, Row, OutcomeTotals] = pl.DataFrame(), {}, OutcomeTotals(None, None)
        listed, whole, overall = nothing if opened else view.once("tickets", partial(_listed, view))
        matrix = view.once(("matrix", ticket), partial(_matrix, view, ticket)) if ticket else None
        outcome = view.once_in_any_measure(("outcome", ticket), partial(outcome_of, view, ticket)) if ticket else None
        return TicketsAnswer(listed, whole, matrix, outcome, overall)

    def show(self, view: View, answer: TicketsAnswer) -> None:
        summary, matrix = self.get_widget_by_id("ticket-summary", Canvas), answer.matrix
        if self.subject.by != "ticket" and self.is_new("tickets", answer.tickets):
            listed = answer.tickets
            searched = [name for name in ("key", "title", "who", "outcome") if name in listed.columns]
            rows = Rows(listed, ticket_columns(view, listed), searched, view.nothing("No session ran"))
            self.table("ticket-list").fill(replace(rows, elsewhere=ELSEWHERE), "Tickets and branches")
            summary.show(partial(list_headline, listed, answer.whole, answer.outcomes, view.query.measure))
        selected = summary if self.subject.by == "ticket" else self.get_widget_by_id("selected-ticket", Canvas)
        if matrix:
            selected.show(partial(ticket_headline, view, matrix, answer.outcome))
        else:
            selected.clear()
        if self.subject.by == "ticket" and matrix:
            rows = Rows(matrix.session_rows, session_columns(view, matrix.session_rows), ("title", "who"))
            self.table("ticket-sessions").fill(rows, "Sessions")
        self._show_matrix()

    def has_nothing(self) -> bool:
        return self.subject.by != "ticket" and super().has_nothing()

    def selected_subject(self) -> Subject:
        if self.table("matrix").has_focus and (cell := self._cell()):
            return Subject("session", cell[0])
        return Subject("ticket", ticket) if (ticket := self.question()[1]) else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "steps":
            view = self.view
            return view is not None and view.once_in_any_measure("has steps", partial(has_steps, view.dataset))
        return action != "session" or self.subject.by == "ticket"

    def on_table_moved(self) -> None:
        if self.subject.by != "ticket":
            self.table("matrix").restore()
            return
        sessions_table = self.table("ticket-sessions")
        if sessions_table.has_focus and sessions_table.selected:
            self._session_column = sessions_table.selected["number"] - 1
        self._show_matrix()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.table.id == "ticket-list":
            place = Place("tickets", Subject("ticket", event.row["key"]))
            if self.view and self.view.query.ticket:
                self.go(place)
            else:
                self.narrow(*place.subject, place)
        elif event.table.id == "ticket-sessions":
            self.go(session_place(event.row["key"]))
        elif cell := self._cell():
            self.go(session_place(*cell))

    def on_click(self, event: events.Click) -> None:
        table = self.table("matrix")
        if table.content_region.contains_point(event.screen_offset) and self.subject.by == "ticket":
            x = event.screen_x - table.content_region.x
            if isinstance(grid := table.column_at(x), Grid):
                start = next(at for at in range(x + 1) if table.column_at(at) is grid)
                self._session_column = max(0, grid.session_at(x - start))
                self._show_matrix()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """Opens the selected ticket when the focus goes to its matrix, which under the list is only a preview."""
        if event.widget.id == "matrix" and self.subject.by != "ticket":
            self.table("ticket-list").focus()
            self.table("ticket-list").action_choose()

    def action_session(self, step: int) -> None:
        if self.latest and (matrix := self.latest.matrix):
            self._session_column = max(0, min(self._column(matrix) + step, len(matrix.sessions) - 1))
            self._show_matrix()

    def action_steps(self) -> None:
        self.go(Place("step-matrix"))

    @work
    async def action_files(self, copy: bool) -> None:
        ticket = self.question()[1]
        if not (self.view and ticket):
            return
        try:
            found = await asyncio.to_thread(self.view.loader.pointers, ticket)
        except UserError as error:
            self.notify(safe(str(error)), severity="error", markup=False)
            return
        name = safe(ticket_name(ticket, self.view))
        size = f"{counted(found.rows.height, 'file')}, {counted(found.tokens, 'token')}"
        if not found.text:
            self.notify(f"No session on {name} has read or edited a file.", markup=False)
        elif copy:
            self.app.copy_to_clipboard(found.text)
            self.notify(f"Copied the files for {name}'s next prompt: {size}.", markup=False)
        else:
            title = plain(f"Files for {name}'s next prompt · {size}", "bold")
            lines = [plain(line) for line in found.text.splitlines()]
            self.app.push_screen(TextDialog(title, partial(wrap_all, lines), found.text))

    def _column(self, matrix: Matrix) -> int:
        row = self.table("matrix").selected
        chosen = matrix.first_repeater(row) if self._session_column is None and row else self._session_column or 0
        return min(chosen, len(matrix.sessions) - 1)

    def _cell(self) -> tuple[str, str | None] | None:
        """Returns the selected cell's session and call."""
        matrix, row = self.latest and self.latest.matrix, self.table("matrix").selected
        return matrix.call_at(row, self._column(matrix)) if matrix and row else None

    def _show_matrix(self) -> None:
        table, matrix, opened = self.table("matrix"), self.latest and self.latest.matrix, self.subject.by == "ticket"
        detail, sessions_table = self.get_widget_by_id("cell", Canvas), self.table("ticket-sessions")
        table.set_class(not matrix and not opened, "-absent")
        sessions_table.set_class(not matrix, "-absent")
        detail.set_class(not matrix or matrix.things.is_empty(), "-absent")
        if not matrix or not self.view:
            table.fill(Rows.none("No session has worked on this ticket."))
            return
        empty = "Its sessions read no file or ticket."
        table.take(Rows(matrix.things, (), empty=empty, summed=("repeat_spend", "tokens")))
        row, column = table.selected, self._column(matrix) if opened else None
        selected = (row["key"], column) if row and column is not None else None
        note = plain("a column for each session", "muted") if column is None else matrix.session_words(column)
        title = joined([plain("What its sessions read", "bold"), note])
        figures, grid = matrix.columns(self.app.size.width - 4, selected)
        table.fill(replace(table.rows, columns=[*figures, grid]), title, matrix.legend)
        if column is not None and not sessions_table.has_focus:
            sessions_table.restore(replace(sessions_table.mark, key=matrix.sessions[column]["key"]))
            sessions_table.fill(sessions_table.rows, sessions_table.title_line)
        if row and column is not None:
            detail.show(partial(explanation, matrix, row, column), matrix.thing_name(row, self.app.size.width - 8))


def _listed(view: View) -> tuple[pl.DataFrame, Row, OutcomeTotals]:
    rows = ticket_list(view.selection).with_columns(who=pl.col("people").list.join(" "))
    outcomes = outcome_figures(view.selection, "ticket") if view.dataset.history.has_outcomes else None
    if outcomes is not None:
        rows = rows.join(outcomes.select("key", *OUTCOME_COLUMNS), on="key", how="left", maintain_order="left")
    return rows[:-1], rows.row(-1, named=True), outcome_totals(view.selection, outcomes)


def _matrix(view: View, ticket: str) -> Matrix | None:
    read = read_matrix(view.dataset, ticket, view.query)
    return Matrix(view, ticket, read) if read.sessions.height else None
