"""A session's turns from left to right, cut by its idle gaps and by a line at its first productive call."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise

import polars as pl

from harbour_tui.analysis.session.timeline import bucketed
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount, short
from harbour_tui.ui.drawing.calls import COMPACTION, CURSOR, LATER_PRODUCTIVE, PRODUCTIVE, REPEAT, REWRITE
from harbour_tui.ui.drawing.charts import Stack, columns, stretched
from harbour_tui.ui.drawing.lines import Line, Span
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.session.headline import day, length

GUTTER = 11
_WIDEST_TURN = 24
_SHORTEST_GAP = timedelta(minutes=30)
_CELLS_A_GAP = 32  # so that the longest gaps take about a fifth of the width at most
_PHASES_FROM = 10  # rows
_BLANK: Span = (" ", "")
_LINE = "bold"
_MARKS: dict[str, Span] = {
    "rewritten": (REWRITE, "rewrite"),
    "compacted": (COMPACTION, "summaries"),
    "productive": (LATER_PRODUCTIVE, "work"),
    "repeat": (REPEAT, "muted"),
}


@dataclass(frozen=True)
class Chart:
    """Lines of one span a cell, and where each turn is in them."""

    labels: list[str]  # for the gutter
    rows: list[Line]
    turn_at: dict[int, int]  # the first turn in each cell that shows turns

    def cell_of(self, turn: int) -> int:
        turns = list(self.turn_at.values())
        start = turns[max(0, bisect_right(turns, turn) - 1)]
        cells = [cell for cell, first in self.turn_at.items() if first == start]
        return cells[len(cells) // 2]

    def lines(self, cursor: int | None) -> list[Line]:
        rows = self.rows
        if cursor is not None and rows:
            at = self.cell_of(cursor)
            marks, *middle, clock = rows
            rows = [[*marks[:at], (CURSOR, "accent bold"), *marks[at + 1 :]]]
            rows += [[*row[:at], ("│", "accent"), *row[at + 1 :]] if row[at][0] in " ─" else row for row in middle]
            rows.append(clock)
        return [[(label.ljust(GUTTER)[:GUTTER], "muted"), *row] for label, row in zip(self.labels, rows, strict=True)]


def chart_of(turns: pl.DataFrame, first_productive: int | None, measure: Measure, width: int, height: int) -> Chart:
    if turns.is_empty():
        return Chart([], [], {})
    room, with_phases = max(3, width - GUTTER), height >= _PHASES_FROM
    tall = max(2, height - 3 - with_phases)
    window_rows, spend_rows = (tall + 1) // 2, tall // 2
    # The line stands for the first productive call, so its turn needs no mark.
    turns = turns.with_columns(pl.col("productive") & pl.col("column").ne_missing(first_productive))
    dividers = _gaps(turns, room // _CELLS_A_GAP, tall + 2 + with_phases, window_rows)
    if first_productive:
        line = [[(PRODUCTIVE, "work bold")], *[[("┃", _LINE)]] * (tall + 1 + with_phases)]
        gap = dividers.get(first_productive, [[]] * len(line))
        dividers[first_productive] = [before + cell for before, cell in zip(gap, line, strict=True)]
    stretches = _stretches(turns, sorted({1, *dividers}), room - sum(len(rows[0]) for rows in dividers.values()))
    every = [cell for cells in stretches for cell in cells]
    windows: dict[int, Stack] = {id(cell): {_paint(cell): cell["window"]} for cell in every}
    spends: dict[int, Stack] = {id(cell): _spend_stack(cell) for cell in every}
    top_window, top_spend = (max(sum(stack.values()) for stack in of.values()) for of in (windows, spends))

    rows: list[Line] = [[] for _ in range(tall + 2 + with_phases)]
    placed: dict[int, Row] = {}
    for cells in stretches:
        for row, part in zip(rows, dividers.get(cells[0]["column"], ()), strict=False):
            row += part
        placed.update(enumerate(cells, len(rows[0])))
        drawn = [
            _marks(cells),
            *columns([windows[id(cell)] for cell in cells], window_rows, top_window),
            *columns([spends[id(cell)] for cell in cells], spend_rows, top_spend),
            *[[fill(_paint(cell)) for cell in cells]] * with_phases,
            _beats(cells),
        ]
        for row, part in zip(rows, drawn, strict=True):
            row += part
    labels = [
        "",
        *["window", f"max {short(top_window)}", *[""] * tall][:window_rows],
        *["turn spend", f"max {amount(top_spend, measure)}" * bool(top_spend), *[""] * tall][:spend_rows],
        *["phase"] * with_phases,
        "beats",
        day(turns["time"][0]),
    ]
    clock = _clock(placed, set(dividers), first_productive, room)
    return Chart(labels, [*rows, clock], {at: cell["column"] for at, cell in placed.items()})


def _gaps(turns: pl.DataFrame, most: int, height: int, label_row: int) -> dict[int, list[Line]]:
    """The longest pauses, drawn, by the turn that ends each."""
    drawn = {}
    long = turns.filter(pl.col("pause") >= _SHORTEST_GAP, pl.col("column") > 1)
    for turn in long.sort("pause", "column", descending=True).head(most).to_dicts():
        words = {label_row: length(turn["pause"]), label_row + 1: "idle"}
        cells, ink = max(map(len, words.values())), "rewrite bold" if turn["rewritten"] else "bold"
        drawn[turn["column"]] = [
            [("┊", "muted"), *((glyph, ink) for glyph in words.get(row, "").center(cells)), ("┊", "muted")]
            for row in range(height)
        ]
    return drawn


def _stretches(turns: pl.DataFrame, starts: list[int], room: int) -> list[list[Row]]:
    """From each start to the next: a run of turns for each cell. Each has a cell, and a share of the rest."""
    spare = max(0, min(room, turns.height * _WIDEST_TURN) - len(starts))
    stretches: list[list[Row]] = []
    for start, end in pairwise([*starts, turns.height + 1]):
        cells = 1 + spare * (end - 1) // turns.height - spare * (start - 1) // turns.height
        stretches.append(stretched(bucketed(turns[start - 1 : end - 1], cells).to_dicts(), cells))
    return stretches


def _paint(turn: Row) -> str:
    return "struggle" if turn["struggling"] else str(turn["phase"])


def _spend_stack(turn: Row) -> Stack:
    rewriting = min(turn["spend"], turn["rewrite_spend"])
    return {"amount": turn["spend"] - rewriting, "rewrite": rewriting, "subagents": turn["delegated"]}


def _marks(cells: list[Row]) -> Line:
    """A turn that is several cells wide shows a mark in each; a narrow one only its weightiest."""
    line: Line = []
    for _, run in groupby(cells, key=id):
        same = list(run)
        line += ([mark for name, mark in _MARKS.items() if same[0][name]] + [_BLANK] * len(same))[: len(same)]
    return line


def _beats(cells: list[Row]) -> Line:
    """A bracket for each beat. One too narrow for its number shares a bracket with the next."""
    groups: list[list[int]] = []
    for beat, run in groupby(cell["beat"] for cell in cells):
        if not groups or len(groups[-1]) >= len(_beat_label(groups[-1][0], beat - 1)) + 4:
            groups.append([])
        groups[-1] += run
    if len(groups) > 1 and len(groups[-1]) < len(_beat_label(groups[-1][0], cells[-1]["last_beat"])) + 2:
        groups[-2:] = [groups[-2] + groups[-1]]
    line: Line = []
    for group, last in zip(groups, [*(after[0] - 1 for after in groups[1:]), cells[-1]["last_beat"]], strict=True):
        label, inside = _beat_label(group[0], last), len(group) - 2
        text = f"╰{label.center(inside, '─')}╯" if len(label) <= inside else "─" * len(group)
        line += [(glyph, "faint" if glyph in "╰─╯" else "muted") for glyph in text]
    return line


def _beat_label(first: int, last: int) -> str:
    return str(first) if first >= last else f"{first}-{last}"


def _clock(placed: dict[int, Row], cuts: set[int], first_productive: int | None, room: int) -> Line:
    """Times under their turns, as many as fit: first new days, then the start, the cuts and the rest."""
    wanted: list[tuple[int, int, str, str]] = []
    before: Row | None = None
    for at, cell in placed.items():
        time = f"{cell['time']:%H:%M}"
        if before is None:
            wanted.append((1, at, time, "muted"))
        elif cell["time"].date() != before["time"].date():
            wanted.append((0, at, f"{day(cell['time'])} {time}", ""))
        elif cell is not before and cell["column"] in cuts:
            wanted.append((2, at, time, "work bold" if cell["column"] == first_productive else "muted"))
        elif time != f"{before['time']:%H:%M}":
            wanted.append((3, at, time, "muted"))
        before = cell
    line = [_BLANK] * room
    for rank, at, text, ink in sorted(wanted):
        margin, start = (4, at) if rank == 3 else (1, max(0, min(at, room - len(text))))
        around = line[max(0, start - margin) : start + len(text) + margin]
        if start + len(text) <= room and all(span is _BLANK for span in around):
            line[start : start + len(text)] = [(glyph, ink) for glyph in text]
    return line
