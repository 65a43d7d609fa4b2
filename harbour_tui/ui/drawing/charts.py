"""Bars, sparklines and columns, in block characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from typing import TypeVar

from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing.lines import InkedText, Line, beside, fit, plain, width_of
from harbour_tui.ui.drawing.names import day
from harbour_tui.ui.drawing.palette import fill, squares

T = TypeVar("T")
Stack = Mapping[str, float]  # sizes by the name of their paint, from the bottom up

SCALE_CELLS = 8  # to the left of a chart
_HEIGHTS = " ▁▂▃▄▅▆▇█"
_WIDEST_COLUMN = 24
_FIGURE_CELLS, _LEAST_BAR = 8, 4
_DAY = timedelta(days=1)
_ROUND_TIMES = [timedelta(minutes=minutes) for minutes in (10, 30, 60, 120, 180, 360, 720)]
_CELLS_PER_LABEL = 9
_MONTHS_FROM = timedelta(days=240)


def bar(size: float | None, largest: float | None, cells: int, ink: str = "amount") -> Line:
    """Returns a bar that is thinner than its row. The largest size fills the cells."""
    if not size or not largest or size < 0:
        return []
    whole, half = divmod(max(1, round(min(1, size / largest) * cells * 2)), 2)
    return [("■" * whole + "▪" * half, ink)]


def gauge(size: float | None, largest: float, cells: int, ink: str = "amount") -> Line:
    """Returns a bar on a track, for a size that has a limit."""
    drawn = bar(size, largest, cells, ink)
    return [*drawn, ("·" * (cells - width_of(drawn)), "faint")]


def stacked_bar(stack: Stack, cells: int) -> Line:
    """Returns a bar of this length that is thinner than its row, shared out among the stack's paints."""
    whole = sum(stack.values())
    if whole <= 0:
        return []
    ends = [round(reached / whole * cells) for reached in accumulate(stack.values())]
    return [squares(name, end - at) for name, at, end in zip(stack, [0, *ends], ends, strict=False) if end > at]


def bar_list(rows: Sequence[tuple[Line, float | None, int]], measure: str, width: int, height: int) -> list[Line]:
    """Returns a line with a bar for each name, spend and count of unpriced turns.

    The rows that do not fit are added up in the last line, as "N more".
    """
    count = len(rows) if len(rows) <= height else max(1, height - 1)
    shown, rest = list(rows[:count]), rows[count:]
    largest = max((spend or 0 for _, spend, _ in shown), default=0)
    if rest:
        known = [spend for _, spend, _ in rest if spend is not None]
        total = sum(known) if known else None
        shown.append((plain(f"{len(rest):,} more", "muted"), total, sum(unpriced for _, _, unpriced in rest)))
    room = width - _FIGURE_CELLS - 2
    names = min(max((width_of(name) for name, _, _ in shown), default=0), room - _LEAST_BAR)
    return [
        [
            *fit(name, names),
            (f" {amount(spend, measure, unpriced):>{_FIGURE_CELLS}} ", ""),
            *(bar(spend, largest, room - names) if at < count else []),
        ]
        for at, (name, spend, unpriced) in enumerate(shown)
    ]


def sparkline(sizes: Sequence[float], largest: float) -> Line:
    return [(_HEIGHTS[max(1, round(size / largest * 8))], "amount") if size > 0 else ("▁", "faint") for size in sizes]


def columns(stacks: Sequence[Stack], height: int, top: float) -> list[Line]:
    """Returns a cell-wide column for each stack, as lines of one span a cell. A stack of `top` fills the height.

    A stack that adds up to nothing leaves a faint base, and an empty one leaves a gap.
    """
    if height < 1:
        return []
    drawn: dict[int, list[InkedText]] = {}
    for stack in stacks:
        if id(stack) not in drawn:
            drawn[id(stack)] = _column(stack, height, top)
    return [[drawn[id(stack)][row] for stack in stacks] for row in reversed(range(height))]


