"""The Changes tab's third page: whether a long-lived agent should restart sooner."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.handoffs.long_lived import AgentTimeline, agent_timeline, long_lived_agents
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing.columns import Column, count_column, figure
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.panes.changes.pages import ChangesPage, next_page_key
from harbour_tui.ui.panes.handoffs import drawing as drawn
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

# Each count's heading, and the value that says nothing if every row has it.
_COUNTS = {"sessions": ("sessions", 1), "handoffs": ("hand-offs", 0), "compactions": ("compactions", 0)}


class HandoffsPane(ChangesPage[str | None, tuple[pl.DataFrame, AgentTimeline | None]]):
    FIRST_FOCUS = "agents"
    TERMS = ("hand-off", "hand-off point", "window", "range totals")
    BINDINGS: ClassVar[list[BindingType]] = [next_page_key("changes")]

    def compose(self) -> ComposeResult:
        yield Canvas("page-answer", classes="summary")
        yield Table("agents")
        yield Canvas("window-chart")
        yield Canvas("cost-chart")

    def question(self) -> str | None:
        return self.table("agents").mark.key

    @staticmethod
    def answer(view: View, question: str | None) -> tuple[pl.DataFrame, AgentTimeline | None]:
        listed = view.once("agents", partial(long_lived_agents, view.dataset, view.query))
        for role, session in listed.filter(key=question or "").select("role", "session").rows():
            return listed, agent_timeline(
                view.dataset, replace(view.query, role=role, session=session or view.query.session)
            )
        return listed, None

    def show(self, view: View, answer: tuple[pl.DataFrame, AgentTimeline | None]) -> None:
        (listed, timeline), measure = answer, view.query.measure
        name = Column("role or session", lambda row, _: title_heading(row["name"] or ""), 20, 200, sort="name")
        counts = [count_column(title, key) for key, (title, usual) in _COUNTS.items() if (listed[key] != usual).any()]
        spend = figure(measure, "spend", lambda row: amount(row["spend"], measure), least=8)
        empty = view.nothing("No session handed off or compacted")
        rows = Rows(listed, [name, *counts, spend], ("name", "role"), empty)
        self.table("agents").fill(rows, self.page_names(), plain("without subagents", "muted"))
        windows, costs = (self.get_widget_by_id(name, Canvas) for name in ("window-chart", "cost-chart"))
        costs.set_class(not (timeline and timeline.point), "-absent")
        if timeline:
            self.show_top_line(drawn.headline(timeline.point, measure))
            windows.show(partial(drawn.window_chart, timeline, view.query), "Tokens sent with each turn", drawn.LEGEND)
        if timeline and timeline.point:
            title = "Hand-off point: a turn's estimated cost if it restarted at each size"
            costs.show(partial(drawn.cost_chart, timeline.point, measure), title, drawn.restart_cost(timeline.point))

    def selected_subject(self) -> Subject:
        row = self.table("agents").selected
        return Subject("session" if row["session"] else "role", row["key"]) if row else EVERYTHING

    def on_table_chosen(self) -> None:
        subject = self.selected_subject()
        self.go(Place("session" if subject.by == "session" else "sessions", subject))
