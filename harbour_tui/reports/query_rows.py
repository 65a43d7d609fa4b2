"""The rows of a query of the user's own, whose columns can be of any type."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from harbour_tui.reports.formats import format_rows, plain_decimal
from harbour_tui.reports.table import cut, table_lines
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted

_WIDEST_CELL, _MOST_ROWS = 60, 1000


def as_rows(rows: pl.DataFrame, form: str) -> Iterator[str]:
    """Yields the text piece by piece, since all of it can be many times the size of the rows."""
    shown = rows.head(_MOST_ROWS) if form == "table" else rows
    shown = pl.DataFrame({column.name: _plain(column) for column in shown})
    if form != "table":
        yield from format_rows(shown, form)
    elif rows.width:
        cells = [list(map(_cell, row)) for row in shown.iter_rows()]
        words = [at for at, kind in enumerate(shown.dtypes) if not kind.is_numeric()]
        yield from (f"{line}\n" for line in table_lines(list(map(safe, shown.columns)), cells, words=words))
        if rows.height > _MOST_ROWS:
            yield f"… and {counted(rows.height - _MOST_ROWS, 'more row')}. --format csv prints them all.\n"


def _plain(column: pl.Series) -> pl.Series:
    """Returns the column as numbers, texts, truth values, days or moments, which every format can print."""
    if column.dtype.is_decimal() or column.dtype.is_float():
        numbers = column.cast(pl.Float64)
        return numbers.set(numbers.is_infinite(), None)
    if column.dtype.is_integer() or column.dtype in (pl.String, pl.Boolean, pl.Date, pl.Datetime):
        return column
    spelled = (None if value is None else _text(value) for value in column.to_list())
    return pl.Series(column.name, list(spelled), pl.String)


def _text(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return plain_decimal(value)
    text = "" if value is None else f"{value:,}" if type(value) is int else safe(str(value))
    return cut(text, _WIDEST_CELL)
