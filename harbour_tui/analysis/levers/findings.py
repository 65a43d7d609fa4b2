"""A finding, and what every lever needs to look for its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import polars as pl

from harbour_tui.agents.agent import Advice, Wish
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.core.priced import mostly_priced
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import AT_MOST, Change, Target
from harbour_tui.analysis.replay.engine import Replay, in_target
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure

EVERYONE = "everyone"
MEMORY_FILE = "CLAUDE.md or AGENTS.md"
FEWEST_SESSIONS = 5  # that a finding may rest on
LEAST_SHARE = 0.001  # of the spend; less is not worth anyone's attention
_STANDARD_ERRORS = 2.5  # by which a mean saving must clear zero, where some sessions lose
_PERSONAL_ROLE = "interactive"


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
class Owner:
    """Whoever can change the settings of some sessions: the person who drove them, or else their role."""

    name: str
    target: Target
    sessions: pl.DataFrame  # oldest first

    def advice(self, wish: Wish, value: str = "") -> Advice | None:
        """For the version of its latest session."""
        agent = AGENTS.get(self.target.agent or "")
        return agent.advice(wish, value, self.sessions["version"][-1]) if agent else None


def with_owners(sessions: pl.DataFrame) -> pl.DataFrame:
    is_personal = pl.col("role") == _PERSONAL_ROLE
    return sessions.with_columns(
        owner=pl.coalesce(pl.when(is_personal).then("person"), "role"),
        owner_person=pl.when(is_personal).then(value_of("person")),
    )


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

    def spend(self, target: Target | None = None) -> float:
        theirs = self.selection.sessions.filter(in_target(target or Target()))
        return float(self.selection.totals.filter(among(theirs["sid"]))[self.gauge].sum())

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
        mean, spread, count = savings.select(
            mean=pl.mean(self.gauge), spread=pl.std(self.gauge), count=pl.count(self.gauge)
        ).row(0)
        return float(count * mean - _STANDARD_ERRORS * spread * sqrt(count)) if count > 1 else 0

    def owners(self, by_repo: bool = False) -> list[Owner]:
        """Those with enough sessions, once for each agent that they use."""
        columns = {"person": "owner_person", "role": "role", "agent": "agent_name"}
        return self._split(columns | ({"repo": "start_repo"} if by_repo else {}), personal=True)

    def agents(self) -> list[Owner]:
        """Everyone who uses each agent."""
        return self._split({"agent": "agent_name"}, personal=False)

    def _split(self, columns: Mapping[str, str], personal: bool) -> list[Owner]:
        sessions = with_owners(self.selection.sessions).sort("started", "sid")
        sessions = sessions.drop_nulls("start_repo") if "repo" in columns else sessions
        owners = [
            Owner(own["owner"][0] if personal else EVERYONE, Target(**dict(zip(columns, values, strict=True))), own)
            for values, own in sessions.partition_by(*columns.values(), as_dict=True).items()
            if own.height >= FEWEST_SESSIONS
        ]
        return _told_apart(_told_apart(_told_apart(owners, "repo", "in"), "agent", "on"), "role", "as")


def _told_apart(owners: list[Owner], field: str, word: str) -> list[Owner]:
    values = Counter(name for name, _ in {(owner.name, getattr(owner.target, field)) for owner in owners})
    return [
        replace(owner, name=f"{owner.name} {word} {getattr(owner.target, field)}") if values[owner.name] > 1 else owner
        for owner in owners
    ]
