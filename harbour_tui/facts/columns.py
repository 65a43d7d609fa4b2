"""Rows as columns, which are far cheaper to send between processes and to make frames of."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from msgspec.structs import astuple

from harbour_tui.facts.rows import FIELDS, SessionFacts

Columns = dict[str, dict[str, Sequence[Any]]]  # by table, then by name


def to_columns(sessions: Iterable[SessionFacts]) -> Columns:
    rows: dict[str, list[tuple[Any, ...]]] = {table: [] for table in FIELDS}
    sids: dict[str, list[int]] = {table: [] for table in FIELDS}
    for facts in sessions:
        for table in FIELDS:
            own = getattr(facts, table)
            rows[table] += map(astuple, own)
            sids[table] += [facts.sid] * len(own)
    return {table: {"sid": sids[table], **_transposed(names, rows[table])} for table, names in FIELDS.items()}


def _transposed(names: Sequence[str], rows: list[tuple[Any, ...]]) -> dict[str, Sequence[Any]]:
    return dict(zip(names, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(names, ())


def joined_columns(parts: Sequence[Columns]) -> Columns:
    return {
        table: {name: [*chain.from_iterable(part[table][name] for part in parts)] for name in columns}
        for table, columns in parts[0].items()
    }
