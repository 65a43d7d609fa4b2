"""A long-lived agent's window over time, and what a turn would cost if it restarted sooner."""

import polars as pl

from harbour_tui.analysis.handoffs.handoff_point import HandoffPoint
from harbour_tui.analysis.handoffs.long_lived import AgentTimeline
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount, amount_in_words, pct, short, tokens
from harbour_tui.ui.drawing.charts import SCALE_CELLS, Stack, column_chart
from harbour_tui.ui.drawing.lines import Line, flow, joined, plain
from harbour_tui.ui.drawing.names import COMPACTION, Row, moment
from harbour_tui.ui.drawing.palette import fill

_HANDOFF = "▲"
LEGEND = joined(
    [
        [fill("reorientation"), (" orienting again", "muted")],
        [fill("amount"), (" working", "muted")],
        plain(f"{_HANDOFF} hand-off {COMPACTION} compaction", "muted"),
    ],
    (" ", ""),
)


def headline(point: HandoffPoint | None, measure: Measure) -> Line:
    if point is None:
        return plain("There is too little to tell whether restarting sooner would pay", "bold")
    today, cheapest = point.cost_at(point.today), point.cost_at(point.cheapest)
    if point.saving_pct < 1:
        return plain(f"{amount_in_words(today, measure)} a turn, and restarting sooner would not pay", "bold")
    saving = f"{amount_in_words(cheapest, measure)} a turn, not {amount(today, measure)},"
    how = f" if it restarted at {tokens(point.cheapest)} (about {pct(point.saving_pct)} less)"
    return [(saving, "down bold"), (how, "bold")]


def window_chart(timeline: AgentTimeline, query: Query, width: int, height: int) -> list[Line]:
    head = flow(_figures(timeline.figures), width)[: max(1, height // 4)]
    cells, count = max(1, width - SCALE_CELLS), timeline.turns.height
    if not count:
        return head
    runs = (
        timeline.turns.group_by((pl.int_range(pl.len()) * min(cells, count) // count).alias("run"), maintain_order=True)
        .agg(
            pl.col("window").max(),
            pl.col("reorienting").mean() >= 0.5,
            pl.col("handoff", "compacted", "opens").any(),
            pl.col("at").first(),
        )
        .to_dicts()
    )
    stacks: list[Stack] = [{"reorientation" if run["reorienting"] else "amount": run["window"]} for run in runs]
    labels = {at: COMPACTION for at, run in enumerate(runs) if run["compacted"]}
    for at, run in enumerate(runs):
        if run["opens"]:
            mark = f"{_HANDOFF} " if at and (run["handoff"] or runs[at - 1]["handoff"]) else ""
            labels[at] = mark + moment(run["at"], query)
    return head + column_chart(stacks, dict(sorted(labels.items())), short, width, height - len(head))


def _figures(row: Row) -> list[Line]:
    figures = [
        (pct(row["reorientation_pct"]), "of its tokens go on orienting again"),
        (pct(row["base_pct"]), "on the start-up"),
        (short(row["mean_resends"]), "later turns pay again for each token that it adds"),
    ]
    for kind, items in (("delivered", "that its other agents closed"), ("handled", "that anyone closed")):
        if row[kind]:
            figures.append((short(row[f"tokens_per_{kind}"]), f"tokens for each of {row[kind]:,} items {items}"))
    if row["subagent_tokens"]:
        figures.append((short(row["subagent_tokens"]), "more tokens in subagents"))
    return [[(value, "bold"), (f" {words}", "")] for value, words in figures]


def cost_chart(point: HandoffPoint, measure: Measure, width: int, height: int) -> list[Line]:
    """Returns a column for each window size that was tried, with the cheapest in green."""
    costs = dict(point.curve.select("threshold", measure).rows())
    stacks: list[Stack] = [{"down" if size == point.cheapest else "amount": cost} for size, cost in costs.items()]
    labels = {at: "now" if size == point.today else short(size) for at, size in enumerate(costs)}
    return column_chart(stacks, labels, lambda cost: amount(cost, measure), width, height)


def restart_cost(point: HandoffPoint) -> Line:
    summary, reading = tokens(point.restart.summary), short(point.restart.reading)
    return plain(f"a restart writes a summary of {summary}, and reads {reading} again", "muted")
