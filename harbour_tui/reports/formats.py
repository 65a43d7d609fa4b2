"""A frame as JSON, CSV or Markdown. All three hold every column."""

import csv
import io
import json
import re
from datetime import date
from typing import Any

import polars as pl

from harbour_tui.reports.text import safe

_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKDOWN_ACTIVE = re.compile(r"[\\|`*\[\]<>&~$]|(?<!\w)_|_(?!\w)")


def as_json(rows: pl.DataFrame) -> str:
    """ASCII only, so that no control code in a transcript reaches a terminal."""
    records = [json.dumps(row, default=_iso) for row in rows.fill_nan(None).iter_rows(named=True)]
    return ("[\n" + ",\n".join(records) + "\n]\n" if records else "[]\n").replace("\x7f", "\\u007f")


def as_csv(rows: pl.DataFrame) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows.columns)
    writer.writerows(map(_csv_cell, row) for row in rows.fill_nan(None).iter_rows())
    return text.getvalue()


def as_markdown(rows: pl.DataFrame) -> str:
    rule = ["--:" if dtype.is_numeric() else "---" for dtype in rows.dtypes]
    lines = [rows.columns, rule, *(list(map(_markdown_cell, row)) for row in rows.fill_nan(None).iter_rows())]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _iso(value: date) -> str:
    return value.isoformat()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        value = safe(value)
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    if isinstance(value, bool):
        return str(value).lower()
    return _iso(value) if isinstance(value, date) else value


def _markdown_cell(value: Any) -> str:
    if isinstance(value, str):
        return _MARKDOWN_ACTIVE.sub(r"\\\g<0>", safe(value))
    if isinstance(value, float):
        return f"{value:,.2f}" if abs(value) >= 1 or value == 0 else f"{value:.3g}"
    return "" if value is None else str(_csv_cell(value))
