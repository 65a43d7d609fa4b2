"""A frame as a table for a terminal: short numbers, and as many of the report's columns as fit."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl
from rich.cells import cell_len, set_cell_size

from harbour_tui.reports.text import UNKNOWN, dollar_range, dollars, pct, pct_range, safe, short

# Columns that show two of the frame's as one range.
RANGES = {
    "orientation": ("lower_pct", "upper_pct"),
    "refinding": ("refind_strict_pct", "refind_broad_pct"),
    "saving": ("low_pct", "high_pct"),
    "saving_cost": ("low_cost", "high_cost"),
}
_SHORTENED = re.compile(
    r"(?:tokens|units|_per_delivered|_per_handled|window)$|^(?:input|output|cache_read|cache_write)$"
)
_UPPER_BOUNDS = {"file_unchanged_pct": "unchanged_is_upper_bound", "refinding": "strict_is_upper_bound"}
_NARROWEST_TEXT = 24
_GAP = "  "


@dataclass
class _Column:
    heading: list[str]
    cells: list[str]
    numeric: bool
    width: int = 0

    def __post_init__(self) -> None:
        self.width = max(map(cell_len, (*self.heading, *self.cells)))

    @property
    def least_width(self) -> int:
        return self.width if self.numeric else min(self.width, _NARROWEST_TEXT)

    def fit(self, text: str) -> str:
        if cell_len(text) > self.width:
            return set_cell_size(text, self.width - 1) + "…"
        padding = " " * (self.width - cell_len(text))
        return padding + text if self.numeric else text + padding


def as_table(rows: pl.DataFrame, key: str, names: Sequence[str], width: int | None) -> str:
    """`width` is the terminal's; None for a pipe, which gets every column whole."""
    records = rows.to_dicts()
    keys = [safe(str(row["key"])) for row in records]
    if key == "session" and len({name[:8] for name in keys}) == len(keys):
        keys = [name[:8] for name in keys]
    columns = [_Column([key], keys, numeric=False)]
    for name in names:
        numeric = name in RANGES or rows[name].dtype.is_numeric()
        columns.append(_Column(_heading(name), [_cell(name, row) for row in records], numeric))
    if (
        width
        and len(records) < len(columns)
        and all(column.numeric for column in columns[1:])
        and _need(columns) > width
    ):
        turned = _turned(columns)
        columns = turned if _need(turned) <= width else columns
    shown = _fitted(columns, width) if width else columns
    depth = max(len(column.heading) for column in shown)
    grid = [[*[""] * (depth - len(c.heading)), *c.heading, "─" * c.width, *c.cells] for c in shown]
    lines = [
        _GAP.join(c.fit(text) for c, text in zip(shown, line, strict=True)).rstrip() for line in zip(*grid, strict=True)
    ]
    if hidden := len(columns) - len(shown):
        lines.append(f"({hidden} more columns: widen the terminal, or use --format csv)")
    return "\n".join(lines) + "\n"


def as_details(rows: pl.DataFrame, names: Sequence[str], width: int) -> str:
    """A paragraph for each row, of the columns that are too long for a cell."""
    labels = {name: " ".join(_heading(name)) for name in names}
    indent = 4 + max(map(len, labels.values()))
    paragraphs = []
    for row in rows.iter_rows(named=True):
        lines = [
            textwrap.fill(
                safe(row[name]),
                max(width, 2 * indent),
                initial_indent=f"  {label}".ljust(indent),
                subsequent_indent=" " * indent,
                break_on_hyphens=False,
            )
            for name, label in labels.items()
            if row[name]
        ]
        if lines:
            paragraphs.append("\n".join(["", safe(row["key"]), *lines, ""]))
    return "".join(paragraphs)


def _need(columns: Sequence[_Column]) -> int:
    return sum(column.least_width + len(_GAP) for column in columns) - len(_GAP)


def _fitted(columns: list[_Column], width: int) -> list[_Column]:
    shown = list(columns)
    while len(shown) > 2 and _need(shown) > width:
        shown.pop()
    for _ in range(sum(column.width + len(_GAP) for column in shown) - len(_GAP) - width):
        widest = max(shown, key=lambda column: column.width - column.least_width)
        widest.width = max(widest.least_width, widest.width - 1)
    return shown


def _turned(columns: list[_Column]) -> list[_Column]:
    """Few rows of many figures read better as columns."""
    keys, *figures = columns
    labels = _Column([""], [" ".join(column.heading) for column in figures], numeric=False)
    return [labels, *(_Column([key], [c.cells[at] for c in figures], True) for at, key in enumerate(keys.cells))]


def _heading(name: str) -> list[str]:
    words = name.removesuffix("_pct").replace("refinding", "re-finding").split("_")
    half = (len(words) + 1) // 2
    return [" ".join(part) for part in (words[:half], words[half:]) if part]


def _cell(name: str, row: dict[str, Any]) -> str:
    bound = "≤" if row.get(_UPPER_BOUNDS.get(name, "")) else ""
    if name == "saving_cost":
        return dollar_range(row["low_cost"], row["high_cost"], bool(row["unpriced_turns"]))
    if name in RANGES:
        return bound + pct_range(*(row[part] for part in RANGES[name]))
    value = row[name]
    if name == "cost":
        return dollars(value, bool(row.get("unpriced_turns")))
    if value is None:
        return UNKNOWN
    if name.endswith("_cost"):
        return dollars(value)
    if name.endswith("_pct"):
        return bound + pct(value, 1)
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, datetime):
        return f"{value:%H:%M:%S}" if name == "time" else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, str):
        return safe(value)
    if _SHORTENED.search(name):
        return short(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"
