"""A comparison's groups, and the selected group's figures."""

from collections.abc import Sequence

import polars as pl

from harbour_tui.analysis.compare.comparability import CORRECTNESS
from harbour_tui.analysis.compare.differences import Comparison
from harbour_tui.analysis.compare.side_figures import Side
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.reports.comparison import HEADINGS, cells, conclusion, group_title, interval_drawing, split_text
from harbour_tui.reports.intervals import signed
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import counted, pct
from harbour_tui.ui.drawing.columns import Column, figure, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, flow, labelled, plain, ruled, wrap
from harbour_tui.ui.drawing.names import Row

_VERDICT_INKS = {"lower": "accent", "higher": "alert"}
_DRAWING = 6  # of HEADINGS
_SPARE = {3: 1, 4: 3, 7: 2}  # likewise


def title(group: Row | None) -> Line:
    return plain(group_title(group) if group else "Sides", "bold")


def headline_columns(headlines: pl.DataFrame) -> list[Column]:
    return [
        Column("repo", lambda row, _: row["repo"], longest(headlines["repo"], 4, 18), sort="repo"),
        Column("role", lambda row, _: "all roles" if row["role"] == ALL else row["role"], 14, sort="role"),
        figure("sessions", "sessions_b", lambda row: f"{row['sessions_a']:,} : {row['sessions_b']:,}", 9, spare=1),
        figure("per session", "change_pct", lambda row: signed(row["change_pct"], pct)),
        _drawing_column(),
        Column("", lambda row, _: plain(row["verdict"] * (row["low"] is not None), _ink(row)), 7),
    ]


def page(
    a: Side, b: Side, compared: Comparison, groups: Sequence[Row], measure: Measure, width: int, _: int
) -> list[Line]:
    """The first of the groups, the warnings, and then the others."""
    sides = (
        [(f"{name} ", "bold"), *plain(f"{side.label} ({counted(side.sessions.height, 'session')})")]
        for name, side in (("a", a), ("b", b))
    )
    lines = flow(sides, width) + [line for group in groups[:1] for line in _group(compared, group, measure, width)]
    lines.append([])
    for warning in compared.warnings:
        lines += labelled(plain("⚠", "alert"), plain(warning), 2, width)
    lines += wrap(plain(CORRECTNESS, "muted"), width)
    for group in groups[1:]:
        lines += [[], ruled(title(group), width), *_group(compared, group, measure, width)]
    return lines


def _group(compared: Comparison, group: Row, measure: Measure, width: int) -> list[Line]:
    ours = {"repo": group["repo"], "role": group["role"]}
    return [
        *wrap(plain(conclusion(group), "bold"), width),
        *_figures(compared.rows.filter(**ours), measure, width),
        *wrap(plain(split_text(compared.split.filter(**ours).row(0, named=True), measure)), width),
    ]


def _figures(rows: pl.DataFrame, measure: Measure, width: int) -> list[Line]:
    texts = [row | {"cells": cells(row, measure)} for row in rows.to_dicts()]

    def column(at: int) -> Column:
        wide = max(len(HEADINGS[at]), *(len(row["cells"][at]) for row in texts))
        return Column(HEADINGS[at], lambda row, _: row["cells"][at], wide, right=0 < at < 7, spare=_SPARE.get(at, 0))

    layout = lay_out([_drawing_column() if at == _DRAWING else column(at) for at in range(len(HEADINGS))], width)
    gap: list[Line] = [[]] * (width >= 100)
    return [*gap, layout.headings(), *map(layout.row, texts), *gap]


def _drawing_column() -> Column:
    def drawing(row: Row, cells: int) -> Line:
        return plain(interval_drawing(row, cells - 1 + cells % 2), _ink(row))

    return Column(HEADINGS[_DRAWING], drawing, 15, 61, centred=True)


def _ink(row: Row) -> str:
    if row["figure"] == "landed_pct" and row["verdict"] in _VERDICT_INKS:  # more of this is no alarm
        return "accent"
    return _VERDICT_INKS.get(row["verdict"], "muted")
