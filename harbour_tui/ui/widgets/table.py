"""A table over a frame of any length. It draws only the rows in sight, and keeps its selection by key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import polars as pl
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.ui.drawing.columns import Column, Layout, lay_out_rows
from harbour_tui.ui.drawing.lines import Line, centred, clip, fit, joined, plain, text_of, width_of
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import WHEEL_ROWS, scroll_bindings

_SORT = "Sort by the next column, or in reverse"


@dataclass(frozen=True)
class TableState:
    """Records all that the operator has done to a table."""

    key: str | None = None
    top: int = 0
    filter: str = ""
    sort: str | None = None
    reverse: bool = False
    moved: bool = False


@dataclass(frozen=True, eq=False)
class Rows:
    """Holds what a `Table` shows: a frame, and the columns that draw it."""

    frame: pl.DataFrame  # with a `key` column
    columns: Sequence[Column]
    searched: Sequence[str] = ("key",)  # by the filter, which also matches the start of a key
    empty: str = "Nothing here."
    whole_line: Callable[[Row, int], Line | None] | None = None  # for a row that ignores the columns
    header: bool = True
    order: str = ""  # the frame's own, in words
    summed: Sequence[str] = ("spend", "cost", "units", "tokens")  # a filter subtotals the first that is a column
    noun: str = "row"  # for when the filter keeps none
    elsewhere: str = ""  # where else to look, when the filter keeps nothing
    held: int = 0  # how many of the first rows stay in sight while the others scroll

    @staticmethod
    def none(reason: str) -> "Rows":
        return Rows(pl.DataFrame(schema={"key": pl.String}), (), empty=reason)


class Table(Canvas, can_focus=True):
    """Shows a list of rows, with a cursor, sorting and a filter."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "open", tooltip="Open the selected row"),
        *scroll_bindings("move", "page"),
        Binding("s", "sort", "sort", tooltip=_SORT),
        Binding("S", "reverse", show=False, tooltip=_SORT),
    ]

    @dataclass
    class Moved(Message):
        table: "Table"

    @dataclass
    class Chosen(Message):
        table: "Table"
        row: Row

    def __init__(self, id: str, leads: bool = True) -> None:
        """A table `leads` if another box follows its selection, which must then show even out of focus."""
        super().__init__(id)
        self._leads = leads
        self.mark = TableState()
        self.rows = Rows.none("")
        self.shown = self.rows.frame
        self._at = 0
        self._layouts: dict[int, Layout] = {}
        self._drawn: dict[int, Line] = {}

    @property
    def selected(self) -> Row | None:
        return self.shown.row(self._at, named=True) if self.shown.height else None

    def fill(self, rows: Rows, title: Line | str = "", footer: Line | None = None) -> None:
        self.take(rows)
        self.show(self._drawing, title, footer)

    def clear(self) -> None:
        self.fill(Rows.none(""))

    def take(self, rows: Rows) -> None:
        """Filters, sorts and finds the selection, without drawing."""
        self.rows = rows
        self._arrange()

    def rewind_if_untouched(self) -> None:
        """Selects the first row unless the operator has moved, for a list that is still taking shape."""
        if not self.mark.moved:
            self.mark = replace(self.mark, key=None, top=0)
            self._at = 0

    def restore(self, mark: TableState | None = None) -> None:
        """Sets the cursor, filter and order for the next `fill`."""
        self.mark, self._at = mark or TableState(), 0

    def column_at(self, x: int) -> Column | None:
        return self._layout().column_at(x)

    def select(self, key: str) -> None:
        if self.mark.filter and key not in self.shown["key"]:
            self.set_filter("")
        if (at := self.shown["key"].index_of(key)) is not None:
            self._go(at)

    def set_filter(self, text: str) -> None:
        self._rearrange(replace(self.mark, filter=text))

    def action_move(self, rows: int) -> None:
        self._go(self._at + rows)

    def action_page(self, pages: int) -> None:
        self._scroll(pages * self._room)

    def action_choose(self) -> None:
        if row := self.selected:
            self.mark = replace(self.mark, moved=True)
            self.post_message(self.Chosen(self, row))

    def action_sort(self) -> None:
        order = [None, *dict.fromkeys(column.sort for column, _ in self._layout().placed if column.sort)]
        at = order.index(self.mark.sort) if self.mark.sort in order else 0
        self._sort_by(order[(at + 1) % len(order)], reverse=False)

    def action_reverse(self) -> None:
        self._sort_by(self.mark.sort, not self.mark.reverse)

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self)) is None:
            return
        if spot.y >= self.rows.header:
            line = spot.y - self.rows.header
            at = self.shown.height - 1 if self._pinned and line == self._room else self._row_on(line)
            if at < self.shown.height:
                self._go(at)
                if event.chain > 1:
                    self.action_choose()
        elif (column := self.column_at(spot.x)) and column.sort:
            self._sort_by(column.sort, column.sort == self.mark.sort and not self.mark.reverse)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-WHEEL_ROWS)

    def wanted_height(self, width: int) -> int:
        return self.rows.frame.height + self.rows.header if self.rows.frame.height else 1

    def footer(self) -> Line:
        """Returns the pane's own words, which give way to the filter's subtotal and to the sign that there is more."""
        own_order = self.rows.order and not (self.mark.sort or self.mark.reverse)
        order, room = plain(self.rows.order, "muted") if own_order else None, self.inner_size.width - 2
        needed = joined([self._subtotal() if self.mark.filter else None, self._extent()])
        whole = joined([self.footer_line, order, needed])
        if width_of(whole) <= room:
            return whole
        left = room - (width_of(needed) + 3 if needed else 0)
        return needed if self.mark.filter else joined([clip(self.footer_line, left), needed])

    def _extent(self) -> Line | None:
        top, total = self._top(), self.shown.height - self._pinned
        last = min(total, top + self._room)
        if total <= self._room:
            return None
        in_sight = f"{top + 1:,}-{last:,}" if top else f"{last:,}"
        return plain(f"{in_sight} of {total:,}{' ↓' if last < total else ''}", "accent")

    def _subtotal(self) -> Line:
        kept, every = (frame.filter(pl.col("key").ne_missing(ALL)) for frame in (self.shown, self.rows.frame))
        line = plain(f"/{self.mark.filter}", "accent") + plain(f" keeps {kept.height:,} of {every.height:,}")
        sorted_by = {column.sort: column for column in reversed(self.rows.columns)}
        name = next((name for name in self.rows.summed if name in sorted_by and name in kept.columns), None)
        if not name or not kept[name].count():
            return line
        sums = {each: kept[each].sum() for each in (name, "unpriced_turns") if each in kept.columns}
        cell = sorted_by[name].cell({**kept.row(0, named=True), **sums}, sorted_by[name].least)
        return [*line, *plain(f": {(cell if isinstance(cell, str) else text_of(cell)).strip()}", "bold")]

    def draw(self, width: int, height: int) -> list[Line]:
        if self.shown.is_empty():
            unmatched = (f"No {self.rows.noun} has “{self.mark.filter}”. esc clears the filter.", self.rows.elsewhere)
            said = unmatched if self.rows.frame.height else (self.rows.empty,)
            return centred([plain(words, "muted") for words in said if words], width, height)
        if width not in self._layouts:
            self._layouts, self._drawn = {width: self._layout()}, {}
        top = self._top()
        held, end = self._held, min(top + self._room, self.shown.height)
        in_sight = [*range(held), *range(top + held, end), *([self.shown.height - 1] if self._pinned else [])]
        self._drawn = {at: self._drawn.get(at) or self._line(at, width) for at in in_sight}
        lines = [self._under_cursor(line) if at == self._at else line for at, line in self._drawn.items()]
        if self.mark.filter and len(lines) + self.rows.header + 2 <= height:
            lines += [[], self._subtotal()]
        return [self._layout().line(self._heading), *lines] if self.rows.header else lines

    def _under_cursor(self, line: Line) -> Line:
        cursor = "cursor" if self.has_focus else "resting" if self._leads else ""
        return [(text, ink if ink.startswith("fill:") else f"{ink} {cursor}") for text, ink in line]

    @property
    def _pinned(self) -> bool:
        """Returns whether the last row is `all`, and stays in sight while the others scroll."""
        return 1 < self.inner_size.height - self.rows.header < self.shown.height and self.shown["key"][-1] == ALL

    @property
    def _room(self) -> int:
        return max(1, self.inner_size.height - self.rows.header - self._pinned)

    @property
    def _is_as_given(self) -> bool:
        """Returns whether the rows are the frame's, in its own order."""
        return not (self.mark.filter or self.mark.sort or self.mark.reverse)

    @property
    def _held(self) -> int:
        """Returns how many of the first rows stay in sight. A line is always left for the cursor."""
        return min(self.rows.held, self._room - 1) if self._is_as_given else 0

    def _row_on(self, line: int) -> int:
        return line if line < self._held else self._top() + line

    def _top(self) -> int:
        """Returns the first row in sight. Only moving stores it, as a table can be drawn before it has a height."""
        count = self.shown.height - self._pinned
        top, at, room = self.mark.top, min(self._at, count - 1), self._room
        if at - top >= 2 * room or top - at >= room:
            top = at - room // 3  # a jump shows what led to it
        return max(0, min(max(top, at - room + 1), at - self._held, count - room))

    def _layout(self) -> Layout:
        width = self.inner_size.width
        return self._layouts.get(width) or lay_out_rows(self.rows.columns, self.rows.frame, width)

    def _line(self, at: int, width: int) -> Line:
        row: Row = self.shown.row(at, named=True)
        whole = self.rows.whole_line(row, width) if self.rows.whole_line else None
        return fit(whole or self._layouts[width].row(row), width)

    def _heading(self, column: Column, cells: int) -> Line:
        if not column.sort or column.sort != self.mark.sort:
            return column.heading(cells)
        arrow = "▼" if self._descending else "▲"
        return plain(column.title + arrow if len(column.title) < cells else column.title, "accent bold")

    @property
    def _descending(self) -> bool:
        """Returns whether the order is descending. Numbers and times start from the largest, and words from A."""
        return (self.rows.frame.schema.get(self.mark.sort or "") != pl.String) != self.mark.reverse

    def _arrange(self) -> None:
        frame, mark = self.rows.frame, self.mark
        text = pl.concat_str(self.rows.searched, separator=" ", ignore_nulls=True).str.to_lowercase()
        for word in mark.filter.lower().split():
            frame = frame.filter(text.str.contains(word, literal=True) | pl.col("key").str.starts_with(word))
        if mark.sort in frame.columns:
            descending = [False, self._descending]
            frame = frame.sort(
                pl.col("key") == ALL, mark.sort, descending=descending, nulls_last=True, maintain_order=True
            )
        elif mark.reverse:
            frame = frame.reverse().sort(pl.col("key") == ALL, maintain_order=True)
        self.shown, self._layouts = frame, {}
        if frame.height:
            found = frame["key"].index_of(mark.key) if mark.key else None
            self._at = min(self._at, frame.height - 1) if found is None else found
            self.mark = replace(mark, key=frame["key"][self._at])

    def _rearrange(self, mark: TableState) -> None:
        self.mark, self._at = mark, 0
        self._arrange()
        self._go(self._at)

    def _sort_by(self, name: str | None, reverse: bool) -> None:
        self._rearrange(replace(self.mark, key=None, top=0, sort=name, reverse=reverse))

    def _scroll(self, rows: int) -> None:
        self._go(self._at + rows, scrolled=rows)

    def _go(self, at: int, scrolled: int = 0) -> None:
        if self.shown.height:
            top, self._at = max(0, self._top() + scrolled), max(0, min(at, self.shown.height - 1))
            self.mark = replace(self.mark, key=self.shown["key"][self._at], top=top, moved=True)
            self.mark = replace(self.mark, top=self._top())
        self.redraw()
        self.post_message(self.Moved(self))
