"""The chart of spend over time."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta

from harbour_tui.ui.drawing.charts import SCALE_CELLS, Stack, column_chart
from harbour_tui.ui.drawing.lines import Line
from harbour_tui.ui.drawing.names import day

_DAY = timedelta(days=1)
_ROUND_TIMES = [timedelta(minutes=minutes) for minutes in (10, 30, 60, 120, 180, 360, 720)]
_CELLS_PER_LABEL = 9
_MONTHS_FROM = timedelta(days=240)


def time_chart(stacks: Mapping[datetime, Stack], scale: Callable[[float], str], width: int, height: int) -> list[Line]:
    """Returns a column for each period, by its start on the wall clock. If not all fit, the latest are drawn."""
    cells = max(1, width - SCALE_CELLS)
    starts = list(stacks)[-cells:]
    return column_chart([stacks[start] for start in starts], _labels(starts, cells), scale, width, height)


def _labels(starts: Sequence[datetime], cells: int) -> dict[int, str]:
    """Returns labels by column: the day where a new one begins, and round times if there is room for them."""
    if not starts:
        return {}
    length = starts[-1] - starts[0]
    step = starts[1] - starts[0] if length else _ROUND_TIMES[0]
    roomy = (time for time in _ROUND_TIMES if not time % step and time / step * cells >= _CELLS_PER_LABEL * len(starts))
    every = next(roomy, _DAY)
    labels: dict[int, str] = {}
    for at, start in enumerate(starts):
        since_midnight = timedelta(hours=start.hour, minutes=start.minute)
        if not since_midnight:
            label = f"{start:%b %Y}" if length > _MONTHS_FROM else day(start)
            if label not in labels.values():
                labels[at] = label
        elif not since_midnight % every:
            labels[at] = f"{start:%H:%M}"
    return labels
