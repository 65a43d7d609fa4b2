"""One call, as every list shows it."""

from harbour_tui.text.numbers import short
from harbour_tui.ui.drawing.lines import Line, keep_end, plain
from harbour_tui.ui.drawing.names import Row

PRODUCTIVE, COMPACTION, REPEAT, FAILED = "◆", "⇣", "↺", "✗"


def call_text(call: Row, cells: int) -> Line:
    marks = plain(f"{FAILED} ", "alert") if call["status"] in ("failed", "refused") else []
    if call.get("repeat"):
        marks += plain(f"{REPEAT} ", "repeat")
    return marks + call_name(call["summary"] or "", cells - 2 * len(marks))


def call_name(summary: str, cells: int) -> Line:
    """Returns a call's summary. One with no spaces may be a path, so it keeps its end."""
    return plain(summary if " " in summary else keep_end(summary, cells))


def result_text(call: Row) -> str:
    return "…" if call["status"] == "pending" else short(call["result_tokens"])
