"""The Context pane's top lines, its tables' columns, its chart, and the note on what is selected."""

from bisect import bisect_left

import polars as pl

from harbour_tui.analysis.context.base import BASE_ITEM
from harbour_tui.analysis.context.blocks import LARGE_MISMATCH_PCT
from harbour_tui.analysis.context.carried import OUTPUT_ITEM
from harbour_tui.analysis.context.parts import ItemParts
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.settings.query import Query
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import counted, dollars, pct, short
from harbour_tui.ui.drawing.charts import SCALE_CELLS, bar, column_chart, stacked_bar, stretched
from harbour_tui.ui.drawing.columns import Column, chart, count_column, figure, longest
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, flow, keep_end, plain, wrap
from harbour_tui.ui.drawing.names import Row, block_name, item_name, moment
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.panes.context.figures import CarriedContext

_MEANING = "Carried context: text that is sent, and paid for, again on every later turn."
_LINES_CELLS, _READ_CELLS = 15, 56
_COMPARED_NAMES = 200  # for the start that they share
_TURN_STEPS = (1, 2, 5, 10, 20, 50, 100, 500, 5000)


def summary(carried: CarriedContext, width: int, height: int) -> list[Line]:
    """Returns the pane's answer, and under it what carried context means."""
    whole, blocks = carried.shares.row(-1, named=True), carried.blocks
    if carried.in_dollars:
        answer = [
            (dollars(blocks["size"][0]), "accent bold"),
            (f" of {dollars(carried.spent)} went on carried context", ""),
        ]
    else:
        answer = [(short(whole["carried_tokens"]), "accent bold"), (" tokens of carried context", "")]
    *lines, last = flow([carried.name, answer], width)
    parts = [last]
    if blocks.height > 1 and (size := blocks["size"][1]):
        parts.append([("most on ", ""), (block_name(blocks["key"][1]), "bold"), (f", {carried.amount(size)}", "")])
    if carried.in_dollars:
        parts.append(plain(f"{short(whole['carried_tokens'])} tokens carried", "muted"))
    lines += [as_many_as_fit(parts, width), *wrap(plain(_MEANING, "muted"), width)]
    if (mismatch := max(whole["over_attributed_pct"] or 0, whole["unattributed_pct"] or 0)) > LARGE_MISMATCH_PCT:
        advice = f"These sizes are off by {pct(mismatch)}. Press % to use measured growth."
        lines += wrap(plain(advice, "warning"), width)
    return lines


def sizing_note(carried: CarriedContext) -> Line:
    """Returns how sizes were estimated, with each ratio where the sessions' models differ."""
    if carried.query.attribution == "growth":
        return plain("sized by growth", "accent")
    ratios = " or ".join(f"{ratio:g}" for ratio in carried.bytes_per_token)
    return plain(f"estimated at {ratios} bytes a token", "muted")


def item_note(carried: CarriedContext, item: Row, width: int, height: int) -> list[Line]:
    if item["item"] == BASE_ITEM:
        return wrap(_start_up_note(carried, item), width)
    size, turns = f"{short(item['each'])} tokens", counted(round(item["resends"]), "turn")
    if item["instances"] == 1:
        words = f"{size}, added once and kept for {turns}."
    else:
        sessions = counted(item["sessions"], "session")
        words = f"Added {item['instances']:,} times in {sessions}: on average {size}, kept for {turns}."
    if item["item"] == OUTPUT_ITEM:
        words += " It is replies, thinking and tool inputs. Writing them is not counted here."
    elif item["block"] == "base":
        words += " Every session starts with it."
    return wrap(plain(words, "muted"), width)


def _start_up_note(carried: CarriedContext, item: Row) -> Line:
    """Returns the note on the start-up text of older transcripts, which tell only how large it is."""
    others = carried.items.filter(pl.col("block") == "base", pl.col("item") != BASE_ITEM)
    words = f"The transcripts give its size, {short(item['each'])} tokens, but not what it is made of. "
    if others.height:
        name = others["name"][0].rpartition(":")[2] if others.height == 1 else counted(others.height, "other part")
        words += f"The rest of start-up is listed apart: {name}, {carried.amount(float(others['size'].sum()))}."
    elif "memory" in carried.items["block"]:
        words += "Memory files, such as CLAUDE.md, are listed apart."
    else:
        words += "It includes any CLAUDE.md or AGENTS.md, which --checkout DIR would size."
    return plain(words, "muted")


def block_columns(carried: CarriedContext) -> list[Column]:
    largest = carried.blocks[1:].select(pl.col("size").max()).item()

    def name(row: Row, cells: int) -> Line:
        return plain(ALL, "bold") if row["key"] == ALL else plain(block_name(row["key"]))

    def size(row: Row, cells: int) -> Line:
        return [] if row["key"] == ALL else bar(row["size"], largest, cells, carried.legend.paint(row["key"]))

    def share(row: Row, cells: int) -> Line:
        return plain("<1%" if 0 < (row["share"] or 0) < 0.5 else pct(row["share"]), "muted")

    return [
        Column("kind", name, _widest_block(carried), sort="key"),
        _size_column(carried),
        chart("", size, 4, spare=2),
        Column("", share, 4, right=True, spare=1),
    ]


