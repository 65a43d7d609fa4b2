"""Reads a JSON-lines file one line at a time, and can go on where it stopped."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import orjson

from harbour_tui.settings.text_files import wide_encoding

MAX_LINE_BYTES = 64 << 20
MAX_DEPTH = 1024  # orjson's own limit
_NOTED_BAD_LINES = 20
_FINGERPRINT_BYTES = 512
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
READ_ERRORS = (OSError, EOFError, zlib.error)


class _AsUtf8(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text, self._pending = text, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or self._text.read(1 << 16).encode()
        chunk, self._pending = self._pending[: len(buffer)], self._pending[len(buffer) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def open_utf8(path: str) -> Iterator[tuple[IO[bytes], bool]]:
    """The file as UTF-8 bytes, and whether those are the bytes on disk, so that offsets can be sought."""
    with open(path, "rb", buffering=1 << 18) as raw:
        stream: Any = raw
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = gzip.GzipFile(fileobj=raw)
        if encoding := wide_encoding(stream.peek(4)):
            stream = io.BufferedReader(_AsUtf8(io.TextIOWrapper(stream, encoding, errors="replace")))
        yield stream, stream is raw


def parse_line(line: bytes) -> Any:
    """The line's JSON value, with half a surrogate pair or an invalid byte replaced. Raises ValueError."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise ValueError(f"nested more than {MAX_DEPTH} deep") from None
    try:
        # A crash can leave a run of zero bytes before the next line written.
        value = json.loads(
            line.decode(errors="replace").lstrip("\ufeff\0"), strict=False, parse_constant=lambda _: None
        )
        return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise ValueError("not JSON") from None


class LineReader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = self.lines = self.skipped = 0
        self.bad_lines: list[str] = []
        self.problem: str | None = None
        self._fingerprint: bytes | None = None

    def skip(self, reason: str) -> None:
        """Count the line that was read last as bad."""
        self.skipped += 1
        if len(self.bad_lines) < _NOTED_BAD_LINES:
            self.bad_lines.append(f"{self.lines}: {reason}")

    def can_resume(self) -> bool:
        """Whether the file still begins, and reaches our offset, as it did."""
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
        """Each new object with its byte offset. A half-written last line is left for the next call."""
        self._fingerprint = None
        try:
            with open_utf8(self.path) as (file, seekable):
                if self.offset:
                    file.seek(self.offset)
                ended = True
                while line := file.readline(MAX_LINE_BYTES):
                    size, ended = len(line), line[-1] == 10
                    try:
                        if size == MAX_LINE_BYTES and not ended:
                            size, ended = self._pass_over(file, size)
                            raise ValueError(f"longer than {MAX_LINE_BYTES >> 20} MB")
                        value, reason = parse_line(line), "not a JSON object"
                    except ValueError as error:
                        if not ended:
                            ended = True
                            break
                        value, reason = None, str(error)
                    start = self.offset
                    self.offset += size
                    self.lines += 1
                    if type(value) is dict:
                        yield start, cast("dict[str, Any]", value)
                    elif line.strip(b" \t\r\n\0\xef\xbb\xbf"):
                        self.skip(reason)
                # A last line taken without its newline may yet turn out to go on, so that file is read afresh.
                if seekable and ended:
                    self._fingerprint = self._take_fingerprint(file)
        except READ_ERRORS as error:
            self.problem = getattr(error, "strerror", None) or str(error)

    @staticmethod
    def _pass_over(file: IO[bytes], size: int) -> tuple[int, bool]:
        while rest := file.readline(1 << 20):
            size += len(rest)
            if rest.endswith(b"\n"):
                return size, True
        return size, False
