"""The Live pane's chart, where there is room for it: the range's spend over time, and who spent it."""

from datetime import timedelta

import polars as pl

from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.fleets.vocabulary import PHASES
from harbour_tui.settings.query import Measure
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, counted, pct, short
from harbour_tui.ui.drawing.charts import axis, bar, columns, stretched, with_scale
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, clip, fit, plain, width_of
from harbour_tui.ui.drawing.names import Row, day_label

Breakdowns = dict[str, pl.DataFrame]  # by the name of the group

GUTTER, _GAP = 7, 3
_NEARLY_ALL = 0.95
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


def drawn(
    totals: Row, spent: SpendOverTime, breakdowns: Breakdowns, measure: Measure, width: int, height: int
) -> list[Line]:
    head = [as_many_as_fit(_headline(totals, spent, measure), width), *[[]] * (height > 9)]
    height, used = height - len(head), GUTTER + bars_width(width, len(breakdowns))
    body = _bars(spent, measure, used, height)
    for by, rows in breakdowns.items():
        body = beside(body, used + _GAP, _breakdown(by, rows, measure, _side_width(width), height))
        used += _side_width(width) + _GAP
    return head + body


def that_fit(breakdowns: Breakdowns, measure: Measure, width: int) -> Breakdowns:
    """Of those that tell the spend apart. Each has its largest row first, and `all` last."""
    spends = {by: rows[measure].fill_null(0) for by, rows in breakdowns.items()}
    telling = [(by, breakdowns[by]) for by, spend in spends.items() if spend[0] < _NEARLY_ALL * spend[-1]]
    return dict(telling[: sum(width >= least for least in (90, 140, 190))])


def bars_width(width: int, breakdowns: int) -> int:
    return width - GUTTER - breakdowns * (_side_width(width) + _GAP)


def wanted_height(spent: SpendOverTime, breakdowns: Breakdowns) -> int:
    """Rows of bars: a few bars need few."""
    return max([2, spent.spend["step"].n_unique() // 3, *(min(6, rows.height - 1) for rows in breakdowns.values())])


def _side_width(width: int) -> int:
    return max(28, width // 6)


def _headline(totals: Row, spent: SpendOverTime, measure: Measure) -> list[Line]:
    parts: list[Line] = []
    if course := totals["on_course"]:
        rough = amount(round(course) if course >= 10 else course, measure).removesuffix(".00")
        parts.append([("on course for about ", "muted"), (rough, "bold")])
    return [
        *parts,
        plain(counted(totals["sessions"], "session")),
        *[plain(f"{short(totals['tokens'])} tokens in all")] * (measure == "cost"),
        [(pct(totals["upper_pct"]), ""), (" on orientation", "muted")],
        plain(f"bars by {_step_name(spent.step)}", "muted"),
    ]


def _step_name(step: timedelta) -> str:
    if step < _HOUR:
        return f"{step // timedelta(minutes=1)} min"
    count, unit = (step // _HOUR, "hour") if step < _DAY else (step.days, "day")
    if unit == "day" and count % 7 == 0:
        count, unit = count // 7, "week"
    return unit if count == 1 else f"{count} {unit}s"


def _bars(spent: SpendOverTime, measure: Measure, width: int, height: int) -> list[Line]:
    steps: list[dict[str, float]] = [dict.fromkeys(PHASES, 0.0) for _ in range(spent.count)]
    for phase, step, spend in spent.spend.rows():
        if 0 <= step < spent.count:
            steps[step][phase] = spend or 0
    cells, top = max(1, width - GUTTER), max(sum(step.values()) for step in steps)
    at_cell = stretched(range(spent.count), cells)
    gapped = cells >= 3 * spent.count
    gap: dict[str, float] = {}
    stacks = [
        gap if gapped and at != after else steps[at] for at, after in zip(at_cell, [*at_cell[1:], -1], strict=True)
    ]
    scale = (amount(top, measure), amount(top / 2, measure)) if top else ("", "")
    chart = with_scale(columns(stacks, max(1, height - 1), top), *scale, GUTTER)
    end = plain("  now", "accent") * spent.ends_now
    room = cells - width_of(end)
    return [*chart, [(" " * GUTTER, ""), *fit(axis(_ticks(spent, cells), room), room), *end]]


def _ticks(spent: SpendOverTime, cells: int) -> list[tuple[int, str]]:
    """At round times, far enough apart to read."""
    whole = spent.step * spent.count
    rounds = [timedelta(minutes=m) for m in (10, 30, 60, 120, 180, 360, 720)] + [_DAY * d for d in (1, 2, 7, 14, 28)]
    every = next((r for r in rounds if r >= spent.step and r / whole * cells >= 9), max(spent.step, whole / 4))
    at = spent.start.replace(hour=0, minute=0)
    ticks = []
    while at < spent.start + whole:
        if at >= spent.start:
            is_day = every >= _DAY or (not (at.hour or at.minute) and at > spent.start)
            cell = -((spent.start - at) * cells // whole)
            ticks.append((cell, day_label(at, whole) if is_day else f"{at:%H:%M}"))
        at += every
    return ticks


def _breakdown(by: str, usage: pl.DataFrame, measure: Measure, width: int, height: int) -> list[Line]:
    """The largest rows as bars, with any others summed in the last."""
    figures = usage[:-1].select("key", measure, "unpriced_turns").rows()
    rows = [(model_name(key) if by == "model" else key, spend, unpriced) for key, spend, unpriced in figures]
    if len(rows) >= height > 2:
        rest = rows[height - 2 :]
        rows[height - 2 :] = [(f"{len(rest)} more", sum(row[1] or 0 for row in rest), sum(row[2] for row in rest))]
    names = min(width - 12, max((len(row[0]) for row in rows), default=0))
    largest, bars = max((row[1] or 0 for row in rows), default=0), max(1, width - names - 9)
    return [plain(f"by {by}", "muted")] + [
        fit(clip(plain(name), names), names + 1)
        + fit(bar(spend, largest, bars), bars)
        + fit(plain(amount(spend, measure, unpriced)), 8, right=True)
        for name, spend, unpriced in rows
    ]
