"""Pane 6, third page: a long-lived agent across its sessions."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.handoffs.long_lived import Life, agents, life
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing.columns import Column, figure, longest
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.panes.changes.pages import ChangesPage, turn_to
from harbour_tui.ui.panes.handoffs import drawing as drawn
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table


class HandoffsPane(ChangesPage[str | None, tuple[pl.DataFrame, Life | None]]):
    FIRST_FOCUS = "agents"
    TERMS = ("hand-off", "hand-off point", "window", "range totals")
    BINDINGS: ClassVar[list[BindingType]] = [turn_to("changes")]

    def compose(self) -> ComposeResult:
        yield Table("agents")
        yield Canvas("sawtooth")
        yield Canvas("point")

    def question(self) -> str | None:
        return self.table("agents").mark.key

    @staticmethod
    def answer(view: View, question: str | None) -> tuple[pl.DataFrame, Life | None]:
        listed = view.once("agents", partial(agents, view.dataset, view.query))
        for role, session in listed.filter(key=question or "").select("role", "session").rows():
            return listed, life(view.dataset, replace(view.query, role=role, session=session or view.query.session))
        return listed, None

    def show(self, view: View, answer: tuple[pl.DataFrame, Life | None]) -> None:
        (listed, lived), measure = answer, view.query.measure
        columns = [
            Column(
                "role or session",
                lambda row, _: topic(row["name"] or ""),
                20,
                longest(listed["name"], most=80),
                sort="name",
            ),
            *(
                figure(title, name, partial(lambda name, row: f"{row[name]:,}", name))
                for title, name in (("sessions", "sessions"), ("hand-offs", "handoffs"), ("compactions", "compactions"))
            ),
            figure(f"own {measure}", "spend", lambda row: amount(row["spend"], measure), least=8),
        ]
        empty = view.nothing("No session handed off or compacted")
        self.table("agents").fill(Rows(listed, columns, ("name", "role"), empty), self.pages())
        sawtooth, point = (self.get_widget_by_id(name, Canvas) for name in ("sawtooth", "point"))
        for canvas in (sawtooth, point):
            canvas.set_class(listed.is_empty(), "-absent")
        if lived:
            sawtooth.show(partial(drawn.sawtooth, lived, view.query), "Its window, turn by turn", drawn.LEGEND)
            title = [("Hand-off point", "bold"), *plain(" · a model of cost per turn against the window at hand-off")]
            point.show(partial(drawn.handoff_point, lived.point, measure), title)

    def in_hand(self) -> Subject:
        row = self.table("agents").selected
        return Subject("session" if row["session"] else "role", row["key"]) if row else EVERYTHING

    def on_table_chosen(self) -> None:
        subject = self.in_hand()
        self.go(Place("session" if subject.by == "session" else "sessions", subject))
