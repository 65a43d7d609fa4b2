"""The list of changes, and the sessions on each side of the selected one."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from math import ceil

import polars as pl

from harbour_tui.analysis.changes.listing import KINDS, level_text
from harbour_tui.analysis.changes.moments import CACHE, MODEL, Moment
from harbour_tui.analysis.changes.outcomes import Outcome
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import dollars
from harbour_tui.ui.drawing.charts import Stack, axis, bar, columns, with_scale
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import Line, beside, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.changes.words import saving_ink, saving_text

_BEFORE, _AFTER = "amount", "accent"
_GUTTER, _WIDEST_BAR = 9, 8
_LEAST_CHART = 4  # lines, with its title
_HEADROOM = 1.2
_A_YEAR = timedelta(days=330)  # nearly: after that, a day and a month could be taken for this year's


def list_columns(rows: pl.DataFrame, query: Query) -> list[Column]:
    largest = rows.select(pl.col("saving").abs().max()).item()
    widest = longest(rows["change"], 12)

    def text(row: Row, words: str, ink: str = "") -> Line:
        return plain(words, ink if row["in_range"] else "muted")

    def saving(row: Row, _: int) -> Line:
        if row["saving"] is None:
            return plain(row["verdict"] or "unpriced", "muted")
        return text(row, saving_text(row["saving"]), saving_ink(row["saving"]))

    def sized(row: Row, cells: int) -> Line:
        ink = saving_ink(row["saving"])
        return bar(abs(row["saving"]), largest, cells, ink if row["in_range"] else "faint") if ink else []

    predicted = figure(
        "predicted/1,000", "predicted", lambda row: saving_text(row["predicted"]) * bool(row["predicted"])
    )
    version = Column("agent's version", lambda row, _: plain(row["version"] or "", "muted"), 15, 24, spare=3)
    return [
        Column("when", lambda row, _: text(row, _day(row["at"], query)), 6, sort="at"),
        Column("who", lambda row, _: text(row, row["target"]), longest(rows["target"], 3, 16), longest(rows["target"])),
        Column("what changed", lambda row, _: text(row, row["change"]), min(28, widest), widest, sort="change"),
        *[predicted] * rows["predicted"].is_not_null().any(),
        Column("saves/1,000 turns", saving, 17, right=True, sort="saving"),
        chart("", sized, 8, spare=2),
        Column("sessions", lambda row, _: text(row, f"{row['since']:,}"), 8, right=True, sort="since", spare=4),
        *[version] * bool(longest(rows["version"])),
    ]


def detail(
    words: Sequence[Line], change: Moment | Outcome, sessions: pl.DataFrame, query: Query, width: int, height: int
) -> list[Line]:
    """The answer in words, then each session's level, and where there is room what its turns cost."""
    gap: list[Line] = [[]] * (height > 14)
    lines = [line for sentence in words for line in wrap(sentence, width)] + gap
    levels = change if isinstance(change, Moment) else None
    is_named = levels is not None and levels.kind in (MODEL, CACHE)
    names = [level_text(levels.kind, each) for each in (levels.before, levels.after)] if levels and is_named else []
    gutter = min(width // 3, max(_GUTTER, *(len(name) + 2 for name in names), 0))
    cells = max(1, width - gutter - 1)
    pitch = min(_WIDEST_BAR, ceil(cells / max(1, sessions.height)))
    shown = _nearest(sessions.with_columns(is_after=pl.col("started") >= change.at), cells // pitch)
    room = height - len(lines) - 1
    if room < _LEAST_CHART - 1 or shown.is_empty():
        return lines
    bars, charts = partial(_bars, shown["is_after"].to_list(), pitch), []
    if levels and is_named:
        strips = [
            bars(list((shown["level"] == level).cast(pl.Float64)), 1, 1)[0] for level in (levels.before, levels.after)
        ]
        charts = [_title(KINDS[levels.kind]), *beside([plain(name, "muted") for name in names], gutter, strips)]
    elif levels:
        tall = (room // 2 if room > 3 * _LEAST_CHART else room) - 1
        top = _HEADROOM * max(int(levels.before), int(levels.after))
        scale = (level_text(levels.kind, round(size)) for size in (top, top / 2))
        drawn = bars(shown["level"].to_list(), tall, top)
        charts = [_title(KINDS[levels.kind]), *with_scale(drawn, next(scale), next(scale), gutter)]
    charts += gap * bool(charts)
    costs = shown.select(1000 * pl.col("cost") / pl.col("priced_turns").clip(1)).to_series()
    if room - len(charts) >= _LEAST_CHART and (top := _HEADROOM * (costs.quantile(0.9) or 0)):
        drawn = bars(costs.to_list(), room - len(charts) - 1, top)
        charts += [_title("list price for 1,000 turns"), *with_scale(drawn, dollars(top), dollars(top / 2), gutter)]
    elif gap and charts:
        charts.pop()
    return [*lines, *charts, *beside([], gutter, [_dates(shown, change, pitch, query, width - gutter)])]


def _title(what: str) -> Line:
    return plain(f"{what}, session by session", "muted")


def _nearest(sessions: pl.DataFrame, most: int) -> pl.DataFrame:
    """To the change. Each side gets half the room, and whatever the other leaves."""
    before, after = sessions.filter(~pl.col("is_after")), sessions.filter("is_after")
    after = after.head(max(most // 2, most - before.height, 0))
    return pl.concat([before.tail(max(0, most - after.height)), after])


def _bars(is_after: list[bool], pitch: int, sizes: list[float], height: int, top: float) -> list[Line]:
    """A bar a session, with a rule where the change came."""
    stacks: list[Stack] = []
    for after, size in zip(is_after, sizes, strict=True):
        gap: list[Stack] = [{}] * (pitch > 1)
        stacks += [{_AFTER if after else _BEFORE: size}] * (pitch - len(gap)) + gap
    cut = is_after.count(False) * pitch
    return [[*line[:cut], ("┊", "bold"), *line[cut:]] for line in columns(stacks, height, top)]


def _dates(shown: pl.DataFrame, change: Moment | Outcome, pitch: int, query: Query, cells: int) -> Line:
    earlier, later = (shown.filter(is_after=side)["started"] for side in (False, True))
    cut, label = earlier.len() * pitch, f"▲ {_day(change.at, query)}"
    if cut + len(label) > cells:
        label = f"{_day(change.at, query)} ▲"
        cut -= len(label) - 1

    def days(starts: pl.Series, offset: int, room: int) -> Line:
        firsts = {_day(at, query): number * pitch - offset for number, at in reversed(list(enumerate(starts)))}
        return axis(sorted((at, day) for day, at in firsts.items() if at >= 0), room)

    left = beside([days(earlier, 0, cut - 1)], cut, [plain(f"{label}  ", "accent bold")])[0]
    return left + days(later, len(label) + 1, cells - cut - len(label) - 2)


def _day(at: datetime, query: Query) -> str:
    local = at.astimezone(query.zone)
    return f"{local.day} {local:%b}" if query.now - at < _A_YEAR else f"{local:%b %y}"
