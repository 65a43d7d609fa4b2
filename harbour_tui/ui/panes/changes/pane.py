"""The Changes tab's first page: what changed, when, and what it saves."""

from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import BindingType

from harbour_tui.analysis.changes.applied import AppliedResult, with_costs
from harbour_tui.analysis.changes.detection import DetectedChange
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.panes.changes.drawing import detail, headline, list_columns
from harbour_tui.ui.panes.changes.figures import change_rows, changes_by_key
from harbour_tui.ui.panes.changes.pages import ChangesPage, next_page_key
from harbour_tui.ui.panes.changes.trials import TRIAL_PREFIX, trial_detail, trial_headline, with_trials
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_NOTHING = (
    "Nobody's start-up size, model, cache or memory file has changed for five sessions or more. Your trials, and what "
    "you mark as applied on Levers, show here too. v compares any two periods or groups."
)
# The list, the selected row's key and, unless that is a trial, its change and the sessions with their costs.
ChangesAnswer = tuple[pl.DataFrame, str, tuple[DetectedChange | AppliedResult, pl.DataFrame] | None]


class ChangesPane(ChangesPage[str | None, ChangesAnswer]):
    FIRST_FOCUS = "change-list"
    TERMS = (
        ("start-up", "The tokens that a session carries before anything is said: instructions, tools, memory files."),
        ("per 1,000 turns", "What a change saves or adds per 1,000 turns of the same work, at list price."),
        ("cache", "How long the model's provider keeps a session's text, so that sending it again is cheap."),
        ("trial", "Half of your new work gets a change and half does not. Begin one with b on Levers."),
        ("piece of work", "A ticket, a branch, or a session that has neither."),
        "interval",
    )
    BINDINGS: ClassVar[list[BindingType]] = [next_page_key("compare")]

    def compose(self) -> ComposeResult:
        yield Canvas("page-answer", classes="summary")
        yield Table("change-list")
        yield Canvas("change-detail")

    def question(self) -> str | None:
        return self.table("change-list").mark.key

    @staticmethod
    def answer(view: View, question: str | None) -> ChangesAnswer:
        listed, key = with_trials(change_rows(view), view), question or ""
        if isinstance(change := changes_by_key(view).get(key), DetectedChange):
            return listed, key, (change, with_costs(view.dataset, change.sessions))
        return listed, key, (change, change.sessions) if change else None

    def show(self, view: View, answer: ChangesAnswer) -> None:
        listed, key, selected = answer
        empty = "Changes are looked for once every session has been read." if view.snapshot.progress else _NOTHING
        rows = Rows(listed, list_columns(listed, view.query), ("target", "change"), empty, summed=())
        outside = None if listed["in_range"].all() else plain(f"dimmed: outside {view.range_name}", "muted")
        self.table("change-list").fill(rows, self.page_names(), outside)
        box = self.get_widget_by_id("change-detail", Canvas)
        for row in listed.filter(key=key).to_dicts():
            if selected:
                self.get_widget_by_id("page-answer", Canvas).show(partial(headline, selected[0], row))
                hint = plain("enter compares the sessions on each side", "muted")
                box.show(partial(detail, *selected, view.query), "Before and after", hint)
            else:
                self.show_top_line(*trial_headline(row))
                box.show(partial(trial_detail, row), f"The trial {row['trial']}")

    def to_copy(self) -> str | None:
        row = self.table("change-list").selected
        return f"{row['target']}: {row['change']}" if row else None

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.row["key"].startswith(TRIAL_PREFIX):
            self.notify("A trial has one verdict, which is on the top line.")
        else:
            self.go(Place("compare", Subject("change", event.row["key"])))
