"""The selected finding in words: what to do, and why."""

from harbour_tui.analysis.replay.changes import AT_MOST, EQUAL_WORK, REPLAYED
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import amount_in_words
from harbour_tui.ui.drawing.lines import Line, labelled, plain
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.panes.levers.listing import TICKABLE, has_saving

Paragraphs = dict[str, Line]  # by their labels

_INDENT, _LONGEST_LINE = 7, 120
_SAVINGS = {
    REPLAYED: "{}, priced from your own turns with this change.",
    EQUAL_WORK: "{}, if the same work gets done in the same turns.",
    AT_MOST: "Up to {}. Only a trial can tell how much.",
}


def steps(row: Row) -> Paragraphs:
    paragraphs = {"do": plain(row["action"], "bold")}
    if row["kind"] != "leave":
        paragraphs["undo"] = plain(row["undo"])
    if row["kind"] in TICKABLE:
        paragraphs["risk"] = plain(f"{row['risk'].capitalize()}.")
    return paragraphs


def reasons(row: Row, query: Query) -> Paragraphs:
    texts = {"why": row["evidence"] or "It is not among the findings here."}
    if row["applied"]:
        texts["why"] += f" You marked it as applied ({moment(row['applied'], query)})."
    if has_saving(row):
        texts["saves"] = _SAVINGS[row["basis"]].format(amount_in_words(row["saving"], query.measure))
    if row["measure_after"]:
        texts["watch"] = row["measure_after"]
    return {label: plain(text, "muted") for label, text in texts.items()}


def draw_paragraphs(paragraphs: Paragraphs, width: int, _: int) -> list[Line]:
    cells = min(width, _LONGEST_LINE)
    return [
        line for label, text in paragraphs.items() for line in labelled(plain(label, "muted"), text, _INDENT, cells)
    ]


def as_text(row: Row) -> str:
    """Returns the steps as one line, to paste into a message to whoever will take them."""
    undo = "" if row["kind"] == "leave" else f" To undo: {row['undo']}"
    return f"{row['change']}. {row['action']}{undo}"
