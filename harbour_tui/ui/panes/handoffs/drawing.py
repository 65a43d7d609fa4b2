"""A long-lived agent's sawtooth, and the model of when it should hand off."""

import polars as pl

from harbour_tui.analysis.handoffs.handoff_point import HandoffPoint
from harbour_tui.analysis.handoffs.long_lived import Life
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount, pct, short
from harbour_tui.ui.drawing.calls import COMPACTION
from harbour_tui.ui.drawing.charts import Stack, axis, columns, stretched, with_scale
from harbour_tui.ui.drawing.lines import Line, beside, fit, flow, joined, plain, wrap
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.drawing.palette import fill

_HANDOFF = "▼"
_GUTTER = 7
LEGEND = joined(
    [
        [fill("reorientation"), (" after a restart", "muted")],
        [fill("amount"), (" the rest", "muted")],
        [(_HANDOFF, "accent"), (" hand-off", "muted")],
        [(COMPACTION, "summaries"), (" compaction", "muted")],
    ],
    (" ", ""),
)


def sawtooth(life: Life, query: Query, width: int, height: int) -> list[Line]:
    head, cells, count = flow(_figures(life.figures), width), max(1, width - _GUTTER), life.turns.height
    if not count:
        return head
    runs = (
        life.turns.group_by((pl.int_range(pl.len()) * min(cells, count) // count).alias("run"), maintain_order=True)
        .agg(
            pl.col("window").max(),
            pl.col("reorienting").mean() >= 0.5,
            pl.col("handoff", "compacted", "opens").any(),
            pl.col("at").first(),
        )
        .to_dicts()
    )
    at_cell = stretched(range(len(runs)), cells)
    stacks: list[Stack] = [{"reorientation" if run["reorienting"] else "amount": run["window"]} for run in runs]
    top = max(run["window"] for run in runs)
    chart = columns([stacks[at] for at in at_cell], max(1, height - len(head) - 2), top)
    firsts = {at_cell.index(at): run for at, run in enumerate(runs)}
    marks = [_mark(firsts[cell]) if cell in firsts else (" ", "") for cell in range(cells)]
    starts = axis(((cell, moment(run["at"], query)) for cell, run in firsts.items() if run["opens"]), cells)
    indent = (" " * _GUTTER, "")
    return [*head, [indent, *marks], *with_scale(chart, short(top), short(top / 2), _GUTTER), [indent, *starts]]


def _mark(run: Row) -> tuple[str, str]:
    return (_HANDOFF, "accent") if run["handoff"] else (COMPACTION, "summaries") if run["compacted"] else (" ", "")


def _figures(row: Row) -> list[Line]:
    def said(value: str, words: str) -> Line:
        return [(value, "bold"), (f" {words}", "")]

    def per(kind: str) -> Line:
        tokens = row[f"tokens_per_{kind}"]
        return said("unknown" if tokens is None else short(tokens), f"tokens per item {kind} ({row[kind]:,})")

    return [
        *(per(kind) for kind in ("delivered", "handled") if row[kind] is not None),
        said(pct(row["reorientation_pct"]), "re-orienting after restarts"),
        said(pct(row["base_pct"]), "start-up content"),
        plain("what it adds is sent again ") + said(short(row["mean_resends"]), "times"),
        said(short(row["subagent_tokens"]), "more tokens in subagents") * bool(row["subagent_tokens"]),
    ]


def handoff_point(point: HandoffPoint | None, measure: Measure, width: int, height: int) -> list[Line]:
    if point is None:
        return wrap(
            plain("The model needs one hand-off or compaction, and a window that outgrows a restart's.", "muted"), width
        )
    left = max(width // 2, width - 56)
    cells = max(2, left - _GUTTER - 2)
    low, high = float(point.curve["threshold"][0]), float(point.curve["threshold"][-1])

    def cell_of(threshold: float) -> int:
        return round((threshold - low) / (high - low) * (cells - 1))

    marked = {cell_of(point.today): ("▲", "alert"), cell_of(point.cheapest): ("●", "accent")}
    costs = [point.cost_at(low + (high - low) * cell / (cells - 1)) for cell in range(cells)]
    rows, least, most = max(2, height - 1), min(costs), max(costs)
    levels = [round((cost - least) / (most - least or 1) * (3 * rows - 1)) for cost in costs]
    curve: list[Line] = [
        [
            marked.get(cell, ("_-‾"[level % 3], "amount")) if level // 3 == row else (" ", "")
            for cell, level in enumerate(levels)
        ]
        for row in reversed(range(rows))
    ]
    scale = [amount(most, measure), *[""] * (rows - 2), amount(least, measure)]
    chart = beside([fit(plain(label, "muted"), _GUTTER - 1, right=True) for label in scale], _GUTTER, curve)
    ticks = sorted((max(0, min(cell_of(at) - 1, cells - 4)), short(at)) for at in {low, point.today, point.cheapest})

    def at(name: str, ink: str, threshold: float) -> list[Line]:
        return wrap(
            [(name, ink), *plain(f" {short(threshold)}: {amount(point.cost_at(threshold), measure)} a turn")],
            width - left,
        )

    advice = f"{pct(point.saving_pct)} less than today" if point.saving_pct >= 1 else "Today's is within 1% of that"
    reading = f"{short(point.restart.reading)} more" if point.restart.reading else "nothing more"
    measured = f"Each added restart writes a summary of {short(point.restart.summary)} tokens, and reads {reading}."
    words = [
        *at("▲ today", "alert", point.today),
        *at("● cheapest", "accent", point.cheapest),
        plain(advice, "bold"),
        *wrap(plain(measured, "muted"), width - left),
    ]
    return beside([*chart, [(" " * _GUTTER, ""), *axis(ticks, cells)]], left, words)
