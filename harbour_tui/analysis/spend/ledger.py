"""A selection's spend in as few columns as summing it needs, so that the dashboard can regroup a month at a key."""

from functools import partial

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.core.measures import ESTIMATES
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_keys import turn_keys
from harbour_tui.analysis.core.turn_labels import commands_part
from harbour_tui.settings.query import MEASURES

_COLUMNS = ("sid", "at", *ESTIMATES, *MEASURES)
KEY_AS_TEXT = pl.col("key").cast(pl.String)


def ledger(selection: Selection, by: str, *also: str) -> pl.LazyFrame:
    """The rows of `Selection.keyed_turns`, with a column for each group that is `also` wanted.

    The keys are categories: apply `KEY_AS_TEXT` after summing.
    """
    dataset, kept = selection.dataset, selection.turn_mask
    groups = {"key": by} | {group: group for group in also}
    keys = {name: turn_keys(dataset, selection.query, group) for name, group in groups.items() if group != "command"}
    if by != "command" and selection.command is None:
        rows = dataset.turns.select(_COLUMNS).with_columns(**keys, kept=kept)
        return rows.lazy().filter("kept")
    parts = dataset.once("split by command", partial(_split, dataset))
    if selection.command is not None:
        parts = parts.filter(key=selection.command)
    labels = pl.DataFrame({**keys, "kept": kept})[parts["row"]]
    return parts.with_columns(labels).lazy().filter("kept")


def _split(dataset: Dataset) -> pl.DataFrame:
    """Each command's part of each turn, with the turn's `row`."""
    parts = commands_part(dataset.turns.with_row_index("row").lazy(), dataset.labels.commands)
    return parts.select("row", *_COLUMNS, key=value_of("command").cast(pl.Categorical)).collect()
