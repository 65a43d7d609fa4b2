"""Reads the whole of one transcript, or only some of its lines, with its agent's own reader."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.full_text.raw_entries import RawEntry, raw_entries_in
from harbour_tui.text.files import open_utf8
from harbour_tui.text.json_lines import MAX_LINE_BYTES, parse_line

RawLine = tuple[int, bytes]  # with its offset

_HEADER_LINES = 2  # which can name the thread, and say that what follows is a copy
_OPENING_LINES = 30
_BACKWARD_BYTES = 1 << 18


class TranscriptFile:
    """Reads one transcript, which is opened anew each time."""

    def __init__(self, agent: Agent, path: str, until: int | None = None) -> None:
        """Finds the file, which may have been compressed. Nothing after a frozen clock's `until` is read."""
        self.agent, self._until = agent, until
        self.path = next((path + end for end in ("", ".gz", ".zst") if os.path.exists(path + end)), path)

    @cached_property
    def has_lines(self) -> bool:
        with suppress(OSError):
            if self.agent.open(self.path).has_lines():
                with open_utf8(self.path) as (file, _):
                    return not file.read(100).lstrip().startswith(b"[")
        return False

    @cached_property
    def size(self) -> int:
        """Returns its size in bytes, or 0 if it can only be read from its start."""
        with suppress(OSError), open_utf8(self.path) as (file, seekable):
            return file.seek(0, os.SEEK_END) if seekable and self.has_lines else 0
        return 0

    @cached_property
    def thread(self) -> str:
        """Returns the thread whose own transcript this is."""
        return first.origin.thread if (first := self.first_from(0)) else MAIN_THREAD

    def first_from(self, start: int) -> RawEntry | None:
        """Returns the first thing that is said from an offset on."""
        count = _OPENING_LINES
        while True:
            lines = list(islice(self.lines(start), count)) if self.has_lines else None
            first = next((each for each in self.raw_entries(lines) if each.origin.offset >= start), None)
            if first or lines is None or len(lines) < count:
                return first
            count *= 4

    def exists(self) -> bool:
        return self.agent.holds(self.path)

    def raw_entries(self, lines: Iterable[RawLine] | None = None) -> list[RawEntry]:
        """Returns what these lines hold, after what the header does; with no lines, what the whole transcript holds."""
        transcript = self.agent.open(self.path)
        transcript.with_messages = True
        if lines is not None:
            last = self._header[-1][0] if self._header else -1
            transcript.read_only(chain(self._header, _parsed(line for line in lines if line[0] > last)))
        records, until = transcript.records(), self._until
        return raw_entries_in(records if until is None else (each for each in records if each.origin.at <= until))

    @cached_property
    def _header(self) -> list[tuple[int, dict[str, Any]]]:
        return list(_parsed(islice(self.lines(), _HEADER_LINES)))

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[RawLine]:
        """Yields the lines that begin at `start` or later, and before `end`."""
        with suppress(OSError), open_utf8(self.path) as (file, seekable):
            offset = file.seek(max(0, start - 1)) if seekable else 0
            while offset < start - 1 and (skipped := file.read(min(start - 1 - offset, 1 << 20))):
                offset += len(skipped)
            if start > 0:  # the rest of a line that began earlier, which can run far past the end
                offset += len(file.readline(MAX_LINE_BYTES if end is None else max(0, end - offset)))
            while (end is None or offset < end) and (line := file.readline(MAX_LINE_BYTES)):
                yield offset, line
                offset += len(line)

    def lines_before(self, end: int, start: int = 0) -> Iterator[RawLine]:
        """Yields the same lines as `lines`, the last first."""
        while end > start:
            yield from reversed(list(self.lines(max(start, end - _BACKWARD_BYTES), end)))
            end -= _BACKWARD_BYTES


def _parsed(lines: Iterable[RawLine]) -> Iterator[tuple[int, dict[str, Any]]]:
    for offset, line in lines:
        try:
            value = parse_line(line)
        except ValueError:
            continue  # a load has counted it already
        if type(value) is dict:
            yield offset, value
