"""The selected row's trend by day, and the spread of its sessions."""

from collections import Counter
from datetime import date, datetime, timedelta
from functools import partial

import polars as pl

from harbour_tui.text.numbers import pct, short
from harbour_tui.ui.drawing.charts import SCALE_CELLS, column_chart
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, plain, wrap_all
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.drawing.time_chart import time_chart
from harbour_tui.ui.panes.orientation.columns import orientation_stack

_FEWEST_SESSIONS = 4  # that have a spread
_LEAST_ROWS = 5  # for one chart with its title and axis


def details(
    words: list[Line], trend: pl.DataFrame, spread: Row, since: date | None, width: int, height: int
) -> list[Line]:
    """Returns the words, and then those charts that fit and have enough to show."""
    lines = wrap_all(words, width)
    charts = [partial(_trend_chart, trend, since)] if trend.height > 1 else []
    if len(spread["calls"]) >= _FEWEST_SESSIONS:
        charts.append(partial(_calls_histogram, spread))
    room = max(0, height - len(lines)) if width > SCALE_CELLS else 0
    charts = charts[: room // (_LEAST_ROWS + 1)]
    for chart in charts:
        lines += [[], *chart(width, room // len(charts) - 1)]
    return lines


def _trend_chart(trend: pl.DataFrame, since: date | None, width: int, height: int) -> list[Line]:
    days = {datetime.fromisoformat(row["key"]): row for row in trend.to_dicts()}
    length = (max(days) - min(days)).days
    shown = [max(days) - timedelta(back) for back in reversed(range(min(width - SCALE_CELLS, length + 1)))]
    if len(shown) * 3 < length or sum(day in days for day in shown) * 3 < len(shown):
        shown = sorted(days)  # too sparse for a calendar
    stacks = {day: orientation_stack(days[day], "_pct") if day in days else {} for day in shown}
    title = [plain("share of spend, by day", "muted")]
    if since and min(days).date() < since:
        title.append(plain("from before the range", "muted"))
    return [as_many_as_fit(title, width), *time_chart(stacks, pct, width, height - 1)]


def _calls_histogram(spread: Row, width: int, height: int) -> list[Line]:
    """Returns a histogram, whose last bar takes in the rare sessions that would flatten the rest."""
    calls: list[int] = spread["calls"]
    limit = int(min(max(calls), 2 * spread["p90"] + 4))
    size = limit // max(1, min((width - SCALE_CELLS) // 2, 30)) + 1
    counts = Counter(min(count, limit) // size for count in calls)
    labels = {at: str(at * size) for at in range(limit // size + 1)}
    if max(calls) > limit:
        labels[limit // size] += "+"
    title = [
        plain("sessions, by calls before a productive one", "muted"),
        plain(f"median {spread['median']:g}"),
        plain(f"9 in 10 within {spread['p90']:.0f}"),
    ]
    chart = column_chart([{"amount": counts[at]} for at in labels], labels, short, width, height - 1, least_top=4)
    return [as_many_as_fit(title, width), *chart]
