"""Reads a JSON-lines file one line at a time, going on where it stopped, or a file that is one JSON object."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

import orjson

from harbour_tui.text.files import cause_of, open_utf8

MAX_LINE_BYTES = 64 << 20
MAX_DEPTH = 1024  # orjson's own limit
_NOTED_BAD_LINES = 20
_FINGERPRINT_BYTES = 512
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK = b" \t\r\n\0\xef\xbb\xbf"
_NO_ROOM = "too large for the memory that is free"
_NOT_JSON = "not JSON"
_MOST_SPLICES, _LARGEST_ARRAY = 50, 512 << 20
_INDENTED = "indented JSON, where a transcript has one object a line (jq -c converts it)"


def parse_line(line: bytes) -> Any:
    """Returns the line's JSON value, with half a surrogate pair or an invalid byte replaced. Raises ValueError."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise ValueError(f"nested more than {MAX_DEPTH:,} deep") from None
        if "memory" in error.msg:
            raise ValueError(_NO_ROOM) from None
    except MemoryError:
        raise ValueError(_NO_ROOM) from None
    try:
        # A crash can leave a run of zero bytes before the next line written.
        value = json.loads(
            line.decode(errors="replace").lstrip("\ufeff\0"), strict=False, parse_constant=lambda _: None
        )
        return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except MemoryError:
        raise ValueError(_NO_ROOM) from None
    except (ValueError, RecursionError):
        in_pieces = line.strip(_BLANK) in (b"{", b"[") or line.startswith((b"  ", b"\t"))
        raise ValueError(_INDENTED if in_pieces else _NOT_JSON) from None


def read_object(path: str) -> dict[str, Any]:
    """Returns a file's one object, skipping anything printed before it. Raises OSError, for a damaged file too."""
    with open_utf8(path) as (file, _):
        content = file.read()
    try:
        return dict(parse_line(content[max(content.find(b"{"), 0) :]))
    except (TypeError, ValueError):
        raise OSError("its JSON is cut short or damaged") from None


def _back_to_back(text: str, at: int) -> tuple[list[dict[str, Any]], int]:
    """Returns the objects that start there, and where the last one ends."""
    found = []
    with suppress(ValueError, RecursionError):
        while text.startswith("{", at):
            end = json.JSONDecoder(strict=False).raw_decode(text, at)[1]
            found.append(parse_line(text[at:end].encode()))
            at = end + len(text[end : end + 100]) - len(text[end : end + 100].lstrip(" \t\r\0"))
    return found, at


class ReadCounts:
    """Counts how many lines, or rows, have been read, and what was wrong with them."""

    def __init__(self) -> None:
        self.lines = self.skipped = 0
        self.bad_lines: list[str] = []
        self.problem: str | None = None
        self.half_written = False  # the last line

    def skip(self, reason: str, line: int | None = None) -> None:
        """Counts a line as bad, by default the one that was read last."""
        self.skipped += 1
        if len(self.bad_lines) < _NOTED_BAD_LINES:
            self.bad_lines.append(f"{line or self.lines}: {reason}")


class LineReader(ReadCounts):
    """Reads a file's lines. `record_start` is how most begin, by which one is found after a line that was cut off."""

    def __init__(self, path: str, record_start: str = "") -> None:
        super().__init__()
        self.path, self.offset, self._record_start = path, 0, record_start
        self._fingerprint: bytes | None = None
        self.chosen: Iterable[tuple[int, dict[str, Any]]] | None = None  # the lines to read instead of them all

    def can_resume(self) -> bool:
        """Returns whether the file still begins, and reaches our offset, as it did."""
        try:
            with open(self.path, "rb") as file:
                return self._fingerprint == self._take_fingerprint(file)
        except OSError:
            return False

    def _take_fingerprint(self, file: IO[bytes]) -> bytes:
        size = min(self.offset, _FINGERPRINT_BYTES)
        file.seek(0)
        head = file.read(size)
        file.seek(self.offset - size)
        return head + file.read(size)

    def read(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields each new object with its byte offset. A half-written last line is left for the next call."""
        self._fingerprint, self.half_written = None, False
        try:
            if self.chosen is not None:
                for chosen in self.chosen:
                    self.lines += 1
                    yield chosen
                return
            with open_utf8(self.path) as (file, seekable):
                if self.offset:
                    file.seek(self.offset)
                ended, next_line = True, file.readline
                while line := next_line(MAX_LINE_BYTES):
                    start, size = self.offset, len(line)
                    try:
                        value = orjson.loads(line)
                    except (ValueError, MemoryError):
                        value = None
                    if type(value) is not dict or line[-1] != 10:
                        if not start and (items := self._as_one_array(line)):
                            for self.lines, item in enumerate(items, 1):
                                yield 0, item
                            return
                        if (found := self._second_look(file, line)) is None:
                            self.half_written = bool(line.strip(_BLANK))
                            break
                        value, size, ended = found
                    self.offset = start + size
                    self.lines += 1
                    if type(value) is dict:
                        yield start, value
                    elif value:
                        whole, is_all = self._spliced(line) if value == _NOT_JSON else ([], False)
                        yield from ((start, record) for record in whole)
                        if not is_all:
                            self.skip(value)
                # A last line taken without its newline may yet turn out to go on, so that file is read afresh.
                if seekable and ended:
                    self._fingerprint = self._take_fingerprint(file)
        except OSError as error:
            self.problem = cause_of(error)

    def _as_one_array(self, first_line: bytes) -> list[dict[str, Any]]:
        """Returns its objects, if the whole file is a JSON array of them."""
        if first_line.lstrip(_BLANK).startswith(b"["):
            with suppress(ValueError), open_utf8(self.path) as (file, _):
                items = parse_line(file.read(_LARGEST_ARRAY))
                return items if all(type(item) is dict for item in items) else []
        return []

    def _spliced(self, line: bytes) -> tuple[list[dict[str, Any]], bool]:
        """Returns the whole records in a line that two writers have shared, and whether they are all of it."""
        text = line.decode(errors="replace").strip()
        found, end = _back_to_back(text, 0)
        if end == len(text):
            return found, True
        for _ in range(_MOST_SPLICES if self._record_start else 0):
            if (end := text.find(self._record_start, end + 1)) < 0:
                break
            later, later_end = _back_to_back(text, end)
            if later_end == len(text):
                return found + later, False
        return found, False

    @staticmethod
    def _second_look(file: IO[bytes], line: bytes) -> tuple[Any, int, bool] | None:
        """Returns a line's object or else its fault, its size, and whether it ends. A half-written one gives None."""
        size, ended = len(line), line.endswith(b"\n")
        if size == MAX_LINE_BYTES and not ended:
            while not ended and (rest := file.readline(1 << 20)):
                size, ended = size + len(rest), rest.endswith(b"\n")
            return f"longer than {MAX_LINE_BYTES >> 20} MB", size, ended
        if not line.strip(_BLANK):
            return ("", size, ended) if ended else None
        try:
            value = parse_line(line)
        except ValueError as error:
            return (str(error), size, ended) if ended else None
        return value if type(value) is dict else "not a JSON object", size, ended
