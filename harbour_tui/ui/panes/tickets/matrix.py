"""One ticket's things read, against its numbered sessions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from harbour_tui.analysis.rereads.matrix import ReadMatrix
from harbour_tui.text.numbers import short
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import Line, Span, joined, plain
from harbour_tui.ui.drawing.names import Row, item_name
from harbour_tui.ui.panes.tickets.drawing import repeat_column
from harbour_tui.ui.panes.tickets.sessions import with_who
from harbour_tui.ui.view import View

MARKS: dict[str, Span] = {
    "first": ("○", "text"),
    "unchanged": ("●", "repeat"),
    "changed": ("◐", "accent"),
    "again": ("◍", "accent"),
    "other-lines": ("◌", "muted"),
}
_EDITED, _OVERLAP = ("✎", "work"), ("›", "muted")
_WORDS = {
    "first": "first",
    "unchanged": "unchanged",
    "changed": "changed",
    "again": "again",
    "other-lines": "other lines",
}
LEGEND_TERMS: tuple[tuple[Line, str], ...] = (
    ([MARKS["first"]], "The session that read it first."),
    (
        [MARKS["unchanged"]],
        "Re-read unchanged: no session on the ticket, and no commit on the main branch, touched it.",
    ),
    ([MARKS["changed"]], "Re-read after an edit or a commit."),
    ([MARKS["again"]], "Re-read, and no file, so that it cannot be checked for changes."),
    ([MARKS["other-lines"]], "Lines that no earlier session had read."),
    ([_EDITED], "The session edited it."),
    ([_OVERLAP], "It was first read by a session further right. The two ran at the same time."),
)
_UUID_TAIL = re.compile(r"(?<=[0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NAME_CELLS, _FIGURE_CELLS, _ARROW_CELLS, _PITCH = 24, 8, 2, 3


@dataclass(frozen=True)
class Grid(Column):
    """All the sessions in sight, as one column of the table."""

    numbers: Callable[[], Line] = list
    in_sight: range = range(0)
    pitch: int = 3

    def heading(self, cells: int) -> Line:
        return self.numbers()

    def session_at(self, x: int) -> int:
        return self.in_sight.start + (x - 1) // self.pitch


class Matrix:
    """Draws one ticket's reads: a row for each thing read, and a column for each session."""

    def __init__(self, view: View, ticket: str, read: ReadMatrix) -> None:
        self.query, self.history, self.ticket, self.read = view.query, view.dataset.history, ticket, read
        self.session_rows = with_who(read.sessions)
        self.sessions: list[Row] = list(self.session_rows.to_dicts())
        selected = view.selection.within("ticket", ticket).turn_mask.sum()
        self.is_wider = selected < read.sessions["turns"].sum()  # than what the range and filters select
        self.things = read.things.with_columns(key="thing")
        self.column_of = {session["sid"]: at for at, session in enumerate(self.sessions)}
        self._cells = {(cell["thing"], self.column_of.get(cell["sid"])): cell for cell in read.cells.to_dicts()}
        self._one_repo = read.things["repo"].drop_nulls().n_unique() == 1
        self.legend = self._legend()

    def cell(self, thing: Row, column: int) -> Row | None:
        return self._cells.get((thing["key"], column))

    def verdict(self, thing: Row, column: int) -> str | None:
        """Only one session reads a thing first. With no ticket, a later one's other lines are no repeat."""
        cell = self.cell(thing, column)
        if cell and cell["verdict"] == "first" and cell["at"] > thing["first_at"]:
            return "other-lines"
        return cell["verdict"] if cell else None

    def is_ahead(self, thing: Row, column: int) -> bool:
        """A repeat to the left of the first read, which only sessions that overlap can make."""
        return self.verdict(thing, column) not in (None, "first") and column < self.column_of.get(thing["first_sid"], 0)

    def first_repeater(self, thing: Row) -> int:
        """Or else the session that read it."""
        verdicts = [self.verdict(thing, column) for column in range(len(self.sessions))]
        return min(range(len(verdicts)), key=lambda at: (verdicts[at] is None, verdicts[at] == "first"))

    def call_at(self, thing: Row, column: int) -> tuple[str, str | None]:
        cell = self.cell(thing, column) or {}
        return self.sessions[column]["session"], cell.get("call") or cell.get("edit_call")

    def thing_name(self, thing: Row, cells: int) -> Line:
        if not thing["repo"]:
            return plain(_UUID_TAIL.sub("", thing["thing"]))
        path = thing["thing"].partition(":")[2] if self._one_repo else thing["thing"]
        [*repo, (shown, _)] = item_name(path, "code", cells)
        folder, slash, name = shown.rpartition("/")
        return [*repo, (folder + slash, "muted"), (name, "")]

    def columns(self, width: int, selected: tuple[str, int] | None) -> tuple[list[Column], Grid]:
        repeats = bool(self.things["repeats"].sum())
        size, ink = ("repeat_spend", "repeat") if repeats else ("tokens", "amount")
        most = self.things.select(pl.col(size).max()).item()
        names = longest(self.things["key"], most=64)
        gap = 1 if width < 100 else 2
        first = Column("first read", self._first_reader, max(10, longest(self.session_rows["who"], most=16) + 3))
        room = width - max(_NAME_CELLS, min(width // 4, names)) - 2 * (_FIGURE_CELLS + gap) - gap - 2
        with_first = width >= 100 or room - first.least - gap >= _PITCH * len(self.sessions) + _ARROW_CELLS
        room -= (first.least + gap) * with_first
        return [
            Column("what was read", self.thing_name, _NAME_CELLS, names, sort="key"),
            repeat_column(self.query.measure) if repeats else figure("tokens", size, lambda row: short(row[size]), 8),
            chart("", lambda row, cells: bar(row[size], most, cells, ink), 6, 30, spare=1),
            *[figure("tokens again", "repeat_tokens", lambda r: short(r["repeat_tokens"] or None), spare=2)] * repeats,
            *[first] * with_first,
            *[Column("changed?", _changed, _FIGURE_CELLS, right=True, sort="changed")] * repeats,
        ], self._grid(room, selected)

    def _grid(self, room: int, selected: tuple[str, int] | None) -> Grid:
        """As many sessions as fit, a page at a time."""
        count, at = len(self.sessions), selected[1] if selected else 0
        pitch = max(len(str(count)) + 1, _PITCH, min(_PITCH + 1, (room - _ARROW_CELLS) // count))
        shown = max(1, min(count, (room - _ARROW_CELLS) // pitch))
        first = min(at // shown * shown, count - shown)
        columns = range(first, first + shown)

        def numbers() -> Line:
            inks = {column: "accent bold" if selected and column == at else "muted" for column in columns}
            heads = [(f"{column + 1:>2}".ljust(pitch), ink) for column, ink in inks.items()]
            return [("‹" if first else " ", "accent"), *heads, ("›" * (first + shown < count), "accent")]

        marks = partial(self._marks, columns, pitch, selected)
        return Grid("sessions", marks, shown * pitch + _ARROW_CELLS, numbers=numbers, in_sight=columns, pitch=pitch)

    def _marks(self, columns: range, pitch: int, selected: tuple[str, int] | None, thing: Row, cells: int) -> Line:
        # The table cuts this to `cells`, which are fewer on a narrow screen.
        spans: Line = [(" ", "")] * (len(columns) * pitch + _ARROW_CELLS)
        for place, column in enumerate(columns):
            x, cell, verdict = 2 + place * pitch, self.cell(thing, column), self.verdict(thing, column)
            edited = bool(cell and cell["edit_call"])
            spans[x] = MARKS[verdict] if verdict else ("·", "faint")
            if edited:
                spans[x + 1] = _EDITED
            if self.is_ahead(thing, column):
                spans[x - 1] = _OVERLAP
        if selected and selected[0] == thing["key"]:
            x = 2 + columns.index(selected[1]) * pitch
            spans[x - 1], spans[x + 1 + (spans[x + 1] == _EDITED)] = ("[", "bold"), ("]", "bold")
        return spans

    def _first_reader(self, thing: Row, cells: int) -> Line:
        if (column := self.column_of.get(thing["first_sid"])) is None:
            return []
        return [(f"{column + 1:>{len(str(len(self.sessions)))}} ", "muted"), *plain(self.sessions[column]["who"])]

    def _legend(self) -> Line:
        """Only the marks that this ticket has."""
        things = {thing["key"]: thing for thing in self.things.iter_rows(named=True)}
        cells = [(things[key], column) for key, column in self._cells if key in things and column is not None]
        verdicts = {self.verdict(*cell) for cell in cells}
        keys = [(MARKS[name], words) for name, words in _WORDS.items() if name in verdicts]
        keys += [(_EDITED, "edited")] * bool(self.read.cells["edit_call"].count())
        keys += [(_OVERLAP, "overlaps")] * any(self.is_ahead(*cell) for cell in cells)
        return joined(([mark, (f" {words}", "muted")] for mark, words in keys), (" ", ""))


def _changed(thing: Row, cells: int) -> Line:
    if not thing["repeats"]:
        return []
    if not thing["repo"]:
        return plain("unknown", "muted")
    if not thing["changed"]:
        return plain("no", "repeat")
    changed, repeats = thing["changed"], thing["repeats"]
    return plain("yes" if changed == repeats else f"{short(changed)} of {short(repeats)}", "accent")
