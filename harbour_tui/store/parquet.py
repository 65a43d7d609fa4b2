"""Frames as a folder of Parquet files, with a manifest that gives their format and checksums."""

import io
import subprocess
import sys
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from harbour_tui.frames.tables import SCHEMAS, Frames, no_frames
from harbour_tui.store.files import write_file

Manifest = dict[str, Any]
Tables = dict[str, pl.DataFrame]  # as some release wrote them, so with any columns

_ROWS_A_GROUP = 32_768


class DamagedError(Exception):
    def __init__(self, subject: str, flaw: str = "is not as it was written") -> None:
        super().__init__(f"{subject} {flaw}")


class NewerFormatError(Exception):
    def __init__(self, what: str, found: int, ours: int) -> None:
        super().__init__(f"is from a newer harbour-tui ({what} {found}; this one reads {ours})")


def write_tables(manifest: Path, tables: Iterable[tuple[str, pl.DataFrame]], **about: object) -> None:
    """Writes the tables beside the manifest, and then the manifest."""
    checksums = {}
    for table, frame in tables:
        buffer = io.BytesIO()
        frame.write_parquet(buffer, compression_level=1, statistics=False, row_group_size=_ROWS_A_GROUP)
        checksums[table] = zlib.crc32(content := buffer.getvalue())
        write_file(manifest.with_name(f"{table}.parquet"), content)
    write_file(manifest, indented_json({**about, "crc32": checksums}))


def indented_json(manifest: Manifest) -> bytes:
    return orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def read_manifest(path: Path, newest: int, content: bytes | None = None) -> Manifest:
    """Returns the file's JSON, or that of its `content`. Raises NewerFormatError if its format is past `newest`."""
    try:
        manifest: Manifest = orjson.loads(_content(path) if content is None else content)
        if manifest["format"] > newest:
            raise NewerFormatError("format", manifest["format"], newest)
    except (ValueError, KeyError, TypeError):
        raise DamagedError(path.name) from None
    return manifest


def checksums(manifest: Manifest) -> Mapping[str, int]:
    """Returns the checksum of each table that was written."""
    listed = manifest.get("crc32")
    return listed if isinstance(listed, dict) else {}


def scan_table(folder: Path, table: str, manifest: Manifest) -> pl.LazyFrame:
    """Scans a table once its checksum is right, since a damaged one can read wrongly or abort the process."""
    content = _content(folder / f"{table}.parquet")
    if zlib.crc32(content) != checksums(manifest).get(table):
        raise DamagedError(f"{table}.parquet")
    return pl.scan_parquet(content)


def read_unchecked(path: Path) -> pl.DataFrame:
    """Reads a table whose checksum is lost. Another process tries it first, since damage can abort a reader."""
    content = _content(path)
    trial = [sys.executable, "-P", "-c", "import sys, polars; polars.read_parquet(sys.stdin.buffer.read())"]
    if subprocess.run(trial, input=content, capture_output=True).returncode:
        raise DamagedError(path.name)
    return pl.read_parquet(content)


def conformed(tables: Mapping[str, pl.DataFrame]) -> Frames:
    """Returns frames with today's tables and columns, whichever release wrote them. What it lacked is null."""
    # Polars reads a column of nulls in one piece and the others in several, and then every query copies the frame.
    known = {table: with_schema(frame.rechunk(), SCHEMAS[table]) for table, frame in tables.items() if table in SCHEMAS}
    return replace(no_frames(), **known)


def with_schema(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    if frame.schema == schema:
        return frame
    absent = {name: pl.lit(None) for name in schema if name not in frame.columns}
    return frame.with_columns(**absent).select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DamagedError(path.name, "is missing") from None
