"""Lays out every table and paragraph that a command prints.

Rich measures and cuts the text. Its own `Table` would take a second for a thousand rows.
"""

import textwrap
from collections.abc import Collection, Sequence

from rich.cells import cell_len, set_cell_size

from harbour_tui.reports.fitting import GAP, WidthRange, share_width
from harbour_tui.text.display import safe

Rows = Sequence[Sequence[str]]
_WIDEST_PROSE = 100


def table_lines(
    headings: Sequence[str],
    rows: Rows,
    width: int | None = None,
    spare: Sequence[int] = (),
    words: Collection[int] = (0,),
    shortest: int | None = None,
) -> list[str]:
    """Returns the headings, a rule, and a line for each row. A heading may have two lines. Cells must be safe already.

    The columns in `words` stand to the left, and the rest to the right. To fit a width, those in `words` are cut as
    far as `shortest`, and then the `spare` ones go, in that order.
    """
    widths = column_widths(headings, rows, width, spare, words, shortest)
    stacked = [[safe(line) for line in heading.split("\n")] for heading in headings]
    depth = max((len(stacked[at]) for at in widths), default=1)
    top = zip(*(([""] * depth + lines)[-depth:] for lines in stacked), strict=True)
    rule = ["─" * widths.get(at, 0) for at in range(len(headings))]

    def fitted(text: str, at: int) -> str:
        padding = widths[at] - cell_len(text)
        if padding < 0:
            return cut(text, widths[at])
        return text + " " * padding if at in words else " " * padding + text

    return [(" " * GAP).join([fitted(row[at], at) for at in widths]).rstrip() for row in (*top, rule, *rows)]


def column_widths(
    headings: Sequence[str],
    rows: Rows,
    width: int | None,
    spare: Sequence[int] = (),
    words: Collection[int] = (0,),
    shortest: int | None = None,
) -> dict[int, int]:
    """Returns the width of each column that `table_lines` would show, by its place. An empty one is left out."""
    columns = zip(headings, *rows, strict=True)
    sizes = [max(map(cell_len, (*heading.split("\n"), *cells))) for heading, *cells in columns]
    if width is None:
        return {at: size for at, size in enumerate(sizes) if size}
    urgency = {at: rank for rank, at in enumerate(reversed(spare), 1)}
    places = [at for at, size in enumerate(sizes) if size][::-1]  # so that the later columns get the odd cells
    needs = [
        WidthRange(min(sizes[at], shortest) if shortest and at in words else sizes[at], sizes[at], urgency.get(at, 0))
        for at in places
    ]
    return dict(sorted((places[index], size) for index, size in share_width(needs, width).items()))


def cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def prose_width(width: int | None) -> int:
    """Returns where to wrap sentences in a terminal of this width, or in a pipe."""
    return min(width or _WIDEST_PROSE, _WIDEST_PROSE)


def paragraph(text: str, width: int | None) -> str:
    return textwrap.fill(text, prose_width(width), break_on_hyphens=False)
