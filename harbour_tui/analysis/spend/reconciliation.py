"""Reconciles our total in dollars with that of a tracker that adds up lines, and with the agent's own."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import total
from harbour_tui.frames.pricing import priced
from harbour_tui.frames.tables import HAS_REUSED_ID, RESPONSE_ID, among
from harbour_tui.settings.model import Settings
from harbour_tui.settings.model_names import is_regional, plain_name

_COUNTS = ("input", "output", "cache_read", "cache_write")
# What a simple tracker takes each column to be, and the name of the step that puts it right.
_SIMPLIFIED = {
    "long_cache": {"cache_write_1h": pl.lit(0, pl.Int64)},
    "fast": {"fast": pl.lit(False), "service_tier": pl.lit(None, pl.String)},
    "regional": {"region": pl.lit(None, pl.String), "model": pl.col("worldwide_model")},
    "web_searches": {"web_searches": pl.lit(0, pl.Int64)},
    "last_window": {"window": pl.col("input") + pl.col("cache_read") + pl.col("cache_write")},
}


class Reconciliation(NamedTuple):
    """Holds the steps between two totals: `lines` plus `repeats` is `distinct`, and that plus `steps` is `ours`."""

    lines: float  # every line added up, at the standard rates
    repeats: dict[str, float]
    distinct: float  # one line for each id
    steps: dict[str, float]
    ours: float


def reconcile(dataset: Dataset, lines: pl.DataFrame) -> Reconciliation:
    """Explains the gap between our total and that of the usage `lines` as they stand in the files."""
    lines = lines.with_columns(own_cost=pl.lit(None, pl.Float64))
    lines = lines.with_columns(cost=_cost(lines, dataset.settings, *_SIMPLIFIED)).sort("output", maintain_order=True)
    in_each_file = lines.unique(["file", "name"], keep="last", maintain_order=True)
    distinct = in_each_file.unique("name", keep="last")
    every, once_a_file, once = (_sum(rows["cost"]) for rows in (lines, in_each_file, distinct))
    repeats = {"repeats": once_a_file - every, "copies": once - once_a_file}

    simple = dataset.turns.with_columns(cost=_cost(dataset.turns, dataset.settings, *_SIMPLIFIED))
    has_price = dataset.turns["cost"].is_not_null()
    steps = _by_cause(dataset, simple, distinct) | {"unpriced": -_sum(simple.filter(~has_price)["cost"])}
    turns, before = dataset.turns.filter(has_price), _sum(simple.filter(has_price)["cost"])
    for done, name in enumerate(_SIMPLIFIED, 1):
        after = _sum(_cost(turns, dataset.settings, *list(_SIMPLIFIED)[done:]))
        steps[name], before = after - before, after
    return Reconciliation(every, repeats, once, steps, _sum(dataset.turns["cost"]))


def _by_cause(dataset: Dataset, turns: pl.DataFrame, lines: pl.DataFrame) -> dict[str, float]:
    """Returns what our turns cost over the tracker's lines, with each id under the first cause that fits."""
    sessions, side_call, basis = dataset.sessions, pl.col("side_call"), pl.col("basis")
    is_inside_a_line = side_call.is_in(["advisor", "attempt"])
    has_no_line = ~among(lines["name"], "name")
    causes = {
        "exports": has_no_line & among(sessions.filter(pl.col("source").is_not_null())["sid"]),
        "stored": has_no_line & among([*sessions.filter("gone")["sid"], *dataset.frames.files.filter("shrank")["sid"]]),
        "advisors": side_call == "advisor",
        "attempts": side_call == "attempt",
        "headless": basis == "run total",
        "subagents": basis == "progress",
        "reused_ids": HAS_REUSED_ID,
        "other_agents": among(sessions.filter(~among(lines["agent"].unique(), "agent_name"))["sid"]),
    }
    cause = pl.coalesce(pl.when(fits).then(pl.lit(name)) for name, fits in causes.items())
    name = pl.when(is_inside_a_line).then("key").otherwise(RESPONSE_ID)
    ours = turns.with_columns(name=name).select("name", "cost", cause=cause)
    theirs = lines.select("name", -pl.col("cost"), cause=pl.lit(None, pl.String))
    by_id = pl.concat([ours, theirs]).group_by("name").agg(pl.col("cost").sum(), pl.col("cause").drop_nulls().first())
    return dict(by_id.group_by(pl.col("cause").fill_null("other")).agg(pl.col("cost").sum()).rows())


def _cost(rows: pl.DataFrame, settings: Settings, *simplified: str) -> pl.Series:
    regional = {model: plain_name(model) for model in rows["model"].unique() if is_regional(model)}
    columns = {
        column: value if step in simplified else pl.col(column)
        for step, values in _SIMPLIFIED.items()
        for column, value in values.items()
    }
    rows = rows.with_columns(worldwide_model=pl.col("model").replace(regional)).with_columns(**columns)
    return priced(rows.select("at", *_COUNTS, *columns, "own_cost", unrecorded_output=0), settings).collect()["cost"]


def _sum(costs: pl.Series) -> float:
    return float(costs.sum())


def agents_own_totals(dataset: Dataset) -> tuple[int, pl.DataFrame]:
    """Returns how many sessions hold the agent's own total, and their `own` cost and our `cost` by `model`."""
    files = dataset.frames.files.filter(pl.col("own_costs").list.len() > 0, among(dataset.sessions["sid"]))
    files = files.unique("sid", keep="first")
    model = pl.col("model").map_elements(plain_name, pl.String)
    own = files.select(pl.col("own_costs").explode().struct.unnest()).group_by(model).agg(own=pl.col("cost").sum())
    ours = dataset.turns.filter(among(files["sid"])).group_by("model").agg(total("cost"))
    ours = ours.group_by(model).agg(pl.col("cost").sum())
    return files.height, own.join(ours, on="model", how="full", coalesce=True).fill_null(0).sort("model")
