"""What a turn of work would have cost if an agent had restarted at a smaller window, by replaying its sessions.

An earlier restart carries a shorter window, but pays for a summary and for reading again more often.
"""

from dataclasses import dataclass
from math import ceil, floor, log10

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import stably_rounded, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.handoffs.figures import long_lived, marked_turns
from harbour_tui.analysis.replay.changes import CompactAt
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.analysis.replay.restarts import RestartCost
from harbour_tui.settings.query import MEASURES, Measure, Query

_MOST_STEPS = 12
_ROWS = pl.Schema(
    {
        **dict.fromkeys(("key", "role", "mark"), pl.String),
        **dict.fromkeys(("change_pct", "work_turns", *(f"turn_{measure}" for measure in MEASURES)), pl.Float64),
    }
)


@dataclass(frozen=True, eq=False)
class HandoffPoint:
    """Holds a turn's cost against the window at which the agent restarts. Windows are in tokens."""

    restart: RestartCost
    measure: Measure
    curve: pl.DataFrame  # by rising `threshold`: the `work_turns` between restarts, and one's cost in each measure

    @property
    def today(self) -> int:
        """Returns the largest window that it reached, at which the replay is the record."""
        return int(self.curve["threshold"][-1])

    @property
    def cheapest(self) -> int:
        """Returns the cheapest window, and of equals the one nearest today's."""
        return int(self.curve.sort(stably_rounded(pl.col(self.measure)), -pl.col("threshold"))["threshold"][0])

    @property
    def saving_pct(self) -> float:
        return 100 * (1 - self.cost_at(self.cheapest) / self.cost_at(self.today))

    def cost_at(self, threshold: int) -> float:
        return float(self.curve.filter(threshold=threshold)[self.measure][0])


def handoff_point(selection: Selection, turns: pl.DataFrame) -> HandoffPoint | None:
    """Replays whole sessions' `marked_turns`. Returns None unless one restarted, and a window outgrew a restart's."""
    measure, work = selection.query.measure, (~turns["reorienting"]).sum()
    if not (work and (turns["handoff"] | turns["compacted"]).any() and turns[measure].sum()):
        return None
    replay = Replay(selection.whole)
    startup, today = replay.main_turns.select(pl.col("startup").filter("opens").median(), pl.max("window")).row(0)
    smallest = startup + replay.restart.kept + replay.restart.reading
    # Just above the smallest window it would compact at every turn, which would dwarf the rest of the curve.
    if not (steps := _round_thresholds(smallest + (today - smallest) / 5, today)):
        return None
    stretches = turns.select("sid", "stretch").n_unique()
    recorded = replay.main_turns.select(pl.col(f"recorded_{each}").alias(each) for each in MEASURES)
    spent = recorded.select(map(total, MEASURES)).row(0, named=True)
    rows = [
        replay.savings([CompactAt(threshold)]).select(
            *(((pl.lit(spent[each], pl.Float64) - pl.sum(each)) / work).alias(each) for each in MEASURES),
            threshold=pl.lit(threshold, pl.Int64),
            work_turns=work / (stretches + pl.sum("restarts")),
        )
        for threshold in (*steps, round(today))
    ]
    return HandoffPoint(replay.restart, measure, pl.concat(rows))


def _round_thresholds(low: float, high: float) -> range:
    least = max(1, (high - low) / _MOST_STEPS)
    step: int = next(size for digit in (1, 2, 5, 10) if (size := digit * 10 ** floor(log10(least))) >= least)
    return range(ceil(low / step) * step, ceil(high - step / 5), step)


def thresholds(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the curve of the picked role that restarts most. The query's measure sets the marks and `change_pct`.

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
