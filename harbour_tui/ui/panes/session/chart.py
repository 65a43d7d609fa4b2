"""A session's turns from left to right, cut by its idle gaps and by a line at its first productive call."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise

import polars as pl

from harbour_tui.analysis.session.beats import FirstProductive
from harbour_tui.analysis.session.timeline import bucketed
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount, amount_in_words, duration, short
from harbour_tui.ui.drawing.charts import columns, stretched
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import InkedText, Line, plain
from harbour_tui.ui.drawing.names import PRODUCTIVE, Row, day, phase_name

GUTTER = 11
# The pane shows all the phases before a productive call as one.
PHASE_GROUP = pl.col("phase").replace(["bootstrap", "briefing", "finding", "reorientation"], "orientation")
_PAINTS = ("orientation", "work", "quiet", "subagents", "rewrite", "struggle")
_PAINT_NAMES = {"rewrite": "cache rewrite", "struggle": "failing check"}
_ALMOST_NOTHING = 1e-9  # so that turns with no price keep their colour
_WIDEST_TURN = 24
_ROWS_FOR_TWO_CHARTS = 6
_SHORTEST_GAP = timedelta(minutes=30)
_CELLS_A_GAP = 32  # so that the longest gaps take about a fifth of the width at most
_BLANK: InkedText = (" ", "")


@dataclass(frozen=True)
class Chart:
    """Holds a drawn chart, and where each turn is in it."""

    labels: list[str]  # for the gutter
    rows: list[Line]  # of one span a cell, but for the first
    turn_at: dict[int, int]  # the first turn in each cell that shows turns

    def lines(self, cursor: int | None) -> list[Line]:
        """Returns the rows with their labels, and a pointer at the `cursor`'s turn."""
        rows = self.rows
        if cursor is not None and rows:
            at = self._cell_of(cursor)
            note, *bars, beats, clock = rows
            bars = [[*row[:at], ("│", "accent"), *row[at + 1 :]] if row[at] == _BLANK else row for row in bars]
            pointer = (beats[at][0], "accent bold cursor") if beats[at][0].isdigit() else ("▲", "accent bold")
            rows = [note, *bars, [*beats[:at], pointer, *beats[at + 1 :]], clock]
        return [[(label.ljust(GUTTER)[:GUTTER], "muted"), *row] for label, row in zip(self.labels, rows, strict=True)]

    def _cell_of(self, turn: int) -> int:
        turns = list(self.turn_at.values())
        start = turns[max(0, bisect_right(turns, turn) - 1)]
        cells = [cell for cell, first in self.turn_at.items() if first == start]
        return cells[len(cells) // 2]


def legend_of(turns: pl.DataFrame) -> Legend:
    """Returns the chart's colours, ranked by their spend."""
    paint = pl.when("struggling").then(pl.lit("struggle")).otherwise("phase")
    sums = turns.group_by(paint).agg(pl.sum("spend", "rewrite_spend", "delegated"))
    totals = dict.fromkeys(_PAINTS, 0.0)
    for name, spend, rewriting, delegated in sums.rows():
        totals[name] += max(spend - rewriting, _ALMOST_NOTHING)
        totals["rewrite"] += rewriting
        totals["subagents"] += delegated
    return Legend(totals, own_colours=True)


def paint_name(paint: str) -> str:
    return _PAINT_NAMES.get(paint) or phase_name(paint)


def chart_of(
    turns: pl.DataFrame, legend: Legend, first: FirstProductive | None, measure: Measure, width: int, height: int
) -> Chart:
    """Draws each turn's spend, with the beats and a clock below, and its window above if there is room."""
    if turns.is_empty():
        return Chart([], [], {})
    room, bar_rows = max(3, width - GUTTER), max(2, height - 3)
    window_rows = bar_rows // 2 if bar_rows >= _ROWS_FOR_TWO_CHARTS else 0
    spend_rows = bar_rows - window_rows
    dividers = _gaps(turns, room // _CELLS_A_GAP, bar_rows + 1, bar_rows // 2 - 1)
    first_turn = min(max(1, first.turn), turns.height) if first else None
    if first_turn:
        gap = dividers.get(first_turn, [[]] * (bar_rows + 1))
        dividers[first_turn] = [[*before, ("┃", "bold")] for before in gap]
    sections = _sections(turns, sorted({1, *dividers}), room - sum(len(rows[0]) for rows in dividers.values()))
    every = {id(cell): cell for cells in sections for cell in cells}
    windows = {key: {legend.paint(_paint(cell)): cell["window"]} for key, cell in every.items()}
    stacks = {key: legend.fold(_spend_by_paint(cell)) for key, cell in every.items()}
    top_window, top_spend = (max(sum(stack.values()) for stack in of.values()) for of in (windows, stacks))

    rows: list[Line] = [[] for _ in range(bar_rows + 1)]
    placed: dict[int, Row] = {}
    for cells in sections:
        for row, part in zip(rows, dividers.get(cells[0]["column"], ()), strict=False):
            row += part
        placed.update(enumerate(cells, len(rows[0])))
        drawn = [
            *columns([windows[id(cell)] for cell in cells], window_rows, top_window),
            *columns([stacks[id(cell)] for cell in cells], spend_rows, top_spend),
            _beats(cells),
        ]
        for row, part in zip(rows, drawn, strict=True):
            row += part
    labels = [
        "",
        *["text sent", "per turn", f"max {short(top_window)}", *[""] * bar_rows][:window_rows],
        *[measure, "per turn", f"max {amount(top_spend, measure)}" if top_spend else "", *[""] * bar_rows][:spend_rows],
        "beat no.",
        day(turns["time"][0]),
    ]
    note = _first_call_note(first, measure, rows[0].index(("┃", "bold")), room) if first else []
    if not turns["productive"].any():
        note = plain("It has made no productive call, such as an edit.", "muted")
    clock = _clock(placed, set(dividers), first_turn, room)
    return Chart(labels, [note, *rows, clock], {at: cell["column"] for at, cell in placed.items()})


def _first_call_note(first: FirstProductive, measure: Measure, at: int, room: int) -> Line:
    """Returns a mark in that cell, with as many words as fit on one side of it."""
    after = f"first productive call, after {amount_in_words(first.spend, measure)}"
    for words in (f"{after} and {duration(first.active)}", after, "first productive call"):
        if at + len(words) + 2 <= room:
            return [(" " * at, ""), (f"{PRODUCTIVE} {words}", "work")]
        if len(words) < at:
            return [(f"{words} ".rjust(at) + PRODUCTIVE, "work")]
    return [(" " * at + PRODUCTIVE, "work")]


def _gaps(turns: pl.DataFrame, most: int, height: int, label_row: int) -> dict[int, list[Line]]:
    """Returns the longest pauses, drawn, by the turn that ends each."""
    drawn = {}
    long = turns.filter(pl.col("pause") >= _SHORTEST_GAP, pl.col("column") > 1)
    for turn in long.sort("pause", "column", descending=True).head(most).to_dicts():
        words = {label_row: duration(turn["pause"]), label_row + 1: "idle"}
        cells = max(map(len, words.values()))
        drawn[turn["column"]] = [
            [(glyph, "muted") for glyph in f"┊{words.get(row, '').center(cells)}┊"] for row in range(height)
        ]
    return drawn


def _sections(turns: pl.DataFrame, starts: list[int], room: int) -> list[list[Row]]:
    """Returns the cells from each start to the next. Each section has one cell, and its share of the others."""
    spare = max(0, min(room, turns.height * _WIDEST_TURN) - len(starts))
    sections: list[list[Row]] = []
    for start, end in pairwise([*starts, turns.height + 1]):
        cells = 1 + spare * (end - 1) // turns.height - spare * (start - 1) // turns.height
        sections.append(stretched(bucketed(turns[start - 1 : end - 1], cells).to_dicts(), cells))
    return sections


def _paint(turn: Row) -> str:
    return "struggle" if turn["struggling"] else str(turn["phase"])


def _spend_by_paint(turn: Row) -> dict[str, float]:
    rewriting = min(turn["spend"], turn["rewrite_spend"])
    parts = {paint: spend for paint, spend in (("rewrite", rewriting), ("subagents", turn["delegated"])) if spend}
    return parts | {_paint(turn): turn["spend"] - rewriting + parts.get(_paint(turn), 0)}


def _beats(cells: list[Row]) -> Line:
    """Returns a bracket for each beat. One too narrow for its number shares a bracket with the next."""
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
        text = f"╰{label.ljust(inside, '─')}╯" if len(label) <= inside else "─" * len(group)
        line += [(glyph, "faint" if glyph in "╰─╯" else "muted") for glyph in text]
    return line


def _beat_label(first: int, last: int) -> str:
    return str(first) if first >= last else f"{first}-{last}"


def _clock(placed: dict[int, Row], cuts: set[int], first_productive: int | None, room: int) -> Line:
    """Returns times under their turns, as many as fit: first new days, then the start, the cuts and the rest."""
    wanted: list[tuple[int, int, str, str]] = []
    before: Row | None = None
    for at, cell in placed.items():
        time = f"{cell['time']:%H:%M}"
        if before is None:
            wanted.append((1, at, time, "muted"))
        elif cell["time"].date() != before["time"].date():
            wanted.append((0, at, f"{day(cell['time'])} {time}", ""))
        elif cell is not before and cell["column"] in cuts:
            wanted.append((2, at, time, "work" if cell["column"] == first_productive else "muted"))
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
