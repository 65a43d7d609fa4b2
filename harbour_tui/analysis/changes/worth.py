"""What a change is worth by itself, with the work held fixed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.changes.moments import CACHE, MEMORY_FILE, MODEL, Moment
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import Cache, Change, TrimStartup, UseModel
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.frames.tables import among
from harbour_tui.settings.model_names import plain_name
from harbour_tui.settings.query import Query

_MOST_REPLAYED = 100  # sessions, nearest the change


class Worth(NamedTuple):
    """The saving for each 1,000 turns, subagents' among them. A loss is negative."""

    cost: float | None
    in_measure: float | None
    basis: str


def worths(moments: Sequence[Moment], dataset: Dataset, query: Query) -> list[Worth]:
    """Returns what each is worth. They share one replay, so that the dataset's turns are looked through only once."""
    if not moments:
        return []
    replayed = [_replayable(moment, dataset) for moment in moments]
    nearest = [
        moment.new.head(_MOST_REPLAYED) if is_undoing else moment.old.tail(_MOST_REPLAYED)
        for moment, (_, is_undoing) in zip(moments, replayed, strict=True)
    ]
    theirs = among(pl.concat([sessions["sid"] for sessions in nearest]))
    replay = Replay(Selection(dataset, query, dataset.sessions.filter(theirs)))
    return [
        _worth(moment, replay, sessions, *how) for moment, sessions, how in zip(moments, nearest, replayed, strict=True)
    ]


def _worth(moment: Moment, replay: Replay, sessions: pl.DataFrame, change: Change, is_undoing: bool) -> Worth:
    dataset, query = replay.selection.dataset, replay.selection.query
    turns = replay.turns([change], sessions).filter(IS_MAIN)
    totals = replay.selection.totals.join(sessions.select("sid"), on="sid")
    if moment.kind == MODEL:
        turns = turns.filter(dataset.turns["model"].gather(turns["row"]) == moment.after)

    def saving(measure: str) -> float | None:
        if measure == "cost" and moment.kind == MODEL and _has_no_price(dataset, str(moment.before)):
            return None
        saved = pl.col(f"recorded_{measure}") - pl.col(measure)
        whole: float = turns.select((-saved if is_undoing else saved).sum()).item()
        count = int(totals["turns"].sum()) - (int(totals["unpriced_turns"].sum()) if measure == "cost" else 0)
        return round(1000 * whole / count, 9) + 0.0 if count else None

    return Worth(saving("cost"), saving(query.measure), change.basis)


def small_subagent_worth(selection: Selection, kind: str, since: datetime) -> float | None:
    """Dollars for each 1,000 turns since. None unless this kind of subagent has mostly moved to a small model."""
    replay, is_later = Replay(selection), pl.col("at") >= since
    turns = replay.subagent_turns.filter(subagent_type=kind)
    small_models = {agent.small_model for agent in AGENTS.values()}
    is_small = among([model for model in turns["model"].unique() if plain_name(model) in small_models], "model")
    earlier, moved = turns.filter(~is_later, ~is_small), turns.filter(is_later, is_small)
    if earlier.is_empty() or moved.height <= turns.filter(is_later, ~is_small).height:
        return None
    undoing = UseModel(earlier.sort("at")["model"][-1], subagents=True, subagent_type=kind)
    undone = replay.turns([undoing]).join(moved, on="row", how="semi")
    saved: float = undone.select((pl.col("cost") - pl.col("recorded_cost")).sum()).item()
    count: int = selection.turns.filter(is_later).select(pl.count("cost")).collect().item()
    return 1000 * saved / count if count else None


def _replayable(moment: Moment, dataset: Dataset) -> tuple[Change, bool]:
    """A change to replay, and whether it undoes the moment in later sessions or makes it in earlier ones."""
    if moment.kind == MODEL:
        return UseModel(str(moment.before)), True
    if moment.kind == CACHE:
        return Cache(int(moment.before)), True
    growth = int(moment.after) - int(moment.before)
    per_token = dataset.usual_bytes_per_token(moment.new) if moment.kind == MEMORY_FILE else 1
    return TrimStartup(round(abs(growth) / per_token)), growth > 0


def _has_no_price(dataset: Dataset, model: str) -> bool:
    return not dataset.turns.lazy().filter(model=model).select(pl.col("cost").count()).collect().item()
