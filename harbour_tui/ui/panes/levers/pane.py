"""The Levers pane: tick findings for their true total, and mark those that have been applied."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.levers.plan import applied_row
from harbour_tui.analysis.replay.changes import EQUAL_WORK
from harbour_tui.frames.applied import marks_made_by
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.lines import joined, plain
from harbour_tui.ui.drawing.session_columns import SEARCHED, past_columns
from harbour_tui.ui.panes.levers.figures import Figures, Question, figures
from harbour_tui.ui.panes.levers.listing import TICKABLE, columns, head, with_marks
from harbour_tui.ui.panes.levers.steps import as_text, steps
from harbour_tui.ui.panes.levers.trial import offer_trial
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import Pager
from harbour_tui.ui.widgets.table import Rows, Table

_COUNTED = {"change": "with a figure", "trial": "worth a trial", "leave": "to leave"}
_BASES = (
    ("replayed", "The recorded turns, priced again with the change."),
    (EQUAL_WORK, "Replayed as if the same work got done in the same turns."),
    ("worth a trial", "It changes what the agent sees or does, so only a bound (≤) is known."),
)


@dataclass
class MarksChanged(Message):
    """A finding was marked as applied, its mark was taken off, or its trial was started."""


class LeversPane(Pane[Question, Figures]):
    TAB = "Levers"
    FIRST_FOCUS = "lever-list"
    TERMS = ("lever", *_BASES, "window", "cache rewrite", "pointers", "range totals", "measures")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "tick", "tick", tooltip="Tick or untick it, to see what the ticked ones save together"),
        Binding("a", "mark", "applied", tooltip="Mark it as applied today, or take the mark off"),
        Binding("b", "trial", show=False, tooltip="Start its trial: half of new work, arm b, gets the change"),
        Binding("y", "app.copy", "copy", tooltip="Copy what to do, and how to undo it"),
    ]

    _ticked: frozenset[str] = frozenset()
    _drawn: View | None = None  # that `latest` is of, which `view` can be ahead of

    def compose(self) -> ComposeResult:
        yield Canvas("lever-total", classes="summary")
        yield Table("lever-list")
        yield Pager("steps-to-take")
        yield Table("behind", leads=False)

    def question(self) -> Question:
        applied = frozenset(_marks(self.view)["key"] if self.view else ())
        selected = self.table("lever-list").mark.key if self.screen.has_class("-tall") else None
        return Question(self._ticked, applied, selected)

    @staticmethod
    def answer(view: View, question: Question) -> Figures:
        return figures(view, question)

    def forget(self) -> None:
        super().forget()
        self._drawn = None

    def show(self, view: View, answer: Figures) -> None:
        self._drawn, behind = view, answer.behind
        rows = Rows.none("None.") if behind is None else Rows(behind, past_columns(view, behind), SEARCHED)
        self.table("behind").fill(rows, "The sessions behind it")
        self._show_list()

    def to_copy(self) -> str | None:
        row = self.table("lever-list").selected
        return super().to_copy() or (as_text(row) if row else None)

    def in_hand(self) -> Subject:
        row = self.table("behind").selected
        return Subject("session", row["session"]) if row and self.table("behind").has_focus else EVERYTHING

    def on_table_moved(self) -> None:
        if not self.table("behind").has_focus:
            self.table("behind").restore()
            self.query_one(Pager).top = 0
            self._show_steps()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.table.id == "behind":
            self.go(session_place(event.row["key"]))
        elif event.row["sessions"]:
            self.go(Place("sessions", Subject("lever", event.row["key"])))
        else:
            self.notify("No session here would gain from it.")

    def action_tick(self) -> None:
        if (row := self.table("lever-list").selected) and row["kind"] in TICKABLE:
            self._ticked ^= {row["key"]}
            self._show_list()
            self.ask()
        elif row:
            self.notify("It has no saving to add up.")

    async def action_mark(self) -> None:
        row, view = self.table("lever-list").selected, self._drawn
        if not (row and view and self.latest):
            return
        marks, plan = view.snapshot.marks, self.latest.plan
        parts = [part for found in plan.findings if found.key == row["key"] for part in found.each]
        if row["applied"]:
            for key in [part.key for part in parts] or [row["key"]]:
                await asyncio.to_thread(marks.remove, key)
            said = "It is no longer marked as applied."
        elif row["kind"] in TICKABLE:
            now = (self.view or view).query.now
            for part in parts:
                await asyncio.to_thread(marks.add, await asyncio.to_thread(applied_row, view.selection, part, now))
            lasts = "Changes will show what came of it." if marks.are_kept else "It lasts only for this run."
            said = f"Marked as applied today. {lasts}"
        else:
            self.notify("There is nothing to apply.")
            return
        self.notify(marks.problem or said, severity="warning" if marks.problem else "information", markup=False)
        self._show_list()
        self.ask()
        self.post_message(MarksChanged())

    async def action_trial(self) -> None:
        row = self.table("lever-list").selected
        if row and self.view and row["kind"] == "trial":
            await offer_trial(self, self.view, row, lambda: self.post_message(MarksChanged()))
        elif row:
            self.notify("Only what is worth a trial starts one.")

    def _show_list(self) -> None:
        if not (view := self._drawn) or not self.latest:
            return
        rows = with_marks(self.latest.findings, self.latest.plan.as_listed(_marks(self.view or view)))
        ticked = frozenset(key for key, kind in rows.select("key", "kind").rows() if kind in TICKABLE) & self._ticked
        self.get_widget_by_id("lever-total", Canvas).show(partial(head, view, self.latest.together, ticked))
        counts = (f"{count} {words}" for kind, words in _COUNTED.items() if (count := (rows["kind"] == kind).sum()))
        empty, header = view.nothing("No lever applies"), self.screen.has_class("-tall")
        self.table("lever-list").fill(
            Rows(rows, columns(view, rows, ticked), ("key", "change"), empty, header=header),
            "What to change, and what it would have saved",
            plain(" · ".join(counts), "muted"),
        )
        self._show_steps()

    def _show_steps(self) -> None:
        pager, row = self.query_one(Pager), self.table("lever-list").selected
        if row and self._drawn:
            footer = plain(f"enter lists its {counted(row['sessions'], 'session')}", "muted") * bool(row["sessions"])
            starts = " trial" if self.screen.has_class("-short") else " starts its trial"
            trial = [("b", "accent"), *plain(starts, "muted")] if row["kind"] == "trial" else []
            scrolls = plain("tab to scroll here", "muted") * self.screen.has_class("-short")
            pager.show(partial(steps, self._drawn, row), row["change"], joined([trial, footer, scrolls]))
        else:
            pager.show(lambda width, height: [])


def _marks(view: View) -> pl.DataFrame:
    return marks_made_by(view.snapshot.marks.frame, view.query.now)
