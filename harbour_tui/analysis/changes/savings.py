"""What a change is worth by itself, with the work held fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from math import fsum
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.changes.detection import CACHE, MEMORY_FILE, MODEL, DetectedChange
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import ReplayedChange, SetCacheLifetime, TrimStartup, UseModel
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.frames.tables import among
from harbour_tui.settings.model_aliases import family_rank
from harbour_tui.settings.query import Query

_MOST_REPLAYED = 100  # sessions, nearest the change


class ChangeSaving(NamedTuple):
    """Holds the saving for each 1,000 turns, subagents' among them. A loss is negative."""

    cost: float | None
    in_measure: float | None
    basis: str
    cost_pct: float | None  # of what the same turns cost without the change


class _ReplayJob(NamedTuple):
    detected: DetectedChange
    change: ReplayedChange
    is_undoing: bool
    sids: list[int]


def change_savings(changes: Sequence[DetectedChange], dataset: Dataset, query: Query) -> dict[str, ChangeSaving]:
    """Returns the savings by key. A team can have hundreds, so those that share no session are replayed together."""
    jobs = [_replay_job(detected, dataset) for detected in changes]
    theirs = among([sid for job in jobs for sid in job.sids])
    replay = Replay(Selection(dataset, query, dataset.sessions.filter(theirs)))
    return {key: saving for batch in _batches(jobs) for key, saving in _replayed(batch, replay)}


def _batches(jobs: Sequence[_ReplayJob]) -> list[list[_ReplayJob]]:
    """Returns groups of jobs that are of one kind and have no session in common."""
    batches: list[tuple[list[_ReplayJob], set[int]]] = []
    for job in jobs:
        for batch, taken in batches:
            if batch[0].detected.kind == job.detected.kind and taken.isdisjoint(job.sids):
                batch.append(job)
                taken.update(job.sids)
                break
        else:
            batches.append(([job], set(job.sids)))
    return [batch for batch, _ in batches]


def _replayed(batch: Sequence[_ReplayJob], replay: Replay) -> Iterator[tuple[str, ChangeSaving]]:
    costs, models = replay.selection.dataset.turns.select("cost", "model")
    measure = replay.selection.query.measure
    reached: dict[ReplayedChange, list[int]] = defaultdict(list)
    for job in batch:
        reached[job.change] += job.sids
    turns = replay.turns_reached({change: pl.Series(sids) for change, sids in reached.items()})
    saved = {name: pl.col(f"recorded_{each}") - pl.col(each) for name, each in (("cost", "cost"), ("own", measure))}
    if batch[0].detected.kind == MODEL:
        after = {sid: job.detected.after for job in batch for sid in job.sids}
        moved = turns.filter(IS_MAIN).select("sid", "row", **saved).collect()
        turns = moved.filter(pl.col("sid").replace_strict(after) == models.gather(moved["row"])).lazy()
    else:
        turns = turns.select("sid", **saved)
    sums = turns.group_by("sid").agg(pl.col("cost", "own").sum())
    counts = replay.selection.totals.lazy().select("sid", "turns", "unpriced_turns", spent="cost")
    by_sid = counts.join(sums, on="sid", how="left").fill_null(0).collect().rows_by_key("sid", unique=True)
    for detected, change, is_undoing, sids in batch:
        count, unpriced, spent, cost, own = map(fsum, zip(*(by_sid[sid] for sid in sids), strict=True))
        had_no_price = detected.kind == MODEL and not costs.filter(models == detected.before).count()
        priced = 0 if had_no_price else count - unpriced
        sign = -1 if is_undoing else 1
        in_dollars = _per_thousand(sign * cost, priced)
        in_measure = in_dollars if measure == "cost" else _per_thousand(sign * own, count)
        before = spent - cost if is_undoing else spent
        share = 100 * sign * cost / before if before else None
        yield detected.key, ChangeSaving(in_dollars, in_measure, change.basis, share)


def _per_thousand(saved: float, turns: float) -> float | None:
    return round(1000 * saved / turns, 9) + 0.0 if turns else None


def _replay_job(detected: DetectedChange, dataset: Dataset) -> _ReplayJob:
    """Returns a job that undoes the change in later sessions or, if something shrank, makes it in earlier ones."""
    later = detected.new["sid"].head(_MOST_REPLAYED).to_list()
    if detected.kind == MODEL:
        return _ReplayJob(detected, UseModel(str(detected.before)), True, later)
    if detected.kind == CACHE:
        return _ReplayJob(detected, SetCacheLifetime(int(detected.before)), True, later)
    growth = int(detected.after) - int(detected.before)
    per_token = dataset.usual_bytes_per_token(detected.new) if detected.kind == MEMORY_FILE else 1
    sids = later if growth > 0 else detected.old["sid"].tail(_MOST_REPLAYED).to_list()
    return _ReplayJob(detected, TrimStartup(round(abs(growth) / per_token)), growth > 0, sids)


def small_subagent_saving(selection: Selection, kind: str, since: datetime) -> float | None:
    """Returns the dollars saved in each 1,000 turns since, if this kind has mostly moved to a smaller model."""
    replay, is_later = Replay(selection), pl.col("at") >= since
    turns = replay.subagent_turns.filter(subagent_type=kind)
    sizes = {model: size for model in turns["model"].unique() if (size := family_rank(model)) is not None}
    usual = max((sizes.get(model, 0) for model in turns.filter(~is_later)["model"].mode()), default=0)
    is_small = among([model for model, size in sizes.items() if size < max(usual, 1)], "model")
    earlier, moved = turns.filter(~is_later, ~is_small), turns.filter(is_later, is_small)
    if earlier.is_empty() or moved.height <= turns.filter(is_later, ~is_small).height:
        return None
    undoing = UseModel(earlier.sort("at")["model"][-1], subagents=True, subagent_type=kind)
    undone = replay.turns([undoing]).join(moved, on="row", how="semi")
    saved: float = undone.select((pl.col("cost") - pl.col("recorded_cost")).sum()).item()
    count: int = selection.turns.filter(is_later).select(pl.count("cost")).collect().item()
    return 1000 * saved / count if count else None
