"""The selected row's trend by day, and the spread of its sessions."""

from collections import Counter
from datetime import date, timedelta

import polars as pl

from harbour_tui.fleets.vocabulary import UPPER_PHASES
from harbour_tui.text.numbers import counted, pct
from harbour_tui.ui.drawing.charts import Stack, axis, columns, widened, with_scale
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, plain, wrap
from harbour_tui.ui.drawing.names import Row, day_label

_GUTTER = 5
_FEWEST_SESSIONS = 4  # that have a spread
_LEAST_ROWS = 5  # for one chart with its title and axis
_LEAST_CELLS = _GUTTER + 2  # for its scale, and one bar with a gap


def details(
    words: list[Line], trend: pl.DataFrame, spread: Row, since: date | None, width: int, height: int
) -> list[Line]:
    """The words, and then as many of the charts as fit."""
    lines = [line for sentence in words for line in wrap(sentence, width)]
    room = height - len(lines) - 1
    if room < _LEAST_ROWS or width < _LEAST_CELLS:
        return lines
    if room <= 2 * _LEAST_ROWS or len(spread["calls"]) < _FEWEST_SESSIONS:
        return [*lines, [], *_trend(trend, since, width, room)]
    return [*lines, [], *_trend(trend, since, width, room // 2), [], *_spread(spread, width, room - room // 2 - 1)]


def _trend(trend: pl.DataFrame, since: date | None, width: int, height: int) -> list[Line]:
    title = plain("its share by day", "muted")
    if trend.is_empty():
        return [title]
    days = {date.fromisoformat(row["key"]): row for row in trend.to_dicts()}
    cells = width - _GUTTER
    shown = [max(days) - timedelta(back) for back in reversed(range(min(cells, (max(days) - min(days)).days + 1)))]
    if len(shown) * 3 < (max(days) - min(days)).days or sum(day in days for day in shown) * 3 < len(shown):
        shown = sorted(days)[-cells:]  # too sparse for a calendar
    stacks: list[Stack] = [
        {p: days[day][f"{p}_pct"] or 0 for p in UPPER_PHASES} if day in days else {} for day in shown
    ]
    top = max(1, *(sum(stack.values()) for stack in stacks))
    wide, pitch = widened(stacks, cells, widest=16)
    labels = axis(((at * pitch, day_label(day, shown[-1] - shown[0])) for at, day in enumerate(shown)), cells)
    drawn = with_scale(columns(wide, max(1, height - 2), top), pct(top), pct(top / 2), _GUTTER)
    note = "from before the range" if since and min(days) < since else f"{counted(len(days), 'day')} with sessions"
    title = as_many_as_fit([title, plain(note, "muted")], width)
    return [title, *drawn, [(" " * _GUTTER, ""), *labels]]


def _spread(spread: Row, width: int, height: int) -> list[Line]:
    """A histogram, whose last bar takes in the rare sessions that would flatten the rest."""
    calls: list[int] = spread["calls"]
    title = plain("sessions by calls to first" + " productive" * (width > 50), "muted")
    cells, reach = width - _GUTTER, int(min(max(calls), 2 * spread["p90"] + 4))
    size = reach // min(cells // 2, 30) + 1
    counts = Counter(min(count, reach) // size for count in calls)
    stacks: list[Stack] = [{"amount": counts[at]} for at in range(reach // size + 1)]
    wide, pitch = widened(stacks, cells)
    last, top = len(stacks) - 1, max(counts.values())
    labels = ((at * pitch, f"{at * size}{'+' * (at == last and max(calls) > reach)}") for at in range(last + 1))
    figures = [title, plain(f"median {spread['median']:g}"), plain(f"9 in 10 within {spread['p90']:.0f}")]
    drawn = with_scale(columns(wide, max(1, height - 2), max(top, 3)), str(max(top, 3)), "", _GUTTER)
    heading = as_many_as_fit([*figures, plain(counted(len(calls), "session"), "muted")], width)
    return [heading, *drawn, [(" " * _GUTTER, ""), *axis(labels, cells)]]
