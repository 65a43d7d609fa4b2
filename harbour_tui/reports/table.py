"""A frame as a table for a terminal: short numbers, and as many of the report's columns as fit."""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from rich.cells import cell_len, set_cell_size

from harbour_tui.analysis.core.groups import ALL, NO_TICKET, ticket_names
from harbour_tui.analysis.core.measures import NOT_RECORDED, stably_rounded, total
from harbour_tui.reports.cells import TEXT, Format
from harbour_tui.reports.fitting import GAP, Need, share_width
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted, dollars, total_dollars

_MOST_ROWS_FOLDED = 20
_NARROWEST_TEXT = 24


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


def as_table(
    rows: pl.DataFrame, key: str, formats: Mapping[str, Format], width: int | None, under_row: str = ""
) -> str:
    """`width` is the terminal's; None for a pipe, which gets every column whole.

    Figures that do not fit are turned on their side or continued below, if the rows are few. Else the last ones go.
    """
    records = rows.with_columns(stably_rounded(pl.col(pl.Float64))).to_dicts()
    keys = [safe(str(row["key"])) for row in records]
    if key == "session" and len({name[:8] for name in keys}) == len(keys):
        keys = [name[:8] for name in keys]
    columns = [_Column([key], keys, numeric=False)]
    for name, form in formats.items():
        columns.append(_Column(form.heading(name), [form.cell(name, row) for row in records], form.numeric))
    label = f"  {' '.join(TEXT.heading(under_row))}: "
    notes = [label + safe(row[under_row]) if row.get(under_row) else "" for row in records]
    if not width:
        return _drawn(columns, notes)
    if _need(columns) > width and len(records) <= _MOST_ROWS_FOLDED and all(c.numeric for c in columns[1:]):
        turned = _turned(columns)
        parts = [turned] if sum(c.width + GAP for c in turned) <= width else _folded(columns, width)
        return "\n".join(_drawn(_fitted(part, width)) for part in parts)
    shown = _fitted(columns, width)
    if hidden := len(columns) - len(shown):
        return f"{_drawn(shown, notes)}({counted(hidden, 'more column')}: widen the terminal, or use --format csv)\n"
    return _drawn(shown, notes)


def telling_columns(rows: pl.DataFrame, formats: Mapping[str, Format]) -> dict[str, Format]:
    """With the ranked columns in the order of the last row's dollars or figures, less those that say nothing."""
    formats = {
        name: form
        for name, form in formats.items()
        if not (form.unless_same_as and _same(rows, name, form.unless_same_as))
        and not (form.optional and (name not in rows.columns or _says_nothing(rows[name], form)))
    }
    ranked = [name for name, form in formats.items() if form.ranked]
    last = rows.row(-1, named=True)
    sizes = {name: (last.get(f"{name.removesuffix(formats[name].unit)}_cost") or 0, last[name] or 0) for name in ranked}
    order = iter(sorted(ranked, key=sizes.__getitem__, reverse=True))
    placed = (next(order) if name in ranked else name for name in formats)
    return {name: formats[name] for name in placed if name not in ranked or rows[name].sum()}


def _says_nothing(column: pl.Series, form: Format) -> bool:
    return not form.numeric and column.n_unique() == 1 and (len(column) > 1 or column.has_nulls())


def _same(rows: pl.DataFrame, one: str, other: str) -> bool:
    return rows.filter(stably_rounded(pl.col(one)).ne_missing(stably_rounded(pl.col(other)))).is_empty()


def total_line(rows: pl.DataFrame) -> str:
    """From the row `all`, or from every row where there is none."""
    counted = rows.tail(1) if rows["key"][-1] == ALL else rows
    cost, unrecorded, unpriced = counted.select(total("cost"), NOT_RECORDED.sum(), total("unpriced_turns")).row(0)
    return f"Total at list price: {total_dollars(cost, unrecorded, bool(unpriced))}."


