"""The changes in one view. Changes lists them, and Compare opens on one."""

import polars as pl

from harbour_tui.analysis.changes.listing import (
    KINDS,
    TWO_SETUPS,
    is_in_range,
    level_text,
    matching_moments,
    setups_text,
)
from harbour_tui.analysis.changes.moments import Moment, moments
from harbour_tui.analysis.changes.outcomes import Outcome, outcomes
from harbour_tui.analysis.changes.worth import worths
from harbour_tui.frames.tables import TIME
from harbour_tui.ui.view import View

_ROWS = pl.Schema(
    {
        **dict.fromkeys(("key", "target", "change", "verdict", "version"), pl.String()),
        **dict.fromkeys(("saving", "predicted"), pl.Float64()),
        "at": TIME,
        "since": pl.Int64(),
        "in_range": pl.Boolean(),
    }
)


def found(view: View) -> dict[str, Moment | Outcome]:
    """By key: the applied findings, and then the moments of all history."""

    def work() -> dict[str, Moment | Outcome]:
        if view.snapshot.progress:  # gaps in the history would look like changes
            return {}
        matching = matching_moments(view.dataset, view.query)
        both: list[Moment | Outcome] = [*outcomes(view.dataset, view.query, matching), *matching]
        return {each.key: each for each in both}

    return view.once_in_any_measure("changes", work)


def rows(view: View) -> pl.DataFrame:
    return view.once_in_any_measure(
        "change rows", lambda: pl.DataFrame([_row(view, each) for each in found(view).values()], _ROWS)
    )


def _savings(view: View) -> dict[str, float | None]:
    """Returns what each moment is worth in dollars, by its key. That is the same in every range and scope."""

    def work() -> dict[str, float | None]:
        every = moments(view.dataset, view.query)
        return {
            each.key: worth.cost for each, worth in zip(every, worths(every, view.dataset, view.query), strict=True)
        }

    return view.dataset.once("moments' savings", work)


def _row(view: View, change: Moment | Outcome) -> dict[str, object]:
    row: dict[str, object] = {"key": change.key, "target": change.target, "at": change.at}
    if isinstance(change, Outcome):
        figures = {"saving": change.saving, "predicted": change.predicted, "since": change.sessions_since}
        return row | figures | {"change": f"✓ {change.mark['title']}", "verdict": change.verdict, "in_range": True}
    before, after = (level_text(change.kind, level) for level in (change.before, change.after))
    row |= {
        "change": f"{KINDS[change.kind]} {before} → {after}",
        "saving": _savings(view)[change.key],
        "since": change.new.height,
        "version": " → ".join(filter(None, change.versions)),
        "in_range": is_in_range(change, view.query),
    }
    if change.alternates:
        row |= {"change": setups_text(change), "saving": None, "verdict": TWO_SETUPS}
    return row
