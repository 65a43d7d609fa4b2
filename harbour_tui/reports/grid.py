"""Lays out cells that are already text, for output made of several small tables."""

import textwrap
from collections.abc import Collection, Sequence

from rich.align import Align
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from harbour_tui.reports.fitting import GAP, Need, share_width
from harbour_tui.text.display import safe

_WIDEST_PARAGRAPH = 100


def grid(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    width: int | None,
    spare: Sequence[int] = (),
    words: Collection[int] = (0,),
) -> list[str]:
    """The `spare` columns go, in that order, until it fits. Those of `words` stand to the left, the rest right."""
    headings = list(map(safe, headings))
    sizes = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    urgency = {at: rank for rank, at in enumerate(reversed(spare), 1)}
    needs = [Need(size, spare=urgency.get(at, 0)) for at, size in enumerate(sizes)]
    whole = sum(sizes) + GAP * len(sizes)
    shown = [at for at, size in share_width(needs, width or whole).items() if size]
    table = Table.grid(*(Column(no_wrap=True) for _ in shown), padding=(0, GAP, 0, 0))
    for cells in (headings, ["─" * size for size in sizes], *rows):
        # A `Text` is never read as markup. `Align` keeps the spaces that end a drawing, which `justify` would strip.
        table.add_row(*(Align(Text(cells[at]), "left" if at in words else "right") for at in shown))
    console = Console()
    lines = console.render_lines(table, console.options.update_width(whole))
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def paragraph(text: str, width: int | None) -> str:
    return textwrap.fill(text, min(width or _WIDEST_PARAGRAPH, _WIDEST_PARAGRAPH), break_on_hyphens=False)
