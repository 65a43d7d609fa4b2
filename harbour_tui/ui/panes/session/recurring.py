"""What the Session pane says of a failure that other sessions have too."""

from collections.abc import Sequence

from harbour_tui.analysis.spend.failures import Recurring
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.calls import FAILED
from harbour_tui.ui.drawing.lines import Line, clip, plain, width_of

_ROOMY_FROM = 50  # cells


def recurring_line(found: Sequence[Recurring], width: int) -> Line:
    """Names the most widespread, and counts the rest."""
    if not found:
        return []
    first = found[0]
    more = plain(f" (+{len(found) - 1} more)", "muted") if found[1:] else []
    line: Line = [
        (f"{FAILED} ", "alert"),
        (f"Recurs in {counted(first.other_sessions + 1, 'session')}", "bold"),
        (f": {first.command}: {first.error}", ""),
    ]
    return clip(line, width - width_of(more)) + more


def recurring_note(found: Sequence[Recurring], call: str, cells: int) -> Line:
    """Returns what follows a call in the list, if its failure is one of these."""
    for each in found:
        if call in each.calls:
            sessions = f" in {each.other_sessions + 1:,} sessions" if cells >= _ROOMY_FROM else ""
            return plain(f" · recurs{sessions}", "alert")
    return []
