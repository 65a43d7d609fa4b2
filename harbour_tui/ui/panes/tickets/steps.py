"""The steps of the tickets as a matrix: how much of what each read, an earlier one had read."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import polars as pl
from textual.app import ComposeResult

from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.steps.overlap import StepOverlap
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.text.numbers import amount, amount_in_words, counted, pct
from harbour_tui.ui.drawing.charts import gauge
from harbour_tui.ui.drawing.columns import Column, count_column, figure, longest
from harbour_tui.ui.drawing.lines import Line, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.tickets.columns import reread_column
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_NARROW, _WITH_BAR = 5, 14  # a cell's widths
_ROOM_FOR_BARS, _FRAME_AND_REREADS = 140, 13
_LEGEND = "under a step's name: the share which that earlier step had read"
_CAVEAT = "Not all of it can be saved: an implementer must read what it edits, and a reviewer what it checks."


class StepsAnswer(NamedTuple):
    rows: pl.DataFrame
    pairs: Mapping[tuple[str, str], Row]  # by the step and the earlier step


class StepsPane(Pane[None, StepsAnswer]):
    FIRST_FOCUS = "step-rows"
    TERMS = (
        ("step", "A role that a ticket passes through. A ticket counts here once it has sessions of two steps."),
        ("re-reads", "What a step paid to carry files that an earlier session on the ticket had read."),
        ("share", "How much of all that the step read was in such files."),
        ("a step's column", "The same share for that one earlier step: the median of the sessions that came after it."),
        "ticket",
    )

    def compose(self) -> ComposeResult:
        yield Canvas("step-summary", classes="summary")
        yield Table("step-rows")
        yield Canvas("step-words")

    def question(self) -> None:
        return None

    @staticmethod
    def answer(view: View, question: None) -> StepsAnswer:
        overlap = StepOverlap(view.selection)
        pairs = {(pair["step"], pair["earlier"]): pair for pair in overlap.by_pair().to_dicts()}
        return StepsAnswer(overlap.by_step(view.query.measure), pairs)

    def show(self, view: View, answer: StepsAnswer) -> None:
        columns = _columns(view, answer, self.app.size.width)
        rows = Rows(answer.rows, columns, empty=view.nothing("No ticket with two steps had a file read"))
        legend = plain(_LEGEND, "muted") if answer.pairs else []
        self.table("step-rows").fill(rows, "What each step read again", legend)
        self.get_widget_by_id("step-summary", Canvas).show(partial(_summary, view, answer.rows))
        self.on_table_moved()

    def on_table_moved(self) -> None:
        box, row = self.get_widget_by_id("step-words", Canvas), self.table("step-rows").selected
        if row and self.latest:
            box.show(partial(_in_words, row, self.latest), row["key"])
        else:
            box.clear()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        self.narrow("role", event.row["key"], Place("tickets"))


def _columns(view: View, steps: StepsAnswer, width: int) -> list[Column]:
    measure, again = view.query.measure, f"reread_{view.query.measure}"
    fleets = all_fleets(view.dataset.settings.fleets)
    short = {role: name for fleet in reversed(fleets) for role, name in fleet.short_roles.items()}
    present = {earlier for _, earlier in steps.pairs}
    order = dict.fromkeys(role for fleet in fleets for role in fleet.steps if role in present)
    names, with_bars = longest(steps.rows["key"], 4, 20), width >= _ROOM_FOR_BARS
    has_whole_names = names + sum(max(len(role), _NARROW - 1) + 2 for role in order) + _FRAME_AND_REREADS <= width

    def after(earlier: str) -> Column:
        def cell(row: Row, cells: int) -> Line:
            if not (pair := steps.pairs.get((row["key"], earlier))):
                return []
            share = pair["reread_pct"]
            drawn = [(" ", ""), *gauge(share, 100, cells - _NARROW, "repeat")] if with_bars else []
            return [(pct(share).rjust(4), ""), *drawn]

        title = earlier if with_bars or has_whole_names else short.get(earlier, earlier)[:_NARROW]
        return Column(title, cell, _WITH_BAR if with_bars else max(len(title), _NARROW - 1), right=not with_bars)

    return [
        Column("step", lambda row, _: row["key"], names, sort="key"),
        count_column("sessions", "sessions", spare=3),
        figure(measure, measure, lambda row: amount(row[measure], measure, row["unpriced_turns"]), least=7, spare=2),
        reread_column(measure, again),
        figure("share", "reread_pct", lambda row: pct(row["reread_pct"]), spare=1),
        *map(after, order),
    ]


def _summary(view: View, rows: pl.DataFrame, width: int, height: int) -> list[Line]:
    measure = view.query.measure
    spend, again, unpriced = rows.select(total(measure), pl.sum(f"reread_{measure}"), pl.sum("unpriced_turns")).row(0)
    lead = amount_in_words(None if spend is None else again, measure)
    rest = f" of the steps' {amount_in_words(spend, measure, unpriced)} went on carrying re-reads"
    return wrap([(lead, "repeat bold"), (rest, ""), (" of repo files", "muted")], width)


def _in_words(row: Row, steps: StepsAnswer, width: int, height: int) -> list[Line]:
    words = f"Of what its {counted(row['sessions'], 'session')} read, {pct(row['reread_pct'])} had been read before."
    pairs = {earlier: pair for (step, earlier), pair in steps.pairs.items() if step == row["key"]}
    if any((pair["reread_pct"] or 0) > (row["reread_pct"] or 0) for pair in pairs.values()):
        words += " Those that came after an earlier step can have a higher share."
    lines = wrap(plain(words), width)
    for earlier, pair in pairs.items():
        who = plain(f" by {earlier}") + plain(f", in {counted(pair['sessions'], 'session')} after it", "muted")
        lines.append(plain(pct(pair["reread_pct"]).rjust(4), "repeat") + who)
    return [*lines, *wrap(plain(_CAVEAT, "muted"), width)]