def item_columns(carried: CarriedContext, items: pl.DataFrame, is_wide: bool) -> list[Column]:
    largest, usual_repo = items.select(pl.col("size").max()).item(), f"{carried.usual_repo}:"

    def name(row: Row, cells: int) -> Line:
        item = row["item"].replace(f" {usual_repo}", " ") if row["block"] == "base" else row["item"]
        return item_name(item, row["block"], cells, with_repo=not item.startswith(usual_repo))

    names, kinds = longest(items["name"], 4, 60), _widest_block(carried)
    columns = [
        Column("item", name, min(names, 46 if is_wide else 32), names, sort="name"),
        _size_column(carried),
        chart("", lambda row, cells: bar(row["size"], largest, cells, carried.legend.paint(row["block"])), 8, spare=2),
    ]
    if items["block"].n_unique() > 1:
        columns.append(Column("kind", lambda row, _: plain(block_name(row["block"]), "muted"), kinds, spare=1))
    columns += [
        figure("tokens each", "each", lambda row: short(row["each"]), spare=3),
        count_column("times", "instances", least=6, spare=4),
        figure("turns kept", "resends", lambda row: short(row["resends"]), spare=5),
    ]
    if (items["sessions"] > 1).any():
        columns.append(count_column("sessions", "sessions", spare=6))
    return columns


def part_columns(carried: CarriedContext, parts: ItemParts, query: Query) -> list[Column]:
    rows, paint = parts.rows, carried.legend.paint(parts.block)
    largest, is_one_each = rows.select(pl.col("size").max()).item(), (rows["instances"] == 1).all()
    shorten = drop_shared_start(map(title_heading, rows["name"].head(_COMPARED_NAMES).drop_nulls()))

    def name(row: Row, cells: int) -> Line:
        if parts.by == "read":
            return plain(row["name"].ljust(_LINES_CELLS)) + plain(f" {title_heading(row['title'])}", "muted")
        return plain(keep_end(row["name"], cells) if parts.by == "file" else shorten(title_heading(row["name"]), cells))

    names = longest(rows["name"], _READ_CELLS if parts.by == "read" else len(parts.by), 70)
    columns = [
        Column(parts.by, name, min(names, 24), names, sort="name"),
        _size_column(carried),
        chart("", lambda row, cells: bar(row["size"], largest, cells, paint), 6, spare=4),
        figure("tokens" if is_one_each else "tokens each", "each", lambda row: short(row["each"])),
    ]
    if not is_one_each:
        columns.append(count_column("times", "instances", least=7))
    columns.append(figure("turns kept", "resends", lambda row: short(row["resends"]), spare=3))
    if parts.by == "session" or (is_one_each and parts.by not in ("person", "role")):
        if rows["who"].n_unique() > 1:
            cells = longest(rows["who"], 3, 14)
            columns.append(Column("who", lambda row, _: plain(row["who"], "muted"), cells, sort="who", spare=1))
        columns.append(figure("when", "at", lambda row: moment(row["at"], query), least=12, spare=2))
    return columns


def share_columns(carried: CarriedContext, shares: pl.DataFrame) -> list[Column]:
    order, suffix = carried.blocks["key"][1:].to_list(), "cost" if carried.in_dollars else "pct"
    by, shorten = carried.query.by, drop_shared_start(shares["name"])
    names = longest(shares["name"], len(by), 44)

    def blocks(row: Row, cells: int) -> Line:
        return stacked_bar(carried.legend.fold({block: row[f"{block}_{suffix}"] for block in order}), cells)

    columns = [
        Column(by, lambda row, cells: shorten(row["name"], cells), min(names, 20), names, sort="name"),
        _size_column(carried),
        chart("share of each kind", blocks, 20),
    ]
    if by != "session":
        columns.append(count_column("sessions", "sessions", spare=1))
    return columns


def _widest_block(carried: CarriedContext) -> int:
    return longest([block_name(block) for block in carried.blocks["key"]], 4)


def _size_column(carried: CarriedContext) -> Column:
    cells = 8 if carried.items["size"].has_nulls() else 7  # for "unpriced", or for "<$0.001"
    heading = "cost" if carried.in_dollars else "carried"
    return figure(heading, "size", lambda row: carried.amount(row["size"]), least=cells)


def window_chart(windows: pl.DataFrame, legend: Legend, width: int, height: int) -> list[Line]:
    """Returns the chart of one session's window, turn by turn."""
    if windows.is_empty():
        return [plain("Its main conversation has made no turn.", "muted")]
    cells = max(1, width - SCALE_CELLS)
    turns = sorted(set(stretched(range(windows.height), cells)))
    rows = windows.select(block for block in BLOCKS if block in windows.columns)[turns].to_dicts()
    every = next((step for step in _TURN_STEPS if step * cells >= 10 * windows.height), windows.height)
    labels = {0: "turn 1"}
    for turn in range(max(2, every), windows.height + 1, every):
        labels[bisect_left(turns, turn - 1)] = str(turn)
    top = windows.select(pl.col("window").max()).item()
    start_up_first = {legend.paint("base"): 0.0}
    return column_chart(
        [{**start_up_first, **legend.fold(row)} for row in rows], labels, short, width, height, least_top=top
    )
