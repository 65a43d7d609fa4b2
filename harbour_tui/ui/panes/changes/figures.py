"""The changes in one view, which Changes lists and Compare opens on."""

from math import inf

import polars as pl

from harbour_tui.analysis.changes.applied import AppliedResult, applied_results
from harbour_tui.analysis.changes.detection import CACHE, DetectedChange, detected_changes
from harbour_tui.analysis.changes.listing import KINDS, is_in_range, level_text, matching_changes
from harbour_tui.analysis.changes.savings import change_savings
from harbour_tui.frames.tables import TIME
from harbour_tui.reports.plain_words import finding_title, plain_word
from harbour_tui.ui.view import View

_ROWS = pl.Schema(
    {
        **dict.fromkeys(("key", "target", "change", "verdict"), pl.String()),
        **dict.fromkeys(("saving", "saving_pct"), pl.Float64()),
        "at": TIME,
        "since": pl.Int64(),
        "in_range": pl.Boolean(),
    }
)


def changes_by_key(view: View) -> dict[str, DetectedChange | AppliedResult]:
    """Returns the applied findings, and then the changes found in all of history."""

    def work() -> dict[str, DetectedChange | AppliedResult]:
        if view.snapshot.progress:  # gaps in the history would look like changes
            return {}
        matching = matching_changes(view.dataset, view.query)
        both: list[DetectedChange | AppliedResult] = [*applied_results(view.dataset, view.query, matching), *matching]
        return {each.key: each for each in both}

    return view.once_in_any_measure("changes", work)


def change_rows(view: View) -> pl.DataFrame:
    """Returns the applied findings, then the changes in the range, then the others. The largest effect comes first."""

    def work() -> pl.DataFrame:
        rows = pl.DataFrame([_row(view, each) for each in changes_by_key(view).values()], _ROWS)
        size = pl.when(pl.col("key").str.starts_with("applied:")).then(inf).otherwise(pl.col("saving").abs())
        return rows.sort("in_range", size, descending=True, nulls_last=True, maintain_order=True)

    return view.once_in_any_measure("change rows", work)


def _row(view: View, change: DetectedChange | AppliedResult) -> dict[str, object]:
    row: dict[str, object] = {"key": change.key, "target": change.target, "at": change.at}
    if isinstance(change, AppliedResult):
        figures = {"saving": change.saving, "since": change.sessions_since, "verdict": change.verdict}
        title = finding_title(change.mark["key"], change.mark["title"], change.mark["action"])
        return row | figures | {"change": f"applied: {title}", "in_range": True}
    before, after = (level_text(change.kind, level) for level in (change.before, change.after))
    name, step = KINDS[change.kind], f"{before} → {after}"
    if change.kind == CACHE:
        before, after = plain_word("cache lifetime", before), plain_word("cache lifetime", after)
        name, step = "cache kept", f"{after}, was {before}"
    row |= {"since": change.new.height, "in_range": is_in_range(change, view.query)}
    if change.alternates:
        return row | {"change": f"{name} {before} or {after}", "verdict": "comes and goes"}
    every = detected_changes(view.dataset, view.query)  # their dollars are the same in every range and scope
    saved = view.dataset.once("change savings", lambda: change_savings(every, view.dataset, view.query))[change.key]
    return row | {"change": f"{name} {step}", "saving": saved.cost, "saving_pct": saved.cost_pct}
