"""The Changes tab's second page: two selections side by side."""

from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.compare.differences import Comparison, compare
from harbour_tui.analysis.compare.sides import Side, sides_around
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.errors import UserError
from harbour_tui.ui.dialogs.choose_comparison import Sides, SidesDialog
from harbour_tui.ui.drawing.lines import plain, wrap_all
from harbour_tui.ui.panes.changes.figures import changes_by_key
from harbour_tui.ui.panes.changes.pages import ChangesPage, next_page_key
from harbour_tui.ui.panes.compare import drawing as drawn
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import Pager
from harbour_tui.ui.widgets.table import Rows, Table

_ROWS_A_GROUP = 20


class Compared(NamedTuple):
    a: Side
    b: Side
    comparison: Comparison


class ComparePane(ChangesPage[Sides | Subject, Compared | UserError]):
    FIRST_FOCUS = "compared"
    TERMS = (
        ("a and b", "The two sets of sessions. If one has a change that you are testing, make it b."),
        ("to get started", "Up to a session's first productive call."),
        ("re-reads", "The share of spend that went on orienting by reading what an earlier session on the ticket had."),
        *("interval", "orientation", "productive call", "window", "outcomes", "measures"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        next_page_key("handoffs"),
        Binding("e", "choose_sides", "choose sides", tooltip="Compare two periods, groups or folders, or by a marker"),
    ]

    _sides = Sides()

    def compose(self) -> ComposeResult:
        yield Canvas("page-answer", classes="summary")
        yield Canvas("compared-sides", classes="summary")
        yield Table("compared")
        yield Pager("figures")

    def question(self) -> Sides | Subject:
        """Returns the change that it was opened on, until other sides are chosen."""
        return self._sides if self.subject == EVERYTHING else self.subject

    def selected_subject(self) -> Subject:
        return EVERYTHING

    @staticmethod
    def answer(view: View, question: Sides | Subject) -> Compared | UserError:
        try:
            return view.once(("compare", question), partial(_compared, view, question))
        except UserError as mistake:
            return mistake

    def show(self, view: View, answer: Compared | UserError) -> None:
        sides = self.get_widget_by_id("compared-sides", Canvas)
        if isinstance(answer, UserError):
            sides.clear()
            self.table("compared").fill(Rows.none("e chooses other sides."), self.page_names())
        else:
            sides.show(partial(drawn.side_names, answer.a, answer.b))
            headlines = answer.comparison.rows.filter("headline")
            headlines = headlines.sort(pl.col("verdict") == "too few", maintain_order=True)
            empty = "No repo and role has sessions on both sides. e chooses other sides."
            self.table("compared").fill(
                Rows(headlines, drawn.headline_columns(headlines), empty=empty), self.page_names()
            )
        self.on_table_moved()

    def has_nothing(self) -> bool:
        """Returns False, since the sides and their warnings are worth showing whatever they hold."""
        return False

    def on_table_moved(self) -> None:
        pager, answer, group = self.query_one(Pager), self.latest, self.table("compared").selected
        if not (answer and self.view):
            return
        measure, shown = self.view.query.measure, self.table("compared").shown
        self.show_top_line(drawn.headline(group, measure) if group else plain("Nothing to compare", "bold"))
        if isinstance(answer, UserError):
            pager.show(partial(wrap_all, [plain(str(answer), "alert")]))
        else:
            first = shown["key"].index_of(group["key"]) if group else None
            groups = shown.slice(first or 0, max(1, self.app.size.height // _ROWS_A_GROUP)).to_dicts()
            pager.show(partial(drawn.page, answer.comparison, groups, measure), drawn.title(group))

    def on_table_chosen(self) -> None:
        self.query_one(Pager).focus()

    def action_choose_sides(self) -> None:
        self.app.push_screen(SidesDialog(self._sides), self._use)

    def _use(self, sides: Sides | None) -> None:
        if sides is not None:
            self._sides, self.subject = sides, EVERYTHING
            self.table("compared").restore()
            self.ask()


def _compared(view: View, asked: Sides | Subject) -> Compared:
    if isinstance(asked, Sides):
        a, b = view.loader.sides(view.query, *asked)
    elif change := changes_by_key(view).get(asked.key):
        a, b = sides_around(change.at, change.target, change.sessions["sid"], view.dataset, view.query)
    else:
        raise UserError("Newer sessions have moved or undone that change. esc goes back to the list.")
    return Compared(a, b, compare(a, b, view.query))
