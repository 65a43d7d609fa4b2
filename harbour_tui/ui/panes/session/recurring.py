"""What the Session pane says of a failure that other sessions have too."""

from collections.abc import Sequence

from harbour_tui.analysis.spend.failures import Recurring
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.calls import FAILED
from harbour_tui.ui.drawing.lines import Line, clip, plain, width_of


def recurring_line(found: Sequence[Recurring], width: int) -> Line:
    """Names the most widespread, and counts the rest."""
    if not found:
        return []
    first = found[0]
    more = plain(f" (+{len(found) - 1} more)", "muted") if found[1:] else []
    line: Line = [
        (f"{FAILED} ", "alert"),
        (f"Also fails in {counted(first.other_sessions, 'other session')}", "bold"),
        (f": {first.command}: {first.error}", ""),
    ]
    return clip(line, width - width_of(more)) + more


def recurring_notes(found: Sequence[Recurring]) -> dict[str, Line]:
    """Returns what follows each such call in the list, by the call's key."""
    return {
        call: plain(f" · fails in {each.other_sessions + 1} sessions", "alert") for each in found for call in each.calls
    }
