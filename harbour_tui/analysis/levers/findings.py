"""A finding, and what every lever needs to look for its own."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.owners import EVERYONE, FEWEST_SESSIONS, Owner, owners_of, users_of_agents, with_owners
from harbour_tui.analysis.replay.changes import AT_MOST, ReplayedChange
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount

MEMORY_FILE = "CLAUDE.md or AGENTS.md"
LEAST_SHARE = 0.001  # of the spend; less is not worth anyone's attention
_PARAGRAPH_END = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) )")
_BY_CHANCE = 0.02  # below which a run of sessions without a habit shows that it has stopped
_STANDARD_ERRORS = 2.5  # by which a mean saving must clear zero, where some sessions lose


@dataclass(frozen=True, eq=False)
class Finding:
    """A finding is one thing for one target to do. With `leave`, the thing to do is nothing."""

    lever: str
    target: str
    title: str  # one line
    evidence: str
    advice: Advice
    basis: str
    savings: pl.DataFrame  # by `sid`, in each measure
    change: ReplayedChange | None = None  # that replays it
    leave: bool = False
    bounds: Mapping[Measure, tuple[float, float | None]] | None = None  # low and high, if it stands for a whole lever
    parts: Sequence["Finding"] = ()  # one for each target, where the same idea has several
    idea: str = ""  # names those in its key, which then stays the same as targets come and go

    @property
    def parts_or_self(self) -> Sequence["Finding"]:
        """Returns the findings that are replayed and marked, so a mark outlasts a change in the other targets."""
        return self.parts or (self,)

    @property
    def changes(self) -> list[ReplayedChange]:
        return [part.change for part in self.parts_or_self if part.change]

    def is_applied(self, keys: Set[str]) -> bool:
        return all(part.key in keys for part in self.parts_or_self)

    @property
    def key(self) -> str:
        return f"{self.lever}:{self.idea or self.target}"

    @property
    def is_likely(self) -> bool:
        """Returns whether it has a figure to expect, and not only a bound."""
        return not self.leave and self.basis != AT_MOST

    @property
    def kind(self) -> str:
        if self.leave:
            return "leave"
        return "change" if self.is_likely else "trial"

    def saving(self, measure: Measure) -> float | None:
        return 0.0 if self.leave else total_saving(self.savings, measure)


def total_saving(savings: pl.DataFrame, measure: Measure) -> float | None:
    """Returns the sum of the savings, or None if no session has a price."""
    saved = savings[measure]
    return None if saved.len() and saved.null_count() == saved.len() else float(saved.sum())


def combined_savings(replay: Replay, findings: Iterable[Finding]) -> pl.DataFrame:
    """Returns what they save together, by session. They overlap, so that is seldom their figures' sum."""
    return replay.savings([change for found in findings for change in found.changes])


def combined_advice(advices: Iterable[Advice]) -> Advice:
    """Returns all the actions as one and all the ways to undo them as one, with no sentence said twice."""
    return Advice(*(" ".join(dict.fromkeys(sentences)) for sentences in zip(*advices, strict=True)))


def leave_as_is(
    lever: str, title: str, evidence: str, basis: str, savings: pl.DataFrame, target: str = EVERYONE
) -> Finding:
    """Returns a finding that advises no change. It keeps the sessions that would gain, as its upper bound."""
    advice = Advice("Leave it as it is.", "There is nothing to undo.")
    return Finding(lever, target, title, evidence, advice, basis, savings.filter(pl.col("units") > 0), leave=True)


