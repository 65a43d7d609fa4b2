"""The sessions behind one row of another pane, most expensive first."""

from functools import partial

import polars as pl
from textual.app import ComposeResult

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, sessions_by_spend
from harbour_tui.text.numbers import amount_in_words, counted
from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.drawing.names import subject_name
from harbour_tui.ui.drawing.session_columns import SEARCHED, past_columns
from harbour_tui.ui.panes.levers.figures import plan_of, sessions_of
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.session.timeline import Timeline, timeline_of
from harbour_tui.ui.places import session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table


class SessionsPane(Pane[tuple[Subject, str | None], tuple[pl.DataFrame, Timeline | None]]):
    FIRST_FOCUS = "listed"
    TERMS = ("orientation", "phases", "measures", "gone")

    def compose(self) -> ComposeResult:
        yield Table("listed")
        yield Canvas("preview")

    def question(self) -> tuple[Subject, str | None]:
        return self.subject, self.table("listed").mark.key

    @staticmethod
    def answer(view: View, question: tuple[Subject, str | None]) -> tuple[pl.DataFrame, Timeline | None]:
        subject, selected = question
        return sessions_behind(view, subject), timeline_of(view, selected) if selected else None

    def show(self, view: View, answer: tuple[pl.DataFrame, Timeline | None]) -> None:
        listed, timeline = answer
        order = "largest saving first" if self.subject.by == "lever" else "most expensive first"
        rows = Rows(
            listed, past_columns(view, listed), SEARCHED, view.nothing("None"), order=order, elsewhere=ELSEWHERE
        )
        spend = float(listed["spend"].sum()) if listed["spend"].count() else None
        spent = amount_in_words(spend, view.query.measure, int(listed["unpriced_turns"].sum()))
        total = plain(spent, "bold") + plain(f" in {counted(listed.height, 'session')}")
        self.table("listed").fill(rows, joined([total, _name(view, self.subject)]))
        preview, width = self.get_widget_by_id("preview", Canvas), self.app.size.width - 6
        if timeline and listed.height:
            preview.show(timeline.draw, timeline.title(width), timeline.legend(width))
        else:
            preview.clear()

    def selected_subject(self) -> Subject:
        row = self.table("listed").selected
        return Subject("session", row["session"]) if row else EVERYTHING

    def on_table_chosen(self, event: Table.Chosen) -> None:
        self.go(session_place(event.row["session"]))


def sessions_behind(view: View, subject: Subject) -> pl.DataFrame:
    if subject.by == "lever":
        return view.once(subject, partial(sessions_of, view, subject.key))
    return view.once(subject, lambda: sessions_by_spend(view.selection.within(*subject)))


def _name(view: View, subject: Subject) -> Line:
    findings = plan_of(view).findings if subject.by == "lever" else []
    titles = (plain(found.title, "bold") for found in findings if found.key == subject.key)
    return next(titles, subject_name(subject, view))
