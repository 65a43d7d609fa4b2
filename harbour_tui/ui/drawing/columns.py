"""A table's columns, and how they share a width."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from harbour_tui.reports.fitting import WidthRange, share_width
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.lines import Line, fit, plain
from harbour_tui.ui.drawing.names import Row

_WIDEST_GAP = 3
_NARROWEST = 4
_CHART_PACE = 3
_SAMPLED_ROWS, _REPEATED_SHARE = 100, 0.8


@dataclass(frozen=True)
class Column:
    """Describes one column of a `Table`: its heading, how it draws a row's cell, and the room it needs."""

    title: str
    cell: Callable[[Row, int], Line | str]  # from a row and the column's width
    least: int
    most: int = 0  # it grows to this where there is room
    right: bool = False
    sort: str | None = None  # the frame's column to sort by
    spare: int = 0  # the higher, the sooner it goes on a narrow screen; 0 never
    is_chart: bool = False  # it grows more slowly, so that text is whole first
    centred: bool = False  # its heading

    def heading(self, cells: int) -> Line:
        return plain(self.title.center(cells) if self.centred else self.title, "muted")


def figure(title: str, name: str, text: Callable[[Row], str], least: int = 0, spare: int = 0) -> Column:
    """Returns a column for a number, which is right-aligned and sorted by the frame's column of that name."""
    return Column(title, lambda row, _: text(row), max(least, len(title)), right=True, sort=name, spare=spare)


def chart(title: str, cell: Callable[[Row, int], Line], least: int, most: int = 1000, spare: int = 0) -> Column:
    return Column(title, cell, least, most, spare=spare, is_chart=True)


def count_column(title: str, name: str, least: int = 0, spare: int = 0) -> Column:
    return figure(title, name, lambda row: f"{row[name]:,}", least, spare)


def bar_column(rows: pl.DataFrame, name: str, least: int, most: int, spare: int = 0, ink: str = "amount") -> Column:
    """Returns a column of bars, which the largest of the rows fills."""
    largest = rows.select(pl.max(name)).item()
    return chart("", lambda row, cells: bar(row[name], largest, cells, ink), least, most, spare)


def longest(texts: pl.Series | Collection[str | None], least: int = 0, most: int = 200) -> int:
    if not isinstance(texts, pl.Series):
        return min(most, max([least, *(len(text) for text in texts if text)]))
    length = texts.cast(pl.String).str.len_chars().max()
    return min(most, max(least, length if isinstance(length, int) else 0))


@dataclass(frozen=True)
class Layout:
    """Holds the columns that fit a width, and the room that each gets."""

    placed: list[tuple[Column, int]]
    gaps: list[int]  # after each

    def line(self, cell: Callable[[Column, int], Line | str]) -> Line:
        def fitted(column: Column, cells: int) -> Line:
            drawn = cell(column, cells)
            return fit(plain(drawn) if isinstance(drawn, str) else drawn, cells, column.right)

        return [
            span
            for (column, cells), gap in zip(self.placed, self.gaps, strict=True)
            for span in (*fitted(column, cells), (" " * gap, ""))
        ]

    def row(self, row: Row) -> Line:
        return self.line(lambda column, cells: column.cell(row, cells))

    def table(self, rows: Iterable[Row]) -> list[Line]:
        return [self.line(Column.heading), *map(self.row, rows)]

    def column_at(self, x: int) -> Column | None:
        for (column, cells), gap in zip(self.placed, self.gaps, strict=True):
            x -= cells + gap
            if x < 0:
                return column
        return None


def lay_out_rows(columns: Sequence[Column], frame: pl.DataFrame, width: int) -> Layout:
    """Lays out a list's columns. A spare one that repeats down the list goes, unless there is room for everything."""
    layout = lay_out(columns, width)
    is_roomy = len(layout.placed) == len(columns) and all(c.is_chart or cells >= c.most for c, cells in layout.placed)
    varied = [column for column in columns if is_roomy or not _repeats(column, frame)]
    return layout if len(varied) == len(columns) else lay_out(varied, width)


def _repeats(column: Column, frame: pl.DataFrame) -> bool:
    if not column.spare or column.right or frame.height < 2 or column.sort not in frame.columns:
        return False
    counts = Counter(frame[column.sort].head(_SAMPLED_ROWS).to_list())
    return max(counts.values()) >= _REPEATED_SHARE * counts.total()


def _touch(one: Column, other: Column) -> bool:
    """Returns whether two neighbours' headings both reach the gap between them, and so could read as one."""
    reaches_right = one.right or len(one.title) >= max(one.least, one.most)
    return reaches_right and (not other.right or len(other.title) >= other.least)


def lay_out(columns: Sequence[Column], width: int) -> Layout:
    def gaps(places: Sequence[int], gap: int) -> list[int]:
        """Returns the gap after each column."""
        between = [max(gap, 2) if _touch(columns[one], columns[other]) else gap for one, other in pairwise(places)]
        return [*between, 0] if places else []

    gap = 1 if width < 100 else 2
    needs = [WidthRange(c.least, c.most, c.spare, _CHART_PACE if c.is_chart else 1) for c in columns]
    widths = share_width(needs, width, lambda places: sum(gaps(places, gap)))
    kept = list(widths)

    def room() -> int:
        return width - sum(widths.values()) - sum(gaps(kept, gap))

    # A screen must be filled exactly: squeeze what still does not fit, or spread what is left over.
    while room() < 0 and max(widths.values()) > _NARROWEST:
        widths[max(kept, key=lambda at: widths[at])] -= 1
    gap += min(_WIDEST_GAP - gap, max(0, room()) // max(1, len(kept) - 1))
    for at in [at for at in kept if columns[at].most][:1]:
        widths[at] += max(0, room())
    return Layout([(columns[at], cells) for at, cells in widths.items()], gaps(kept, gap))
