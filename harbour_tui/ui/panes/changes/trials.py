"""The trials, as rows at the head of the list of changes and in words."""

import polars as pl

from harbour_tui.analysis.trials.listing import RUNNING, trials
from harbour_tui.analysis.trials.planning import how_it_runs
from harbour_tui.host.trial import SPEND
from harbour_tui.text.numbers import UNKNOWN, pct
from harbour_tui.ui.drawing.charts import gauge
from harbour_tui.ui.drawing.lines import Line, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.view import View

TRIAL_PREFIX = "trial:"  # of a trial's key in the list
_WIDEST_BAR, _WIDEST_PROSE = 60, 120
_VERDICTS = {"lower": "cheaper", "higher": "more expensive"}


def with_trials(changes: pl.DataFrame, view: View) -> pl.DataFrame:
    """Puts the trials first, newest first, unless gaps in the history would still give a wrong verdict."""
    if view.snapshot.progress or not view.dataset.trials:
        return changes
    hour = view.query.now.replace(minute=0, second=0, microsecond=0)  # time alone can close a trial
    sessions = (pl.col(f"units_{arm}") * pl.col(f"sessions_per_unit_{arm}") for arm in "ab")
    listed = view.dataset.once("trials", lambda: trials(view.dataset, view.query), hour).with_columns(
        pl.col("verdict").replace(_VERDICTS),
        trial="key",
        key=TRIAL_PREFIX + pl.col("key"),
        target=pl.lit("trial"),
        change=pl.format("{}: {} of {}", "key", pl.col("units_a") + pl.col("units_b"), "planned"),
        at="started",
        since=pl.sum_horizontal(sessions).round().cast(pl.Int64),
        in_range=True,
    )
    return pl.concat([listed.reverse(), changes], how="diagonal")


def trial_headline(row: Row) -> list[Line]:
    """Returns the parts of the top line: the verdict or the progress, and then what bears on it."""
    units, verdict = row["units_a"] + row["units_b"], str(row["verdict"])
    count = f"{units:,} of {row['planned']:,} pieces of work"
    if verdict == RUNNING:
        wait = "after a day with no work on them" if units == row["planned"] else "when all are done"
        return [plain(f"No verdict yet: {count} have begun", "bold"), plain(f"it comes {wait}", "muted")]
    if row["low_pct"] is None:
        why = f"it was stopped at {count}" if units < row["planned"] else "one half has under five pieces of work"
        return [plain(f"Unclear: {why}", "bold")]
    figure = "for a typical piece of work" if row["figure"] == SPEND else "before a productive call"
    ink = {_VERDICTS["lower"]: "down bold", _VERDICTS["higher"]: "up bold"}.get(verdict, "bold")
    change = plain(f": {row['change_pct']:+.0f}% in spend {figure}", "bold")
    return [plain(f"{verdict.capitalize()} with the change", ink) + change]


def trial_detail(row: Row, width: int, _: int) -> list[Line]:
    """Returns how far the trial has come or how sure its verdict is, and the figures of each half."""
    prose, lines = min(width, _WIDEST_PROSE), []
    if row["verdict"] == RUNNING:
        lines += [gauge(row["units_a"] + row["units_b"], row["planned"], min(width, _WIDEST_BAR), "accent"), []]
    elif row["low_pct"] is not None:
        lines += [plain(f"The difference is {row['low_pct']:+.0f}% to {row['high_pct']:+.0f}% (95% interval)."), []]
    lines.append(plain(f"{'':<22}{'pieces of work':>16}{'landed':>8}{'sessions each':>15}", "muted"))
    for arm, name in (("a", "without the change"), ("b", "with the change")):
        each, landed = row[f"sessions_per_unit_{arm}"], pct(row[f"landed_{arm}_pct"])
        sessions = UNKNOWN if each is None else f"{each:.1f}"
        lines.append(plain(f"{arm} {name:<20}{row[f'units_{arm}']:>16,}{landed:>8}{sessions:>15}"))
    notes = [] if row["stopped"] else [how_it_runs(row["trial"], row["gives"])]
    if row["treated_b"] is not None and row["units_b"]:
        notes.append(f"The hook has reached {row['treated_b']:,} of b's {row['units_b']:,}.")
    return [*lines, [], *wrap(plain(" ".join(notes), "muted"), prose)]
