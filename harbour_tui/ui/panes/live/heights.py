"""How the Live pane's boxes share its height."""

from typing import NamedTuple

_FRAME = 2
_AROUND_LIST = _FRAME + 1  # with its headings
_LEAST_WORDS = _FRAME + 2  # the prompt and the reply
_LEAST_ENDED = _AROUND_LIST + 2
_AROUND_CHART = _FRAME + 2  # with the totals and the clock
_LEAST_CHART = _AROUND_CHART + 3


class RowCounts(NamedTuple):
    """Counts the rows that there are to show."""

    running: int
    needing: int  # of those running, the ones that need a person
    alerts: int
    general_alerts: int  # of the alerts, the ones that no session's row tells of
    ended: int
    chart: int
    words: bool = True  # a session is selected, so there are words to show


class BoxHeights(NamedTuple):
    """Gives each box's height by its id. One with no height is left out."""

    running: int
    details: int
    alerts: int
    ended: int
    spend: int


def share_height(height: int, wanted: RowCounts, unfolded: bool = False) -> BoxHeights:
    """Serves what needs a person first, and the past last, unless the ended sessions have been `unfolded`."""
    given = dict.fromkeys(BoxHeights._fields, 0)

    def left() -> int:
        return height - sum(given.values())

    def grow(name: str, to: int, least: int = 0) -> None:
        if (possible := min(to, given[name] + left())) >= least:
            given[name] = max(given[name], possible)

    all_ended = wanted.ended + _AROUND_LIST if wanted.ended else 0
    all_alerts = min(wanted.alerts, max(2, height // 7)) + _FRAME
    grow("running", max(1, min(wanted.running, wanted.needing + 1)) + _AROUND_LIST)
    if unfolded:
        grow("ended", min(all_ended, max(_AROUND_LIST + 1, left() // 2)), _AROUND_LIST + 1)
    if wanted.words:
        grow("details", max(_LEAST_WORDS, height // 6), _LEAST_WORDS)
    grow("alerts", min(all_alerts, wanted.general_alerts + _FRAME), _FRAME + 1)
    grow("running", wanted.running + _AROUND_LIST)
    if wanted.words:
        grow("details", max(_LEAST_WORDS + 2, height // 4), _LEAST_WORDS)
    grow("alerts", all_alerts, max(_FRAME + 1, all_alerts))
    if not unfolded and left() >= _LEAST_CHART + min(all_ended, _LEAST_ENDED + 2):
        most = min(left() - min(all_ended, _LEAST_ENDED + 2), height // 4)
        grow("spend", max(_LEAST_CHART, min(most, wanted.chart + _AROUND_CHART)))
    grow("ended", all_ended, min(all_ended, _LEAST_ENDED))
    if given["spend"]:
        grow("spend", min(height // 3, given["spend"] + left() // 2))
    given["details" if given["details"] else "running"] += left()
    return BoxHeights(**given)
