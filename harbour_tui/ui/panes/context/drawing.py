"""The Context pane's rows and chart."""

import polars as pl

from harbour_tui.analysis.context.parts import ItemParts
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.settings.query import Query
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import pct, short
from harbour_tui.ui.drawing.charts import Stack, axis, bar, columns, stacked_bar, stretched, with_scale
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import Line, keep_end, plain
from harbour_tui.ui.drawing.names import Row, item_name, moment
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.context.carried import Carried

_GUTTER, _LINES_CELLS, _READ_CELLS = 6, 15, 56


def block_name(block: str) -> str:
    """Carrying test files is easily taken for running the tests."""
    return "test files" if block == "tests" else block


def block_columns(carried: Carried) -> list[Column]:
    largest = carried.blocks[1:].select(pl.col("size").max()).item()

    def name(row: Row, cells: int) -> Line:
        return plain("  all", "bold") if row["key"] == ALL else [fill(row["key"]), (f" {block_name(row['key'])}", "")]

    def size(row: Row, cells: int) -> Line:
        return [] if row["key"] == ALL else bar(row["size"], largest, cells, row["key"])

    def share(row: Row, cells: int) -> Line:
        return plain("<1%" if 0 < (row["share"] or 0) < 0.5 else pct(row["share"]), "muted")

    names = max((len(block_name(key)) for key in carried.blocks["key"]), default=0) + 2
    return [
        Column("block", name, min(names, 12), names, sort="key"),
        _size_column(carried),
        Column("", share, 4, right=True, spare=1),
        chart("", size, 4, spare=2),
    ]


def item_columns(carried: Carried, items: pl.DataFrame) -> list[Column]:
    largest = items.select(pl.col("size").max()).item()

    usual_repo = f"{carried.usual_repo}:"

    def name(row: Row, cells: int) -> Line:
        item = row["item"].replace(f" {usual_repo}", " ") if row["block"] == "base" else row["item"]
        shown = item_name(item, row["block"], cells - 2, with_repo=not item.startswith(usual_repo))
        return [fill(row["block"]), (" ", ""), *shown]

    return [
        Column("item", name, 24, longest(items["item"], most=60) + 2, sort="key"),
        _size_column(carried),
        chart("", lambda row, cells: bar(row["size"], largest, cells, row["block"]), 6, spare=2),
        figure("one copy", "each", lambda row: short(row["each"])),
        figure("copies", "instances", lambda row: f"{row['instances']:,}"),
        figure("turns", "resends", lambda row: short(row["resends"]), spare=3),
        *[figure("sessions", "sessions", lambda row: f"{row['sessions']:,}", spare=4)] * (items["sessions"] > 1).any(),
    ]


def part_columns(carried: Carried, parts: ItemParts, block: str, query: Query) -> list[Column]:
    rows, largest = parts.rows, parts.rows.select(pl.col("size").max()).item()

    def name(row: Row, cells: int) -> Line:
        if parts.by == "read":
            return plain(row["name"].ljust(_LINES_CELLS)) + plain(f" {topic(row['title'])}", "muted")
        return plain(keep_end(row["name"], cells) if parts.by == "file" else topic(row["name"]))

    one_each = (rows["instances"] == 1).all()
    whose = [
        *[Column("who", lambda row, _: plain(row["who"], "muted"), longest(rows["who"], 3, 14), sort="who", spare=1)]
        * (rows["who"].n_unique() > 1),
        figure("when", "at", lambda row: moment(row["at"], query), least=12, spare=2),
    ]
    names = longest(rows["name"], _READ_CELLS if parts.by == "read" else len(parts.by), 70)
    return [
        Column(parts.by, name, min(names, 24), names, sort="name"),
        _size_column(carried, 7),
        chart("", lambda row, cells: bar(row["size"], largest, cells, block), 6, spare=4),
        figure("tokens" if one_each else "one copy", "each", lambda row: short(row["each"])),
        *[figure("copies", "instances", lambda row: f"{row['instances']:,}", least=7)] * (not one_each),
        figure("turns", "resends", lambda row: short(row["resends"]), least=6, spare=3),
        *whose * ((one_each and parts.by not in ("person", "role")) or parts.by == "session"),
    ]


def share_columns(carried: Carried, shares: pl.DataFrame) -> list[Column]:
    order, suffix = carried.blocks["key"][1:], "cost" if carried.in_dollars else "pct"

    def blocks(row: Row, cells: int) -> Line:
        return stacked_bar({block: row[f"{block}_{suffix}"] or 0 for block in order}, cells)

    by, names = carried.by, longest(shares["name"], len(carried.by), 44)
    return [
        Column(by, lambda row, _: row["name"], min(names, 20), names, sort="name"),
        *[figure("sessions", "sessions", lambda row: f"{row['sessions']:,}", spare=1)] * (by != "session"),
        _size_column(carried, 7),
        chart("blocks", blocks, 20),
    ]


def _size_column(carried: Carried, least: int = 6) -> Column:
    least = max(least, len(carried.amount(carried.blocks["size"][-1])) if carried.blocks.height else 0)
    return figure(carried.measure, "size", lambda row: carried.amount(row["size"]), least=least)


def window_chart(windows: pl.DataFrame, width: int, height: int) -> list[Line]:
    if windows.is_empty():
        return [plain("Its main thread has made no turn.", "muted")]
    cells, count = max(1, width - _GUTTER), windows.height
    at_cell = stretched(range(count), cells)
    turns = sorted(set(at_cell))
    rows = windows.select(block for block in BLOCKS if block in windows.columns)[turns].to_dicts()
    stack_of: dict[int, Stack] = dict(zip(turns, rows, strict=True))
    top = windows.select(pl.col("window").max()).item()
    drawn = columns([stack_of[turn] for turn in at_cell], max(1, height - 1), top)
    every = next(
        step for step in (1, 2, 5, 10, 20, 50, 100, 500, 5000, count) if step * cells >= 10 * count or step == count
    )
    ticks = [(0, "turn 1"), *((-(-(turn - 1) * cells // count), str(turn)) for turn in range(every, count + 1, every))]
    return [*with_scale(drawn, short(top), short(top / 2), _GUTTER), [(" " * _GUTTER, ""), *axis(ticks, cells)]]
