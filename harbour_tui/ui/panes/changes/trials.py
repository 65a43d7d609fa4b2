"""The trials, as rows at the head of the list of changes and in words."""

import polars as pl

from harbour_tui.analysis.trials.listing import RUNNING, trials
from harbour_tui.analysis.trials.planning import how_it_runs
from harbour_tui.host.trial import SPEND, Trial
from harbour_tui.text.numbers import UNKNOWN, pct
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.lines import Line, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.view import View

PREFIX = "trial:"  # of a trial's key in the list
_WIDEST_BAR, _WIDEST_PROSE = 60, 120
_INKS = {"lower": "down bold", "higher": "up bold"}


def standings(view: View) -> pl.DataFrame | None:
    """Returns None if there is no trial, or while gaps in the history would give a wrong verdict."""
    if view.snapshot.progress or not view.dataset.trials:
        return None
    hour = view.query.now.replace(minute=0, second=0, microsecond=0)  # time alone can close a trial
    return view.dataset.once("trials", lambda: trials(view.dataset, view.query), hour)


def with_trials(changes: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    sessions = (pl.col(f"units_{arm}") * pl.col(f"sessions_per_unit_{arm}") for arm in "ab")
    listed = found.select(
        "verdict",
        key=PREFIX + pl.col("key"),
        target=pl.lit("trial"),
        change=pl.format("{}: {} of {}", "key", pl.col("units_a") + pl.col("units_b"), "planned"),
        at="started",
        since=pl.sum_horizontal(sessions).round().cast(pl.Int64),
        in_range=True,
    )
    return pl.concat([listed.reverse(), changes], how="diagonal")


def trial_detail(trial: Trial, row: Row, width: int, _: int) -> list[Line]:
    """The verdict comes first, then how far the trial has come, and each arm's figures."""
    prose = min(width, _WIDEST_PROSE)
    lines = wrap(_headline(row), prose)
    if row["verdict"] == RUNNING:
        cells = min(width, _WIDEST_BAR)
        done = cells * (row["units_a"] + row["units_b"]) // row["planned"]
        lines.append([*(bar(1, 1, done, "accent") if done else []), ("·" * (cells - done), "faint")])
    lines += [[], plain(f"{'':<10}{'pieces':>8}{'landed':>8}{'sessions each':>15}{'got it':>8}", "muted")]
    for arm, name, treated in (("a", "control", None), ("b", "changed", row["treated_b"])):
        each, landed = row[f"sessions_per_unit_{arm}"], pct(row[f"landed_{arm}_pct"])
        figures = f"{row[f'units_{arm}']:>8,}{landed:>8}{UNKNOWN if each is None else f'{each:.1f}':>15}"
        lines.append(plain(f"{arm} {name:<8}{figures}{UNKNOWN if treated is None else treated:>8}"))
    if not row["stopped"]:
        lines += [[], *wrap(plain(how_it_runs(trial), "muted"), prose)]
    return lines


def _headline(row: Row) -> Line:
    units, verdict = row["units_a"] + row["units_b"], row["verdict"]
    count = f"{units:,} of {row['planned']:,} pieces of work"
    if verdict == RUNNING:
        wait = "once they have had a quiet day" if units == row["planned"] else "once they are all in"
        return [(f"{count} have begun.", "bold"), (f" The verdict comes {wait}.", "")]
    if row["low_pct"] is None:
        why = f"it was stopped at {count}" if units < row["planned"] else "an arm has under five pieces of work"
        return plain(f"Unclear: {why}.", "bold")
    figure = "spend" if row["figure"] == SPEND else "spend before a productive call"
    change = f"{row['change_pct']:+.0f}% in b (95% interval {row['low_pct']:+.0f}% to {row['high_pct']:+.0f}%)"
    return [(f"{verdict.capitalize()}:", _INKS.get(verdict, "bold")), (f" a typical piece's {figure} is {change}.", "")]