def without_turnless(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Leaves out the rows of `usage` that have no recorded turn, and says what the total still holds of them."""
    is_empty = (pl.col("turns") == 0) & (pl.col("cost").fill_null(0) == 0) & (pl.col("key") != ALL)
    empty = rows.filter(is_empty).select("key", estimate=NOT_RECORDED).sort("estimate", "key")
    if not (estimate := float(empty["estimate"].sum())):
        return rows.filter(~is_empty), ""
    named = safe(empty["key"][-1]) + (f" and {empty.height - 1:,} more" if empty.height > 1 else "")
    note = f"About {dollars(estimate)} of that is for what has no recorded turn, and so no row: {named}."
    return rows.filter(~is_empty), note


def with_tickets_named(rows: pl.DataFrame, key: str, no_tickets: Collection[str]) -> pl.DataFrame:
    """A repo's name in a ticket's place is shown as no ticket."""
    if key == "ticket":
        return rows.with_columns(pl.col("key").replace(ticket_names(no_tickets)))
    return rows.with_columns(pl.col("^ticket$").replace(dict.fromkeys(no_tickets, NO_TICKET)))


def as_details(rows: pl.DataFrame, key: str, names: Sequence[str], width: int) -> str:
    """The columns that are too long for a cell: a list of the rows for one column, a paragraph a row for several."""
    if len(names) == 1:
        entries = [(safe(name), text) for name, text in rows.select("key", *names).drop_nulls().rows()]
        return _paragraph(f"{' '.join(TEXT.heading(names[0]))}, by {key}", entries, width)
    return "".join(
        _paragraph(
            safe(row["key"]), [(" ".join(TEXT.heading(name)), row[name]) for name in names if row.get(name)], width
        )
        for row in rows.iter_rows(named=True)
    )


def _paragraph(title: str, entries: Sequence[tuple[str, str]], width: int) -> str:
    indent = 4 + max((cell_len(label) for label, _ in entries), default=0)
    lines = [
        set_cell_size("" if number else f"  {label}", indent) + line
        for label, text in entries
        for number, line in enumerate(textwrap.wrap(safe(text), max(width - indent, 20), break_on_hyphens=False))
    ]
    return "\n".join(["", *textwrap.wrap(title, max(width, 20), break_on_hyphens=False), *lines, ""]) if lines else ""


def _drawn(columns: Sequence[_Column], notes: Sequence[str] = ()) -> str:
    """Takes a note to put under each row, which can be empty."""
    depth = max(len(column.heading) for column in columns)
    grid = [[*[""] * (depth - len(c.heading)), *c.heading, "─" * c.width, *c.cells] for c in columns]
    lines = (zip(columns, line, strict=True) for line in zip(*grid, strict=True))
    drawn = [(" " * GAP).join(column.fit(text) for column, text in line).rstrip() + "\n" for line in lines]
    for at, note in enumerate(notes, depth + 1):
        drawn[at] += f"{note}\n" if note else ""
    return "".join(drawn)


def _folded(columns: Sequence[_Column], width: int) -> Iterator[list[_Column]]:
    """Several tables, each led by the keys."""
    part = [columns[0]]
    for column in columns[1:]:
        if len(part) > 1 and _need([*part, column]) > width:
            yield part
            part = [columns[0]]
        part.append(column)
    yield part


def _need(columns: Sequence[_Column]) -> int:
    return sum(column.least_width + GAP for column in columns) - GAP


def _fitted(columns: list[_Column], width: int) -> list[_Column]:
    """The keys and the first figure always stay; the rest go from the end."""
    needs = [Need(c.least_width, c.width, spare=at if at > 1 else 0) for at, c in enumerate(columns)]
    widths = share_width(needs, width)
    for at, cells in widths.items():
        columns[at].width = cells
    return [columns[at] for at in widths]


def _turned(columns: list[_Column]) -> list[_Column]:
    """Few rows of many figures read better as columns."""
    keys, *figures = columns
    labels = _Column([""], [" ".join(column.heading) for column in figures], numeric=False)
    return [labels, *(_Column([key], [c.cells[at] for c in figures], True) for at, key in enumerate(keys.cells))]
