"""Rows as columns, which are far cheaper to send between processes and to make frames of."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from msgspec.structs import astuple

from harbour_tui.facts.rows import FIELDS, SessionFacts

Columns = dict[str, dict[str, Sequence[Any]]]  # by table, then by name


def to_columns(sessions: Iterable[SessionFacts]) -> Columns:
    # Slicing one flat list of values is much quicker than keeping a tuple for each row and transposing those.
    values: dict[str, list[Any]] = {table: [] for table in FIELDS}
    sids: dict[str, list[int]] = {table: [] for table in FIELDS}
    for facts in sessions:
        for table in FIELDS:
            rows = getattr(facts, table)
            values[table] += chain.from_iterable(map(astuple, rows))
            sids[table] += [facts.sid] * len(rows)
    return {
        table: {"sid": sids[table], **{name: values[table][at :: len(names)] for at, name in enumerate(names)}}
        for table, names in FIELDS.items()
    }


def joined_columns(parts: Sequence[Columns]) -> Columns:
    return {
        table: {name: [*chain.from_iterable(part[table][name] for part in parts)] for name in columns}
        for table, columns in parts[0].items()
    }
