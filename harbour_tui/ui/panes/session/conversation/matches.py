"""A search's matches, which are kept in the order of reading as they come."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable

from harbour_tui.full_text.entries import Entry
from harbour_tui.full_text.search import SearchMatch
from harbour_tui.ui.drawing.lines import Line, plain


class Matches:
    """Holds one match for each entry that holds the text. The main thread's come first."""

    def __init__(self, text: str, version: Hashable) -> None:
        """Starts an empty list for a search of this version of the transcripts."""
        self.text, self.version, self.is_complete = text, version, False
        self.pattern = re.compile(re.escape(text), re.IGNORECASE)
        self._found: list[SearchMatch] = []
        self._calls: set[tuple[str, str | None]] = set()

    @property
    def found_nothing(self) -> bool:
        return self.is_complete and not self._found

    def add(self, matches: Iterable[SearchMatch]) -> None:
        for match in matches:
            if match.call is None or (match.thread, match.call) not in self._calls:
                self._calls.add((match.thread, match.call))
                self._found.insert(bisect_right(self._found, _order(match), key=_order), match)

    def next_from(self, here: SearchMatch | Entry, direction: int) -> SearchMatch | None:
        """Returns the next match, going round once all are known. With no direction, one in this entry will do."""
        at = (bisect_right if direction > 0 else bisect_left)(self._found, _order(here), key=_order) - (direction < 0)
        if self.is_complete:
            return self._found[at % len(self._found)] if self._found else None
        return self._found[at] if direction >= 0 and at < len(self._found) else None

    def in_words(self, current: SearchMatch | None) -> Line:
        count = f"{len(self._found):,}"
        if not self.is_complete:
            words = f"{count} so far…" if self._found else "searching…"
        elif not self._found:
            words = "not found"
        else:
            at = bisect_right(self._found, _order(current), key=_order) if current else 0
            words = f"{at:,} of {count}" if at else f"{count} found"
        return plain(f"/{self.text}", "accent bold") + plain(f" {words}")


def _order(found: SearchMatch | Entry) -> tuple[str, int, int, str]:
    return found.thread, found.offset, found.at, found.call or ""
