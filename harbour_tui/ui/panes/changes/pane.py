"""The Changes tab's first page: what changed, when, and what it was worth."""

from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import BindingType

from harbour_tui.analysis.changes.moments import Moment
from harbour_tui.analysis.changes.outcomes import Outcome, with_costs
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.host.trial import Trial
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.changes import drawing as drawn
from harbour_tui.ui.panes.changes.found import found, rows
from harbour_tui.ui.panes.changes.pages import ChangesPage, turn_to
from harbour_tui.ui.panes.changes.trials import PREFIX, standings, trial_detail, with_trials
from harbour_tui.ui.panes.changes.words import sentences
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_NOTHING = (
    "No lasting change was found in anyone's start-up, model, cache or memory file. One takes five sessions before it "
    "and five after. A lever that you mark as applied also shows here. v compares any two sides."
)


class Selected(NamedTuple):
    change: Moment | Outcome
    sessions: pl.DataFrame  # with their costs


class SelectedTrial(NamedTuple):
    trial: Trial
    row: Row


Answer = tuple[pl.DataFrame, Selected | SelectedTrial | None]


class ChangesPane(ChangesPage[str | None, Answer]):
    FIRST_FOCUS = "moments"
    TERMS = (
        ("start-up", "The tokens that a session carries before anything is said: instructions, tools, memory files."),
        ("saves", "What a change saves in 1,000 turns of the same work, at list price. A loss is negative."),
        ("✓", "A lever that you marked as applied, with what was predicted beside what happened."),
        ("trial", "Half of new work gets a change. It shows how many of its planned pieces of work have begun."),
        "interval",
    )
    BINDINGS: ClassVar[list[BindingType]] = [turn_to("compare")]

    def compose(self) -> ComposeResult:
        yield Table("moments")
        yield Canvas("moment")

    def question(self) -> str | None:
        return self.table("moments").mark.key

    @staticmethod
    def answer(view: View, question: str | None) -> Answer:
        change, listed = found(view).get(question or ""), rows(view)
        if (trials := standings(view)) is not None:
            listed = with_trials(listed, trials)
            for row in trials.filter(PREFIX + pl.col("key") == (question or "")).to_dicts():
                return listed, SelectedTrial(next(each for each in view.dataset.trials if each.name == row["key"]), row)
        if isinstance(change, Moment):
            return listed, Selected(change, with_costs(view.dataset, change.sessions))
        return listed, Selected(change, change.sessions) if change else None

    def show(self, view: View, answer: Answer) -> None:
        listed, selected = answer
        empty = "Changes are looked for once every session has been read." if view.snapshot.progress else _NOTHING
        outside = f" · dimmed: outside {view.range_name}" * (not listed["in_range"].all())
        self.table("moments").fill(
            Rows(listed, drawn.list_columns(listed, view.query), ("target", "change"), empty, summed=()),
            self.pages(),
            plain(f"list price{outside}", "muted") * bool(listed.height),
        )
        if isinstance(selected, SelectedTrial):
            detail = partial(trial_detail, *selected)
            self.get_widget_by_id("moment", Canvas).show(detail, f"trial · {selected.trial.name}")
        elif selected:
            row = listed.filter(key=selected.change.key).row(0, named=True)
            words = sentences(selected.change, row["saving"], view.query)
            self.get_widget_by_id("moment", Canvas).show(
                partial(drawn.detail, words, *selected, view.query),
                f"{row['target']} · {row['change']}",
                [
                    ("enter", "accent"),
                    *plain(" compares whole sessions before and after, whose work differs too", "muted"),
                ],
            )

    def to_copy(self) -> str | None:
        row = self.table("moments").selected
        return f"{row['target']}: {row['change']}" if row else None

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.row["key"].startswith(PREFIX):
            self.notify("A trial has one verdict, which is below.")
        else:
            self.go(Place("compare", Subject("change", event.row["key"])))
