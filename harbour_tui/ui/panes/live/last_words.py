"""Keeps the last words of the sessions that Live shows, so that a transcript is read only when it has grown."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.full_text.entries import LastWords
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.view import View


class WordsSource(NamedTuple):
    """Says where a session's words are."""

    agent_name: str
    path: str
    version: Hashable  # differs once there may be new words

    @staticmethod
    def of(labels: Row, session: LiveSession | None) -> "WordsSource":
        summary = session.summary if session else None
        version = (summary.main_last_at, summary.sign, summary.awaited) if summary else labels["last_at"]
        return WordsSource(labels["agent_name"], labels["path"], version)


class LastWordsCache:
    """Holds `words` by `sid`, with None for a transcript that is gone and nothing for one that is not yet read."""

    def __init__(self) -> None:
        self.words: dict[int, LastWords | None] = {}
        self._sources: dict[int, WordsSource] = {}

    def is_behind(self, wanted: Mapping[int, WordsSource]) -> bool:
        return any(self._sources.get(sid) != source for sid, source in wanted.items())

    def current(self, wanted: Mapping[int, WordsSource]) -> dict[int, LastWords | None]:
        """Returns the words that no later line has outdated."""
        return {sid: words for sid, words in self.words.items() if self._sources.get(sid) == wanted.get(sid)}

    def read(self, view: View, wanted: Mapping[int, WordsSource]) -> "LastWordsCache":
        """Returns these sessions' words, and no others. Call it off the screen's thread."""
        cache, known = LastWordsCache(), self.current(wanted)
        cache._sources = dict(wanted)
        for sid, source in wanted.items():
            cache.words[sid] = known[sid] if sid in known else view.loader.last_words(source.agent_name, source.path)
        return cache
