"""A cursor that moves through a passage's rows."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from harbour_tui.full_text.entries import Entry
from harbour_tui.ui.drawing.lines import Line, fit, text_of
from harbour_tui.ui.panes.session.conversation.paragraphs import Paragraph, contains, is_marked, rows_of
from harbour_tui.ui.panes.session.conversation.passage import Passage, RowPosition


class Scroller:
    """Holds the cursor and the first row in sight, at the size that it was last drawn at."""

    def __init__(self, passage: Passage, cursor: RowPosition, before: "Scroller | None") -> None:
        """Opens a passage that is not empty, at the size and scroll of the scroller before it."""
        self.passage, self.cursor = passage, cursor
        self.top: RowPosition | None = before.top if before and before.passage.thread == passage.thread else None
        self.pattern: re.Pattern[str] | None = before.pattern if before else None
        self._width: int = before._width if before else 80
        self._height: int = before._height if before else 1
        self._rows: dict[tuple[int, re.Pattern[str] | None], list[Line]] = {}

    @property
    def entry(self) -> Entry:
        return self.passage.entries[self._nearest(self.cursor)[:2]]

    @property
    def paragraph(self) -> Paragraph:
        return self.passage.paragraphs[self.passage.index_of(self.cursor)]

    @property
    def is_at_end(self) -> bool:
        return self.passage.has_end and next(self._beyond(self.cursor, 1), None) is None

    def is_near_edge(self, reach: int) -> bool:
        """Returns whether more must be read soon."""
        passage, at = self.passage, self.passage.index_of(self.cursor)
        return (not passage.has_start and at < reach) or (not passage.has_end and len(passage.positions) - at < reach)

    def paragraphs_here(self) -> Iterator[Paragraph]:
        """Yields the paragraphs of the cursor's entry."""
        return (self.passage.paragraphs[index] for index in self._entry_range())

    def lines(self, width: int, height: int, cursor_ink: str) -> list[Line]:
        if width != self._width:
            self._rows = {}
        self._width, self._height = width, height
        cursor, top = self._nearest(self.cursor), self._top()
        self.top = top
        lines = {position: self._line(position) for position in islice(chain([top], self._beyond(top, 1)), height)}
        lines[cursor] = [(text, f"{ink} {cursor_ink}") for text, ink in fit(lines[cursor], width)]
        return list(lines.values())

    def move(self, rows: int, scrolls: bool = False) -> None:
        """Moves the cursor by some rows, and on past any empty ones."""
        top, self.cursor = self._top(), self._stepped(self.cursor, rows)
        onwards = chain([self.cursor], self._beyond(self.cursor, 1 if rows > 0 else -1))
        self.cursor = next((position for position in onwards if text_of(self._line(position)).strip()), self.cursor)
        top = self._stepped(top, rows) if scrolls else top
        self.top = min(max(top, self._stepped(self.cursor, 1 - self._height)), self.cursor)

    def move_to_line(self, line: int) -> None:
        self.cursor = self._stepped(self._top(), line)

    def move_to_match(self, direction: int) -> bool:
        """Goes to this entry's next row that holds the pattern, or with no direction to its first."""
        if (pattern := self.pattern) is None:
            return False
        positions = [
            self.passage.positions[index]._replace(row=row)
            for index in self._entry_range()
            if contains(self.passage.paragraphs[index], pattern)
            for row in [row for row, line in enumerate(self._rows_of(index)) if is_marked(line)] or [0]
        ]
        here = self._nearest(self.cursor)
        onwards = [each for each in positions if not direction or (each > here if direction > 0 else each < here)]
        if onwards:
            self.cursor = onwards[-1 if direction < 0 else 0]
        return bool(onwards)

    def _entry_range(self) -> range:
        page, entry = self._nearest(self.cursor)[:2]
        first = self.passage.index_of(RowPosition(page, entry))
        return range(first, self.passage.index_of(RowPosition(page, entry + 1, -1)) + 1)

    def _top(self) -> RowPosition:
        """Returns the first row in sight. After a jump, what led to the cursor's row is in sight too."""
        cursor, height = self._nearest(self.cursor), self._height
        top = self.top and self._nearest(self.top)
        if not top or not self._stepped(cursor, 1 - height) <= top <= cursor:
            top = self._stepped(cursor, -(height // 4))
        return self._stepped(self._stepped(top, height - 1), 1 - height)

    def _stepped(self, position: RowPosition, rows: int) -> RowPosition:
        return [self._nearest(position), *islice(self._beyond(position, 1 if rows > 0 else -1), abs(rows))][-1]

    def _beyond(self, position: RowPosition, direction: int) -> Iterator[RowPosition]:
        position, positions = self._nearest(position), self.passage.positions
        for index in range(self.passage.index_of(position), len(positions) if direction > 0 else -1, direction):
            for row in range(len(self._rows_of(index)))[::direction]:
                other = positions[index]._replace(row=row)
                if other > position if direction > 0 else other < position:
                    yield other

    def _nearest(self, position: RowPosition) -> RowPosition:
        index = self.passage.index_of(position)
        return self.passage.positions[index]._replace(row=min(position.row, len(self._rows_of(index)) - 1))

    def _line(self, position: RowPosition) -> Line:
        return self._rows_of(self.passage.index_of(position))[position.row]

    def _rows_of(self, index: int) -> list[Line]:
        if (key := (index, self.pattern)) not in self._rows:
            self._rows[key] = rows_of(self.passage.paragraphs[index], self._width, self.pattern)
        return self._rows[key]
