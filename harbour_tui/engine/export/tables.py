"""The export's documented tables, for `export` and for `sql`."""

from collections.abc import Collection

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import in_range
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames, among
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from harbour_tui.store.exports import GIT_TABLES, TABLES
from harbour_tui.store.lists import as_texts
from harbour_tui.store.parquet import Tables, conformed


def sessions_to_export(selection: Selection) -> pl.DataFrame:
    """Returns each session that has a turn in the selection, or that started in the range and has none yet."""
    before_any_turn = (pl.col("turns") == 0) & in_range("started", selection.query)
    return selection.candidates.filter(among(selection.sessions["sid"]) | before_any_turn)


def whole_sessions(dataset: Dataset, sessions: pl.DataFrame) -> Frames:
    """Returns all the rows of these sessions, with the labels that the dataset gives them."""
    return conformed({table: getattr(dataset, table) for table in TABLES}).only(sessions["sid"].to_list())


def selected_tables(selection: Selection, names: Collection[str] = (*TABLES, *GIT_TABLES)) -> Tables:
    """Returns the selected turns with their calls and touches, so that a sum agrees with the reports."""
    dataset = selection.dataset
    selected = {
        "sessions": lambda: selection.sessions,
        "turns": lambda: selection.turns.select(dataset.turns.columns).collect(),
        "calls": lambda: selection.calls.collect(),
        "touches": lambda: selection.of_selected_calls(dataset.touches),
    }
    wanted = ("sessions", *(name for name in names if name in TABLES))
    rows = {name: selected[name]() if name in selected else getattr(dataset, name) for name in wanted}
    tables = keyed_tables(rows, dataset.machine)
    if not GIT_TABLES.keys().isdisjoint(names):
        tables |= git_tables(dataset, tables["sessions"]["session"])
    return tables


def empty_tables(settings: Settings, query: Query) -> Tables:
    return selected_tables(Selection.of(Dataset(Ledger(settings).frames, settings), query))


def git_tables(dataset: Dataset, sessions: pl.Series) -> Tables:
    """Returns these sessions' links and outcomes. Those of one that is not loaded are as its export had them."""
    history, theirs, beat = dataset.history, among(sessions, "session"), ["session", "beat"]
    outcomes = pl.concat([dataset.outcomes.evidence.select(history.outcomes.columns), history.outcomes])
    return {
        "links": history.with_subjects(history.links.filter(theirs)),
        "outcomes": outcomes.filter(theirs).unique(beat, keep="first").sort(beat),
    }


def keyed_tables(tables: Tables, source: str) -> Tables:
    """Returns the tables with the session's id in place of `sid`."""
    sessions = tables["sessions"].with_columns(pl.col("source").fill_null(source)).drop("machine", strict=False)
    sessions = sessions.sort("started", "session")
    ids = sessions.select("sid", "session")
    others = {
        name: ids.join(tables[name], on="sid", maintain_order="left_right") for name in TABLES[1:] if name in tables
    }
    return {
        name: as_texts(rows.drop("sid", "mentioned", strict=False))
        for name, rows in {"sessions": sessions, **others}.items()
    }
