"""The doctor's tables that hold our total against a tracker's and against the agent's own."""

from collections.abc import Callable, Iterator

import polars as pl

from harbour_tui.analysis.spend.reconciliation import Reconciliation
from harbour_tui.reports.table import table_lines

_STEPS = {
    "repeats": "further lines with the same id",
    "copies": "copies in forks and other files",
    "subagents": "subagents that have no file",
    "advisors": "advisor calls",
    "attempts": "attempts before a fallback model",
    "reused_ids": "responses whose id a gateway reused",
    "headless": "headless runs' final usage",
    "stored": "history that is now only in the store",
    "exports": "sessions from exports",
    "other_agents": "other agents' sessions",
    "other": "other differences in the counts",
    "unpriced": "turns at a speed that has no price",
    "long_cache": "1-hour cache writes, over 5-minute ones",
    "fast": "service tiers, such as fast mode",
    "regional": "regional prices",
    "web_searches": "web searches",
    "last_window": "long-window rates by a turn's last step",
}
_LEAST = 5e-7  # what is smaller is an error of rounding


def exact_dollars(largest: float) -> Callable[[float], str]:
    """Returns a format for figures that are added up or compared: to the cent, and finer where all are small."""
    return lambda cost: f"${abs(cost):,.{4 if largest < 10 else 2}f}"


def reconciliation_table(totals: Reconciliation, selected: float, unrecorded: float, unpriced: str) -> list[str]:
    """Returns the steps from a tracker's total to ours.

    `selected` is what the filters leave of ours, and `unpriced` says how many turns have no price.
    """
    money = exact_dollars(max(totals.lines, totals.ours))

    def steps(costs: dict[str, float]) -> Iterator[tuple[str, str]]:
        for name, words in _STEPS.items():
            if abs(cost := costs.get(name, 0)) >= _LEAST:
                yield f"{'+' if cost > 0 else '-'} {words}", money(cost)

    rows = [
        ("  every assistant line, at standard rates", money(totals.lines)),
        *steps(totals.repeats),
        ("= a tracker that counts each id once", money(totals.distinct)),
        *steps(totals.steps),
        ("= our total", money(totals.ours)),
    ]
    if totals.ours - selected >= _LEAST:
        rows += [("- outside your filters", money(totals.ours - selected)), ("= selected", money(selected))]
    if money(unrecorded) != money(0):
        rows.append(("  beside it: not recorded, about", money(unrecorded)))
    if unpriced:
        rows.append((f"  beside it: {unpriced} with no price", "unknown"))
    return table_lines(("", "list price"), rows)


def own_totals_table(models: pl.DataFrame, name: Callable[[str], str]) -> list[str]:
    money = exact_dollars(max(float(models[column].sum()) for column in ("own", "cost")))
    rows = [
        (name(model)[:40], money(own), money(ours), ("-" if ours - own >= _LEAST else "") + money(own - ours))
        for model, own, ours in models.select("model", "own", "cost").rows()
    ]
    return table_lines(("model", "its own", "ours", "gap"), rows)
