"""Rows as columns, which are far cheaper to send between processes and to make frames of."""

import struct
from collections.abc import Callable, Iterable
from dataclasses import fields
from operator import call
from typing import Any

from harbour_tui.facts.rows import FIELDS, ROW_TYPES, SessionFacts, Time

SEPARATOR = "\x1f"

# By table, its columns: `sid`, then one for each field.
Columns = dict[str, list[list[Any]]]
# The same for one session's tables that have rows. Bytes are 64-bit integers, or texts with the separator between them.
Piece = bytes | list[Any]
Packed = dict[str, list[Piece]]


def _gatherer(names: tuple[str, ...]) -> Callable[..., None]:
    """Adds rows to columns. Compiled, as a dataclass's own methods are, since naming each field beats `getattr`."""
    steps = "; ".join(f"{name}.append(row.{name})" for name in names)
    source = f"def gather(rows, own, sid, {', '.join(names)}):\n for row in rows: sid.append(own); {steps}"
    made: dict[str, Callable[..., None]] = {}
    exec(source, made)
    return made["gather"]


_GATHERERS = {table: _gatherer(names) for table, names in FIELDS.items()}


def to_columns(sessions: Iterable[SessionFacts]) -> Columns:
    columns: Columns = {table: [[] for _ in ("sid", *names)] for table, names in FIELDS.items()}
    for facts in sessions:
        for table, gathered in columns.items():
            _GATHERERS[table](getattr(facts, table), facts.sid, *gathered)
    return columns


def _integers(values: list[int]) -> bytes:
    return struct.pack(f"<{len(values)}q", *values)


def _texts(values: list[str]) -> Piece:
    """They stay a list if one holds the separator itself."""
    return values if SEPARATOR in "".join(values) else SEPARATOR.join(values).encode()


_BY_TYPE: dict[Any, Callable[[list[Any]], Piece]] = {int: _integers, Time: _integers, bool: _integers, str: _texts}
_PACKERS = {
    table: [_integers, *(_BY_TYPE.get(column.type, list) for column in fields(row))] for table, row in ROW_TYPES.items()
}


def pack(facts: SessionFacts) -> Packed:
    tables = to_columns([facts]).items()
    return {table: list(map(call, _PACKERS[table], columns)) for table, columns in tables if columns[0]}
