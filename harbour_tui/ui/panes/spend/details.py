"""The boxes under the Spend pane's table: the selected row's parts, and every row over time."""

from collections.abc import Mapping
from datetime import datetime

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.spend.breakdown import GroupsOverTime
from harbour_tui.text.numbers import amount
from harbour_tui.ui.drawing import charts
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, clip, fit, plain, text_of, width_of
from harbour_tui.ui.drawing.palette import SERIES, fill
from harbour_tui.ui.panes.spend.groups import group_name
from harbour_tui.ui.panes.spend.rows import key_name
from harbour_tui.ui.view import View

_GAP, _FIGURE, _GUTTER = 4, 8, 8
_REST = "rest"
STEP_NAMES = {"1h": "hour", "1d": "day", "1w": "week", "1mo": "month"}


def side_by_side(view: View, parts: Mapping[str, pl.DataFrame], width: int, height: int) -> list[Line]:
    cells = (width + _GAP) // max(1, len(parts))
    lines: list[Line] = []
    for by, rows in reversed(list(parts.items())):
        lines = beside(_listed(view, by, rows, cells - _GAP, height - 1), cells, lines)
    return lines


def _listed(view: View, by: str, rows: pl.DataFrame, cells: int, room: int) -> list[Line]:
    """What does not fit is added up in the last line."""
    measure = view.query.measure
    shown = rows.head(max(1, room - (rows.height > room)))
    entries = [(key_name(by, row, view), row["spend"], row["unpriced_turns"]) for row in shown.to_dicts()]
    largest = rows.select(pl.max("spend")).item()
    if (rest := rows.slice(shown.height)).height:
        spend, unpriced = rest.select(pl.sum("spend", "unpriced_turns")).row(0)
        entries.append((plain(f"{rest.height:,} more", "muted"), spend, unpriced))
    names = min(max((width_of(name) for name, _, _ in entries), default=0), cells - _FIGURE - 7)
    return [plain(f"by {group_name(by)}", "muted")] + [
        [
            *fit(name, names),
            *fit(plain(amount(spend, measure, unpriced)), _FIGURE, right=True),
            (" ", ""),
            *(charts.bar(spend, largest, cells - names - _FIGURE - 1) if place < shown.height else []),
        ]
        for place, (name, spend, unpriced) in enumerate(entries)
    ]


def paints(by: str, rows: pl.DataFrame) -> dict[str, str]:
    """The paint of each key that has one of its own in the chart."""
    keys = rows.filter(pl.col("key") != ALL).sort("spend", descending=True, nulls_last=True, maintain_order=True)["key"]
    return {key: key for key in keys} if by in ("activity", "outcome") else dict(zip(keys, SERIES, strict=False))


def chart_legend(view: View, by: str, rows: pl.DataFrame, cells: int) -> Line:
    painted = paints(by, rows)
    named = {row["key"]: row for row in rows.filter(pl.col("key").is_in(list(painted))).to_dicts()}
    names = {
        paint: key.replace("_", " ") if by in ("activity", "outcome") else text_of(key_name(by, named[key], view))
        for key, paint in painted.items()
    }
    names |= {_REST: "the rest"} if rows.height - 1 > len(painted) else {}
    each = max(8, cells // max(1, len(names)) - 4)
    keys = [[fill(paint), (" ", ""), *clip(plain(name, "muted"), each)] for paint, name in names.items()]
    return as_many_as_fit(keys, cells, ("  ", ""))


def chart(view: View, over_time: GroupsOverTime, painted: Mapping[str, str], width: int, height: int) -> list[Line]:
    starts = over_time.starts[-max(1, width - _GUTTER) :]
    by_start = {start: dict.fromkeys([*painted.values(), _REST], 0.0) for start in starts}
    layers = over_time.spend.group_by("start", paint=pl.col("key").replace_strict(painted, default=_REST))
    for start, paint, spend in layers.agg(pl.sum("spend")).rows():
        if start in by_start:
            by_start[start][paint] = spend
    top = max((sum(stack.values()) for stack in by_start.values()), default=0)
    stacks, pitch = charts.widened(list(by_start.values()), width - _GUTTER, widest=24)
    highest, half = (amount(value, view.query.measure) for value in (top, top / 2))
    labels = ((at * pitch, _label(start, over_time.every)) for at, start in enumerate(starts))
    return [
        *charts.with_scale(charts.columns(stacks, height - 1, top), highest, half, _GUTTER),
        [(" " * _GUTTER, ""), *charts.axis(labels, width - _GUTTER)],
    ]


def _label(start: datetime, every: str) -> str:
    if every == "1h" and start.hour:
        return f"{start:%H:%M}"
    return f"{start:%b %Y}" if every == "1mo" else f"{start:%a} " * (every == "1d") + f"{start.day} {start:%b}"
