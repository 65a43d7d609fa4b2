"""One call, as every list shows it."""

from harbour_tui.text.display import safe
from harbour_tui.text.numbers import short
from harbour_tui.ui.drawing.lines import Line, keep_end, plain
from harbour_tui.ui.drawing.names import Row

PRODUCTIVE, COMPACTION, REPEAT, FAILED = "◆", "⇣", "↺", "✗"


def call_text(call: Row, cells: int) -> Line:
    marks: Line = [(f"{FAILED} ", "alert")] * (call["status"] in ("failed", "refused"))
    marks += [(f"{REPEAT} ", "repeat")] * bool(call.get("repeat"))
    summary = call["summary"] or ""
    return marks + plain(safe(summary) if " " in summary else keep_end(summary, cells - 2 * len(marks)))


def result_text(call: Row) -> str:
    return "…" if call["status"] == "pending" else short(call["result_tokens"])
