"""Each trial's standing, a row each."""

from datetime import datetime

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.trials.effect import effect, log_spends
from harbour_tui.analysis.trials.units import enrolled, unit_turns
from harbour_tui.frames.tables import TIME
from harbour_tui.host.trial import Trial, arm_of
from harbour_tui.settings.query import Query

RUNNING = "running"
_SCHEMA = pl.Schema(
    {
        "key": pl.String(),
        **dict.fromkeys(("planned", "units_a", "units_b"), pl.Int64()),
        **dict.fromkeys(("change_pct", "low_pct", "high_pct"), pl.Float64()),
        "verdict": pl.String(),
        **dict.fromkeys(("landed_a_pct", "landed_b_pct", "sessions_per_unit_a", "sessions_per_unit_b"), pl.Float64()),
        "treated_b": pl.Int64(),
        **dict.fromkeys(("figure", "measured_in", "gives"), pl.String()),
        **dict.fromkeys(("started", "stopped"), TIME),
    }
)


def trials(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each trial. No range or filter applies, since each cut is another chance of a false alarm."""
    rows = [_row(dataset, trial, query.now) for trial in dataset.trials if trial.started <= query.now]
    return pl.DataFrame(rows, _SCHEMA)


def _row(dataset: Dataset, trial: Trial, now: datetime) -> dict[str, object]:
    turns = unit_turns(dataset, trial).filter(pl.col("began") >= trial.started)
    turns = turns.with_columns(outcome=dataset.outcomes.outcome) if turns.height else turns
    units, measure, is_complete = enrolled(turns, trial, now)
    in_b = pl.Series([arm_of(unit) == "b" for unit in units["unit"]], dtype=pl.Boolean)
    a, b = units.filter(~in_b), units.filter(in_b)
    found = effect(log_spends(a["spend"]), log_spends(b["spend"]))
    stopped = trial.stopped if trial.stopped and trial.stopped <= now else None
    if not is_complete:
        # An interval that is looked at every day leaves out zero, sooner or later, by chance alone.
        is_cut_short = stopped and units.height < trial.planned
        found = found._replace(low_pct=None, high_pct=None, verdict="unclear" if is_cut_short else RUNNING)
    return {
        "key": trial.name,
        "planned": trial.planned,
        **found._asdict(),
        **{f"units_{name}": arm.height for name, arm in (("a", a), ("b", b))},
        **{f"landed_{name}_pct": _landed_pct(arm["outcome"]) for name, arm in (("a", a), ("b", b))},
        **{f"sessions_per_unit_{name}": arm["sessions"].mean() for name, arm in (("a", a), ("b", b))},
        "treated_b": b["is_given"].sum() if trial.gives else None,
        "figure": trial.figure,
        "measured_in": measure,
        "gives": trial.gives,
        "started": trial.started,
        "stopped": stopped,
    }


def _landed_pct(outcomes: pl.Series) -> float | None:
    """Returns the share of those whose outcome is known. With no checkout, only that nothing was edited is known."""
    known = [outcome for outcome in outcomes if outcome != "unknown"]
    is_blind = len(known) < len(outcomes) and set(known) <= {"no_change"}
    return None if is_blind or not known else 100 * known.count("landed") / len(known)
