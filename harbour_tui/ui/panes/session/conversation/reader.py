"""The box in which a conversation is read and searched."""

import asyncio
import re
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.errors import UserError
from harbour_tui.full_text.entries import Entry
from harbour_tui.full_text.search import SearchMatch
from harbour_tui.text.display import safe
from harbour_tui.ui.drawing.lines import Line, centred, clip, joined, plain, text_of
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.pane import BACKGROUND_WORKERS
from harbour_tui.ui.panes.session.conversation.matches import Matches
from harbour_tui.ui.panes.session.conversation.passage import (
    Locator,
    Passage,
    RowPosition,
    SessionText,
    VisitedMatch,
    end_of,
    locator_of,
    start_of,
)
from harbour_tui.ui.panes.session.conversation.scroller import Scroller
from harbour_tui.ui.panes.session.timeline import Timeline
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import WHEEL_ROWS, scroll_bindings

_NEAR = 60  # paragraphs from the edge of what has been read, when more is fetched
_TO_AN_END = 1_000_000  # rows
_LARGEST_BATCH = 64  # matches
_TASK_CELLS = 44


class _Jump(NamedTuple):
    thread: str
    locate: Locator
    match: SearchMatch | None = None
    is_to_row: bool = False  # which the list has selected already


class ConversationReader(Canvas, can_focus=True):
    """Shows one thread of a session at a time. It reads in the background, and a key waits only for a jump."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "open", tooltip="Open this subagent, or this call's whole input and result"),
        Binding("escape", "back", "back", tooltip="End the search, or leave the subagent"),
        Binding("slash", "search", "search", tooltip="Search the whole conversation, with its subagents"),
        Binding("n", "match(1)", "match", key_display="n/N", tooltip="The next match, or the one before"),
        Binding("N", "match(-1)", show=False),
        *scroll_bindings("move", "page"),
    ]

    @dataclass
    class Moved(Message):
        key: str | None  # of the list's row, if the cursor has come to another entry

    @dataclass
    class Chosen(Message):
        call: str
        pattern: re.Pattern[str] | None
        line: str  # under the cursor

    @dataclass
    class SearchWanted(Message):
        text: str

    @dataclass
    class NoTranscript(Message):
        reason: str

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.jump_done = asyncio.Event()  # no jump is under way
        self.jump_done.set()
        self._text: SessionText | None = None
        self._scroller: Scroller | None = None
        self._jump: _Jump | None = None
        self._is_stale = self._is_reading = False
        self._matches: Matches | None = None
        self._found: VisitedMatch | None = None
        self._pending_direction: int | None = None  # the direction of a match to go to, once one is known
        self._reported: Entry | None = None

    @property
    def is_at_end(self) -> bool:
        return self._scroller is None or self._scroller.is_at_end

    @property
    def is_searching(self) -> bool:
        return self._matches is not None

    @property
    def entry(self) -> Entry | None:
        return self._scroller.entry if self._scroller else None

    @property
    def thread(self) -> str:
        return self._scroller.passage.thread if self._scroller else MAIN_THREAD

    def offer(self, timeline: Timeline) -> None:
        """Takes the session's newest figures, and reads on if it has grown."""
        if self._text is None or self._text.timeline.steps is not timeline.steps:
            self._text, self._is_stale = SessionText(timeline, self._text), True
            self._read()

    def clear(self) -> None:
        self._text = self._scroller = self._jump = self._matches = self._found = self._reported = None
        self.jump_done.set()
        super().clear()

    def go_to_row(self, row: Row | None) -> None:
        """Goes to what a row of the list stands for, once a session has been offered."""
        self._go(_Jump(row["thread"], locator_of(row), is_to_row=True) if row else _Jump(MAIN_THREAD, start_of))

    def go_to_end(self) -> None:
        self._go(_Jump(self.thread, end_of))

    def heading(self) -> Line:
        launch = self._text.launch_of(self.thread) if self._text and self.thread else None
        name = plain("Subagent", "subagents bold") if self.thread else plain("Conversation", "bold")
        task = clip(plain(launch["summary"]), _TASK_CELLS) if launch and launch["summary"] else None
        current = self._found.match if self._found else None
        return joined([name, self._matches.in_words(current) if self._matches else task])

    def draw(self, width: int, height: int) -> list[Line]:
        if self._scroller is None:
            words = "Reading…" if self._is_reading else "Nothing has been said."
            return centred([plain(words, "muted")], width, height)
        return self._scroller.lines(width, max(1, height), "cursor" if self.has_focus else "resting")

    def footer(self) -> Line:
        return plain("the end", "muted") if self._scroller and self._scroller.is_at_end else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return bool(self._matches or self.thread)
        return action != "match" or self._matches is not None

    def action_move(self, rows: int, scrolls: bool = False) -> None:
        if abs(rows) > _TO_AN_END:
            self._go(_Jump(self.thread, end_of if rows > 0 else start_of))
        elif self._scroller:
            self._scroller.move(rows, scrolls)
            self._pending_direction = None
            self._moved()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.inner_size.height - 1), scrolls=True)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(WHEEL_ROWS, scrolls=True)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-WHEEL_ROWS, scrolls=True)

    def on_click(self, event: events.Click) -> None:
        if self._scroller and (position := event.get_content_offset(self)):
            self._scroller.move_to_line(position.y)
            self._moved()
            if event.chain > 1:
                self.action_choose()

    def action_choose(self) -> None:
        if scroller := self._scroller:
            threads = (each.opens for each in (scroller.paragraph, *scroller.paragraphs_here()))
            if thread := next(filter(None, threads), None):
                self._go(_Jump(thread, start_of))
            elif call := scroller.entry.call:
                self.post_message(self.Chosen(call, scroller.pattern, text_of(scroller.paragraph.body[-1:])))

    def action_back(self) -> None:
        if self._matches:
            self.search("")
        elif self._text and (entry := self.entry):
            if launch := self._text.launch_of(self.thread):
                self._go(_Jump(launch["thread"], locator_of(launch)))
            else:
                self._go(_Jump(MAIN_THREAD, lambda conversation: conversation.find_call("", entry.at)))

    def action_search(self) -> None:
        self.post_message(self.SearchWanted(self._matches.text if self._matches else ""))

    def action_match(self, direction: int) -> None:
        if not (self._matches and self._text and self._scroller):
            return
        if self._scroller.move_to_match(direction):
            self._moved()
        elif self._matches.version != self._text.version and self._matches.is_complete:
            self.search(self._matches.text, direction)
        elif self._matches.found_nothing:
            self.notify(f"“{safe(self._matches.text)}” is not in this conversation.", markup=False)
        else:
            self._pending_direction = direction
            self._go_to_pending_match()

    def search(self, text: str, direction: int = 0) -> None:
        """Goes to the first match from the cursor on. An empty text ends the search."""
        if not (self._text and self._scroller):
            return
        self._matches, self._pending_direction = Matches(text, self._text.version) if text.strip() else None, direction
        self._scroller.pattern = self._matches.pattern if self._matches else None
        if self._found and not direction:
            self._found, self._is_stale = None, True
        if self._matches:
            collect = self._collect_matches(self._text, self.thread, self._scroller.cursor.page, self._matches)
            self.run_worker(collect, group=BACKGROUND_WORKERS)
        self._moved()
        self.refresh_bindings()

    async def _collect_matches(self, text: SessionText, thread: str, page: int, matches: Matches) -> None:
        try:
            found = await asyncio.to_thread(lambda: text.conversation(thread).search_all(matches.text, page))
        except UserError as error:
            self.post_message(self.NoTranscript(str(error)))
            return
        count = 1
        while self._matches is matches and not matches.is_complete:
            batch = await asyncio.to_thread(list, islice(found, count))
            matches.add(batch)
            matches.is_complete = len(batch) < count
            if self._matches is matches:
                self._go_to_pending_match()
                self.post_message(self.Moved(None))
            count = 1 if self._pending_direction is not None and self._pending_direction >= 0 else _LARGEST_BATCH

    def _go_to_pending_match(self) -> None:
        if self._pending_direction is None or not (self._matches and self._scroller):
            return
        found, scroller = self._found, self._scroller
        is_on_match = found and (found.match.thread, found.entry) == (self.thread, scroller.cursor[:2])
        here = found.match if found and is_on_match else scroller.entry
        if match := self._matches.next_from(here, self._pending_direction):
            self._go(_Jump(match.thread, lambda conversation: conversation.find_match(match), match))

    def _go(self, jump: _Jump) -> None:
        if self._text:
            self._jump, self._pending_direction = jump, None
            self.jump_done.clear()
            self._read()

    def _moved(self, is_to_row: bool = False) -> None:
        entry = self.entry
        is_new, self._reported = entry != self._reported and not is_to_row, entry
        self.post_message(self.Moved(self._text.row_key(entry) if self._text and entry and is_new else None))
        self.redraw()
        self._is_stale |= bool(self._scroller and self._scroller.is_near_edge(self._near))
        self._read()

    @property
    def _near(self) -> int:
        return max(_NEAR, self.app.size.height)

    def _read(self) -> None:
        if not self._is_reading and (self._jump or self._is_stale):
            self._is_reading = True
            self.run_worker(self._catch_up(), group=BACKGROUND_WORKERS)

    async def _catch_up(self) -> None:
        try:
            while (text := self._text) and (self._jump or (self._is_stale and self._scroller)):
                self._is_stale = False
                await (self._arrive(text, self._jump) if self._jump else self._read_again(text))
        except UserError as error:
            self.post_message(self.NoTranscript(str(error)))
        finally:
            self._is_reading, self._jump = False, None
            self.jump_done.set()
            self.redraw()

    async def _arrive(self, text: SessionText, jump: _Jump) -> None:
        pattern, found, reach = self._matches.pattern if self._matches else None, self._found, 2 * self._near

        def read() -> tuple[Passage, RowPosition | None, VisitedMatch | None]:
            place = jump.locate(text.conversation(jump.thread))
            here = VisitedMatch(jump.match, pattern, place[:2]) if jump.match and pattern and place else found
            return text.passage(jump.thread, place, reach, here), RowPosition(*place) if place else None, here

        passage, position, found = await asyncio.to_thread(read)
        if self._jump is not jump:
            return
        self._jump, self._found = None, found if self._matches else None
        self._scroller = Scroller(passage, position, self._scroller) if position and passage.positions else None
        if self._scroller and jump.match:
            self._scroller.move_to_match(0)
        self._moved(jump.is_to_row)
        self.refresh_bindings()
        self.jump_done.set()

    async def _read_again(self, text: SessionText) -> None:
        """Reads around the cursor, which can move meanwhile. A cursor that is at the end stays at the end."""
        if (before := self._scroller) is None:
            return
        thread, cursor, was_at_end, found = self.thread, before.cursor, before.is_at_end, self._found
        reach = 2 * self._near

        def read() -> tuple[Passage, RowPosition]:
            place = (end_of(text.conversation(thread)) if was_at_end else None) or cursor
            return text.passage(thread, place, reach, found), place

        passage, place = await asyncio.to_thread(read)
        if self._scroller is before and not self._jump:
            positions = passage.positions
            if before.cursor != cursor and positions and not positions[0] <= before.cursor <= positions[-1]:
                self._is_stale = True
                return
            place = place if before.cursor == cursor else before.cursor
            self._scroller = Scroller(passage, place, before) if passage.positions else None
            self._moved(is_to_row=not was_at_end)
