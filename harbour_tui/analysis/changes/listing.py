"""The changes as rows, and in words."""

from typing import Any

import polars as pl

from harbour_tui.analysis.changes.applied import MEASURED, AppliedResult, applied_results
from harbour_tui.analysis.changes.detection import CACHE, MEMORY_FILE, MODEL, STARTUP, DetectedChange, detected_changes
from harbour_tui.analysis.changes.savings import ChangeSaving, change_savings
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.replay.changes import LIFETIMES
from harbour_tui.frames.tables import TIME
from harbour_tui.settings.query import Query
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import file_size, short

KINDS = {STARTUP: "start-up", MODEL: "model", CACHE: "cache", MEMORY_FILE: "memory file"}
APPLIED_KIND, TWO_SETUPS_KIND, _TWO_SETUPS = "applied", "two-setups", "two set-ups"
_LIFETIME_NAMES: dict[float | str, str] = {seconds: name for name, seconds in LIFETIMES.items()}
_ROWS = pl.Schema(
    {
        **dict.fromkeys(("key", "kind", "target"), pl.String()),
        "at": TIME,
        **dict.fromkeys(("before", "after", "change"), pl.String()),
        **dict.fromkeys(("saving_per_1000_turns_cost", "saving_per_1000_turns"), pl.Float64()),
        "basis": pl.String(),
        **dict.fromkeys(("sessions_before", "sessions_after"), pl.Int64()),
        **dict.fromkeys(("repo", "version_before", "version_after", "commit", "verdict"), pl.String()),
        "predicted_per_1000_turns_cost": pl.Float64(),
    }
)


def changes(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the findings that are marked as applied, and then the changes detected in the range."""
    found = matching_changes(dataset, query)
    rows = [_applied_row(result, query) for result in applied_results(dataset, query, found)]
    listed = [detected for detected in found if is_in_range(detected, query)]
    saved = change_savings(listed, dataset, query)
    rows += [_row(detected, saved[detected.key]) for detected in listed]
    return pl.DataFrame(rows, _ROWS).with_columns(pl.col("at").dt.convert_time_zone(query.zone.key))


def matching_changes(dataset: Dataset, query: Query) -> list[DetectedChange]:
    """Returns the changes that reached a session which passes the filters, whatever the range."""
    wanted = set(matching_sessions(dataset, query)["sid"].to_list())
    return [
        detected
        for detected in detected_changes(dataset, query)
        if not wanted.isdisjoint(detected.new["sid"].to_list())
    ]


def is_in_range(detected: DetectedChange, query: Query) -> bool:
    return (not query.since or query.since <= detected.at) and (not query.until or detected.at < query.until)


def level_text(kind: str, level: float | str) -> str:
    if kind == STARTUP:
        return short(float(level))
    if kind == MEMORY_FILE:
        return file_size(float(level))
    return _LIFETIME_NAMES.get(level, f"{level}s") if kind == CACHE else model_name(str(level))


def _applied_row(result: AppliedResult, query: Query) -> dict[str, Any]:
    return {
        "key": result.key,
        "kind": APPLIED_KIND,
        "target": result.target,
        "at": result.at,
        "change": result.mark["title"],
        "saving_per_1000_turns_cost": result.saving,
        "saving_per_1000_turns": result.saving if query.measure == "cost" else None,
        "basis": MEASURED if result.verdict == MEASURED else result.mark["basis"],
        "sessions_before": result.sessions.height - result.sessions_since,
        "sessions_after": result.sessions_since,
        "repo": result.mark["repo"],
        "verdict": result.verdict,
        "predicted_per_1000_turns_cost": result.predicted,
    }


def _row(detected: DetectedChange, saved: ChangeSaving) -> dict[str, Any]:
    before, after = (level_text(detected.kind, level) for level in (detected.before, detected.after))
    exact = (before, after) if detected.kind == CACHE else (str(detected.before), str(detected.after))
    row = {
        "key": detected.key,
        "kind": detected.kind,
        "target": detected.target,
        "at": detected.at,
        **dict(zip(("before", "after"), exact, strict=True)),
        "change": f"{KINDS[detected.kind]} {before} to {after}{' tokens' if detected.kind == STARTUP else ''}",
        "saving_per_1000_turns_cost": saved.cost,
        "saving_per_1000_turns": saved.in_measure,
        "basis": saved.basis,
        "sessions_before": detected.old.height,
        "sessions_after": detected.new.height,
        "repo": detected.new["start_repo"][0],
        **dict(zip(("version_before", "version_after"), detected.versions, strict=True)),
        "commit": detected.commit,
    }
    if detected.alternates:
        row |= dict.fromkeys(("saving_per_1000_turns_cost", "saving_per_1000_turns", "basis"))
        stale = f" (stale {detected.stale.version})" if detected.stale else ""
        change = f"{_TWO_SETUPS}: {KINDS[detected.kind]} {before} or {after}{stale}"
        row |= {"kind": TWO_SETUPS_KIND, "change": change, "verdict": _TWO_SETUPS}
    return row