@dataclass(frozen=True, eq=False)
class Survey:
    """Holds a selection's sessions and their owners, and judges whether a saving is worth advising."""

    replay: Replay

    @property
    def selection(self) -> Selection:
        return self.replay.selection

    @cached_property
    def ranking_measure(self) -> Measure:
        return "cost" if self.selection.dataset.mostly_priced(among(self.selection.sessions["sid"])) else "units"

    @cached_property
    def sessions(self) -> pl.DataFrame:
        """Returns the sessions `with_owners`, each with its `spend`."""
        spent = self.selection.totals.select("sid", spend=self.ranking_measure)
        return with_owners(self.selection.sessions).join(spent, on="sid", how="left", maintain_order="left")

    @cached_property
    def owners(self) -> list[Owner]:
        return [replace(owner, dataset=self.selection.dataset) for owner in owners_of(self.sessions)]

    @cached_property
    def agents(self) -> list[Owner]:
        return [replace(users, dataset=self.selection.dataset) for users in users_of_agents(self.sessions)]

    @cached_property
    def _owner_repo_and_agent(self) -> dict[int, tuple[str | None, ...]]:
        """Returns who ran each session and where, oldest first."""
        rows = self.sessions.select("sid", "owner", "start_repo", "agent_name").rows()
        return {row[0]: row[1:] for row in rows}

    def is_still_happening(self, savings: pl.DataFrame, followed: Set[int] = frozenset()) -> bool:
        """Returns whether the latest sessions still have what it would change, or lack it only by chance.

        Only the same people's sessions in the same repos count, since work elsewhere says nothing of it. So do those
        that are known to have `followed` it.
        """
        touched = {sid for sid, units in zip(savings["sid"], savings["units"], strict=True) if units} - followed
        alike = {self._owner_repo_and_agent.get(sid) for sid in touched}
        marks = "".join(
            "x" if sid in touched else "."
            for sid, its in self._owner_repo_and_agent.items()
            if its in alike or sid in followed
        )
        span, since = len(marks.strip(".")), len(marks) - len(marks.rstrip("."))
        return not span or since < FEWEST_SESSIONS or (1 - marks.count("x") / span) ** since >= _BY_CHANCE

    def is_in_memory_file(self, sids: Iterable[int], says: Callable[[str], object]) -> bool:
        """Returns whether a memory file says it already, in the repo that most of these sessions start in."""
        history = self.selection.dataset.history
        repos = Counter(self._owner_repo_and_agent[sid][1] for sid in sids if sid in self._owner_repo_and_agent)
        files = history.instructions.get(max(repos, key=repos.__getitem__, default=None) or "", {})
        texts = (text for path, text in files.items() if path.endswith(("CLAUDE.md", "AGENTS.md")) or "/rules/" in path)
        return any(says(paragraph) for text in texts for paragraph in _PARAGRAPH_END.split(text))

    def still_to_do(self, findings: Iterable[Finding]) -> list[Finding]:
        return [found for found in findings if found.leave or found.parts or self.is_still_happening(found.savings)]

    def merged(self, parts: Sequence[Finding], idea: str, title: str, evidence: str, advice: Advice) -> Finding:
        """Returns one finding for the targets of one idea. These words are used only if there are several."""
        if len(parts) == 1:
            return parts[0]
        savings = combined_savings(self.replay, parts)
        target = ", ".join(sorted(part.target for part in parts))
        return Finding(parts[0].lever, target, title, evidence, advice, parts[0].basis, savings, parts=parts, idea=idea)

    def spend(self, owner: Owner | None = None) -> float:
        return float((owner or self).sessions["spend"].sum())

    def gain(self, savings: pl.DataFrame) -> float:
        return float(savings[self.ranking_measure].sum())

    def gain_text(self, found: Finding) -> str:
        return amount(self.gain(found.savings), self.ranking_measure)

    def is_worth_listing(self, savings: pl.DataFrame) -> bool:
        """Returns whether enough sessions gain, and by enough."""
        gaining = (savings[self.ranking_measure] > 0).sum()
        return gaining >= FEWEST_SESSIONS and self.gain(savings) >= LEAST_SHARE * self.spend()

    def is_reliable_gain(self, savings: pl.DataFrame) -> bool:
        """Returns whether the gain is more than the luck of a few sessions."""
        return self.is_worth_listing(savings) and self.gain_lower_bound(savings) > 0

    def gain_lower_bound(self, savings: pl.DataFrame) -> float:
        """Returns the gain, less what the luck of a few sessions could have added to it."""
        gains = savings[self.ranking_measure].drop_nulls()
        spread = gains.std()
        return self.gain(savings) - _STANDARD_ERRORS * spread * sqrt(gains.len()) if isinstance(spread, float) else 0
