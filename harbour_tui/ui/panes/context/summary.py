"""The lines at the top of the Context pane, and the note on what is selected."""

import polars as pl

from harbour_tui.analysis.context.base import BASE_ITEM
from harbour_tui.analysis.context.blocks import LARGE_MISMATCH_PCT
from harbour_tui.analysis.context.carried import OUTPUT_ITEM
from harbour_tui.text.numbers import counted, dollars, pct, short
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, flow, plain, wrap
from harbour_tui.ui.drawing.names import Row, block_name
from harbour_tui.ui.glossary import BLOCK_MEANINGS
from harbour_tui.ui.panes.context.figures import CarriedContext

_MEANING = "Carried context: text that is sent, and paid for, again on every later turn."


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


def block_note(block: str, width: int, height: int) -> list[Line]:
    return wrap(plain(BLOCK_MEANINGS.get(block, "Pick a kind of text to list only its items."), "muted"), width)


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
