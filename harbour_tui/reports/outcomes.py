"""What came of the spend, in words that the panes and the summary share."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.outcomes.figures import outcome_figures, unknown_note
from harbour_tui.text.numbers import counted, dollars

OUTCOME_WORDS = {
    "landed": "reached the main branch",
    "reverted": "landed, then undone by a revert",
    "open": "not on the main branch yet",
    "dropped": "not landed, and quiet for 14 days",
    "no_change": "edited nothing in the repo",
    "unknown": "no checkout has seen it",
}
NO_CHECKOUT = "To see what landed, give the repo's --checkout NAME=PATH."
READING_GIT = "Reading git, so what landed is not known yet…"


class OutcomeTotals(NamedTuple):
    figures: Mapping[str, Any] | None  # the row `all` of `report outcomes`; None if git has told nothing
    note: str | None  # why some or all of it is not known


def why_no_outcomes(dataset: Dataset) -> str | None:
    if dataset.history.has_outcomes:
        return None
    return READING_GIT if dataset.history.is_pending else NO_CHECKOUT


def outcome_totals(selection: Selection, rows: pl.DataFrame | None = None) -> OutcomeTotals:
    """Returns what came of the selection's spend. `rows` are its `outcome_figures` by any group, if already known."""
    if reason := why_no_outcomes(selection.dataset):
        return OutcomeTotals(None, reason)
    figures = (outcome_figures(selection) if rows is None else rows).row(-1, named=True)
    return OutcomeTotals(figures, None if figures["unknown_cost"] == 0 else unknown_note(selection))


def each_change(figures: Mapping[str, Any]) -> str:
    """Returns what a change cost, with its mean size. There must be a change."""
    cost, changes = figures["cost_per_change"], figures["changes"]
    words = [f"{dollars(cost, bool(figures['unpriced_turns']))} a change"] if cost is not None else []
    if lines := figures["lines_landed"]:
        words.append(counted(max(1, round(lines / changes)), "line"))
    return " of ".join(words)
