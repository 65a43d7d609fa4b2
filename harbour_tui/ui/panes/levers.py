"""Pane 6: what each change could save here."""

from collections.abc import Sequence
from functools import partial

import polars as pl
from textual.app import ComposeResult

from harbour_tui.analysis.levers import levers
from harbour_tui.analysis.subjects import Subject
from harbour_tui.reports.text import counted, dollar_range, pct_range, short
from harbour_tui.ui.drawing.charts import range_bar
from harbour_tui.ui.drawing.columns import Column, figure, longest
from harbour_tui.ui.drawing.lines import Line, labelled, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.changes import ChangesPane
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_LABELS = {"evidence": "evidence", "risk": "risk", "measure_after": "measure"}


class LeversPane(ChangesPane[None, pl.DataFrame]):
    FIRST_FOCUS = "lever-list"
    TERMS = ("lever", "orientation", "cache rewrite", "pointers", "picked sessions", "measures")

    def compose(self) -> ComposeResult:
        yield Table("lever-list")
        yield Canvas("evidence")

    def question(self) -> None:
        return None

    @staticmethod
    def answer(view: View, question: None) -> pl.DataFrame:
        return view.once("levers", lambda: levers(view.census, view.query).filter("applies"))

    def show(self, view: View, answer: pl.DataFrame) -> None:
        empty = f"No lever applies to the sessions in this range ({view.range_name}). t widens it."
        self.table("lever-list").fill(
            Rows(answer, _columns(view, answer), ("key", "change"), empty),
            self.pages(),
            plain("■ at least □ at most · levers overlap, so there is no total", "muted"),
        )
        self._show_evidence()

    def to_copy(self) -> str | None:
        row = self.table("lever-list").selected
        return f"{row['change']}. {row['evidence']}" if row else None

    def on_table_moved(self) -> None:
        self._show_evidence()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        self.go(Place("sessions", Subject("lever", event.row["key"])))

    def _show_evidence(self) -> None:
        table = self.table("lever-list")
        onwards = table.shown.slice(table.shown["key"].index_of(table.mark.key) or 0).to_dicts()
        footer = f"enter lists the {counted(onwards[0]['sessions'], 'session')} behind it" if onwards else ""
        self.get_widget_by_id("evidence", Canvas).show(partial(_evidence, onwards), "Evidence", plain(footer, "muted"))


def _columns(view: View, rows: pl.DataFrame) -> list[Column]:
    measure, largest = view.query.measure, rows.select(pl.col("high").max()).item()
    in_measure = figure(measure, "high", lambda row: f"{short(row['low'])}-{short(row['high'])}", least=11)
    return [
        Column("lever", lambda row, _: row["key"], longest(rows["key"], 5), sort="key"),
        Column("change", lambda row, _: plain(row["change"], "muted"), longest(rows["change"]), spare=2),
        Column("could save", lambda row, cells: range_bar(row["low"], row["high"], largest, cells), 12, 400),
        figure("share", "high_pct", lambda row: pct_range(row["low_pct"], row["high_pct"]), least=8),
        *[in_measure] * (measure != "cost"),
        figure(
            "list price", "high_cost", lambda r: dollar_range(r["low_cost"], r["high_cost"], r["unpriced_turns"]), 14
        ),
        Column("risk", lambda row, _: row["risk"].split()[0].strip(":,;"), 6, spare=1),
    ]


def _evidence(onwards: Sequence[Row], width: int, height: int) -> list[Line]:
    """The selected lever's, and then as many of those below it as fit whole."""
    lines: list[Line] = []
    for row in onwards:
        ink = "muted" if lines else ""
        card = wrap([*plain(f"{row['key']}: ", ink or "accent bold"), *plain(row["change"], f"{ink} bold")], width)
        for name, label in _LABELS.items():
            card += labelled(plain(label, "muted"), plain(row[name], ink), 10, width)
        if lines and len(lines) + len(card) > height:
            break
        lines += [*card, []]
    return lines
