"""One thread's conversation, in pages that are each read alone, so that its size does not matter."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from harbour_tui.agents.records import MAIN_THREAD, REUSED_ID_SEPARATOR
from harbour_tui.full_text.entries import Entry
from harbour_tui.full_text.raw_entries import RawEntry, entry_of
from harbour_tui.full_text.search import SearchMatch, matches
from harbour_tui.full_text.transcript_file import RawLine, TranscriptFile

PAGE_BYTES = 1 << 18
# Read on each side of a page too, since a turn's lines and a call's result can lie across its edge.
_OVERLAP_BYTES, _OVERLAP_LINES = 1 << 16, 8
_FURTHEST_RESULT = 8 << 20  # bytes
_PAGES_KEPT = 8


class CallOffsets(NamedTuple):
    """Says where a call's lines are. The offsets are only hints, since a file can be rewritten."""

    key: str
    position: int
    offset: int
    result_offset: int | None


class EntryPosition(NamedTuple):
    """Locates an entry by its page, and its number in that page."""

    page: int
    entry: int


class Conversation:
    """Reads a thread as it stood when this was made. A compressed file or a database is all one page."""

    def __init__(
        self, sources: Sequence[TranscriptFile], thread: str = MAIN_THREAD, calls: Sequence[CallOffsets] = ()
    ) -> None:
        """Opens a thread, given the session's transcripts, the main one first, and the thread's calls in order."""
        self.thread, self._sources, self._calls = thread, sources, calls
        self._pages: dict[int, list[Entry]] = {}
        named = (source for source in likeliest_first(sources, thread) if source.thread == thread)
        own = sources[0] if thread == MAIN_THREAD else next(named, None)
        self._source = own or sources[0]
        # Only a whole reading can tell apart the subagents that are written inside their parent's file.
        self.page_count = max(1, -(-own.size // PAGE_BYTES)) if own else 1

    def entries(self) -> Iterator[Entry]:
        """Yields every entry, from one reading of the whole transcript."""
        return (entry_of(self._source.agent, each) for each in self._source.raw_entries() if self._is_shown(each))

    def page(self, number: int) -> list[Entry]:
        """Returns a page's entries. There can be none, as in the middle of a long line."""
        if (found := self._pages.get(number)) is None:
            found = list(self.entries()) if self.page_count == 1 else self._read_page(number)
            self._pages = dict([*self._pages.items(), (number, found)][-_PAGES_KEPT:])
        return found

    def find_call(self, key: str, at: int) -> EntryPosition | None:
        """Returns the place of a call, or else of what was said at its time. None if nothing was ever said."""
        offset = next((call.offset for call in self._calls if call.key == key), 0)
        return self._find(lambda entry: entry.call == key, at, offset, offset)

    def find_turn(self, key: str, position: int, at: int) -> EntryPosition | None:
        """Returns the place of a turn's first entry, or else of what was said at its time, such as a beat's prompt."""
        after = bisect_right(self._calls, position, key=lambda call: call.position)
        start = self._calls[after - 1].offset if after else 0
        end = self._calls[after].offset if after < len(self._calls) else self._source.size
        return self._find(lambda entry: entry.turn == key, at, start, end)

    def find_match(self, match: SearchMatch) -> EntryPosition | None:
        """Returns the place of a match in this thread."""
        if match.call is None:
            words, offset = match.line.strip(), match.offset
            return self._find(lambda entry: entry.offset == offset and words in entry.text, match.at, offset, offset)
        name = match.call.partition(REUSED_ID_SEPARATOR)[0]
        calls = [call for call in self._calls if call.key.partition(REUSED_ID_SEPARATOR)[0] == name]
        exact = (call.key for call in calls if match.offset in (call.offset, call.result_offset))
        return self.find_call(match.call if len(calls) < 2 else next(exact, match.call), match.at)

    def search_all(self, wanted: str, page: int = 0) -> Iterator[SearchMatch]:
        """Yields the matches in every thread of the session: from a page on, in the other files, and up to the page."""
        others = (matches(source, wanted) for source in self._sources if source is not self._source)
        earlier = matches(self._source, wanted, 0, page * PAGE_BYTES) if page else ()
        return chain(matches(self._source, wanted, page * PAGE_BYTES), *others, earlier)

    def _is_shown(self, raw: RawEntry) -> bool:
        return raw.origin.thread == self.thread and (raw.use is not None or raw.result is None)

    def _read_page(self, number: int) -> list[Entry]:
        source, start, end = self._source, number * PAGE_BYTES, (number + 1) * PAGE_BYTES
        lines = dict(source.lines(max(0, start - _OVERLAP_BYTES), end + _OVERLAP_BYTES))
        if not any(start <= offset < end for offset in lines):
            return []
        lines.update(islice(source.lines(max(lines) + len(lines[max(lines)])), _OVERLAP_LINES))
        found = self._raw_entries_in(lines, start, end)
        if waiting := [each.use.key for each in found if each.use and not each.result]:
            lines.update(self._result_lines(waiting, max(lines) + 1))
            found = self._raw_entries_in(lines, start, end)
        return [entry_of(source.agent, each) for each in found]

    def _raw_entries_in(self, lines: dict[int, bytes], start: int, end: int) -> list[RawEntry]:
        found = self._source.raw_entries(sorted(lines.items()))
        return [each for each in found if start <= each.origin.offset < end and self._is_shown(each)]

    def _result_lines(self, keys: list[str], start: int) -> Iterator[RawLine]:
        """Yields the later lines that answer these calls. A call that a fork copied has no row, and is looked for."""
        offsets = {call.key: call.result_offset for call in self._calls}
        for offset in filter(None, map(offsets.get, keys)):
            yield from self._source.lines(offset, offset + 1)
        if names := [f'"{key.partition(REUSED_ID_SEPARATOR)[0]}"'.encode() for key in keys if offsets.get(key) is None]:
            later = self._source.lines(start, start + _FURTHEST_RESULT)
            yield from (line for line in later if any(name in line[1] for name in names))

    def _find(self, is_wanted: Callable[[Entry], bool], at: int, start: int, end: int) -> EntryPosition | None:
        """Looks between two offsets, and then wherever the time leads."""
        for first, last in ((start // PAGE_BYTES, end // PAGE_BYTES), (0, self.page_count)):
            last = min(last, self.page_count - 1)
            number = max(0, bisect_right(range(last + 1), at - 1, min(first, last) + 1, key=self._time_of) - 1)
            for page in range(number, min(number + 2, self.page_count)):
                for place, entry in enumerate(self.page(page)):
                    if is_wanted(entry):
                        return EntryPosition(page, place)
        for page in range(number, self.page_count):
            for place, entry in enumerate(self.page(page)):
                if entry.at >= at:
                    return EntryPosition(page, place)
        return self.last

    @cached_property
    def last(self) -> EntryPosition | None:
        """Returns the position of the last entry."""
        pages = (number for number in reversed(range(self.page_count)) if self.page(number))
        return next((EntryPosition(number, len(self.page(number)) - 1) for number in pages), None)

    def _time_of(self, page: int) -> int:
        """Returns the time of the first thing that is said from a page on."""
        first = self._source.first_from(page * PAGE_BYTES)
        return first.origin.at if first else 1 << 62


def likeliest_first(sources: Sequence[TranscriptFile], thread: str) -> list[TranscriptFile]:
    """Returns the transcripts, led by those that are named after a thread."""
    return sorted(sources, key=lambda source: thread.rpartition("/")[2] not in source.path)
