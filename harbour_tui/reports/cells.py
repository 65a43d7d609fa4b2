"""The formats in which a table can write a report's columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from harbour_tui.text.display import safe, topic
from harbour_tui.text.numbers import UNKNOWN, dollar_change, dollar_range, dollars, pct, pct_range, short

Row = Mapping[str, Any]
_LONGEST_TITLE = 60
_UUID = 36  # characters


@dataclass(frozen=True)
class Format:
    """How a table writes one column."""

    cell: Callable[[str, Row], str]  # from the column's name and a row
    numeric: bool = True
    unit: str = ""  # the end of the column's name that its cells show, so that its heading need not
    title: str = ""  # its heading, where its name makes a poor one
    ranked: bool = False  # a report's ranked columns are shown largest first, and not at all where all are 0
    optional: bool = False  # it is left out where the rows lack it, or all have the same text
    unless_same_as: str = ""  # it is left out where it only repeats this column

    def heading(self, name: str) -> list[str]:
        """On one line or two."""
        words = self.title.split() or name.removesuffix(self.unit).split("_")
        half = (len(words) + 1) // 2
        return [" ".join(part) for part in (words[:half], words[half:]) if part]


def _of_value(write: Callable[[Any], str]) -> Callable[[str, Row], str]:
    return lambda name, row: UNKNOWN if row[name] is None else write(row[name])


def _cut(title: str) -> str:
    return safe(title[: _LONGEST_TITLE - 1] + "…" if len(title) > _LONGEST_TITLE else title)


def _with_interval(name: str, row: Row) -> str:
    low, high = (row[f"{name.removesuffix('_pct')}_ci_{end}_pct"] for end in ("low", "high"))
    return pct(row[name], 1) + ("" if low is None else f"({pct_range(low, high).removesuffix('%')})".rjust(8))


def _cost_and_calls(name: str, row: Row) -> str:
    tokens = row[name.replace("_calls_pct", "_tokens_pct")] or 0
    shares = f"{row[name] or 0:.0f}/{tokens:.0f}"
    return f"{dollars(row[name.replace('_calls_pct', '_cost')])} {shares:>5}" if row[name] else ""


def _cost_and_share(name: str, row: Row) -> str:
    return f"{dollars(row[name.replace('_pct', '_cost')])} {pct(row[name]):>3}" if row[name] else ""


COUNT = Format(_of_value("{:,}".format))
SESSION_ID = Format(_of_value(lambda session: safe(session[:8] if len(session) == _UUID else session)), numeric=False)
DECIMAL = Format(_of_value("{:,.1f}".format))
SHORT = Format(_of_value(short))
DOLLARS = Format(_of_value(dollars))
COST = Format(lambda name, row: dollars(row[name], bool(row.get("unpriced_turns"))))  # a sum of turns' prices
LIKELY = Format(_of_value(lambda cost: dollars(cost) if cost else "leave it"))
SAVING = Format(_of_value(lambda cost: dollar_change(cost).removeprefix("+")))  # that may be a loss
SAVING_OR_VERDICT = Format(lambda name, row: (row[name] is None and row["verdict"]) or SAVING.cell(name, row))
WHOLE_COST = Format(lambda name, row: dollars(row[name], bool(row["whole_unpriced_turns"])), unless_same_as="cost")
PERCENT = Format(lambda name, row: pct(row[name], 1), unit="_pct")
PERCENT_AND_INTERVAL = Format(_with_interval, unit="_pct")  # from `<name>_ci_low_pct` and `<name>_ci_high_pct`
COST_AND_CALLS = Format(_cost_and_calls, unit="_calls_pct", ranked=True)  # with `<name>_cost` and `<name>_tokens_pct`
COST_AND_SHARE = Format(_cost_and_share, unit="_pct", ranked=True)  # with `<name>_cost`
TEXT = Format(_of_value(safe), numeric=False)
TITLE = Format(_of_value(lambda title: _cut(topic(title))), numeric=False)
YES = Format(_of_value(lambda value: "yes" if value else ""), numeric=False)
TIME = Format(_of_value("{:%H:%M:%S}".format), numeric=False)
DATE_AND_TIME = Format(_of_value("{:%Y-%m-%d %H:%M}".format), numeric=False)


def percents(low: str, high: str) -> Format:
    """Two of the frame's columns as one range."""
    return Format(lambda _, row: pct_range(row[low], row[high]))


def costs(low: str, high: str) -> Format:
    """Two of the frame's columns as one range."""
    return Format(lambda _, row: dollar_range(row[low], row[high], bool(row["unpriced_turns"])))


def sum_of(*costs: str) -> Format:
    """Adds up those of the frame's columns that are known, in dollars."""

    def cell(_: str, row: Row) -> str:
        known = [row[name] for name in costs if row[name] is not None]
        return dollars(sum(known)) if known else UNKNOWN

    return Format(cell)


def at_most(form: Format, when: str) -> Format:
    """Marks the figure as an upper bound in the rows where the column `when` is true."""

    def cell(name: str, row: Row) -> str:
        text = form.cell(name, row)
        return f"≤{text}" if row[when] and text != UNKNOWN else text

    return replace(form, cell=cell)


def known_with(other: str, form: Format) -> Format:
    """Unknown in the rows where the column `other` is."""
    return replace(form, cell=lambda name, row: UNKNOWN if row[other] is None else form.cell(name, row))


def titled(title: str, form: Format) -> Format:
    return replace(form, title=title)


def optional(form: Format) -> Format:
    return replace(form, optional=True)


def ranked(form: Format) -> Format:
    return replace(form, ranked=True)
