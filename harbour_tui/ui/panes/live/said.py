"""Keeps the last words of the sessions that Live shows, so that a transcript is read only when it has grown."""

from collections.abc import Hashable, Mapping
from datetime import datetime
from typing import NamedTuple

from harbour_tui.full_text.last_words import LastWords, last_words


class Source(NamedTuple):
    """Where a session's words are."""

    agent_name: str
    path: str
    until: datetime | None  # a frozen clock
    version: Hashable  # differs once there may be new words


class Said:
    """`words` is by `sid`. It has None for a transcript that is gone, and nothing for one that has not been read."""

    def __init__(self) -> None:
        self.words: dict[int, LastWords | None] = {}
        self._sources: dict[int, Source] = {}

    def is_behind(self, wanted: Mapping[int, Source]) -> bool:
        return any(self._sources.get(sid) != source for sid, source in wanted.items())

    def current(self, wanted: Mapping[int, Source]) -> dict[int, LastWords | None]:
        """Returns the words that no later line has outdated."""
        return {sid: words for sid, words in self.words.items() if self._sources.get(sid) == wanted.get(sid)}

    def read(self, wanted: Mapping[int, Source]) -> "Said":
        """Returns these sessions' words, and no others. Call it off the screen's thread."""
        said, known = Said(), self.current(wanted)
        said._sources = dict(wanted)
        for sid, source in wanted.items():
            said.words[sid] = known[sid] if sid in known else last_words(source.agent_name, source.path, source.until)
        return said
