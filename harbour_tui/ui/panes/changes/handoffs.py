"""The Changes tab's third page: whether a long-lived agent should restart sooner."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.handoffs.handoff_point import HandoffPoint
from harbour_tui.analysis.handoffs.long_lived import AgentTimeline, agent_timeline, long_lived_agents
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import amount, amount_in_words, pct, short, tokens
from harbour_tui.ui.drawing.charts import SCALE_CELLS, Stack, column_chart
from harbour_tui.ui.drawing.columns import Column, count_column, figure
from harbour_tui.ui.drawing.lines import Line, flow, joined, plain
from harbour_tui.ui.drawing.names import COMPACTION, Row, moment
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.changes.pages import ChangesPage, next_page_key
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

# Each count's heading, and the value that says nothing if every row has it.
_COUNTS = {"sessions": ("sessions", 1), "handoffs": ("hand-offs", 0), "compactions": ("compactions", 0)}
_HANDOFF = "▲"
_LEGEND = joined(
    [
        [fill("reorientation"), (" orienting again", "muted")],
        [fill("amount"), (" working", "muted")],
        plain(f"{_HANDOFF} hand-off {COMPACTION} compaction", "muted"),
    ],
    (" ", ""),
)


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
            self.show_top_line(_headline(timeline.point, measure))
            windows.show(partial(_window_chart, timeline, view.query), "Tokens sent with each turn", _LEGEND)
        if timeline and timeline.point:
            title = "Hand-off point: a turn's estimated cost if it restarted at each size"
            summary, reading = tokens(timeline.point.restart.summary), short(timeline.point.restart.reading)
            restart = plain(f"a restart writes a summary of {summary}, and reads {reading} again", "muted")
            costs.show(partial(_cost_chart, timeline.point, measure), title, restart)

    def selected_subject(self) -> Subject:
        row = self.table("agents").selected
        return Subject("session" if row["session"] else "role", row["key"]) if row else EVERYTHING

    def on_table_chosen(self) -> None:
        subject = self.selected_subject()
        self.go(Place("session" if subject.by == "session" else "sessions", subject))


def _headline(point: HandoffPoint | None, measure: Measure) -> Line:
    if point is None:
        return plain("There is too little to tell whether restarting sooner would pay", "bold")
    today, cheapest = point.cost_at(point.today), point.cost_at(point.cheapest)
    if point.saving_pct < 1:
        return plain(f"{amount_in_words(today, measure)} a turn, and restarting sooner would not pay", "bold")
    saving = f"{amount_in_words(cheapest, measure)} a turn, not {amount(today, measure)},"
    how = f" if it restarted at {tokens(point.cheapest)} (about {pct(point.saving_pct)} less)"
    return [(saving, "down bold"), (how, "bold")]


def _window_chart(timeline: AgentTimeline, query: Query, width: int, height: int) -> list[Line]:
    head = flow(_figures(timeline.figures), width)[: max(1, height // 4)]
    cells, count = max(1, width - SCALE_CELLS), timeline.turns.height
    if not count:
        return head
    runs = (
        timeline.turns.group_by((pl.int_range(pl.len()) * min(cells, count) // count).alias("run"), maintain_order=True)
        .agg(
            pl.col("window").max(),
            pl.col("reorienting").mean() >= 0.5,
            pl.col("handoff", "compacted", "opens").any(),
            pl.col("at").first(),
        )
        .to_dicts()
    )
    stacks: list[Stack] = [{"reorientation" if run["reorienting"] else "amount": run["window"]} for run in runs]
    labels = {at: COMPACTION for at, run in enumerate(runs) if run["compacted"]}
    for at, run in enumerate(runs):
        if run["opens"]:
            mark = f"{_HANDOFF} " if at and (run["handoff"] or runs[at - 1]["handoff"]) else ""
            labels[at] = mark + moment(run["at"], query)
    return head + column_chart(stacks, dict(sorted(labels.items())), short, width, height - len(head))


def _figures(row: Row) -> list[Line]:
    figures = [
        (pct(row["reorientation_pct"]), "of its tokens go on orienting again"),
        (pct(row["base_pct"]), "on the start-up"),
        (short(row["mean_resends"]), "later turns pay again for each token that it adds"),
    ]
    for kind, items in (("delivered", "that its other agents closed"), ("handled", "that anyone closed")):
        if row[kind]:
            figures.append((short(row[f"tokens_per_{kind}"]), f"tokens for each of {row[kind]:,} items {items}"))
    if row["subagent_tokens"]:
        figures.append((short(row["subagent_tokens"]), "more tokens in subagents"))
    return [[(value, "bold"), (f" {words}", "")] for value, words in figures]


def _cost_chart(point: HandoffPoint, measure: Measure, width: int, height: int) -> list[Line]:
    """Returns a column for each window size that was tried, with the cheapest in green."""
    costs = dict(point.curve.select("threshold", measure).rows())
    stacks: list[Stack] = [{"down" if size == point.cheapest else "amount": cost} for size, cost in costs.items()]
    labels = {at: "now" if size == point.today else short(size) for at, size in enumerate(costs)}
    return column_chart(stacks, labels, lambda cost: amount(cost, measure), width, height)
