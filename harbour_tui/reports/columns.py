"""Each column's unit, which every format goes by, and how a terminal table writes a report's columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from harbour_tui.reports.plain_words import plain_word
from harbour_tui.text.display import safe, title_heading
from harbour_tui.text.numbers import UNKNOWN, dollar_range, dollars, pct, pct_range, short

Row = Mapping[str, Any]
Cell = Callable[[str, Row], str]  # writes the column of that name in a row

# A column's name declares its unit, and so a name that the user picks in `sql` does too.
_UNITS = {
    "percent": r"_pct$",
    "dollars": r"(^|_)cost$",
    "large": r"(^|_)(tokens|units|window|input|output)$|^cache_|^(tokens|reorientation)_per_",
    "count": r"(^|_)(sessions|turns|calls|reads|pairs|instances)$",
}
_LONGEST_TITLE = 60
_UUID_LENGTH = 36


@cache
def unit_of(name: str) -> str | None:
    return next((unit for unit, pattern in _UNITS.items() if re.search(pattern, name)), None)


def by_unit(name: str, row: Row) -> str:
    """Writes a value as its type and its column's unit call for."""
    value = row[name]
    if value is None:
        return UNKNOWN
    if isinstance(value, str):
        return safe(plain_word(name, value))
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    match unit_of(name):
        case "percent":
            return pct(value, 1)
        case "dollars":
            return dollars(value)
        case "large":
            return short(value)
    return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"


@dataclass(frozen=True)
class ReportColumn:
    """Describes one column of a terminal table. Its `cell` may draw on several of the frame's."""

    name: str
    title: str = ""  # its heading, where its name makes a poor one
    cell: Cell = by_unit
    ranked_by: str = ""  # such columns are shown largest first by that figure, and not at all where all are 0
    optional: bool = False  # it is left out where the rows lack it, or all have the same text
    unless_same_as: str = ""  # it is left out where it only repeats that column

    @property
    def heading(self) -> str:
        """Returns the heading, on two lines if it has several words."""
        words = self.title.split() or self.name.removesuffix("_pct").split("_")
        half = (len(words) + 1) // 2
        return "\n".join(" ".join(part) for part in (words[:half], words[half:]) if part)


def columns(*parts: ReportColumn | str) -> tuple[ReportColumn, ...]:
    """Returns these columns. A text holds the names of some that need nothing special."""
    groups = (map(ReportColumn, part.split()) if isinstance(part, str) else [part] for part in parts)
    return tuple(column for group in groups for column in group)


def optional(*parts: ReportColumn | str) -> list[ReportColumn]:
    return [replace(column, optional=True) for column in columns(*parts)]


def of_value(write: Callable[[Any], str]) -> Cell:
    return lambda name, row: UNKNOWN if row[name] is None else write(row[name])


def cost_of_turns(name: str, row: Row) -> str:
    """Writes a sum of turns' prices, which is a lower bound if some have none."""
    return dollars(row[name], bool(row.get("unpriced_turns")))


def saving(saved: float) -> str:
    return f"costs {dollars(-saved)} more" if saved < 0 else dollars(saved)


def short_title(title: str) -> str:
    words = title_heading(title)
    return safe(words[: _LONGEST_TITLE - 1] + "…" if len(words) > _LONGEST_TITLE else words)


def short_id(session: str) -> str:
    return safe(session[:8] if len(session) == _UUID_LENGTH else session)


def percent_range(low: str, high: str) -> Cell:
    return lambda _, row: pct_range(row[low], row[high])


def cost_range(low: str, high: str) -> Cell:
    return lambda _, row: dollar_range(row[low], row[high], bool(row["unpriced_turns"]))


def at_most(cell: Cell, when: str) -> Cell:
    """Marks the figure as an upper bound in the rows where the column `when` is true."""

    def marked(name: str, row: Row) -> str:
        text = cell(name, row)
        return f"≤{text}" if row[when] and text != UNKNOWN else text

    return marked


COST = ReportColumn("cost", cell=cost_of_turns)
