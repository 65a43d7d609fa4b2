"""What changed for each person or role in a repo, and when, over all that is loaded."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.changes.level_steps import (
    LevelStep,
    keeps_returning,
    sizes_around,
    steps_in_names,
    steps_in_sizes,
)
from harbour_tui.analysis.context.carried import base_windows
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.installs import StaleInstall, stale_installs
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.owners import by_owner, owners_of, with_owners
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS
from harbour_tui.settings.query import Query

STARTUP, MODEL, CACHE, MEMORY_FILE = "startup", "model", "cache", "memory-file"
_LEAST_SHARE, _LEAST_BYTES = 0.1, 200  # of a memory file


@dataclass(frozen=True, eq=False)
class DetectedChange:
    """Describes one lasting change. Its sessions are oldest first, each with its `level`."""

    kind: str
    target: str
    before: int | str  # tokens, a model, seconds or bytes
    after: int | str
    sessions: pl.DataFrame  # the target's, from the change before to the change after
    old: pl.DataFrame  # those before it that are at the old level
    new: pl.DataFrame
    commit: str | None = None
    alternates: bool = False  # its levels are two set-ups that are used by turns, so nothing changed
    stale: StaleInstall | None = None  # the older install, if that is what sets them apart

    @property
    def at(self) -> datetime:
        started: datetime = self.new["started"][0]
        return started

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.target}:{self.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

    @property
    def versions(self) -> tuple[str, str] | tuple[None, None]:
        """Returns the agent's versions before and after, if another came with the change."""
        old, new = self.old["version"][-1], self.new["version"][0]
        return (old, new) if old and new and old != new and self.kind != MEMORY_FILE else (None, None)


def detected_changes(dataset: Dataset, query: Query) -> list[DetectedChange]:
    """Returns every lasting change, latest first. The range and filters play no part, so it is the same everywhere."""
    return dataset.once("detected changes", lambda: _detect(Selection.of(dataset, Query(query.now, query.zone))))


def _detect(everything: Selection) -> list[DetectedChange]:
    sessions = with_owners(everything.sessions)
    found = list(_memory_files(everything.dataset, sessions))
    owners = owners_of(sessions, by_repo=True)
    for kind, levels in _levels(everything).items():
        known = sessions.join(levels, on="sid", maintain_order="left")
        found += [
            detected for owner, its in by_owner(owners, known).items() for detected in _steps(kind, owner.name, its)
        ]
    return sorted(found, key=lambda detected: (-detected.at.timestamp(), detected.key))


def _levels(selection: Selection) -> dict[str, pl.DataFrame]:
    """Returns each `sid`'s `level` of each kind: its start-up, and the model and cache lifetime of most main turns."""
    main = selection.turns.filter(IS_MAIN, pl.col("window") > 0).select("sid", "model", "cache_seconds").collect()
    bases = base_windows(selection.dataset, selection.sessions).filter(pl.col("base") >= 1)
    return {
        STARTUP: bases.select("sid", level="base").collect(),
        MODEL: _most_common(main.lazy().select("sid", level="model")),
        CACHE: _most_common(main.lazy().select("sid", level="cache_seconds").drop_nulls()),
    }


def _most_common(turns: pl.LazyFrame) -> pl.DataFrame:
    """Returns each session's most common level, or the greater of a tie. Runs are far quicker to count than turns."""
    starts_run = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    runs = turns.with_columns(starts=starts_run, end=pl.len()).with_row_index("row").filter("starts")
    length = pl.col("row").shift(-1).fill_null(pl.col("end")) - pl.col("row")
    counts = runs.with_columns(turns=length).group_by("sid", "level").agg(pl.sum("turns"))
    return counts.sort("turns", "level").unique("sid", keep="last").drop("turns").collect()


def _steps(kind: str, target: str, sessions: pl.DataFrame) -> Iterator[DetectedChange]:
    levels = sessions["level"].to_list()

    def around(step: LevelStep) -> tuple[int | str, int | str]:
        if kind != STARTUP:
            return levels[step.old[-1]], levels[step.new[0]]
        before, after = sizes_around(step, levels)
        return round(before), round(after)

    for step in steps_in_sizes(levels) if kind == STARTUP else steps_in_names(levels):
        span = sessions.slice(step.span.start, len(step.span))
        old, new = sessions[step.old], sessions[step.new]
        stale = _stale_behind(sessions.head(step.span.stop), old, new)
        alternates = stale is not None or (kind == STARTUP and keeps_returning(step, levels))
        yield DetectedChange(kind, target, *around(step), span, old, new, alternates=alternates, stale=stale)


def _stale_behind(sessions: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> StaleInstall | None:
    """Returns the stale install that ran most sessions at the new level, and few of the last ones at the old."""
    later, earlier = new["version"].to_list(), old["version"].to_list()[-FEWEST_OBSERVATIONS:]
    for stale in stale_installs(sessions["version"].to_list()):
        if 2 * later.count(stale.version) > len(later) and 2 * earlier.count(stale.version) < len(earlier):
            return stale
    return None


def _memory_files(dataset: Dataset, sessions: pl.DataFrame) -> Iterator[DetectedChange]:
    for (repo, file), versions in dataset.history.memory_files.partition_by("repo", "file", as_dict=True).items():
        readers = [name for name, agent in AGENTS.items() if file in agent.memory_files]
        versions = versions.sort("at", maintain_order=True)
        theirs = (
            sessions.filter(pl.col("start_repo") == repo, pl.col("agent_name").is_in(readers))
            .join_asof(versions.select(started="at", level="size"), on="started")
            .with_columns(pl.col("level").fill_null(None if repo in dataset.history.known_since else 0))
            .drop_nulls("level")
        )
        # Only what sessions saw counts: a commit that was undone before the next one started changed nothing.
        seen = theirs.select("started", after="level", before=pl.col("level").shift()).with_row_index("cut")
        commits = (
            versions.with_columns(after="size", before=pl.col("size").shift(fill_value=0))
            .filter(_is_large())
            .select("at", "commit")
            .join_asof(seen, left_on="at", right_on="started", strategy="forward")
            .filter(_is_large())
            .unique("cut", keep="last", maintain_order=True)
        )
        edges = [0, *commits["cut"], theirs.height]
        for number, (before, after, commit) in enumerate(commits.select("before", "after", "commit").rows()):
            start, cut, end = edges[number : number + 3]
            parts = theirs[start:end], theirs[start:cut], theirs[cut:end]
            yield DetectedChange(MEMORY_FILE, f"{repo}:{file}", before, after, *parts, commit)


def _is_large() -> pl.Expr:
    return (pl.col("after") - pl.col("before")).abs() >= (_LEAST_SHARE * pl.col("before")).clip(_LEAST_BYTES)
