"""The Spend pane: where the money went, by any group, narrowed a step at a time down to a session."""

from datetime import datetime
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.core.turn_labels import ACTIVITY_WORDS
from harbour_tui.analysis.spend.periods import period_before
from harbour_tui.settings.query import PERIODS
from harbour_tui.ui.drawing.lines import plain, text_of
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.spend import details, headline, rows
from harbour_tui.ui.panes.spend.figures import SpendAnswer, SpendQuestion, spend_answer
from harbour_tui.ui.panes.spend.groups import GROUPS, group_name
from harbour_tui.ui.panes.spend.picker import GroupPicker
from harbour_tui.ui.places import session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_CELLS_A_LIST = 38
_MOST_LISTS = 4
_ROWS_OF_A_SHORT_LIST = 7  # on a short screen, a longer one takes the room of the box below
_SEARCHED = ("key", "title", "person")


class SpendPane(Pane[SpendQuestion, SpendAnswer]):
    TAB = "Spend"
    FIRST_FOCUS = "spenders"
    TERMS = (
        "outcomes",
        ("vs before", "The change from the same part of the day, week or month before, or else as long a time."),
        (
            "why",
            "The change, split over sessions, their length, text per request, new text and price. The parts add up.",
        ),
        ("heading for", "This month so far, and the rest of it at the pace of the last seven days. An estimate."),
        *(([fill(name), (f" {name}", "bold")], f"Turns spent {words}.") for name, words in ACTIVITY_WORDS.items()),
        ("command", "A turn's whole cost, split evenly over its calls."),
        "window",
        "measures",
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "pick_group", "group", tooltip="Split the spend by outcome, person, ticket, activity and more"),
        Binding("right,l", "turn_group(1)", show=False, tooltip="The next group, or the one before"),
        Binding("left,h", "turn_group(-1)", show=False, tooltip="The next group, or the one before"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._picked: dict[tuple[Subject, ...], str] = {}  # by scope, so that `esc` comes back to the same group
        self._shown_scope: tuple[Subject, ...] = ()

    def compose(self) -> ComposeResult:
        yield Canvas("spend-why")
        yield Table("spenders")
        yield Canvas("spend-parts")
        yield Canvas("spend-over-time")

    def looks_back_to(self, view: View) -> datetime | None:
        usual, before = super().looks_back_to(view), period_before(view.query)
        return min(usual, before.since) if usual and before and before.since else usual

    def question(self) -> SpendQuestion:
        by = self._picked.get(self.view.scope) if self.view else None
        lists = min(_MOST_LISTS, max(1, (self.app.size.width - 4) // _CELLS_A_LIST))
        return SpendQuestion(by, self.table("spenders").mark.key, lists, self._is_tall)

    answer = staticmethod(spend_answer)

    def show(self, view: View, answer: SpendAnswer) -> None:
        by, found, room = answer.subject.by, answer.rows, self.app.size.width - 6
        table, self._shown_scope = self.table("spenders"), view.scope
        if self.is_new("rows", found):
            searched = [name for name in _SEARCHED if name in found.columns]
            listed = Rows(
                found, rows.columns(view, by, found), searched, view.nothing("Nothing was spent"), elsewhere=ELSEWHERE
            )
            table.fill(listed, rows.group_strip(by, room), rows.legend(found, room - 16))
            self.set_class(found.height > _ROWS_OF_A_SHORT_LIST and not self._is_tall, "-long")
        if not found.height:
            return
        if self.is_new("overview", answer.overview):
            self._box("why").show(
                partial(headline.why, view, answer.overview, self._is_tall),
                headline.title(view, found.row(-1, named=True)),
                headline.month_ahead(view, answer.overview),
            )
        if answer.over_time and self.is_new("chart", answer.over_time):
            split = by not in PERIODS
            self._box("over-time").show(
                partial(details.chart, view, answer.over_time, details.paints(by, found) if split else {}),
                f"Each {details.STEP_NAMES[answer.over_time.every]}" + f", by {group_name(by)}" * split,
                details.chart_legend(view, by, found, room) if split else None,
            )
        if self.is_new("parts", answer.parts):
            name = rows.key_name(by, found.filter(key=answer.subject.key).row(0, named=True), view)
            then = "opens the session" if by == "session" else "narrows every pane to it"
            self._box("parts").show(
                partial(details.side_by_side, view, answer.parts),
                plain(" ".join(text_of(name[:1] if by == "outcome" else name).split()), "bold"),
                plain(f"enter {then}", "muted") if answer.subject.key != ALL else None,
            )

    def is_ready_for_keys(self) -> bool:
        if not (self.view and self.latest):
            return False
        return self._shown_scope == self.view.scope and self.question().by in (None, self.latest.subject.by)

    def in_hand(self) -> Subject:
        row = self.table("spenders").selected
        return Subject(self.latest.subject.by, row["key"]) if self.latest and row and row["key"] != ALL else EVERYTHING

    def on_table_chosen(self) -> None:
        by, key = self.in_hand()
        if by == "session":
            self.go(session_place(key))
        elif self.view and Subject(by, key) in self.view.scope:
            self._group_by("session")
        else:
            self.narrow(by, key)

    def action_pick_group(self) -> None:
        if self.latest:
            self.app.push_screen(GroupPicker(self.latest.subject.by, self._neighbour(1)), self._group_by)

    def action_turn_group(self, steps: int) -> None:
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
            self._picked[self.view.scope] = by
            self.table("spenders").restore()
            self.ask()
