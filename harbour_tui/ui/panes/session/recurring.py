"""What the Session pane says of a failure that other sessions have too."""

from collections.abc import Sequence

from harbour_tui.analysis.core.recent import RECENT_PERIOD
from harbour_tui.analysis.spend.failures import RecurringFailure
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount_in_words, counted
from harbour_tui.ui.drawing.lines import Line, clip, plain, width_of

_ROOMY_FROM, _WIDE_FROM = 50, 110  # cells


def recurring_line(found: Sequence[RecurringFailure], measure: Measure, width: int) -> Line:
    """Names the failure that cost this session most, and counts the others."""
    if not found:
        return []
    first, is_wide = found[0], width >= _WIDE_FROM
    spend = "" if first.spend is None else f"{amount_in_words(first.spend, measure)} on "
    others = counted(first.other_sessions, "other session" if is_wide else "other")
    more = f" (+{len(found) - 1} more)" if is_wide and len(found) > 1 else ""
    after = plain(f" · {others} in {RECENT_PERIOD.days // 7} weeks{more}", "muted")
    return clip(plain(f"{spend}{first.command}: {first.error}"), max(1, width - width_of(after))) + after


def recurring_note(found: Sequence[RecurringFailure], call: str, cells: int) -> Line:
    """Returns the note on a call in the list whose failure recurs, and nothing for any other."""
    for each in found:
        if call in each.calls:
            sessions = f" in {each.other_sessions + 1:,} sessions" if cells >= _ROOMY_FROM else ""
            return plain(f" · recurs{sessions}", "alert")
    return []
