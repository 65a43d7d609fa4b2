"""What the agents that append JSON lines to a file have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from harbour_tui.agents.agent import Transcript
from harbour_tui.agents.records import ConversationText, Origin, Record, WordsKind
from harbour_tui.text.files import open_utf8
from harbour_tui.text.json_lines import LineReader, parse_line
from harbour_tui.text.json_values import text

Entry = dict[str, Any]

_FIRST_BATCH_BYTES, _BATCH_BYTES = 1 << 14, 2 << 20
_LONGEST_HEADER = 4 << 20


class LineTranscript(Transcript):
    """Reads a transcript of one JSON object a line. A line that is not shaped as it should be costs only itself."""

    def __init__(self, path: str, record_start: str) -> None:
        self.reader = LineReader(path, record_start)
        super().__init__(self.reader)
        self.batch: list[Record] = []

    @abstractmethod
    def read_line(self, entry: Entry) -> None:
        """Adds the line's records to `batch`."""

    def add_words(self, origin: Origin, kind: WordsKind, words: str) -> None:
        self.batch.append(ConversationText(origin, origin.key, kind, words))

    def skip_misshapen(self, entry: Entry) -> None:
        self.reader.skip(f"not shaped like a line of type {text(entry.get('type'))[:40]}")

    def batches(self) -> Iterator[list[Record]]:
        due, read_line = _FIRST_BATCH_BYTES, self.read_line
        for offset, entry in self.reader.read():
            if offset > due and self.batch:
                yield self.batch
                self.batch, due = [], offset + _BATCH_BYTES
            self.offset = offset
            try:
                read_line(entry)
            except ValueError as error:
                self.reader.skip(str(error))
            except (AttributeError, LookupError, TypeError, RecursionError):
                self.skip_misshapen(entry)
        if self.batch:
            yield self.batch
            self.batch = []


def unpacked_name(path: str) -> str:
    """Returns a name that is the same for a file and for its compressed copy."""
    return path.removesuffix(".gz").removesuffix(".zst")


def first_entry(path: str) -> Entry:
    """Returns the object on a file's first line, or an empty one if there is no whole object there."""
    with suppress(OSError, ValueError), open_utf8(path) as (file, _):
        lines = iter(lambda: file.readline(_LONGEST_HEADER), b"")
        if type(entry := parse_line(next((line for line in lines if line.strip()), b""))) is dict:
            return entry
    return {}
