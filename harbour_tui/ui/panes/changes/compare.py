"""The Changes tab's second page: two selections side by side."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.compare.comparability import CORRECTNESS
from harbour_tui.analysis.compare.differences import Comparison, compare
from harbour_tui.analysis.compare.sides import Side, sides_around
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.errors import UserError
from harbour_tui.reports.comparison import (
    HEADINGS,
    cells,
    conclusion,
    group_title,
    interval_drawing,
    split_text,
    value_text,
)
from harbour_tui.reports.intervals import signed
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import counted, pct
from harbour_tui.ui.dialogs.choose_comparison import Sides, SidesDialog
from harbour_tui.ui.drawing.columns import Column, figure, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, flow, labelled, plain, ruled, wrap, wrap_all
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.changes.figures import changes_by_key
from harbour_tui.ui.panes.changes.pages import ChangesPage, next_page_key
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import Pager
from harbour_tui.ui.widgets.table import Rows, Table

_ROWS_A_GROUP = 20
_VERDICT_INKS = {"lower": "down", "higher": "up"}
_DRAWING = 6  # of HEADINGS
_SPARE = {3: 3, 5: 2, 7: 1}  # likewise


class Compared(NamedTuple):
    a: Side
    b: Side
    comparison: Comparison


class ComparePane(ChangesPage[Sides | Subject, Compared | UserError]):
    FIRST_FOCUS = "compared"
    TERMS = (
        ("a and b", "The two sets of sessions. If one has a change that you are testing, make it b."),
        ("to get started", "Up to a session's first productive call."),
        ("re-reads", "The share of spend that went on orienting by reading what an earlier session on the ticket had."),
        *("interval", "orientation", "productive call", "window", "outcomes", "measures"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        next_page_key("handoffs"),
        Binding("e", "choose_sides", "choose sides", tooltip="Compare two periods, groups or folders, or by a marker"),
    ]

    _sides = Sides()

    def compose(self) -> ComposeResult:
        yield Canvas("page-answer", classes="summary")
        yield Canvas("compared-sides", classes="summary")
        yield Table("compared")
        yield Pager("figures")

    def question(self) -> Sides | Subject:
        """Returns the change that it was opened on, until other sides are chosen."""
        return self._sides if self.subject == EVERYTHING else self.subject

    def selected_subject(self) -> Subject:
        return EVERYTHING

    @staticmethod
    def answer(view: View, question: Sides | Subject) -> Compared | UserError:
        try:
            return view.once(("compare", question), partial(_compared, view, question))
        except UserError as mistake:
            return mistake

    def show(self, view: View, answer: Compared | UserError) -> None:
        sides = self.get_widget_by_id("compared-sides", Canvas)
        if isinstance(answer, UserError):
            sides.clear()
            self.table("compared").fill(Rows.none("e chooses other sides."), self.page_names())
        else:
            sides.show(partial(_side_names, answer.a, answer.b))
            headlines = answer.comparison.rows.filter("headline")
            headlines = headlines.sort(pl.col("verdict") == "too few", maintain_order=True)
            empty = "No repo and role has sessions on both sides. e chooses other sides."
            self.table("compared").fill(Rows(headlines, _headline_columns(headlines), empty=empty), self.page_names())
        self.on_table_moved()

    def has_nothing(self) -> bool:
        """Returns False, since the sides and their warnings are worth showing whatever they hold."""
        return False

    def on_table_moved(self) -> None:
        pager, answer, group = self.query_one(Pager), self.latest, self.table("compared").selected
        if not (answer and self.view):
            return
        measure, shown = self.view.query.measure, self.table("compared").shown
        self.show_top_line(_headline(group, measure) if group else plain("Nothing to compare", "bold"))
        if isinstance(answer, UserError):
            pager.show(partial(wrap_all, [plain(str(answer), "alert")]))
        else:
            first = shown["key"].index_of(group["key"]) if group else None
            groups = shown.slice(first or 0, max(1, self.app.size.height // _ROWS_A_GROUP)).to_dicts()
            pager.show(partial(_page, answer.comparison, groups, measure), group_title(group) if group else "")

    def on_table_chosen(self) -> None:
        self.query_one(Pager).focus()

    def action_choose_sides(self) -> None:
        self.app.push_screen(SidesDialog(self._sides), self._use)

    def _use(self, sides: Sides | None) -> None:
        if sides is not None:
            self._sides, self.subject = sides, EVERYTHING
            self.table("compared").restore()
            self.ask()


def _compared(view: View, asked: Sides | Subject) -> Compared:
    if isinstance(asked, Sides):
        a, b = view.loader.sides(view.query, *asked)
    elif change := changes_by_key(view).get(asked.key):
        a, b = sides_around(change.at, change.target, change.sessions["sid"], view.dataset, view.query)
    else:
        raise UserError("Newer sessions have moved or undone that change. esc goes back to the list.")
    return Compared(a, b, compare(a, b, view.query))


def _headline(group: Row, measure: Measure) -> Line:
    """Returns what a session of this group costs on each side, and whether the difference is clear."""
    a, b = (value_text(group[side], group["unit"], measure) for side in "ab")
    verdict = {"unclear": "no clear difference", "too few": "too few sessions to tell"}.get(group["verdict"])
    verdict = verdict or f"{signed(group['change_pct'], pct)}, clearly {group['verdict']}"
    return [
        (f"{b} a session in b, against {a} in a: ", "bold"),
        (verdict, f"{_VERDICT_INKS.get(group['verdict'], '')} bold"),
    ]


def _side_names(a: Side, b: Side, width: int, _: int) -> list[Line]:
    names = (
        [(f"{name} ", "accent"), *plain(side.label), (f" ({counted(side.sessions.height, 'session')})", "muted")]
        for name, side in (("a", a), ("b", b))
    )
    return flow(names, width)


def _headline_columns(headlines: pl.DataFrame) -> list[Column]:
    return [
        Column("repo", lambda row, _: row["repo"], longest(headlines["repo"], 4, 18), sort="repo"),
        Column("role", lambda row, _: "all roles" if row["role"] == ALL else row["role"], 14, sort="role"),
        figure("sessions", "sessions_b", lambda row: f"{row['sessions_a']:,} → {row['sessions_b']:,}", 9, spare=1),
        figure("change", "change_pct", lambda row: signed(row["change_pct"], pct), 7),
        _drawing_column(),
        Column("", lambda row, _: plain("" if row["low"] is None else row["verdict"], _ink(row)), 7),
    ]


def _page(compared: Comparison, groups: Sequence[Row], measure: Measure, width: int, _: int) -> list[Line]:
    """Returns the figures of the first group, the warnings, and then the figures of the other groups."""
    lines = [line for group in groups[:1] for line in _group(compared, group, measure, width)]
    lines.append([])
    for warning in compared.warnings:
        lines += labelled(plain("⚠", "warning"), plain(warning), 2, width)
    lines += wrap(plain(CORRECTNESS, "muted"), width)
    for group in groups[1:]:
        lines += [[], ruled(plain(group_title(group), "bold"), width), *_group(compared, group, measure, width)]
    return lines


def _group(compared: Comparison, group: Row, measure: Measure, width: int) -> list[Line]:
    ours = {"repo": group["repo"], "role": group["role"]}
    rows = compared.rows.filter(pl.col("headline") | (pl.col("a") != 0) | (pl.col("b") != 0), **ours)
    split = split_text(compared.split.filter(**ours).row(0, named=True), measure)
    return [*_figures(rows, measure, width), [], *wrap(plain(f"{conclusion(group)} {split}"), width)]


def _figures(rows: pl.DataFrame, measure: Measure, width: int) -> list[Line]:
    texts = [row | {"cells": cells(row, measure)} for row in rows.to_dicts()]

    def column(at: int) -> Column:
        wide = max(len(HEADINGS[at]), *(len(row["cells"][at]) for row in texts))
        return Column(HEADINGS[at], lambda row, _: row["cells"][at], wide, right=0 < at < 7, spare=_SPARE.get(at, 0))

    layout = lay_out([_drawing_column() if at == _DRAWING else column(at) for at in range(len(HEADINGS))], width)
    return layout.table(texts)


def _drawing_column() -> Column:
    def drawing(row: Row, cells: int) -> Line:
        return plain(interval_drawing(row, cells - 1 + cells % 2), _ink(row))

    return Column(HEADINGS[_DRAWING], drawing, 15, 61, centred=True)


def _ink(row: Row) -> str:
    if row["verdict"] not in _VERDICT_INKS:
        return "muted"
    return "accent" if row["figure"] == "landed_pct" else _VERDICT_INKS[row["verdict"]]  # more of that is no loss
