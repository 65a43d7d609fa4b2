"""What came of each finding that was marked as applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from math import inf
from typing import Any

import polars as pl

from harbour_tui.analysis.changes.detection import CACHE, MEMORY_FILE, STARTUP, DetectedChange
from harbour_tui.analysis.changes.savings import change_savings, small_subagent_saving
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import Target
from harbour_tui.analysis.replay.engine import in_target
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS, Bounds, Ratio, difference_bounds, ratio
from harbour_tui.frames.applied import marks_made_by
from harbour_tui.settings.query import Query

SEEN, MEASURED, NOT_SEEN, UNCLEAR, TOO_EARLY = "seen", "measured", "not seen", "no clear effect", "too early to tell"
_SUBAGENT_MODEL = "subagent-model"
_SHOWS_AS = {"trim-startup": STARTUP, "memory-file": MEMORY_FILE, "cache-rewrites": CACHE}
_MARKED_LATE = timedelta(days=2)  # how long after making a change someone may mark it
_BASELINE = 100  # sessions


@dataclass(frozen=True, eq=False)
class AppliedResult:
    """Describes what came of one applied finding. Savings are dollars for each 1,000 turns."""

    mark: dict[str, Any]  # its row of `Dataset.applied`
    sessions: pl.DataFrame  # the target's, oldest first, with `cost` and `priced_turns`
    detected: DetectedChange | None  # the lasting change that it made
    replayed: float | None  # what the change is worth, if the sessions show it

    @property
    def key(self) -> str:
        return f"applied:{self.mark['key']}"

    @property
    def target(self) -> str:
        return str(self.mark["target"])

    @property
    def at(self) -> datetime:
        at: datetime = self.detected.at if self.detected else self.mark["at"]
        return at

    @property
    def predicted(self) -> float | None:
        predicted: float | None = self.mark["likely_cost_per_1000_turns"]
        return predicted

    @cached_property
    def sessions_since(self) -> int:
        return self.sessions.filter(pl.col("started") >= self.at).height

    @cached_property
    def bounds(self) -> Bounds | None:
        """Returns the 95% interval of the fall in what 1,000 turns cost, whatever its cause."""
        is_after = pl.col("started") >= self.at
        return difference_bounds(_cost(self.sessions.filter(is_after)), _cost(self.sessions.filter(~is_after)))[0]

    @property
    def is_detectable(self) -> bool:
        """Returns whether sessions record the thing that it changes, and not only its effect on their cost."""
        return self.mark["lever"] in (*_SHOWS_AS, _SUBAGENT_MODEL)

    @property
    def verdict(self) -> str:
        if self.replayed is not None:
            return SEEN
        if self.sessions_since < FEWEST_OBSERVATIONS:
            return TOO_EARLY
        low, high = self.bounds or (-inf, inf)
        if low > 0 or high < 0:
            return MEASURED
        return NOT_SEEN if self.is_detectable or (self.predicted and high < self.predicted) else UNCLEAR

    @property
    def saving(self) -> float | None:
        return sum(self.bounds) / 2 if self.bounds and self.verdict == MEASURED else self.replayed


def applied_results(dataset: Dataset, query: Query, found: Sequence[DetectedChange]) -> list[AppliedResult]:
    """Returns what came of each mark, latest first, for the targets with a session that passes the filters."""
    wanted, listed = set(matching_sessions(dataset, query)["sid"]), []
    for mark in marks_made_by(dataset.applied, query.now).sort("at", "key", descending=True).to_dicts():
        target = Target(*(mark[name] for name in ("person", "role", "repo", "agent")))
        theirs = dataset.sessions.filter(in_target(target), pl.col("turns") > 0).sort("started", "sid")
        if not wanted.isdisjoint(theirs["sid"]):
            earlier = theirs.filter(pl.col("started") < mark["at"]).height
            detected = _detected_for(mark, set(theirs["sid"]), found)
            replayed = change_savings([detected], dataset, query)[detected.key].cost if detected else None
            sessions = theirs[max(0, earlier - _BASELINE) :]
            if mark["lever"] == _SUBAGENT_MODEL:
                replayed = small_subagent_saving(Selection(dataset, query, sessions), mark["target"], mark["at"])
            listed.append(AppliedResult(mark, with_costs(dataset, sessions), detected, replayed))
    return listed


def with_costs(dataset: Dataset, sessions: pl.DataFrame) -> pl.DataFrame:
    turns = dataset.rows_of(dataset.turns, sessions)
    costs = turns.group_by("sid").agg(pl.sum("cost"), priced_turns=pl.count("cost")).collect()
    return sessions.join(costs, on="sid", maintain_order="left")


def _detected_for(mark: dict[str, Any], sids: set[int], found: Sequence[DetectedChange]) -> DetectedChange | None:
    its = (
        detected
        for detected in found
        if detected.kind == _SHOWS_AS.get(mark["lever"])
        and not detected.alternates
        and detected.at >= mark["at"] - _MARKED_LATE
        and sids.issuperset(detected.new["sid"])
    )
    return min(its, key=lambda detected: abs(detected.at - mark["at"]), default=None)


def _cost(sessions: pl.DataFrame) -> Ratio:
    each = sessions.select("sid", stratum=pl.lit(""), above=1000 * pl.col("cost"), below="priced_turns")
    return ratio(each.rows(), {"": 1.0})
