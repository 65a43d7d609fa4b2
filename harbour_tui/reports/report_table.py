"""A report's rows for a terminal: the columns that are worth showing and fit, and the lines that follow them."""

import textwrap
from collections.abc import Collection, Iterator, Sequence

import polars as pl
from rich.cells import cell_len, set_cell_size

from harbour_tui.analysis.core.groups import ALL, NO_TICKET, ticket_names
from harbour_tui.analysis.core.measures import NOT_RECORDED, stably_rounded, total
from harbour_tui.reports.columns import ReportColumn
from harbour_tui.reports.fitting import GAP
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.reports.table import Rows, column_widths, table_lines
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted, dollars, total_dollars

_MOST_ROWS_CONTINUED = 20
_SHORTEST_TEXT = 24


def as_table(
    rows: pl.DataFrame, key: str, columns: Sequence[ReportColumn], width: int | None, under_row: str = ""
) -> str:
    """Returns the table for a terminal of this width, or with every column whole for a pipe, whose width is None.

    Figures that do not fit are turned on their side or continued below, if the rows are few. Else the last ones go.
    """
    records = rows.with_columns(stably_rounded(pl.col(pl.Float64))).to_dicts()
    keys = [safe(str(row["key"])) for row in records]
    if key == "session" and len({name[:8] for name in keys}) == len(keys):
        keys = [name[:8] for name in keys]
    headings = [key, *(column.heading for column in columns)]
    cells = [[name, *(each.cell(each.name, row) for each in columns)] for name, row in zip(keys, records, strict=True)]
    words = {0, *(at for at, column in enumerate(columns, 1) if _is_text(rows, column))}
    spare = range(len(columns), 1, -1)  # the keys and the first figure always stay
    shown = list(column_widths(headings, cells, width, spare, words, _SHORTEST_TEXT) if width else headings)
    hidden = len(headings) - len(shown)
    if width and hidden and len(records) <= _MOST_ROWS_CONTINUED and words == {0}:
        return "\n".join("\n".join(lines) + "\n" for lines in _turned_or_continued(headings, cells, width))
    lines = table_lines(headings, cells, width, spare, words, _SHORTEST_TEXT)
    for at, row in enumerate(records, len(lines) - len(records)):
        if note := row.get(under_row):
            lines[at] += f"\n  {_label(under_row)}: {safe(note)}"
    if hidden:
        lines.append(f"({counted(hidden, 'more column')}: widen the terminal, or use --format csv)")
    return "\n".join(lines) + "\n"


def _turned_or_continued(headings: Sequence[str], rows: Rows, width: int) -> Iterator[list[str]]:
    """Yields one table with the rows as its columns if that fits, or else several that each start with the keys."""
    keys, *turned = zip([heading.replace("\n", " ") for heading in headings], *rows, strict=True)
    keys = ("", *keys[1:])
    if sum(size + GAP for size in column_widths(keys, turned, None).values()) <= width:
        yield table_lines(keys, turned)
        return
    while len(headings) > 1:
        spare = range(len(headings) - 1, 1, -1)
        shown = len(column_widths(headings, rows, width, spare, shortest=_SHORTEST_TEXT))
        yield table_lines(headings, rows, width, spare, shortest=_SHORTEST_TEXT)
        headings, *rows = ([row[0], *row[shown:]] for row in (headings, *rows))


def columns_to_show(rows: pl.DataFrame, columns: Sequence[ReportColumn]) -> list[ReportColumn]:
    """Leaves out the columns that say nothing, and puts the ranked ones in the order of the last row's figures."""
    kept = [column for column in columns if not _says_nothing(rows, column)]
    last = rows.row(-1, named=True)
    ranked = (column for column in kept if column.ranked_by)
    order = iter(sorted(ranked, key=lambda each: (last[each.ranked_by] or 0, last[each.name] or 0), reverse=True))
    return [next(order) if column.ranked_by else column for column in kept]


def _is_text(rows: pl.DataFrame, column: ReportColumn) -> bool:
    return rows.schema.get(column.name) in (pl.String, pl.Boolean, pl.Datetime)


def _says_nothing(rows: pl.DataFrame, column: ReportColumn) -> bool:
    if column.name not in rows.columns:
        return column.optional
    values = rows[column.name]
    if column.ranked_by:
        return not values.sum()
    if column.unless_same_as:
        one, other = (stably_rounded(pl.col(name)) for name in (column.name, column.unless_same_as))
        return rows.filter(one.ne_missing(other)).is_empty()
    return (
        column.optional
        and _is_text(rows, column)
        and values.n_unique() == 1
        and (len(values) > 1 or values.has_nulls())
    )


def _label(column: str) -> str:
    return column.replace("_", " ")


def total_line(rows: pl.DataFrame) -> str:
    """Returns the total of the row `all`, or of every row where there is none."""
    summed = rows.tail(1) if rows["key"][-1] == ALL else rows
    cost, unrecorded, unpriced = summed.select(total("cost"), NOT_RECORDED.sum(), total("unpriced_turns")).row(0)
    return f"Total at list price: {total_dollars(cost, unrecorded, bool(unpriced))}."


def without_unrecorded_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Leaves out the rows of `usage` that have no recorded turn, and says what the total still holds of them."""
    is_empty = (pl.col("turns") == 0) & (pl.col("cost").fill_null(0) == 0) & (pl.col("key") != ALL)
    empty = rows.filter(is_empty).select("key", estimate=NOT_RECORDED).sort("estimate", "key")
    if not (estimate := float(empty["estimate"].sum())):
        return rows.filter(~is_empty), ""
    named = safe(empty["key"][-1]) + (f" and {empty.height - 1:,} more" if empty.height > 1 else "")
    note = f"About {dollars(estimate)} of that is for what has no recorded turn, and so no row: {named}."
    return rows.filter(~is_empty), note


def with_tickets_named(rows: pl.DataFrame, key: str, no_tickets: Collection[str]) -> pl.DataFrame:
    """Shows "no ticket" where a repo's name stands in for one."""
    if key == "ticket":
        return rows.with_columns(pl.col("key").replace(ticket_names(no_tickets)))
    return rows.with_columns(pl.col("^ticket$").replace(dict.fromkeys(no_tickets, NO_TICKET)))


def as_details(rows: pl.DataFrame, key: str, names: Sequence[str], width: int) -> str:
    """Returns the columns that are too long for a cell: one list for one column, or else a paragraph for each row."""
    if len(names) == 1:
        entries = [(safe(name), text) for name, text in rows.select("key", *names).drop_nulls().rows()]
        return _labelled_lines(f"{_label(names[0])}, by {key}", entries, width)
    return "".join(
        _labelled_lines(
            safe(row["key"]), [(_label(name), plain_word(name, row[name])) for name in names if row.get(name)], width
        )
        for row in rows.iter_rows(named=True)
    )


def _labelled_lines(title: str, entries: Sequence[tuple[str, str]], width: int) -> str:
    indent = 4 + max((cell_len(label) for label, _ in entries), default=0)
    lines = [
        set_cell_size("" if number else f"  {label}", indent) + line
        for label, text in entries
        for number, line in enumerate(textwrap.wrap(safe(text), max(width - indent, 20), break_on_hyphens=False))
    ]
    return "\n".join(["", *textwrap.wrap(title, max(width, 20), break_on_hyphens=False), *lines, ""]) if lines else ""
