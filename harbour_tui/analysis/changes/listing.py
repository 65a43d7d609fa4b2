"""The changes as rows, and in words."""

from typing import Any

import polars as pl

from harbour_tui.analysis.changes.moments import CACHE, MEMORY_FILE, MODEL, STARTUP, Moment, moments
from harbour_tui.analysis.changes.outcomes import MEASURED, Outcome, outcomes
from harbour_tui.analysis.changes.worth import Worth, worths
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
    found = matching_moments(dataset, query)
    rows = [_applied_row(outcome, query) for outcome in outcomes(dataset, query, found)]
    listed = [moment for moment in found if is_in_range(moment, query)]
    rows += map(_row, listed, worths(listed, dataset, query))
    return pl.DataFrame(rows, _ROWS).with_columns(pl.col("at").dt.convert_time_zone(query.zone.key))


def matching_moments(dataset: Dataset, query: Query) -> list[Moment]:
    """Returns the changes that reached a session which passes the filters, whatever the range."""
    wanted = set(matching_sessions(dataset, query)["sid"].to_list())
    return [moment for moment in moments(dataset, query) if not wanted.isdisjoint(moment.new["sid"].to_list())]


def is_in_range(moment: Moment, query: Query) -> bool:
    return (not query.since or query.since <= moment.at) and (not query.until or moment.at < query.until)


def level_text(kind: str, level: float | str) -> str:
    if kind == STARTUP:
        return short(float(level))
    if kind == MEMORY_FILE:
        return file_size(float(level))
    return _LIFETIME_NAMES.get(level, f"{level}s") if kind == CACHE else model_name(str(level))


def _applied_row(outcome: Outcome, query: Query) -> dict[str, Any]:
    return {
        "key": outcome.key,
        "kind": APPLIED_KIND,
        "target": outcome.target,
        "at": outcome.at,
        "change": outcome.mark["title"],
        "saving_per_1000_turns_cost": outcome.saving,
        "saving_per_1000_turns": outcome.saving if query.measure == "cost" else None,
        "basis": MEASURED if outcome.verdict == MEASURED else outcome.mark["basis"],
        "sessions_before": outcome.sessions.height - outcome.sessions_since,
        "sessions_after": outcome.sessions_since,
        "repo": outcome.mark["repo"],
        "verdict": outcome.verdict,
        "predicted_per_1000_turns_cost": outcome.predicted,
    }


def _row(moment: Moment, saved: Worth) -> dict[str, Any]:
    before, after = (level_text(moment.kind, level) for level in (moment.before, moment.after))
    exact = (before, after) if moment.kind == CACHE else (str(moment.before), str(moment.after))
    row = {
        "key": moment.key,
        "kind": moment.kind,
        "target": moment.target,
        "at": moment.at,
        **dict(zip(("before", "after"), exact, strict=True)),
        "change": f"{KINDS[moment.kind]} {before} to {after}{' tokens' if moment.kind == STARTUP else ''}",
        "saving_per_1000_turns_cost": saved.cost,
        "saving_per_1000_turns": saved.in_measure,
        "basis": saved.basis,
        "sessions_before": moment.old.height,
        "sessions_after": moment.new.height,
        "repo": moment.new["start_repo"][0],
        **dict(zip(("version_before", "version_after"), moment.versions, strict=True)),
        "commit": moment.commit,
    }
    if moment.alternates:
        row |= dict.fromkeys(("saving_per_1000_turns_cost", "saving_per_1000_turns", "basis"))
        stale = f" (stale {moment.stale.version})" if moment.stale else ""
        change = f"{_TWO_SETUPS}: {KINDS[moment.kind]} {before} or {after}{stale}"
        row |= {"kind": TWO_SETUPS_KIND, "change": change, "verdict": _TWO_SETUPS}
    return row
