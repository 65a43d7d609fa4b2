"""The Changes tab's second page: two selections side by side."""

from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.changes.sides import sides_around
from harbour_tui.analysis.compare.differences import Comparison, compare
from harbour_tui.analysis.compare.side_figures import Side
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.engine.on_request import chosen_sides, default_sides
from harbour_tui.errors import UserError
from harbour_tui.ui.dialogs.choose_comparison import Sides, SidesDialog
from harbour_tui.ui.drawing.lines import plain, wrap
from harbour_tui.ui.panes.changes.found import found
from harbour_tui.ui.panes.changes.pages import ChangesPage, turn_to
from harbour_tui.ui.panes.compare import drawing as drawn
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.pager import Pager
from harbour_tui.ui.widgets.table import Rows, Table

_ROWS_A_GROUP = 20


class Compared(NamedTuple):
    a: Side
    b: Side
    comparison: Comparison


class ComparePane(ChangesPage[Sides | Subject, Compared | UserError]):
    FIRST_FOCUS = "compared"
    TERMS = ("interval", "inputs", "outcomes", "orientation", "re-finding", "measures")
    BINDINGS: ClassVar[list[BindingType]] = [
        turn_to("handoffs"),
        Binding("e", "choose_sides", "choose sides", tooltip="Compare two periods, groups or folders, or by a marker"),
    ]

    _sides: Sides | None = None

    def compose(self) -> ComposeResult:
        yield Table("compared")
        yield Pager("figures")

    def question(self) -> Sides | Subject:
        """The change that it was opened on, until other sides are chosen."""
        return self._sides if self._sides and self.subject == EVERYTHING else self.subject

    def in_hand(self) -> Subject:
        return EVERYTHING

    @staticmethod
    def answer(view: View, question: Sides | Subject) -> Compared | UserError:
        try:
            return view.once(("compare", question), partial(_compared, view, question))
        except UserError as mistake:
            return mistake

    def show(self, view: View, answer: Compared | UserError) -> None:
        if isinstance(answer, UserError):
            self.table("compared").fill(Rows.none("e chooses other sides."), self.pages())
        else:
            headlines = answer.comparison.rows.filter("headline")
            headlines = headlines.sort(pl.col("verdict") == "too few", maintain_order=True)
            empty = "No repo and role has sessions on both sides. e chooses other sides."
            self.table("compared").fill(Rows(headlines, drawn.headline_columns(headlines), empty=empty), self.pages())
        self.on_table_moved()

    def has_nothing(self) -> bool:
        """The sides and their warnings are worth showing whatever they hold."""
        return False

    def on_table_moved(self) -> None:
        pager, answer, group = self.query_one(Pager), self.latest, self.table("compared").selected
        if isinstance(answer, UserError):
            pager.show(lambda width, height: wrap(plain(str(answer), "alert"), width))
        elif answer and self.view:
            shown = self.table("compared").shown
            groups = (
                shown.slice(shown["key"].index_of(group["key"]) or 0, self._groups_in_sight()).to_dicts()
                if group
                else []
            )
            pager.show(partial(drawn.page, *answer, groups, self.view.query.measure), drawn.title(group))

    def on_table_chosen(self) -> None:
        self.query_one(Pager).focus()

    def action_choose_sides(self) -> None:
        self.app.push_screen(SidesDialog(self._sides or Sides()), self._use)

    def _groups_in_sight(self) -> int:
        return max(1, self.app.size.height // _ROWS_A_GROUP)

    def _use(self, sides: Sides | None) -> None:
        if sides is not None:
            self._sides, self.subject = sides, EVERYTHING
            self.table("compared").restore()
            self.ask()


def _compared(view: View, asked: Sides | Subject) -> Compared:
    if isinstance(asked, Sides):
        a, b = chosen_sides(view.snapshot, view.query, *asked)
    elif asked == EVERYTHING:
        a, b = default_sides(view.snapshot, view.query)
    elif change := found(view).get(asked.key):
        a, b = sides_around(change, view.dataset, view.query)
    else:
        raise UserError("Newer sessions have moved or undone that change. esc goes back to the list.")
    return Compared(a, b, compare(a, b, view.query))
