"""What changed for each person or role in a repo, and when, over all that is loaded."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.changes.steps import Step, sizes_around, steps_in_names, steps_in_sizes
from harbour_tui.analysis.context.carried import base_windows
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.owners import owners_of, with_owners
from harbour_tui.settings.query import Query

STARTUP, MODEL, CACHE, MEMORY_FILE = "startup", "model", "cache", "memory-file"
_LEAST_SHARE, _LEAST_BYTES = 0.1, 200  # of a memory file


@dataclass(frozen=True, eq=False)
class Moment:
    """One lasting change. Its sessions are oldest first, each with its `level`."""

    kind: str
    target: str
    before: int | str  # tokens, a model, seconds or bytes
    after: int | str
    sessions: pl.DataFrame  # the target's, from the change before to the change after
    old: pl.DataFrame  # those before it that are at the old level
    new: pl.DataFrame
    commit: str | None = None

    @property
    def at(self) -> datetime:
        started: datetime = self.new["started"][0]
        return started

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.target}:{self.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

    @property
    def versions(self) -> tuple[str, str] | tuple[None, None]:
        """Of the agent, where another came with the change."""
        old, new = self.old["version"][-1], self.new["version"][0]
        return (old, new) if old and new and old != new and self.kind != MEMORY_FILE else (None, None)


def moments(dataset: Dataset, query: Query) -> list[Moment]:
    """Latest first. The query's range and filters play no part, so a change is the same wherever it is listed."""
    return dataset.once("moments", lambda: _moments(Selection.of(dataset, Query(query.now, query.zone))))


def _moments(everything: Selection) -> list[Moment]:
    sessions = with_owners(everything.sessions)
    found = list(_memory_files(everything.dataset, sessions))
    for owner in owners_of(
        sessions.join(_levels(everything), on="sid", how="left", maintain_order="left"), by_repo=True
    ):
        for kind in (STARTUP, MODEL, CACHE):
            found += _steps(kind, owner.name, owner.sessions)
    return sorted(found, key=lambda moment: (-moment.at.timestamp(), moment.key))


def _levels(selection: Selection) -> pl.DataFrame:
    """By `sid`: its start-up, and the model and cache lifetime of most of its main turns."""
    main = selection.turns.filter(IS_MAIN, pl.col("window") > 0)
    usual = {MODEL: pl.col("model").mode().max(), CACHE: pl.col("cache_seconds").drop_nulls().mode().max()}
    bases = base_windows(selection.dataset, selection.sessions).filter(pl.col("base") >= 1)
    bases = bases.select("sid", pl.col("base").alias(STARTUP))
    return main.group_by("sid").agg(**usual).join(bases, on="sid", how="left").collect()


def _steps(kind: str, target: str, sessions: pl.DataFrame) -> Iterator[Moment]:
    levels = sessions[kind].drop_nulls().to_list()

    def around(step: Step) -> tuple[int | str, int | str]:
        if kind != STARTUP:
            return levels[step.old[-1]], levels[step.new[0]]
        before, after = sizes_around(step, levels)
        return round(before), round(after)

    for step in steps_in_sizes(levels) if kind == STARTUP else steps_in_names(levels):
        known = sessions.drop_nulls(kind).rename({kind: "level"})
        span = known.slice(step.span.start, len(step.span))
        yield Moment(kind, target, *around(step), span, known[step.old], known[step.new])


def _memory_files(dataset: Dataset, sessions: pl.DataFrame) -> Iterator[Moment]:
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
            yield Moment(MEMORY_FILE, f"{repo}:{file}", before, after, *parts, commit)


def _is_large() -> pl.Expr:
    return (pl.col("after") - pl.col("before")).abs() >= (_LEAST_SHARE * pl.col("before")).clip(_LEAST_BYTES)
