"""What the engine publishes."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import polars as pl

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.engine.inputs import ALL_HISTORY, HistorySpan, Inputs
from harbour_tui.frames.tables import among
from harbour_tui.settings.price_advice import price_lines, tier_line
from harbour_tui.store.applied import AppliedMarks
from harbour_tui.store.store import Store
from harbour_tui.store.trials import Trials
from harbour_tui.text.numbers import counted, dollars


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    dataset: Dataset
    inputs: Inputs
    progress: Progress | None = None  # in sessions, while the first load is under way
    notices: tuple[str, ...] = ()  # about folders, the watcher and the like
    store: Store | None = None
    activity: Activity = field(default_factory=dict)  # of the sessions written lately; it can be newer than the dataset
    marks: AppliedMarks = field(default_factory=AppliedMarks)  # they can be newer than the dataset too
    span: HistorySpan = ALL_HISTORY  # of a session outside it, the dataset may have no more than a row
    processes: Processes = field(default_factory=dict)  # as fresh as the activity
    trials: Trials = field(default_factory=Trials)  # as fresh as the marks
    hidden_from: datetime | None = None  # the first session's start, if a frozen clock hides them all
    reword: Callable[[str], str] = str  # is applied to each warning

    def with_latest_marks(self) -> "Snapshot":
        """Returns it with a dataset that has the latest marks and trials."""
        latest: dict[str, Any] = {
            "applied": self.marks.frame,
            "trials": self.trials.all,
            "handouts": self.trials.handouts,
        }
        is_current = all(value is getattr(self.dataset, name) for name, value in latest.items())
        return self if is_current else replace(self, dataset=replace(self.dataset, **latest))

    def has_figures_of(self, other: "Snapshot") -> bool:
        """Returns whether the two can differ only in their activity and their processes."""
        mine, theirs = ((each.progress, each.notices, each.span) for each in (self, other))
        return self.dataset is other.dataset and mine == theirs

    @cached_property
    def files(self) -> pl.DataFrame:
        """Returns the rows of the files that are still on disk."""
        return self._on_disk(self.dataset.frames.files)

    @cached_property
    def _faulty_files(self) -> pl.DataFrame:
        faulty = pl.col("problem").is_not_null() | (pl.col("skipped_lines") > 0)
        return self._on_disk(self.dataset.frames.files.filter(faulty))

    @cached_property
    def skipped_lines(self) -> int:
        return int(self._faulty_files["skipped_lines"].sum())

    @cached_property
    def bad_files(self) -> list[str]:
        bad = self._faulty_files.filter(pl.col("problem").is_not_null())
        return [f"{path}: {problem}" for path, problem in bad.select("path", "problem").rows()]

    def cost_of(self, files: pl.DataFrame) -> str | None:
        """Returns what these files' sessions cost, if any of it is known."""
        costs = self.dataset.turns.select("sid", "cost").filter(among(files["sid"]))["cost"]
        return dollars(float(costs.sum()), costs.has_nulls()) if costs.count() else None

    def warnings(self) -> list[str]:
        """Returns a sentence for each thing that makes a figure incomplete."""
        found = [*self.notices, *(f"Could not read {file}" for file in self.bad_files)]
        if self.skipped_lines:
            files = self._faulty_files.filter(pl.col("skipped_lines") > 0)
            path, lines = files.select("path", "bad_lines").row(0)
            count = counted(self.skipped_lines, "bad line")
            cost = self.cost_of(files)
            worth = f" in {counted(files['sid'].n_unique(), 'session')} costing {cost}" if cost else ""
            found.append(f"Skipped {count}{worth}; the first is {path}:{lines[0]}")
        return [self.reword(warning) for warning in (*found, *self._price_warnings())]

    def _price_warnings(self) -> Iterator[str]:
        unpriced = pl.col("cost").is_null()
        if (by_agent := self.dataset.priced_by_agent()).height:
            yield (
                f"There is no rate for {counted(int(by_agent['turns'].sum()), 'turn')} of "
                f"{', '.join(by_agent['model'])}, so the cost that the agent recorded is used."
            )
        tiers = pl.col("service_tier").filter(unpriced).unique()
        models = self.dataset.turns.group_by("model").agg(unpriced.sum(), tiers)
        for model, turns, service_tiers in models.sort("model").rows():
            if turns:
                lines = ", ".join(f"`{line}`" for line in price_lines(model, service_tiers))
                yield (
                    f"{model} has no price for {counted(turns, 'turn')}, so costs are lower bounds. "
                    f"The settings can give it one, with the lines {lines}."
                )
            if self.dataset.settings.tier(model) is None:
                yield (
                    f"{model} has no tier, so it weighs 1 in units. "
                    f"The settings can give it one, with the lines `[tiers]`, `{tier_line(model)}`."
                )

    def _on_disk(self, files: pl.DataFrame) -> pl.DataFrame:
        """Returns the files that still exist. A session that has gone may have left its subagents' files behind."""
        of_the_gone = files.filter(among(self.dataset.frames.sessions.filter("gone")["sid"]))["path"]
        return files.filter(~among([path for path in of_the_gone if not os.path.exists(path)], "path")).sort("path")
