"""Bars, sparklines and columns, in block characters."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from harbour_tui.ui.drawing.lines import Line, Span, beside, fit, plain, width_of
from harbour_tui.ui.drawing.palette import fill, squares

T = TypeVar("T")
Stack = Mapping[str, float]  # sizes by the name of their paint, from the bottom up

_HEIGHTS = " ▁▂▃▄▅▆▇█"


def bar(size: float | None, largest: float | None, cells: int, ink: str = "amount") -> Line:
    if not size or not largest or size < 0:
        return []
    whole, half = divmod(max(1, round(min(1, size / largest) * cells * 2)), 2)
    return [("■" * whole + "▪" * half, ink)]


def gauge(size: float | None, largest: float, cells: int, ink: str = "amount") -> Line:
    """A bar on a track, for a size that has a limit."""
    drawn = bar(size, largest, cells, ink)
    return [*drawn, ("·" * (cells - width_of(drawn)), "faint")]


def range_bar(low: float | None, high: float | None, largest: float | None, cells: int) -> Line:
    """Solid up to the lower bound, and hollow on to the upper."""
    if low is None or not high or not largest:
        return []
    sure = round(low / largest * cells)
    return [("■" * sure, "accent"), ("□" * (max(1, round(high / largest * cells)) - sure), "amount")]


def stacked_bar(stack: Stack, cells: int) -> Line:
    """Returns a bar of this length that is thinner than its row, shared out among the stack's paints."""
    whole = sum(stack.values())
    if whole <= 0:
        return []
    ends = [round(reached / whole * cells) for reached in accumulate(stack.values())]
    return [squares(name, end - at) for name, at, end in zip(stack, [0, *ends], ends, strict=False) if end > at]


def sparkline(sizes: Sequence[float], largest: float) -> Line:
    return [(_HEIGHTS[max(1, round(size / largest * 8))], "amount") if size > 0 else ("▁", "faint") for size in sizes]


def columns(stacks: Sequence[Stack], height: int, top: float) -> list[Line]:
    """A cell-wide column for each stack, as lines of one span a cell. A stack of `top` fills the height.

    One that adds up to nothing leaves a faint base, and an empty one a gap.
    """
    if height < 1:
        return []
    drawn: dict[int, list[Span]] = {}
    for stack in stacks:
        if id(stack) not in drawn:
            drawn[id(stack)] = _column(stack, height, top)
    return [[drawn[id(stack)][row] for stack in stacks] for row in reversed(range(height))]


def _column(stack: Stack, height: int, top: float) -> list[Span]:
    cells: list[Span] = [(" ", "")] * height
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
    """One for each cell, each taking its share of the width."""
    return [stacks[cell * len(stacks) // cells] for cell in range(cells)] if stacks else []


def widened(stacks: Sequence[Stack], cells: int, widest: int = 12) -> tuple[list[Stack], int]:
    """Each stack repeated to use the width, with a gap after it where there is room; and the cells that each takes."""
    pitch = max(1, min(widest, cells // max(1, len(stacks))))
    gap: list[Stack] = [{}] * (pitch > 2)
    return [cell for stack in stacks for cell in [stack] * (pitch - len(gap)) + gap], pitch


def axis(labels: Iterable[tuple[int, str]], cells: int) -> Line:
    """Each label at its cell, unless it would crowd the one before."""
    text = ""
    for at, label in labels:
        if (not text or at >= len(text) + 2) and at + len(label) <= cells:
            text = text.ljust(at) + label
    return plain(text, "muted")


def with_scale(chart: Sequence[Line], top: str, middle: str, gutter: int) -> list[Line]:
    """The value at the top on the left, and on a tall chart that of half its height."""
    labels = {0: top, len(chart) // 2: middle} if len(chart) > 5 else {0: top}
    scale = [fit(plain(labels.get(row, ""), "muted"), gutter - 1, right=True) for row in range(len(chart))]
    return beside(scale, gutter, chart)
