"""The Spend pane, which shows where the money went and narrows a step at a time down to a session."""

from datetime import datetime
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.spend.periods import period_before
from harbour_tui.ui.drawing.lines import joined, plain, text_of
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.spend import drawing, headline
from harbour_tui.ui.panes.spend.figures import SpendAnswer, SpendQuestion, spend_answer
from harbour_tui.ui.panes.spend.groups import GROUPS, GroupPicker, group_name
from harbour_tui.ui.places import session_place
from harbour_tui.ui.ranges import days_in_words
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_CELLS_PER_LIST = 38
_MOST_LISTS = 4
_ROWS_THAT_FILL_A_SHORT_SCREEN = 15
_SEARCHED = ("key", "title", "person")


class SpendPane(Pane[SpendQuestion, SpendAnswer]):
    TAB = "Spend"
    FIRST_FOCUS = "spend-rows"
    TERMS = (
        "outcomes",
        ("vs before", "The change from the same part of the day, week or month before, or else as long a time."),
        ("why", "The change, split over sessions, their length, text per request, cache use and price. It adds up."),
        ("heading for", "This month so far, and the rest of it at the pace of the last seven days. An estimate."),
        ("command", "A turn's whole cost is split evenly over the commands that it ran."),
        "measures",
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "pick_group", "group", tooltip="Split the spend by outcome, person, ticket, activity and more"),
        Binding("v", "other_view", "breakdown", tooltip="Swap between the chart and the selected row's breakdown"),
        Binding("right,l", "step_group(1)", show=False, tooltip="The next group, or the one before"),
        Binding("left,h", "step_group(-1)", show=False, tooltip="The next group, or the one before"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._picked_groups: dict[tuple[Subject, ...], str] = {}  # by scope, so that `esc` comes back to the same group
        self._shown_scope: tuple[Subject, ...] = ()

    def compose(self) -> ComposeResult:
        yield Canvas("spend-headline", classes="summary")
        yield Table("spend-rows")
        yield Canvas("spend-parts")
        yield Canvas("spend-over-time")

    def looks_back_to(self, view: View) -> datetime | None:
        usual, before = super().looks_back_to(view), period_before(view.query)
        return min(usual, before.since) if usual and before and before.since else usual

    def question(self) -> SpendQuestion:
        by = self._picked_groups.get(self.view.scope) if self.view else None
        wants_breakdown = self.has_class("-breakdown")
        room = min(_MOST_LISTS, max(1, (self.app.size.width - 4) // _CELLS_PER_LIST))
        lists, has_chart = room if self._is_tall or wants_breakdown else 0, self._is_tall or not wants_breakdown
        return SpendQuestion(by, self.table("spend-rows").mark.key, lists, has_chart)

    answer = staticmethod(spend_answer)

    def show(self, view: View, answer: SpendAnswer) -> None:
        by, rows, legend = answer.subject.by, answer.rows, answer.legend
        table, self._shown_scope = self.table("spend-rows"), view.scope
        if self.is_new("rows", rows):
            searched = [name for name in _SEARCHED if name in rows.columns]
            columns, empty = drawing.table_columns(view, by, rows, legend), view.nothing("Nothing was spent")
            listed, days = Rows(rows, columns, searched, empty, elsewhere=ELSEWHERE), days_in_words(view.query)
            title = joined([plain(f"By {group_name(by)}", "bold"), plain(days, "muted") if days else None])
            table.fill(listed, title, headline.month_forecast(view, answer.overview))
            self.set_class(rows.height >= _ROWS_THAT_FILL_A_SHORT_SCREEN, "-long")
        if not rows.height:
            return
        if self.is_new("overview", answer.overview):
            total = rows.row(-1, named=True)
            self._box("headline").show(partial(headline.headline, view, total, answer.overview, self._is_tall))
        if answer.over_time and self.is_new("chart", answer.over_time):
            self._box("over-time").show(
                partial(drawing.spend_chart, view, answer.over_time, legend),
                f"Each {drawing.STEP_NAMES[answer.over_time.every]}",
                drawing.legend_line(view, by, rows, legend, self.app.size.width - 6) if legend else None,
            )
        if answer.parts and self.is_new("parts", answer.parts):
            name = drawing.row_name(view, by, rows.filter(key=answer.subject.key).row(0, named=True))
            self._box("parts").show(partial(drawing.breakdown_lists, view, answer.parts), text_of(name))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "other_view" or not self._is_tall

    def action_other_view(self) -> None:
        self.toggle_class("-breakdown")
        self.ask()

    def is_ready_for_keys(self) -> bool:
        if not (self.view and self.latest):
            return False
        return self._shown_scope == self.view.scope and self.question().by in (None, self.latest.subject.by)

    def selected_subject(self) -> Subject:
        row = self.table("spend-rows").selected
        return Subject(self.latest.subject.by, row["key"]) if self.latest and row and row["key"] != ALL else EVERYTHING

    def on_table_chosen(self) -> None:
        by, key = self.selected_subject()
        if by == "session":
            self.go(session_place(key))
        elif self.view and Subject(by, key) in self.view.scope:
            self._group_by("session")
        else:
            self.narrow(by, key)

    def action_pick_group(self) -> None:
        if self.latest:
            self.app.push_screen(GroupPicker(self.latest.subject.by, self._neighbour(1)), self._group_by)

    def action_step_group(self, steps: int) -> None:
        if self.latest:
            self._group_by(self._neighbour(steps))

    @property
    def _is_tall(self) -> bool:
        return self.screen.has_class("-tall")

    def _box(self, name: str) -> Canvas:
        return self.get_widget_by_id(f"spend-{name}", Canvas)

    def _neighbour(self, steps: int) -> str:
        groups = list(GROUPS)
        present = self.question().by or (self.latest.subject.by if self.latest else groups[0])
        return groups[(groups.index(present) + steps) % len(groups)]

    def _group_by(self, by: str | None) -> None:
        if by and self.view:
            self._picked_groups[self.view.scope] = by
            self.table("spend-rows").restore()
            self.ask()
