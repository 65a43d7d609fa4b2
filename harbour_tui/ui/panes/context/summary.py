"""The lines that head the Context pane, and the note on the selected item."""

import polars as pl

from harbour_tui.analysis.context.base import BASE_ITEM
from harbour_tui.analysis.context.blocks import LARGE_MISMATCH_PCT
from harbour_tui.analysis.context.carried import OUTPUT_ITEM
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.text.numbers import counted, dollars, pct, short, total_dollars
from harbour_tui.ui.drawing.charts import stacked_bar
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, flow, plain, text_of, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.glossary import GLOSSARY
from harbour_tui.ui.panes.context.carried import Carried

_GLOSS = "Carried context: what enters a window is paid for again on every later turn."
_BAR_FROM = 100


def summary(carried: Carried, width: int, height: int) -> list[Line]:
    whole = carried.whole
    if carried.in_dollars:
        spent = total_dollars(*carried.spent)
        figure = [(dollars(carried.blocks["size"][0]), "bold"), (" to carry", ""), (f", of {spent}", "muted")]
    else:
        figure = [(short(whole["carried_tokens"]), "bold"), (" tokens carried", ""), (" in main threads", "muted")]
    growth = plain("sized by growth", "accent") * (carried.attribution == "growth")
    sessions = plain(counted(whole["sessions"], "session"), "muted") * (carried.windows is None)
    off = max(whole["over_attributed_pct"] or 0, whole["unattributed_pct"] or 0)
    doubt = plain(f"sizes miss the windows by {pct(off)}: press a to go by growth", "alert")
    *lines, last = flow([carried.name, figure, growth, doubt * (off > LARGE_MISMATCH_PCT)], width)
    asides = [
        sessions,
        plain(f"{short(whole['carried_tokens'])} tokens carried in main threads", "muted") * carried.in_dollars,
        _ratios(carried) if carried.attribution == "ratio" else [],
    ]
    sizes = dict(carried.blocks.filter(pl.col("key").is_in(BLOCKS)).select("key", "size").drop_nulls().rows())
    return [
        *lines,
        as_many_as_fit([last, *filter(None, asides)], width),
        *wrap(plain(_GLOSS, "muted"), width),
        *[stacked_bar(sizes, width)] * (width >= _BAR_FROM),
    ]


def _ratios(carried: Carried) -> Line:
    """Gives the figure that the sizes use, or each of them where the sessions' models differ."""
    return plain(f"sized at {' or '.join(f'{ratio:g}' for ratio in carried.bytes_per_token)} bytes a token", "muted")


def block_note(block: str, width: int, height: int) -> list[Line]:
    meanings = {text_of(name).split()[-1]: words for name, words in GLOSSARY["blocks"] if not isinstance(name, str)}
    words = meanings.get(block, "A block is one kind of thing in the window. Pick one to list only its items.")
    return wrap(plain(f"{block}: ", f"{block} bold") * (block in meanings) + plain(words, "muted"), width)


def note(carried: Carried, item: Row, width: int, height: int) -> list[Line]:
    if item["item"] == BASE_ITEM:
        return wrap(_unknown_base(carried, item), width)
    size = f"{short(item['each'])} tokens"
    copies = f"One copy of {size}" if item["instances"] == 1 else f"{item['instances']:,} copies of {size} on average"
    turns = counted(round(item["resends"]), "turn")
    said = (
        f"{copies}, in {counted(item['sessions'], 'session')}, carried for {turns}{' each' * (item['instances'] > 1)}."
    )
    if item["item"] == OUTPUT_ITEM:
        said += " It is replies, thinking and tool inputs. Writing them is not counted here."
    elif item["block"] == "base":
        said += " It is part of the base, which every turn starts with."
    return wrap(plain(said, "muted"), width)


def _unknown_base(carried: Carried, item: Row) -> Line:
    """Older transcripts tell only how large it is."""
    others = carried.items.filter(pl.col("block") == "base", pl.col("item") != BASE_ITEM)
    said = plain(f"The transcripts give its size, {short(item['each'])} tokens, but not what it is made of. ", "bold")
    if others.is_empty() and "memory" in carried.items["block"]:
        return said + plain("Memory files, such as CLAUDE.md, are listed apart.", "muted")
    if others.is_empty():
        return said + plain("It includes any CLAUDE.md or AGENTS.md, which --checkout DIR would size.", "muted")
    first, size = others.row(0, named=True), carried.amount(float(others["size"].sum()))
    name = first["item"].rpartition(":")[2] if others.height == 1 else counted(others.height, "other part")
    return said + plain(f"The rest of the base is known, and listed apart: {name}, {size}.", "muted")
