"""One ticket's things read, against its numbered sessions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from harbour_tui.analysis.rereads.matrix import ReadMatrix
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.text.numbers import amount, short
from harbour_tui.ui.drawing.columns import Column, bar_column, figure, longest
from harbour_tui.ui.drawing.lines import InkedText, Line, joined, plain
from harbour_tui.ui.drawing.names import Row, day_or_time, item_name
from harbour_tui.ui.panes.tickets.columns import reread_column
from harbour_tui.ui.view import View

MARKS: dict[str, InkedText] = {
    "first": ("○", "text"),
    "unchanged": ("●", "repeat"),
    "changed": ("◐", "accent"),
    "again": ("●", "repeat"),  # of something that is no file, and so cannot be checked for changes
    "other-lines": ("◌", "muted"),
}
_EDITED, _OVERLAP = ("✎", "work"), ("›", "muted")
# Each mark's name in the legend, and its meaning in the help.
_KEYS = {
    MARKS["first"]: ("first read", "The session read it first."),
    MARKS["unchanged"]: ("re-read", "The session read it again, and no edit or commit is known to have changed it."),
    MARKS["changed"]: ("after a change", "The session read it again after an edit or a commit."),
    MARKS["other-lines"]: ("other lines", "The session read lines that no earlier one had read."),
    _EDITED: ("edited", "The session edited it."),
    _OVERLAP: ("in parallel", "A session further right read it first. The two ran at the same time."),
}
LEGEND_TERMS = tuple(([mark], meaning) for mark, (_, meaning) in _KEYS.items())
_WHO = pl.when(pl.col("fleet") == PLAIN).then(pl.coalesce("person", pl.col("session").str.head(8))).otherwise("role")
_UUID_TAIL = re.compile(r"(?<=[0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NAME_CELLS, _FIGURES_CELLS, _ARROW_CELLS, _PITCH = 24, 26, 2, 3


@dataclass(frozen=True)
class Grid(Column):
    """Draws all the sessions in sight as one column of the table."""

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
        self.session_rows = read.sessions.with_columns(who=_WHO, key="session")
        self.sessions: list[Row] = list(self.session_rows.iter_rows(named=True))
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
        """Returns what kind of read a cell is. Only one session reads a thing first: a later one read other lines."""
        cell = self.cell(thing, column)
        if cell and cell["verdict"] == "first" and cell["at"] > thing["first_at"]:
            return "other-lines"
        return cell["verdict"] if cell else None

    def precedes_first_read(self, thing: Row, column: int) -> bool:
        """Returns whether a re-read is left of the first read, which happens only where sessions overlap."""
        return self.verdict(thing, column) not in (None, "first") and column < self.column_of.get(thing["first_sid"], 0)

    def first_repeater(self, thing: Row) -> int:
        """Returns the column of the first session that re-read a thing, or else of the one that read it."""
        verdicts = [self.verdict(thing, column) for column in range(len(self.sessions))]
        return min(range(len(verdicts)), key=lambda at: (verdicts[at] is None, verdicts[at] == "first"))

    def call_at(self, thing: Row, column: int) -> tuple[str, str | None]:
        cell = self.cell(thing, column) or {}
        return self.sessions[column]["session"], cell.get("call") or cell.get("edit_call")

    def session_words(self, column: int) -> Line:
        """Returns whose a numbered session is, when it joined and what it spent."""
        session = self.sessions[column]
        spend = amount(session["spend"], self.query.measure, session["unpriced_turns"])
        rest = f": {session['who']}, {day_or_time(session['joined'], self.query)}, {spend}"
        return plain(f"session {column + 1} of {len(self.sessions)}", "accent") + plain(rest)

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
        names = longest(self.things["key"], most=64)
        gap = 1 if width < 100 else 2
        room = width - max(_NAME_CELLS, min(width // 4, names)) - _FIGURES_CELLS - 2 * gap
        columns = [
            Column("what was read", self.thing_name, _NAME_CELLS, names, sort="key"),
            reread_column(self.query.measure) if repeats else figure("tokens", size, lambda row: short(row[size]), 8),
            bar_column(self.things, size, 6, 24, spare=1, ink=ink),
        ]
        if repeats:
            columns.append(Column("after a change", _changed, 14, right=True, sort="changed"))
        return columns, self._grid(room, selected)

    def _grid(self, room: int, selected: tuple[str, int] | None) -> Grid:
        """Returns a column with as many sessions as fit, a page at a time."""
        count, at = len(self.sessions), selected[1] if selected else 0
        pitch = max(len(str(count)) + 1, _PITCH, min(_PITCH + 1, (room - _ARROW_CELLS) // count))
        shown = max(1, min(count, (room - _ARROW_CELLS) // pitch))
        first = min(at // shown * shown, count - shown)
        columns = range(first, first + shown)

        def numbers() -> Line:
            inks = {column: "accent bold" if selected and column == at else "muted" for column in columns}
            heads = [(f"{column + 1:>2}".ljust(pitch), ink) for column, ink in inks.items()]
            return [("‹" if first else " ", "accent"), *heads, ("›" if first + shown < count else "", "accent")]

        marks = partial(self._marks, columns, pitch, selected)
        return Grid("sessions", marks, shown * pitch + _ARROW_CELLS, numbers=numbers, in_sight=columns, pitch=pitch)

    def _marks(self, columns: range, pitch: int, selected: tuple[str, int] | None, thing: Row, cells: int) -> Line:
        # The table cuts this to `cells`, which are fewer on a narrow screen.
        spans: Line = [(" ", "")] * (len(columns) * pitch + _ARROW_CELLS)
        for place, column in enumerate(columns):
            x, cell, verdict = 2 + place * pitch, self.cell(thing, column), self.verdict(thing, column)
            spans[x] = MARKS[verdict] if verdict else ("·", "faint")
            if cell and cell["edit_call"]:
                spans[x + 1] = _EDITED
            if self.precedes_first_read(thing, column):
                spans[x - 1] = _OVERLAP
        if selected and selected[0] == thing["key"]:
            x = 2 + columns.index(selected[1]) * pitch
            spans[x - 1], spans[x + 1 + (spans[x + 1] == _EDITED)] = ("[", "bold"), ("]", "bold")
        return spans

    def _legend(self) -> Line:
        """Returns the keys to the marks that this ticket has."""
        things = {thing["key"]: thing for thing in self.things.iter_rows(named=True)}
        cells = [(things[key], column) for key, column in self._cells if key in things and column is not None]
        marks = {MARKS[verdict] for cell in cells if (verdict := self.verdict(*cell))}
        if self.read.cells["edit_call"].count():
            marks.add(_EDITED)
        if any(self.precedes_first_read(*cell) for cell in cells):
            marks.add(_OVERLAP)
        return joined(([mark, (f" {name}", "muted")] for mark, (name, _) in _KEYS.items() if mark in marks), (" ", ""))


def _changed(thing: Row, cells: int) -> Line:
    if not thing["repeats"]:
        return []
    counts = f"{short(thing['changed'] or 0)} of {short(thing['repeats'])}"
    return plain(counts) if thing["repo"] else plain("unknown", "muted")
