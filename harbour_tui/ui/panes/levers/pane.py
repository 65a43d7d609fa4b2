"""The Levers pane: tick findings for their true total, and mark those that have been applied."""

import asyncio
from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.levers.plan import applied_row
from harbour_tui.frames.applied import marks_made_by
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.lines import joined, plain
from harbour_tui.ui.drawing.session_columns import SEARCHED, past_columns
from harbour_tui.ui.panes.levers.figures import LeversAnswer, LeversQuestion, levers_answer
from harbour_tui.ui.panes.levers.listing import TICKABLE, columns, draw_paragraphs, reasons, steps, top_line, with_marks
from harbour_tui.ui.panes.levers.trial import offer_trial
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.places import MarksChanged, Place, session_place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import Pager
from harbour_tui.ui.widgets.table import Rows, Table


class LeversPane(Pane[LeversQuestion, LeversAnswer]):
    TAB = "Levers"
    FIRST_FOCUS = "lever-list"
    TERMS = (
        ("lever", "A change that could cut your spend."),
        ("saves", "What the change would have saved in this range, priced from your own turns."),
        ("up to", "The change alters what the agent sees or does, so only a trial can tell how much it saves."),
        ("trial", "Half of your new work gets the change and half does not. Changes then compares what they cost."),
        *("window", "cache rewrite", "pointers", "measures"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "trial", "new trial", tooltip="Begin a trial of this change, once you have seen what it takes"),
        Binding("x", "tick", "add to total", tooltip="Tick or untick it, to see what the ticked ones save together"),
        Binding("a", "mark", "mark done", tooltip="Mark it as applied today, or take the mark off"),
        Binding("v", "flip", "why", tooltip="Why it is advised, or back to what to do"),
        Binding("y", "app.copy", "copy", tooltip="Copy what to do, and how to undo it"),
    ]

    _ticked: frozenset[str] = frozenset()
    _shows_reasons = False  # in place of the steps, on a screen with no room for both
    _drawn: View | None = None  # the view that `latest` is of, which `view` can be ahead of

    def compose(self) -> ComposeResult:
        yield Canvas("lever-total", classes="summary")
        yield Table("lever-list")
        yield Pager("steps-to-take")
        yield Table("behind", leads=False)

    def question(self) -> LeversQuestion:
        applied = frozenset(_marks(self.view)["key"] if self.view else ())
        selected = self.table("lever-list").mark.key if self.screen.has_class("-tall") else None
        return LeversQuestion(self._ticked, applied, selected)

    answer = staticmethod(levers_answer)

    def forget(self) -> None:
        super().forget()
        self._drawn = None

    def show(self, view: View, answer: LeversAnswer) -> None:
        self._drawn, behind = view, answer.sessions
        rows = Rows.none("None.") if behind is None else Rows(behind, past_columns(view, behind), SEARCHED)
        self.table("behind").fill(rows, "The sessions that would gain")
        self._show_list()

    def to_copy(self) -> str | None:
        """Returns the selected session, or the steps as one line to paste to whoever will take them."""
        if (session := super().to_copy()) or not (row := self.table("lever-list").selected):
            return session
        undo = "" if row["kind"] == "leave" else f" To undo: {row['undo']}"
        return f"{row['change']}. {row['action']}{undo}"

    def selected_subject(self) -> Subject:
        row = self.table("behind").selected
        return Subject("session", row["session"]) if row and self.table("behind").has_focus else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "flip" or self.screen.has_class("-short")

    def on_table_moved(self) -> None:
        if not self.table("behind").has_focus:
            self.table("behind").restore()
            self.query_one(Pager).top = 0
            self._show_detail()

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

    def action_flip(self) -> None:
        self._shows_reasons = not self._shows_reasons
        self.query_one(Pager).top = 0
        self._show_detail()

    async def action_mark(self) -> None:
        row, view = self.table("lever-list").selected, self._drawn
        if not (row and view and self.latest):
            return
        marks, plan = view.snapshot.marks, self.latest.plan
        parts = [part for found in plan.findings if found.key == row["key"] for part in found.parts_or_self]
        if row["applied"]:
            for key in [part.key for part in parts] or [row["key"]]:
                await asyncio.to_thread(marks.remove, key)
            outcome = "It is no longer marked as applied."
        elif row["kind"] in TICKABLE:
            now = (self.view or view).query.now
            for part in parts:
                await asyncio.to_thread(marks.add, await asyncio.to_thread(applied_row, view.selection, part, now))
            lasts = "Changes will show what came of it." if marks.are_kept else "It lasts only for this run."
            outcome = f"Marked as applied today. {lasts}"
        else:
            self.notify("There is nothing to apply.")
            return
        self.notify(marks.problem or outcome, severity="warning" if marks.problem else "information", markup=False)
        self._show_list()
        self.ask()
        self.post_message(MarksChanged(f"applied:{parts[0].key if parts else row['key']}"))

    async def action_trial(self) -> None:
        row = self.table("lever-list").selected
        if row and self.view and row["kind"] == "trial":
            await offer_trial(self, self.view, row)
        elif row:
            self.notify("This one needs no trial. A change that saves “up to” some amount does.")

    def _show_list(self) -> None:
        if not (view := self._drawn) or not self.latest:
            return
        rows = with_marks(self.latest.findings, self.latest.plan.as_listed(_marks(self.view or view)))
        ticked = frozenset(key for key, kind in rows.select("key", "kind").rows() if kind in TICKABLE) & self._ticked
        self.get_widget_by_id("lever-total", Canvas).show(partial(top_line, view, self.latest, ticked))
        empty, header = view.nothing("Nothing to change was found"), self.screen.has_class("-tall")
        note = plain("up to: only a trial can tell", "muted") if "trial" in rows["kind"] else None
        listed = Rows(rows, columns(view, rows, ticked), ("key", "change"), empty, header=header)
        self.table("lever-list").fill(listed, "What to change, and what it would have saved", note)
        self._show_detail()

    def _show_detail(self) -> None:
        pager, row = self.query_one(Pager), self.table("lever-list").selected
        if not (row and self._drawn):
            pager.clear()
            return
        to_do, why = steps(row), reasons(row, self._drawn.query)
        if self.screen.has_class("-tall") or row["kind"] not in TICKABLE:
            paragraphs, hint = to_do | why, ""
        else:
            paragraphs, hint = (why, "v shows what to do") if self._shows_reasons else (to_do, "v shows why")
        sessions = f"enter lists its {counted(row['sessions'], 'session')}" if row["sessions"] else ""
        footer = joined(plain(words, "muted") for words in (hint, sessions) if words)
        pager.show(partial(draw_paragraphs, paragraphs), row["change"], footer)


def _marks(view: View) -> pl.DataFrame:
    return marks_made_by(view.snapshot.marks.frame, view.query.now)
