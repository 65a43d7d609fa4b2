"""Lays out cells that are already text, for output made of several small tables."""

import textwrap
from collections.abc import Collection, Sequence

from rich.cells import cell_len

_GAP = "  "
_WIDEST_PARAGRAPH = 100


def grid(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    width: int | None,
    spare: Sequence[int] = (),
    words: Collection[int] = (0,),
) -> list[str]:
    """The `spare` columns go, in that order, until it fits. Those of `words` stand to the left, the rest right."""
    widths = {at: max(map(cell_len, column)) for at, column in enumerate(zip(headings, *rows, strict=True))}
    for at in spare:
        if width and sum(size + len(_GAP) for size in widths.values()) - len(_GAP) > width:
            del widths[at]

    def line(cells: Sequence[str]) -> str:
        padded = ((cells[at], " " * (size - cell_len(cells[at])), at in words) for at, size in widths.items() if size)
        return _GAP.join(cell + padding if left else padding + cell for cell, padding, left in padded).rstrip()

    return [line(headings), line(["─" * widths.get(at, 0) for at in range(len(headings))]), *map(line, rows)]


def paragraph(text: str, width: int | None) -> str:
    return textwrap.fill(text, min(width or _WIDEST_PARAGRAPH, _WIDEST_PARAGRAPH), break_on_hyphens=False)
