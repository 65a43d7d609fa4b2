"""What came of a session, and the commits that its edits went into."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.spend.sessions import main_outcomes
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.columns import Column, figure, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, plain, spread, width_of
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.drawing.outcomes import piece_end, pull_request

_SHORT_ID = 8


class CameOf(NamedTuple):
    piece: Row  # the piece of work that had the outcome of most of its cost
    commits: pl.DataFrame  # oldest first, without their rebased or squashed copies


def came_of(dataset: Dataset, session: pl.DataFrame, query: Query) -> CameOf | None:
    history = dataset.history
    if not history.has_outcomes:
        return None
    beats = dataset.outcomes.beats.join(main_outcomes(Selection(dataset, query, session)), on=["sid", "outcome"])
    if beats.is_empty():
        return None
    piece = dataset.pieces.filter(piece=beats["piece"][beats["beat"].arg_max() or 0]).row(0, named=True)
    links = history.links.filter(session=session["session"][0])
    commits = (
        links.filter(~pl.col("copy_of").is_in(links["commit"].implode()).fill_null(False))
        .join(history.commits.select("repo", "commit", "subject"), on=["repo", "commit"], how="left")
        .sort("at", "commit")
    )
    return CameOf(piece, commits)


def outcome_lines(came: CameOf, query: Query, listed: int, width: int, height: int) -> list[Line]:
    """Returns one line, and under it the last few commits if some are to be `listed`."""
    piece, commits = came
    others = piece["sessions"] - 1
    parts = [
        plain("Outcome: ", "muted") + piece_end(piece, query),
        pull_request(piece),
        plain(f"its edits are in {counted(commits.height, 'commit')}") if commits.height else [],
        plain(f"with {counted(others, 'other session')} on {piece['piece']}", "muted") if others else [],
    ]
    hint = plain("  C lists them", "muted") if commits.height > listed else []
    head = spread(as_many_as_fit(list(filter(None, parts)), width - width_of(hint)), hint, width)
    return [head, *commit_lines(commits.tail(listed), query, width, height)[1:]]


def commit_lines(commits: pl.DataFrame, query: Query, width: int, height: int) -> list[Line]:
    def landed(row: Row, cells: int) -> Line:
        return plain("landed", "landed") if row["landed"] else plain("not landed", "muted")

    times = [moment(at, query) for at in commits["at"]]
    columns = [
        Column("commit", lambda row, _: plain(row["commit"][:_SHORT_ID], "muted"), _SHORT_ID),
        Column("made", lambda row, _: moment(row["at"], query), longest(times, 4), spare=1),
        figure("its lines", "lines", lambda row: counted(row["lines"], "line") if row["lines"] else "", 11, spare=2),
        Column("", landed, 10),
        Column("subject", lambda row, _: row["subject"] or "", 12, 200),
    ]
    layout = lay_out(columns, width)
    return [layout.headings(), *map(layout.row, commits.to_dicts())]
