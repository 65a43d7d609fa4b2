"""Reads a file however it was saved: in any usual encoding, with any line endings, or compressed."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, cast

from harbour_tui.errors import UserError

_DECOMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}  # by how a file starts
_ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}") from None
    # This tells UTF-8, 16 and 32 apart by rule. Statistical guessers misread short files, even of valid UTF-8.
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Pieces(io.RawIOBase):
    """Acts as a file whose bytes come from a function, a piece at a time."""

    def __init__(self, next_piece: Callable[[], bytes]) -> None:
        self._next_piece, self._pending = next_piece, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage_as_os_error():
            self._pending = self._pending or self._next_piece()
        chunk, self._pending = self._pending[: len(buffer)], self._pending[len(buffer) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def _damage_as_os_error() -> Iterator[None]:
    """Raises any decompressor's error as an OSError. Naming each one's own class would import them all."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise OSError(str(error)) from error


@contextmanager
def open_utf8(path: str) -> Iterator[tuple[IO[bytes], bool]]:
    """Opens a file as UTF-8 bytes, and says whether those are the bytes on disk, so that offsets can be sought."""
    with open(path, "rb", buffering=1 << 16) as file:
        raw = cast("io.BufferedReader[io.FileIO]", file)
        with _damage_as_os_error():
            stream = _decompressed(raw)
            head = stream.peek(4)
        # A crash can leave zero bytes at the start, which say nothing of the encoding.
        encoding = json.detect_encoding(head) if any(head[:4]) else "utf-8"
        ends_lines_with_cr = b"\n" not in head and b"}\r{" in head
        if ends_lines_with_cr or not encoding.startswith("utf-8"):
            text = io.TextIOWrapper(stream, encoding, errors="replace")
            yield io.BufferedReader(_Pieces(lambda: text.readline(1 << 16).encode())), False
        elif stream is raw:
            yield raw, True
        else:
            yield io.BufferedReader(_Pieces(lambda: stream.read1(1 << 16)), 1 << 16), False


def _decompressed(file: "io.BufferedReader[io.FileIO]") -> Any:
    """Returns the file's content, going by its first bytes. A decompressor is imported only when it is needed."""
    start = file.peek()[:6]
    if start.startswith(_ZSTD_SIGNATURE):
        zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        window = zstd.DecompressionParameter.window_log_max  # `zstd --long` needs more than the default allows
        return zstd.open(file, options={window: window.bounds()[1]})
    for signature, module in _DECOMPRESSORS.items():
        if start.startswith(signature):
            return import_module(module).open(file)
    return file


def read_start(path: str, size: int = 4096) -> str:
    """Returns the start of a file, by default enough to tell whose it is. Raises OSError."""
    with open_utf8(path) as (file, _):
        return file.read(size).decode(errors="replace").lstrip("\ufeff")


def size_and_time(path: str) -> tuple[int, int]:
    """Returns a file's size and time, or zeros if it is not there."""
    try:
        found = os.stat(path)
    except OSError:
        return 0, 0
    return found.st_size, found.st_mtime_ns


def cause_of(error: OSError) -> str:
    return error.strerror or str(error)
