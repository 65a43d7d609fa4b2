"""The part of a conversation that lies around one place. Only this is read, and always in a thread."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.session.timeline import REWRITE_PREFIX
from harbour_tui.full_text.conversation import Conversation, EntryPosition
from harbour_tui.full_text.entries import Entry
from harbour_tui.full_text.search import SearchMatch
from harbour_tui.reports.conversation import ConversationSpend, figures_of, sections
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.session.conversation.paragraphs import BLANK, Paragraph, contains, hidden_match, paragraphs_of
from harbour_tui.ui.panes.session.timeline import Timeline

LAST = 1 << 30  # a number past any paragraph or row


class RowPosition(NamedTuple):
    """Locates a row on screen, in a way that still holds when the transcript grows."""

    page: int
    entry: int
    paragraph: int = 0
    row: int = 0


class VisitedMatch(NamedTuple):
    """Holds the match that was last gone to."""

    match: SearchMatch
    pattern: re.Pattern[str]
    entry: tuple[int, int]  # its page, and its number in that page


Locator = Callable[[Conversation], EntryPosition | RowPosition | None]


@dataclass(frozen=True, eq=False)
class Passage:
    """Holds some pages of one thread, as paragraphs."""

    thread: str
    positions: list[RowPosition]  # one for each paragraph
    paragraphs: list[Paragraph]
    entries: Mapping[tuple[int, int], Entry]
    has_start: bool
    has_end: bool

    def index_of(self, position: RowPosition) -> int:
        """Returns the number of the paragraph that is at a position, or else nearest to it."""
        return max(0, bisect_right(self.positions, position) - 1)


class SessionText:
    """Reads one session's conversations, with the figures that stand beside them."""

    def __init__(self, timeline: Timeline, before: "SessionText | None") -> None:
        """Keeps what was read before, unless the transcripts have changed."""
        self.timeline, self._sid = timeline, timeline.session["sid"]
        files = timeline.view.dataset.frames.files.filter(sid=self._sid)
        self.version: Hashable = tuple(files.select("path", "size", "mtime_ns").rows())
        self._opened: dict[str, Conversation] = before._opened if before and before.version == self.version else {}

    def conversation(self, thread: str) -> Conversation:
        """Returns a thread's conversation, or raises a `UserError` if its transcript is not here."""
        if (found := self._opened.get(thread)) is None:
            found = self._opened[thread] = self.timeline.view.loader.conversation(self._sid, thread)
        return found

    def passage(
        self, thread: str, around: EntryPosition | RowPosition | None, reach: int, found: VisitedMatch | None
    ) -> Passage:
        """Returns at least `reach` paragraphs on each side of a place, where there are that many."""
        conversation = self.conversation(thread)
        if around is None:
            return Passage(thread, [], [], {}, True, True)
        first = last = min(around.page, conversation.page_count - 1)
        pages = {first: conversation.page(first)}
        while True:
            passage = self._laid_out(conversation, dict(sorted(pages.items())), found)
            at = passage.index_of(RowPosition(*around))
            if not passage.has_start and at < reach:
                first = _add_page(pages, conversation, range(first - 1, -1, -1))
            elif not passage.has_end and len(passage.positions) - at <= reach:
                last = _add_page(pages, conversation, range(last + 1, conversation.page_count))
            else:
                return passage

    def row_key(self, entry: Entry) -> str | None:
        """Returns the key of the row of the list that stands for an entry, or else of the next one in time."""
        rows = self.timeline.steps.filter(thread=entry.thread)
        turn = self._turns.filter(pl.col("key").eq_missing(entry.turn))["turn"].first()
        for wanted in (
            pl.col("key").eq_missing(entry.call),
            pl.col("kind").is_in(["call", "reply"]) & (pl.col("turn") == pl.lit(turn, pl.Int64)),
            pl.col("at").dt.epoch("us") >= entry.at,
        ):
            if keys := rows.select(pl.col("key").filter(wanted).head(1))["key"].to_list():
                return str(keys[0])
        return next(iter(rows["key"].tail(1)), None)

    def launch_of(self, thread: str) -> Row | None:
        """Returns the row of the call that started a subagent."""
        launches = self.timeline.steps.filter(pl.col("agent") == thread.partition("/")[0], pl.col("thread") != thread)
        return next(launches.iter_rows(named=True), None)

    @cached_property
    def _turns(self) -> pl.DataFrame:
        return self.timeline.view.dataset.turns.filter(sid=self._sid)

    @cached_property
    def _figures(self) -> ConversationSpend:
        return figures_of(self._turns, self.timeline.view.query, with_ids=False)

    @cached_property
    def _folder(self) -> str:
        """Returns the folder in which the session began, which a heading's paths leave out."""
        folders = self.timeline.view.dataset.frames.calls.lazy().filter(sid=self._sid).select("cwd").drop_nulls()
        return "".join(f"{folder}/" for folder in folders.head(1).collect()["cwd"] if folder.strip("/"))

    @cached_property
    def _threads(self) -> dict[str, list[str]]:
        """Returns the threads that each launch started."""
        launched: dict[str, list[str]] = {}
        for thread in self._turns.filter(pl.col("side_call").is_null())["thread"].unique(maintain_order=True):
            launched.setdefault(thread.partition("/")[0], []).append(thread)
        return launched

    def _laid_out(
        self, conversation: Conversation, pages: dict[int, list[Entry]], found: VisitedMatch | None
    ) -> Passage:
        entries = {(page, place): entry for page, held in pages.items() for place, entry in enumerate(held)}
        positions: list[RowPosition] = []
        paragraphs: list[Paragraph] = []
        for (place, entry), section in zip(entries.items(), sections(entries.values(), self._figures), strict=True):
            section = section._replace(heading=section.heading.replace(self._folder, ""))
            own = paragraphs_of(entry, section, self._threads.get(entry.subagent, ()) if entry.subagent else ())
            is_found = found and (found.match.thread, found.entry) == (conversation.thread, place)
            if found and is_found and not any(contains(paragraph, found.pattern) for paragraph in own):
                own.append(hidden_match(found.match.line))
            own.append(BLANK)
            positions += (RowPosition(*place, number) for number in range(len(own)))
            paragraphs += own
        has_start, has_end = min(pages) == 0, max(pages) == conversation.page_count - 1
        return Passage(conversation.thread, positions[:-1], paragraphs[:-1], entries, has_start, has_end)


def _add_page(pages: dict[int, list[Entry]], conversation: Conversation, onwards: range) -> int:
    """Adds pages until one has entries, and returns the number of the last."""
    for number in onwards:
        pages[number] = conversation.page(number)
        if pages[number]:
            break
    return number


def locator_of(row: Row) -> Locator:
    """Returns a function that finds a row of the list in a conversation."""
    key, at = row["key"].removeprefix(REWRITE_PREFIX), round(row["at"].timestamp() * 1e6) if row["at"] else 0
    if row["kind"] == "call":
        return lambda conversation: conversation.find_call(key, at)
    return lambda conversation: conversation.find_turn(key, row["position"] or 0, at)


def start_of(conversation: Conversation) -> EntryPosition | None:
    pages = range(conversation.page_count)
    return next((EntryPosition(number, 0) for number in pages if conversation.page(number)), None)


def end_of(conversation: Conversation) -> RowPosition | None:
    return RowPosition(*conversation.last, LAST, LAST) if conversation.last else None
