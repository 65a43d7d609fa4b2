"""The selected finding in full: what to do, how to undo it, and why to believe it."""

from harbour_tui.analysis.replay.changes import AT_MOST, EQUAL_WORK, REPLAYED
from harbour_tui.text.numbers import amount_in_words
from harbour_tui.ui.drawing.lines import Line, labelled, plain
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.levers.listing import TICKABLE, applied_on
from harbour_tui.ui.view import View

_INDENT, _LONGEST_LINE = 7, 150
_BASES = {
    REPLAYED: "{}, by pricing the recorded turns again with this change.",
    EQUAL_WORK: "{}, if the same work gets done in the same turns.",
    AT_MOST: "At most {}. Only a trial can show how much of it.",
}


def steps(view: View, row: Row, width: int, _: int) -> list[Line]:
    """What to do comes first, so that it is whole on the smallest screen."""
    saving = amount_in_words(row["saving"], view.query.measure)
    acts = row["kind"] in TICKABLE
    paragraphs = {
        "do": row["action"],
        "undo": row["kind"] != "leave" and row["undo"],
        "why": row["evidence"] or f"You marked it on {applied_on(row, view)}. It has no row of its own in this view.",
        "saves": acts and row["sessions"] and _BASES[row["basis"]].format(saving),
        "risk": acts and f"{row['risk'].capitalize()}.",
        "watch": row["measure_after"],
    }
    lines = []
    for label, text in paragraphs.items():
        if text:
            name = plain(label, "accent bold" if label in ("do", "undo") else "muted")
            lines += labelled(name, plain(text, "bold" * (label == "do")), _INDENT, min(width, _LONGEST_LINE))
    return lines


def as_text(row: Row) -> str:
    """To paste into a message to whoever will do it."""
    undo = "" if row["kind"] == "leave" else f" To undo: {row['undo']}"
    return f"{row['change']}. {row['action']}{undo}"
