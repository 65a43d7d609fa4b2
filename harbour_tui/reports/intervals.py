"""Draws an interval so that one sees whether it spans zero."""

from collections.abc import Callable

from harbour_tui.text.numbers import UNKNOWN

DRAWN_HEADING = "lower  0 higher"


def draw_interval(low: float, middle: float, high: float, reach: float, width: int = 15) -> str:
    """Draws an interval on an axis from -reach to +reach, like `  ━●━━ │       `. An arrow marks an end beyond it.

    The line touches the axis only if the interval holds zero, however near it comes.
    """
    half = (width - 1) // 2

    def cell(value: float) -> int:
        steps = min(half, max(1, round(abs(value) / reach * half))) if value and reach else 0
        return half + (steps if value > 0 else -steps)

    spans_zero = low <= 0 <= high
    drawn = ["━" if cell(low) <= at <= cell(high) else " " for at in range(width)]
    drawn[half] = "┿" if spans_zero else "│"
    if low < -reach:
        drawn[0] = "◀"
    if high > reach:
        drawn[2 * half] = "▶"
    drawn[half if spans_zero and abs(middle) * half * 2 <= reach else cell(middle)] = "●"
    return "".join(drawn)


def signed(value: float | None, written: Callable[[float], str]) -> str:
    if value is None:
        return UNKNOWN
    size = written(abs(value))
    return size if size == written(0) else f"{'+' if value > 0 else '-'}{size}"
