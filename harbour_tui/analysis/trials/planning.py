"""How large a trial must be, and how long it will take, going by the user's own history."""

from datetime import timedelta
from shlex import quote
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.trials.effect import cautious_variance, detectable_pct, log_spends, units_needed
from harbour_tui.analysis.trials.units import FOLLOWED_FOR, unit_turns
from harbour_tui.host.trial import FEWEST_UNITS, MOST_UNITS, POINTERS, Trial
from harbour_tui.text.numbers import counted

USUAL_SAVING_PCT = 20
_HISTORY = timedelta(days=90)
_PUBLISHED_VARIANCE = 2.0  # of the logarithm of a piece's cost, in the sessions that entireio/cli published
_DAY, _MONTH, _YEAR = timedelta(days=1), 30, 365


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
        """Says what a trial of this size can show, and when."""
        size = f"It takes {planned:,} pieces of work (tickets or branches), and half of them get the change."
        shows = f"That is enough to show {self._saving(planned)}, four times in five"
        if not self.units_a_day:
            return [
                size,
                f"{shows}, if your work varies as much as one published team's did.",
                f"You have under {FEWEST_UNITS} past pieces to go by. At five a day it would take "
                f"{_duration(planned / 5 + 1)}.",
            ]
        days, in_a_month = planned / self.units_a_day + 1, round(_MONTH * self.units_a_day)
        sentences = [size, f"{shows}.", f"At your pace of {in_a_month:,} a month, it will take {_duration(days)}."]
        if days >= _YEAR and in_a_month < FEWEST_UNITS:
            sentences.append("That is a year or more, and a month has too few pieces to detect anything.")
        elif days >= _YEAR:
            shorter = f"A month (trial start --size {in_a_month}) could detect {self._saving(in_a_month)}."
            sentences.append(f"That is a year or more. {shorter}")
        return sentences

    def _saving(self, units: int) -> str:
        return f"a saving of {max(1, detectable_pct(self.spread, units) or 0):.0f}%"


def _duration(days: float) -> str:
    length, unit = (1, "day") if days < 21 else (7, "week") if days < 90 else (_MONTH, "month")
    return f"about {days / _YEAR:,.1f} years" if days >= _YEAR else f"about {counted(round(days / length), unit)}"


def how_it_runs(trial: Trial) -> str:
    """Says who makes the change in arm b."""
    if trial.gives:
        given = "the list of files that earlier sessions used" if trial.gives == POINTERS else "your text"
        return f"In the half with the change, harbour-tui's hook hands each new session {given}."
    command = f"harbour-tui trial arm {'-- ' if trial.name.startswith('-') else ''}{quote(trial.name)} KEY"
    return f"Before new work, run `{command}`, where KEY is its ticket or REPO@BRANCH. Make the change if it prints b."
