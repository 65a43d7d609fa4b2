"""The Live pane's chart, where there is room for it: the range's spend over time, and who spent it."""

from datetime import timedelta
from functools import partial

import polars as pl

from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.fleets.vocabulary import PHASES
from harbour_tui.settings.query import Measure
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, counted, pct, short
from harbour_tui.ui.drawing.charts import SCALE_CELLS, bar_list, time_chart
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, plain
from harbour_tui.ui.drawing.names import Row

Breakdowns = dict[str, pl.DataFrame]  # by the name of the group

_GAP = 3
_NEARLY_ALL = 0.95
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


def draw(
    totals: Row, spent: SpendOverTime, breakdowns: Breakdowns, measure: Measure, width: int, height: int
) -> list[Line]:
    head = [as_many_as_fit(_headline(totals, spent, measure), width)]
    if height > 9:
        head.append([])
    height, used = height - len(head), SCALE_CELLS + bars_width(width, len(breakdowns))
    body = _bars(spent, measure, used, height)
    for by, rows in breakdowns.items():
        body = beside(body, used + _GAP, _breakdown(by, rows, measure, _side_width(width), height))
        used += _side_width(width) + _GAP
    return head + body


def fitting_breakdowns(breakdowns: Breakdowns, measure: Measure, width: int) -> Breakdowns:
    """Returns the breakdowns that fit and that no one row fills. Each has its largest row first, and `all` last."""
    spends = {by: rows[measure].fill_null(0) for by, rows in breakdowns.items()}
    varied = [(by, breakdowns[by]) for by, spend in spends.items() if spend[0] < _NEARLY_ALL * spend[-1]]
    return dict(varied[: sum(width >= least for least in (90, 140, 190))])


def bars_width(width: int, breakdowns: int) -> int:
    return width - SCALE_CELLS - breakdowns * (_side_width(width) + _GAP)


def wanted_height(spent: SpendOverTime, breakdowns: Breakdowns) -> int:
    """Returns how many rows of bars the chart wants. A few bars need few."""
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
        plain(f"{short(totals['tokens'])} tokens", "muted") if measure == "cost" else [],
        [(pct(totals["upper_pct"]), ""), (" on orientation (getting ready to work)", "muted")],
        plain(f"bars by {_step_name(spent.step)}", "muted"),
    ]


def _step_name(step: timedelta) -> str:
    if step < _HOUR:
        return f"{step // timedelta(minutes=1)} min"
    count, unit = (step // _HOUR, "hour") if step < _DAY else (step.days, "day")
    if unit == "day" and count % 7 == 0:
        count, unit = count // 7, "week"
    return unit if count == 1 else f"{count} {unit}s"


def phase_colours(spent: SpendOverTime) -> Legend:
    totals = dict.fromkeys(PHASES, 0.0)
    for phase, _, spend in spent.spend.rows():
        totals[phase] += spend or 0
    return Legend(totals, own_colours=True)


def _bars(spent: SpendOverTime, measure: Measure, width: int, height: int) -> list[Line]:
    steps: list[dict[str, float]] = [{} for _ in range(spent.count)]
    for phase, step, spend in spent.spend.rows():
        if 0 <= step < spent.count:
            steps[step][phase] = spend
    legend = phase_colours(spent)
    stacks = {spent.start + at * spent.step: legend.fold(step) for at, step in enumerate(steps)}
    return time_chart(stacks, partial(amount, measure=measure), width, height)


def _breakdown(by: str, usage: pl.DataFrame, measure: Measure, width: int, height: int) -> list[Line]:
    figures = usage[:-1].select("key", measure, "unpriced_turns").rows()
    rows = [(plain(model_name(key) if by == "model" else key), spend, unpriced) for key, spend, unpriced in figures]
    return [plain(f"by {by}", "muted"), *bar_list(rows, measure, width, height - 1)]
