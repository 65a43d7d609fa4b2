"""A cursor that moves through a passage's rows."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from harbour_tui.full_text.entries import Entry
from harbour_tui.ui.drawing.lines import Line, fit, text_of
from harbour_tui.ui.panes.session.conversation.paragraphs import MATCH_INK, Paragraph, holds, rows_of
from harbour_tui.ui.panes.session.conversation.passage import Passage, Spot


class Scroller:
    """Holds the cursor and the first row in sight, at the size that it was last drawn at."""

    def __init__(self, passage: Passage, cursor: Spot, before: "Scroller | None") -> None:
        """Opens a passage that is not empty, at the size and scroll of the scroller before it."""
        self.passage, self.cursor = passage, cursor
        self.top: Spot | None = before.top if before and before.passage.thread == passage.thread else None
        self.sought: re.Pattern[str] | None = before.sought if before else None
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
        return (not passage.has_start and at < reach) or (not passage.has_end and len(passage.spots) - at < reach)

    def paragraphs_here(self) -> Iterator[Paragraph]:
        """Yields the paragraphs of the cursor's entry."""
        return (self.passage.paragraphs[index] for index in self._entry_range())

    def lines(self, width: int, height: int, cursor_ink: str) -> list[Line]:
        if width != self._width:
            self._rows = {}
        self._width, self._height = width, height
        cursor, top = self._nearest(self.cursor), self._top()
        self.top = top
        lines = {spot: self._line(spot) for spot in islice(chain([top], self._beyond(top, 1)), height)}
        lines[cursor] = [(text, f"{ink} {cursor_ink}") for text, ink in fit(lines[cursor], width)]
        return list(lines.values())

    def move(self, rows: int, scrolls: bool = False) -> None:
        """Moves the cursor by some rows, and on past any empty ones."""
        top, self.cursor = self._top(), self._stepped(self.cursor, rows)
        onwards = chain([self.cursor], self._beyond(self.cursor, 1 if rows > 0 else -1))
        self.cursor = next((spot for spot in onwards if text_of(self._line(spot)).strip()), self.cursor)
        top = self._stepped(top, rows) if scrolls else top
        self.top = min(max(top, self._stepped(self.cursor, 1 - self._height)), self.cursor)

    def move_to_line(self, line: int) -> None:
        self.cursor = self._stepped(self._top(), line)

    def move_to_match(self, direction: int) -> bool:
        """Goes to this entry's next row that holds what is sought, or with no direction to its first."""
        if (sought := self.sought) is None:
            return False
        spots = [
            self.passage.spots[index]._replace(row=row)
            for index in self._entry_range()
            if holds(self.passage.paragraphs[index], sought)
            for row in [row for row, line in enumerate(self._rows_of(index)) if _is_marked(line)] or [0]
        ]
        here = self._nearest(self.cursor)
        onwards = [spot for spot in spots if not direction or (spot > here if direction > 0 else spot < here)]
        if onwards:
            self.cursor = onwards[-1 if direction < 0 else 0]
        return bool(onwards)

    def _entry_range(self) -> range:
        page, entry = self._nearest(self.cursor)[:2]
        first = self.passage.index_of(Spot(page, entry))
        return range(first, self.passage.index_of(Spot(page, entry + 1, -1)) + 1)

    def _top(self) -> Spot:
        """Returns the first row in sight. After a jump, what led to the cursor's row is in sight too."""
        cursor, height = self._nearest(self.cursor), self._height
        top = self.top and self._nearest(self.top)
        if not top or not self._stepped(cursor, 1 - height) <= top <= cursor:
            top = self._stepped(cursor, -(height // 4))
        return self._stepped(self._stepped(top, height - 1), 1 - height)

    def _stepped(self, spot: Spot, rows: int) -> Spot:
        return [self._nearest(spot), *islice(self._beyond(spot, 1 if rows > 0 else -1), abs(rows))][-1]

    def _beyond(self, spot: Spot, direction: int) -> Iterator[Spot]:
        spot, spots = self._nearest(spot), self.passage.spots
        for index in range(self.passage.index_of(spot), len(spots) if direction > 0 else -1, direction):
            for row in range(len(self._rows_of(index)))[::direction]:
                other = spots[index]._replace(row=row)
                if other > spot if direction > 0 else other < spot:
                    yield other

    def _nearest(self, spot: Spot) -> Spot:
        index = self.passage.index_of(spot)
        return self.passage.spots[index]._replace(row=min(spot.row, len(self._rows_of(index)) - 1))

    def _line(self, spot: Spot) -> Line:
        return self._rows_of(self.passage.index_of(spot))[spot.row]

    def _rows_of(self, index: int) -> list[Line]:
        if (key := (index, self.sought)) not in self._rows:
            self._rows[key] = rows_of(self.passage.paragraphs[index], self._width, self.sought)
        return self._rows[key]


def _is_marked(line: Line) -> bool:
    return any(ink == MATCH_INK for _, ink in line)