def _column(stack: Stack, height: int, top: float) -> list[InkedText]:
    cells: list[InkedText] = [(" ", "")] * height
    whole = sum(stack.values())
    if whole <= 0 or top <= 0:
        return [("▁", "faint"), *cells[1:]] if stack else cells
    eighths = max(1, round(min(1, whole / top) * height * 8))
    edges, names = [0, *(reached / whole * eighths for reached in accumulate(stack.values()))], list(stack)
    for row in range((eighths + 7) // 8):
        low, high = row * 8, min(eighths, row * 8 + 8)
        layer = bisect_right(edges, low) - 1
        if edges[layer + 1] < high:  # of several in one cell, the one that fills the most of it
            parts = [min(end, high) - max(start, low) for start, end in pairwise(edges)]
            layer = parts.index(max(parts))
        cells[row] = fill(names[layer]) if high - low == 8 else (_HEIGHTS[high - low], names[layer])
    return cells


def stretched(stacks: Sequence[T], cells: int) -> list[T]:
    """Returns one of the stacks for each cell, so that each takes its share of the width."""
    return [stacks[cell * len(stacks) // cells] for cell in range(cells)] if stacks else []


def axis(labels: Iterable[tuple[int, str]], cells: int) -> Line:
    """Returns a line with each label at its cell, but for those that would crowd the one before."""
    text = ""
    for at, label in labels:
        if (not text or at >= len(text) + 2) and at + len(label) <= cells:
            text = text.ljust(at) + label
    return plain(text, "muted")


def with_scale(chart: Sequence[Line], top: str, middle: str, gutter: int) -> list[Line]:
    """Returns the chart with its top value on the left, and on a tall chart the value at half its height."""
    labels = {0: top, len(chart) // 2: middle} if len(chart) > 5 else {0: top}
    scale = [fit(plain(labels.get(row, ""), "muted"), gutter - 1, right=True) for row in range(len(chart))]
    return beside(scale, gutter, chart)


def column_chart(
    stacks: Sequence[Stack],
    labels: Mapping[int, str],
    scale: Callable[[float], str],
    width: int,
    height: int,
    least_top: float = 0,
) -> list[Line]:
    """Returns a column for each stack, with a scale on the left and the labels of some stacks below.

    The columns share the width. Where there are more stacks than cells, evenly spaced ones stand for the others.
    """
    room = max(1, width - SCALE_CELLS)
    cells = min(room, len(stacks) * _WIDEST_COLUMN)
    top = max([least_top, *(sum(stack.values()) for stack in stacks)])
    at_cell, has_gaps = stretched(range(len(stacks)), cells), cells >= 3 * len(stacks)
    drawn = [{} if has_gaps and at != after else stacks[at] for at, after in pairwise([*at_cell, -1])]
    ticks = ((bisect_left(at_cell, at), label) for at, label in labels.items())
    values = (scale(top), scale(top / 2)) if top else ("", "")
    chart = with_scale(columns(drawn, max(1, height - 1), top), *values, SCALE_CELLS)
    return [*chart, [(" " * SCALE_CELLS, ""), *axis(ticks, room)]]


def time_chart(stacks: Mapping[datetime, Stack], scale: Callable[[float], str], width: int, height: int) -> list[Line]:
    """Returns a column for each period, by its start on the wall clock. If not all fit, the latest are drawn."""
    cells = max(1, width - SCALE_CELLS)
    starts = list(stacks)[-cells:]
    return column_chart([stacks[start] for start in starts], _labels(starts, cells), scale, width, height)


def _labels(starts: Sequence[datetime], cells: int) -> dict[int, str]:
    """Returns labels by column: the day where a new one begins, and round times if there is room for them."""
    if not starts:
        return {}
    length = starts[-1] - starts[0]
    step = starts[1] - starts[0] if length else _ROUND_TIMES[0]
    roomy = (time for time in _ROUND_TIMES if not time % step and time / step * cells >= _CELLS_PER_LABEL * len(starts))
    every = next(roomy, _DAY)
    labels: dict[int, str] = {}
    for at, start in enumerate(starts):
        since_midnight = timedelta(hours=start.hour, minutes=start.minute)
        if not since_midnight:
            label = f"{start:%b %Y}" if length > _MONTHS_FROM else day(start)
            if label not in labels.values():
                labels[at] = label
        elif not since_midnight % every:
            labels[at] = f"{start:%H:%M}"
    return labels
