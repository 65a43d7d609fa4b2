"""Reads the whole of one transcript, or only some of its lines, with its agent's own reader."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any

from harbour_tui.agents.agent import Agent
from harbour_tui.text.json_lines import MAX_LINE_BYTES, READ_ERRORS, open_utf8, parse_line
from harbour_tui.words.exchanges import Exchange, exchanges_in

Line = tuple[int, bytes]  # with its offset

_HEADER_LINES = 2  # which can name the thread, and say that what follows is a copy
_BACKWARD_BYTES = 1 << 18


class Source:
    """One transcript, as it stood when this was made."""

    def __init__(self, agent: Agent, path: str) -> None:
        self.agent = agent
        self.path = next((path + end for end in ("", ".gz", ".zst") if os.path.exists(path + end)), path)
        self.has_lines = self.can_seek = False
        self.size = 0
        with suppress(*READ_ERRORS):
            if agent.open(self.path).has_lines():
                with open_utf8(self.path) as (file, seekable):
                    self.has_lines = not file.read(100).lstrip().startswith(b"[")
                self.can_seek, self.size = self.has_lines and seekable, os.path.getsize(self.path)

    def exists(self) -> bool:
        return self.agent.holds(self.path)

    def exchanges(self, lines: Iterable[Line] | None = None) -> list[Exchange]:
        """Returns what these lines hold, after what the header does; with no lines, what the whole transcript holds."""
        transcript = self.agent.open(self.path)
        transcript.with_messages = True
        if lines is not None:
            last = self._header[-1][0] if self._header else -1
            transcript.read_only(chain(self._header, _parsed(line for line in lines if line[0] > last)))
        return exchanges_in(transcript.records())

    @cached_property
    def _header(self) -> list[tuple[int, dict[str, Any]]]:
        return list(_parsed(islice(self.lines(), _HEADER_LINES)))

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[Line]:
        """Yields the lines that begin at `start` or later, and before `end`."""
        with suppress(*READ_ERRORS), open_utf8(self.path) as (file, seekable):
            offset = file.seek(max(0, start - 1)) if seekable else 0
            while offset < start - 1 and (skipped := file.read(min(start - 1 - offset, 1 << 20))):
                offset += len(skipped)
            if start > 0:
                offset += len(file.readline(MAX_LINE_BYTES))
            while (end is None or offset < end) and (line := file.readline(MAX_LINE_BYTES)):
                yield offset, line
                offset += len(line)

    def lines_before(self, end: int, start: int = 0) -> Iterator[Line]:
        """Yields the same lines as `lines`, the last first."""
        while end > start:
            yield from reversed(list(self.lines(max(start, end - _BACKWARD_BYTES), end)))
            end -= _BACKWARD_BYTES


def _parsed(lines: Iterable[Line]) -> Iterator[tuple[int, dict[str, Any]]]:
    for offset, line in lines:
        try:
            value = parse_line(line)
        except ValueError:
            continue  # a load has counted it already
        if type(value) is dict:
            yield offset, value
