"""The hand-off point as rows: one agent's modelled cost of a turn of work, at each window it could restart at."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.handoffs.figures import long_lived, marked_turns
from harbour_tui.analysis.handoffs.handoff_point import HandoffPoint, handoff_point
from harbour_tui.settings.query import MEASURES, Query

_ROWS = pl.Schema(
    {
        **dict.fromkeys(("key", "role", "mark"), pl.String),
        **dict.fromkeys(("change_pct", "work_turns", *(f"turn_{measure}" for measure in MEASURES)), pl.Float64),
    }
)


def thresholds(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the rows of the picked role that restarts most. The query's measure sets the marks and `change_pct`.

    It takes all of that role's sessions, as `whatif` and `fresh-start` would, and not only those that restarted.
    """
    selection = Selection.of(dataset, query)
    restarting = long_lived(dataset, selection.sessions)
    restarts = (
        marked_turns(dataset, restarting)
        .join(restarting.select("sid", "role"), on="sid")
        .group_by("role")
        .agg(restarts=(pl.col("handoff") | pl.col("compacted")).sum())
    )
    for role in restarts.sort("restarts", "role", descending=[True, False])["role"]:
        own = selection.only(selection.sessions.filter(role=role))
        if point := handoff_point(own, marked_turns(dataset, own.sessions)):
            return _rows(role, point)
    return _ROWS.to_frame()


def _rows(role: str, point: HandoffPoint) -> pl.DataFrame:
    marks = {"today": point.today, "cheapest": point.cheapest}
    rows = [
        {
            "key": str(row["threshold"]),
            "role": role,
            "mark": ", ".join(name for name, marked in marks.items() if marked == row["threshold"]),
            "change_pct": 100 * (row[point.measure] / point.cost_at(point.today) - 1),
            "work_turns": row["work_turns"],
            **{f"turn_{measure}": row[measure] for measure in MEASURES},
        }
        for row in point.curve.iter_rows(named=True)
    ]
    return pl.DataFrame(rows, _ROWS)
