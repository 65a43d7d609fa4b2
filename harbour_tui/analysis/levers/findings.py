"""A finding, and what every lever needs to look for its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.priced import mostly_priced
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.owners import EVERYONE, FEWEST_SESSIONS, Owner, owners_of, users_of_agents, with_owners
from harbour_tui.analysis.replay.changes import AT_MOST, Change
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure

MEMORY_FILE = "CLAUDE.md or AGENTS.md"
LEAST_SHARE = 0.001  # of the spend; less is not worth anyone's attention
_STANDARD_ERRORS = 2.5  # by which a mean saving must clear zero, where some sessions lose


@dataclass(frozen=True, eq=False)
class Finding:
    """One thing for one target to do. With `leave`, the thing to do is nothing."""

    lever: str
    target: str
    title: str  # one line
    evidence: str
    advice: Advice
    basis: str
    savings: pl.DataFrame  # by `sid`, in each measure
    change: Change | None = None  # that replays it
    leave: bool = False
    bounds: Mapping[Measure, tuple[float, float | None]] | None = None  # low and high, if it stands for a whole lever

    @property
    def key(self) -> str:
        return f"{self.lever}:{self.target}"

    @property
    def is_likely(self) -> bool:
        """Whether it has a figure to expect, and not only a bound."""
        return not self.leave and self.basis != AT_MOST

    @property
    def kind(self) -> str:
        return "change" if self.is_likely else "leave" if self.leave else "trial"

    def saving(self, measure: Measure) -> float | None:
        return 0.0 if self.leave else summed(self.savings, measure)


def summed(savings: pl.DataFrame, measure: Measure) -> float | None:
    """None where no session has a price."""
    figures = savings[measure]
    return None if figures.len() and figures.null_count() == figures.len() else float(figures.sum())


def leave_it(
    lever: str, title: str, evidence: str, basis: str, savings: pl.DataFrame, target: str = EVERYONE
) -> Finding:
    """It keeps the sessions that would gain, which are its upper bound."""
    advice = Advice("Leave it as it is.", "There is nothing to undo.")
    return Finding(lever, target, title, evidence, advice, basis, savings.filter(pl.col("units") > 0), leave=True)


@dataclass(frozen=True, eq=False)
class Survey:
    """A selection as the levers look at it."""

    replay: Replay

    @property
    def selection(self) -> Selection:
        return self.replay.selection

    @cached_property
    def gauge(self) -> Measure:
        """What findings are judged in."""
        return "cost" if mostly_priced(self.selection.dataset, among(self.selection.sessions["sid"])) else "units"

    @cached_property
    def sessions(self) -> pl.DataFrame:
        """The sessions `with_owners`, each with its `spend`."""
        spent = self.selection.totals.select("sid", spend=self.gauge)
        return with_owners(self.selection.sessions).join(spent, on="sid", how="left", maintain_order="left")

    @cached_property
    def owners(self) -> list[Owner]:
        return owners_of(self.sessions)

    @cached_property
    def agents(self) -> list[Owner]:
        return users_of_agents(self.sessions)

    def spend(self, owner: Owner | None = None) -> float:
        return float((owner or self).sessions["spend"].sum())

    def gain(self, savings: pl.DataFrame) -> float:
        return float(savings[self.gauge].sum())

    def matters(self, savings: pl.DataFrame) -> bool:
        """Whether enough sessions gain, and by enough."""
        gaining = (savings[self.gauge] > 0).sum()
        return gaining >= FEWEST_SESSIONS and self.gain(savings) >= LEAST_SHARE * self.spend()

    def is_steady(self, savings: pl.DataFrame) -> bool:
        """Whether the gain is more than the luck of a few sessions."""
        return self.matters(savings) and self.sure_gain(savings) > 0

    def sure_gain(self, savings: pl.DataFrame) -> float:
        """The gain, less what the luck of a few sessions could have added to it."""
        gains = savings[self.gauge].drop_nulls()
        spread = gains.std()
        return self.gain(savings) - _STANDARD_ERRORS * spread * sqrt(gains.len()) if isinstance(spread, float) else 0
