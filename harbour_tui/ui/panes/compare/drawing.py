"""A comparison's groups, and the selected group's figures."""

from collections.abc import Sequence

import polars as pl

from harbour_tui.analysis.compare.comparability import CORRECTNESS
from harbour_tui.analysis.compare.differences import Comparison
from harbour_tui.analysis.compare.sides import Side
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.reports.comparison import (
    HEADINGS,
    cells,
    conclusion,
    group_title,
    interval_drawing,
    split_text,
    value_text,
)
from harbour_tui.reports.intervals import signed
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import counted, pct
from harbour_tui.ui.drawing.columns import Column, figure, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, flow, labelled, plain, ruled, wrap
from harbour_tui.ui.drawing.names import Row

_VERDICT_INKS = {"lower": "down", "higher": "up"}
_DRAWING = 6  # of HEADINGS
_SPARE = {3: 3, 5: 2, 7: 1}  # likewise


def headline(group: Row, measure: Measure) -> Line:
    """Returns what a session of this group costs on each side, and whether the difference is clear."""
    a, b = (value_text(group[side], group["unit"], measure) for side in "ab")
    verdict = {"unclear": "no clear difference", "too few": "too few sessions to tell"}.get(group["verdict"])
    verdict = verdict or f"{signed(group['change_pct'], pct)}, clearly {group['verdict']}"
    return [
        (f"{b} a session in b, against {a} in a: ", "bold"),
        (verdict, f"{_VERDICT_INKS.get(group['verdict'], '')} bold"),
    ]


def side_names(a: Side, b: Side, width: int, _: int) -> list[Line]:
    names = (
        [(f"{name} ", "accent"), *plain(side.label), (f" ({counted(side.sessions.height, 'session')})", "muted")]
        for name, side in (("a", a), ("b", b))
    )
    return flow(names, width)


def title(group: Row | None) -> Line:
    return plain(group_title(group) if group else "", "bold")


def headline_columns(headlines: pl.DataFrame) -> list[Column]:
    return [
        Column("repo", lambda row, _: row["repo"], longest(headlines["repo"], 4, 18), sort="repo"),
        Column("role", lambda row, _: "all roles" if row["role"] == ALL else row["role"], 14, sort="role"),
        figure("sessions", "sessions_b", lambda row: f"{row['sessions_a']:,} → {row['sessions_b']:,}", 9, spare=1),
        figure("change", "change_pct", lambda row: signed(row["change_pct"], pct), 7),
        _drawing_column(),
        Column("", lambda row, _: plain("" if row["low"] is None else row["verdict"], _ink(row)), 7),
    ]


def page(compared: Comparison, groups: Sequence[Row], measure: Measure, width: int, _: int) -> list[Line]:
    """Returns the figures of the first group, the warnings, and then the figures of the other groups."""
    lines = [line for group in groups[:1] for line in _group(compared, group, measure, width)]
    lines.append([])
    for warning in compared.warnings:
        lines += labelled(plain("⚠", "warning"), plain(warning), 2, width)
    lines += wrap(plain(CORRECTNESS, "muted"), width)
    for group in groups[1:]:
        lines += [[], ruled(title(group), width), *_group(compared, group, measure, width)]
    return lines


def _group(compared: Comparison, group: Row, measure: Measure, width: int) -> list[Line]:
    ours = {"repo": group["repo"], "role": group["role"]}
    rows = compared.rows.filter(pl.col("headline") | (pl.col("a") != 0) | (pl.col("b") != 0), **ours)
    split = split_text(compared.split.filter(**ours).row(0, named=True), measure)
    return [*_figures(rows, measure, width), [], *wrap(plain(f"{conclusion(group)} {split}"), width)]


def _figures(rows: pl.DataFrame, measure: Measure, width: int) -> list[Line]:
    texts = [row | {"cells": cells(row, measure)} for row in rows.to_dicts()]

    def column(at: int) -> Column:
        wide = max(len(HEADINGS[at]), *(len(row["cells"][at]) for row in texts))
        return Column(HEADINGS[at], lambda row, _: row["cells"][at], wide, right=0 < at < 7, spare=_SPARE.get(at, 0))

    layout = lay_out([_drawing_column() if at == _DRAWING else column(at) for at in range(len(HEADINGS))], width)
    return layout.table(texts)


def _drawing_column() -> Column:
    def drawing(row: Row, cells: int) -> Line:
        return plain(interval_drawing(row, cells - 1 + cells % 2), _ink(row))

    return Column(HEADINGS[_DRAWING], drawing, 15, 61, centred=True)


def _ink(row: Row) -> str:
    if row["verdict"] not in _VERDICT_INKS:
        return "muted"
    return "accent" if row["figure"] == "landed_pct" else _VERDICT_INKS[row["verdict"]]  # more of that is no loss
