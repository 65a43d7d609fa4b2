"""A frame as JSON, CSV or Markdown. All three hold every column: the first two for programs, the last for people."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain
from typing import Any

import polars as pl

from harbour_tui.analysis.core.measures import stably_rounded
from harbour_tui.reports.columns import unit_of
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import dollar_change, dollars, pct, short

_IN_THE_MEASURE = re.compile(r"(spend|low|high)\Z|total_from_")
# A spreadsheet may start a cell after a semicolon too, and takes the full-width and small signs for the usual ones.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20\ufe63\ufe66\ufe62\ufe6b])')
# A dollar sign before a digit cannot close a formula, so sums of money stay readable.
_MARKDOWN_ACTIVE = re.compile(r"[\\|`*\[\]<>&~]|\$(?!\d)|(?<!\w)_|_(?!\w)")
_MARKDOWN_WORD = re.compile(r"[^\s|`\\]+|.")
# GitHub and GitLab make mentions, references, links and emoji of these, even after a backslash, but not in code.
_MARKDOWN_LINKED = re.compile(r"@\w|[#!]\d|\bGH-\d|://|\bwww\.|(?<!\w):[\w+-]+:(?!\w)", re.IGNORECASE)


def format_rows(rows: pl.DataFrame, form: str, measure: str = "units") -> Iterator[str]:
    """Yields the rows as `json`, `csv` or `md` piece by piece, since the whole can be many times their size."""
    if form == "md":
        return _as_markdown(rows, measure)
    return _as_json(rows) if form == "json" else _as_csv(rows)


def _as_json(rows: pl.DataFrame) -> Iterator[str]:
    """Yields ASCII only, so that no control code in a transcript reaches a terminal."""
    yield "["
    for number, row in enumerate(_rounded(rows).iter_rows(named=True)):
        yield (",\n" if number else "\n") + json.dumps(row, default=lambda at: at.isoformat()).replace(
            "\x7f", "\\u007f"
        )
    yield "\n]\n" if rows.height else "]\n"


def _as_csv(rows: pl.DataFrame) -> Iterator[str]:
    for part in chain([[rows.columns]], (part.iter_rows() for part in _rounded(rows).iter_slices())):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, row) for row in part)
        yield text.getvalue()


def _as_markdown(rows: pl.DataFrame, measure: str) -> Iterator[str]:
    units = {
        name: unit_of(measure if _IN_THE_MEASURE.match(name) else name) if dtype.is_numeric() else None
        for name, dtype in rows.schema.items()
    }
    cells = (
        [_markdown_cell(row[name], unit, bool(row.get("unpriced_turns"))) for name, unit in units.items()]
        for row in _rounded(rows).iter_rows(named=True)
    )
    return markdown_table(rows.columns, [dtype.is_numeric() for dtype in rows.dtypes], cells)


def markdown_table(headings: Sequence[str], numeric: Sequence[bool], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yields the table's lines. It escapes the headings, but the cells must be escaped already."""
    rule = ["--:" if to_the_right else "---" for to_the_right in numeric]
    return (f"| {' | '.join(cells)} |\n" for cells in chain([list(map(markdown_text, headings)), rule], rows))


def markdown_text(text: str) -> str:
    """Escapes a text so that it formats nothing, links to nothing and notifies no one."""
    return "".join(map(_markdown_word, _MARKDOWN_WORD.findall(safe(text))))


def _rounded(rows: pl.DataFrame) -> pl.DataFrame:
    # Polars would take a heading such as `^a$` for a pattern, so the columns go by their numbers meanwhile.
    numbered = pl.DataFrame({str(at): column for at, column in enumerate(rows)})
    rounded = numbered.fill_nan(None).with_columns(stably_rounded(pl.col(pl.Float64)))
    return pl.DataFrame(dict(zip(rows.columns, rounded, strict=True)))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return _BEFORE_FORMULA.sub("'", safe(value))
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else value


def plain_decimal(value: float) -> str:
    return f"{value:,.2f}" if abs(value) >= 1 or value == 0 else f"{value:.3g}"


def _markdown_cell(value: Any, unit: str | None, partly_unpriced: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return markdown_text(value)
    if unit == "dollars":
        return dollars(value, partly_unpriced) if value > 0 else dollar_change(value)
    if unit == "percent":
        return pct(value, 1 if 0 < abs(value) < 9.95 else 0)
    if unit == "large":
        return short(value)
    if unit == "count":
        return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"
    if isinstance(value, float):
        return plain_decimal(value)
    return f"{value:%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else str(_csv_cell(value))


def _markdown_word(word: str) -> str:
    return f"`{word}`" if _MARKDOWN_LINKED.search(word) else _MARKDOWN_ACTIVE.sub(r"\\\g<0>", word)
