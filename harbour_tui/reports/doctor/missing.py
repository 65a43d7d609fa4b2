"""The doctor's account of the requests that no transcript holds."""

from collections.abc import Iterator

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.frames.pricing import priced_notes
from harbour_tui.text.numbers import counted, dollars

_CAUSES = {"subagent": "subagent run", "compaction": "compaction"}


def missing_sentences(dataset: Dataset) -> Iterator[str]:
    """Yields a sentence for each cause of requests that are known to be missing."""
    notes = priced_notes(dataset.turns, dataset.settings)
    causes = notes.group_by("cause").agg(pl.len(), pl.sum("cost"), unpriced=pl.col("cost").null_count())
    for cause, count, cost, unpriced in causes.sort("cost", "cause", descending=True).rows():
        worth = "has no price" if unpriced == count else f"is about {dollars(cost, bool(unpriced))}"
        if cause in _CAUSES:
            yield f"{counted(count, _CAUSES[cause])} left no lines. What was not recorded {worth}."
        else:
            yield f"The agent's own totals hold requests that left no lines. What was not recorded {worth}."
    if unsized := _unsized_subagents(dataset):
        yield f"{counted(unsized, 'subagent')} left neither lines nor a size, so no figure includes that."


def _unsized_subagents(dataset: Dataset) -> int:
    notes = dataset.turns["missing"].explode().struct.unnest().filter(cause="subagent")
    known = {key.rpartition(":")[0] for key in notes["key"]}
    known.update(part for thread in dataset.turns["thread"].unique() for part in thread.split("/"))
    launched = dataset.calls.filter(pl.col("agent").is_not_null(), tool_kind="subagent", status="ok")
    return len(set(launched["agent"]) - known)
