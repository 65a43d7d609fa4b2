"""How large a trial must be, and how long it will take, going by the user's own history."""

from datetime import timedelta
from shlex import quote
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.trials.effect import cautious_variance, detectable_pct, log_spends, units_needed
from harbour_tui.analysis.trials.units import FOLLOWED_FOR, unit_turns
from harbour_tui.host.setup import COMMAND
from harbour_tui.host.trial import FEWEST_UNITS, MOST_UNITS, POINTERS, Trial
from harbour_tui.text.numbers import counted

USUAL_SAVING_PCT = 20
_HISTORY = timedelta(days=90)
_PUBLISHED_VARIANCE = 2.0  # of the logarithm of a piece's cost, in the sessions that entireio/cli published
_DAY, _MONTH, _LONG_WAIT, _YEAR = timedelta(days=1), 30, 90, 365


class TrialForecast(NamedTuple):
    """Holds what past work says of the work to come."""

    spread: float  # the variance of the logarithm of a unit's figure
    units_a_day: float | None  # None with too little history

    @staticmethod
    def of(dataset: Dataset, trial: Trial, sessions: pl.DataFrame) -> "TrialForecast":
        """Goes by these sessions' last 90 days of work before the trial's start."""
        at, began = pl.col("at"), pl.col("began")
        turns = unit_turns(dataset, trial).join(sessions.select("sid"), on="sid").filter(at < trial.started)
        turns = turns.filter(began >= began.max() - _HISTORY, at < began + FOLLOWED_FOR)
        measure = "units" if turns["cost"].has_nulls() else "cost"
        past = log_spends(turns.filter("counts").group_by("unit").agg(pl.sum(measure))[measure])
        if len(past) < FEWEST_UNITS:
            return TrialForecast(_PUBLISHED_VARIANCE, None)
        span: timedelta = turns.select(at.max() - began.min()).item()
        return TrialForecast(cautious_variance(past), len(past) / max(1, span / _DAY))

    def size_for(self, saving_pct: float = USUAL_SAVING_PCT) -> int:
        return min(MOST_UNITS, units_needed(self.spread, saving_pct))

    def sentences(self, planned: int) -> list[str]:
        """Says when a trial of this size gives its verdict, and what it can show."""
        days, saving = planned / (self.units_a_day or 5) + 1, self._saving(planned)
        takes = f"A verdict would take {_duration(days)}: it needs {planned:,} pieces of work (tickets or branches)"
        shows = f"The full trial will probably show {saving} or more, and may miss a smaller one."
        if not self.units_a_day:
            guess = f"You have under {FEWEST_UNITS} past pieces to go by, so that goes by one published team's work."
            return [f"{takes}, at five a day.", guess, shows]
        in_a_month = round(_MONTH * self.units_a_day)
        takes += f", at your pace of {in_a_month:,} a month."
        if days < _LONG_WAIT:
            return [takes, shows]
        if in_a_month < FEWEST_UNITS:
            return [takes, "That is too little work to measure any change soon.", shows]
        return [takes, shows, f"One that took a month could only show {self._saving(in_a_month)} or more."]

    def _saving(self, units: int) -> str:
        return f"a saving of {max(1, detectable_pct(self.spread, units)):.0f}%"


def _duration(days: float) -> str:
    length, unit = (1, "day") if days < 21 else (7, "week") if days < 90 else (_MONTH, "month")
    return f"about {days / _YEAR:,.1f} years" if days >= _YEAR else f"about {counted(round(days / length), unit)}"


def how_it_runs(name: str, gives: str | None) -> str:
    """Says what the user must do for half of the work to get the change."""
    if gives:
        given = "a list of the files that earlier sessions used" if gives == POINTERS else "your text"
        return f"Run `{COMMAND} --apply` once, if you have not. Half of your new work then starts with {given}."
    command = f"harbour-tui trial arm {'-- ' if name.startswith('-') else ''}{quote(name)} KEY"
    return (
        f"Before each new piece of work, toss a coin with `{command}`, where KEY is its ticket or REPO@BRANCH. "
        "If the answer is b, make the change for that work. If it is a, work as usual."
    )
