"""The columns of the Orientation pane's tables: groups, what one spent on, and its sessions."""

from collections.abc import Callable

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.fleets.vocabulary import UPPER_PHASES
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import UNKNOWN, amount, counted, pct
from harbour_tui.ui.drawing.charts import stacked_bar
from harbour_tui.ui.drawing.columns import Column, bar_column, chart, count_column, figure, longest
from harbour_tui.ui.drawing.lines import Line, plain
from harbour_tui.ui.drawing.names import Row, call_name, item_name
from harbour_tui.ui.drawing.session_columns import name_column, started_column
from harbour_tui.ui.drawing.shared_start import drop_shared_start
from harbour_tui.ui.view import View


def group_columns(by: str, groups: pl.DataFrame, measure: Measure) -> list[Column]:
    names, shorten = longest(groups["key"], len(by), 30), drop_shared_start(groups["key"])

    def name(row: Row, cells: int) -> Line:
        return plain(ALL, "bold") if row["key"] == ALL else plain(shorten(row["key"], cells))

    def calls(row: Row) -> str:
        return UNKNOWN if row["median_calls"] is None else counted(row["median_calls"], "call")

    def minutes(row: Row) -> str:
        return UNKNOWN if row["median_minutes"] is None else f"{row['median_minutes']:.1f} min"

    def rereads(row: Row) -> str:
        most = row["refind_broad_pct"]
        return f"up to {pct(most, 1 if most < 0.95 else 0)}" if most else pct(most)

    def spend(row: Row, phase: str) -> float:
        return float((row["spend"] or 0) * (row[f"{phase}_pct"] or 0) / 100)

    return [
        Column(by, name, min(names, 16), names, sort="key"),
        *_orientation_columns(groups, measure, spend),
        figure("productive after", "median_calls", calls, spare=1),
        figure("taking", "median_minutes", minutes, least=8, spare=5),
        count_column("sessions", "sessions", spare=3),
        figure("on re-reads", "refind_broad_pct", rereads, spare=4),
    ]


def target_columns(targets: pl.DataFrame, measure: Measure, sessions: int, with_repo: bool) -> list[Column]:
    def name(row: Row, cells: int) -> Line:
        if row["kind"] == "file":
            return item_name(row["name"], "code", cells, with_repo)
        return call_name(row["name"], cells)

    def kind(row: Row, cells: int) -> Line:
        return plain(row["kind"] if row["kind"] in ("file", "search") else "call", "muted")

    return [
        figure(measure, "spend", lambda row: amount(row["spend"], measure), 8 if targets["spend"].has_nulls() else 6),
        bar_column(targets, "spend", 5, 12),
        Column("", kind, 6),
        Column("file or search", name, 44, 400, sort="name"),
        count_column("calls", "calls", spare=1),
        figure(
            "sessions", "sessions", lambda row: f"{row['sessions']:,} of {sessions:,}", 2 * len(f"{sessions:,}") + 5
        ),
    ]


def member_columns(view: View, members: pl.DataFrame) -> list[Column]:
    return [
        name_column(members),
        *_orientation_columns(members, view.query.measure, lambda row, phase: row[phase] or 0),
        started_column(view, spare=3),
    ]


def _orientation_columns(rows: pl.DataFrame, measure: Measure, spend: Callable[[Row, str], float]) -> list[Column]:
    """Returns the columns that groups and sessions share. `spend` gives a row's spend in one phase."""
    largest = rows.select(pl.col("upper").filter(pl.col("key") != ALL).max()).item()

    def whole(row: Row, cells: int) -> Line:
        return plain(amount(row["upper"], measure, row["unpriced_turns"]), "bold")

    def phases(row: Row, cells: int) -> Line:
        if not row["upper"] or not largest or row["key"] == ALL:
            return []
        stack = {phase: spend(row, phase) for phase in UPPER_PHASES}
        return stacked_bar(stack, max(1, round(cells * row["upper"] / largest)))

    def part(title: str, parts: list[str]) -> Column:
        def cell(row: Row, cells: int) -> str:
            return UNKNOWN if row["upper"] is None else amount(sum(spend(row, phase) for phase in parts), measure)

        return Column(title, cell, len(title), right=True, spare=2)

    return [
        Column("orientation", whole, 11, right=True, sort="upper"),
        chart("", phases, 20),
        figure("of spend", "upper_pct", lambda row: pct(row["upper_pct"])),
        part("first prompt", [phase for phase in UPPER_PHASES if phase != "reorientation"]),
        part("later prompts", ["reorientation"]),
    ]
