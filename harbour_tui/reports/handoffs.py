"""The hand-off point in words."""

from harbour_tui.analysis.handoff_point import HandoffPoint
from harbour_tui.reports.text import amount_in_words, counted, pct, short
from harbour_tui.settings.query import Measure

_WORTH_MOVING_PCT = 1


def point_text(point: HandoffPoint, measure: Measure) -> str:
    advice = f"Restarting at {short(point.cheapest)} instead of {short(point.today)} would save {pct(point.saving_pct)}"
    if point.saving_pct < _WORTH_MOVING_PCT:
        advice = f"Today's threshold, {short(point.today)}, is within {_WORTH_MOVING_PCT}% of the cheapest"
    return (
        f"{advice}. This is a model, from {counted(point.restarts, 'restart')}: a base of {short(point.base)} tokens, "
        f"growth of {short(point.growth)} a turn, and {amount_in_words(point.reorientation, measure)} to re-orient."
    )
