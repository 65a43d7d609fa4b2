"""A comparison as people read it. The command and the dashboard share these words and drawings."""

from collections.abc import Sequence

from harbour_tui.analysis.compare.differences import FIGURES, Comparison
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.stats.factors import FACTORS
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS, WORTH_SEEING
from harbour_tui.reports.columns import Row
from harbour_tui.reports.intervals import DRAWN_HEADING, draw_interval, signed
from harbour_tui.reports.table import paragraph, table_lines
from harbour_tui.settings.query import Measure
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import UNKNOWN, amount, counted, pct, short

HEADINGS = ("", "a", "b", "b - a", "change", "95% interval", DRAWN_HEADING, "")
_DRAWING_WIDTH = 15
_DROPPED_FIRST = (7, 4)  # of HEADINGS, on a narrow terminal


def value_text(value: float | None, unit: str, measure: Measure) -> str:
    if value is None:
        return UNKNOWN
    if unit == "spend":
        return amount(value, measure)
    return pct(value, 1) if unit == "pct" else f"{value:.1f}" if unit == "calls" else short(value)


def difference_text(value: float | None, unit: str, measure: Measure) -> str:
    """Returns a signed difference, which for two shares is in points."""
    return signed(value, lambda size: value_text(size, unit, measure).replace("%", "pt"))


def interval_drawing(row: Row, width: int = _DRAWING_WIDTH) -> str:
    """Draws the interval between no spend at all and twice side a's, or says why there is none."""
    if row["low"] is None:
        return str(row["verdict"]).center(width)
    return draw_interval(row["low"], row["difference"], row["high"], row["a"] or row["b"], width)


def cells(row: Row, measure: Measure) -> list[str]:
    """Returns a cell for each of HEADINGS."""
    difference, low, high = (difference_text(row[name], row["unit"], measure) for name in ("difference", "low", "high"))
    has_interval = row["low"] is not None
    return [
        FIGURES[row["figure"]].label,
        *(value_text(row[side], row["unit"], measure) for side in "ab"),
        difference,
        signed(row["change_pct"], pct),
        f"{low.removesuffix('pt')} to {high}" if has_interval else UNKNOWN,
        interval_drawing(row),
        row["verdict"] if has_interval else "",
    ]


def group_title(row: Row) -> str:
    return f"{_group_name(row)} · {counted(row['sessions_a'], 'session')} against {row['sessions_b']:,}"


def _group_name(row: Row) -> str:
    return safe(f"{row['repo']} · {'all roles' if row['role'] == ALL else row['role']}")


def _change_bounds(row: Row) -> str:
    return UNKNOWN if row["low_pct"] is None else f"{signed(row['low_pct'], pct)} to {signed(row['high_pct'], pct)}"


def conclusion(headline: Row) -> str:
    """Says what a group's headline row shows, or how much more data it would take."""
    more = headline["more_sessions"]
    if headline["verdict"] in ("lower", "higher"):
        interval = "" if headline["low_pct"] is None else f" (95% interval {_change_bounds(headline)})"
        return f"Spend per session is {headline['verdict']} in b: {signed(headline['change_pct'], pct)}{interval}."
    if headline["verdict"] == "too few":
        return (
            f"Too little data to tell: an interval takes {FEWEST_OBSERVATIONS} tickets (or sessions with none) a side."
        )
    rough = counted(float(f"{more or 0:.2g}"), "more session")
    lack = f" To show a change of {WORTH_SEEING:.0%} would take roughly {rough} a side." if more else ""
    return f"No clear difference.{lack or f' There is enough data to have shown one of {WORTH_SEEING:.0%}.'}"


def split_text(split: Row, measure: Measure) -> str:
    """Says where the difference in total spend comes from, the largest part first."""
    totals = f"Total {amount(split['a'], measure)} to {amount(split['b'], measure)}"
    least = 0.002 * max(split["a"], split["b"])
    parts = sorted((name for name in FACTORS if abs(split[name] or 0) > least), key=lambda name: -abs(split[name]))
    named = ", ".join(f"{difference_text(split[name], 'spend', measure)} from {FACTORS[name]}" for name in parts)
    return f"{totals}: {named}." if named else f"{totals}."


def comparison_table(comparison: Comparison, measure: Measure, width: int | None) -> str:
    """Returns a table for each group. Those with too little data come last, and show only their spend."""
    groups = [part.to_dicts() for part in comparison.rows.partition_by("repo", "role")]
    splits = {(row["repo"], row["role"]): row for row in comparison.split.to_dicts()}
    groups.sort(key=lambda rows: rows[0]["verdict"] == "too few")
    brief = bool(groups) and groups[0][0]["verdict"] != "too few"
    sections = []
    for rows in groups:
        headline = rows[0]
        rows = [row for row in rows if row["headline"] or row["a"] or row["b"]]
        if brief and headline["verdict"] == "too few":
            rows = [row for row in rows if row["headline"] or row["verdict"] == "no interval"]
        lines = [
            group_title(headline),
            *table_lines(HEADINGS, [cells(row, measure) for row in rows], width, _DROPPED_FIRST),
        ]
        notes = conclusion(headline), split_text(splits[headline["repo"], headline["role"]], measure)
        sections.append("\n".join([*lines, *(paragraph(note, width) for note in notes)]))
    if len(groups) > 2:
        sections.append(_overview([rows[0] for rows in groups], width))
    return "\n\n".join(sections)


def _overview(headlines: Sequence[Row], width: int | None) -> str:
    rows = [
        [
            _group_name(row),
            f"{row['sessions_a']:,} : {row['sessions_b']:,}",
            signed(row["change_pct"], pct),
            _change_bounds(row),
            interval_drawing(row),
            row["verdict"] if row["low"] is not None else "",
        ]
        for row in headlines
    ]
    return "\n".join(table_lines(("Spend per session, in short", "sessions", *HEADINGS[4:]), rows, width, (5, 1)))
