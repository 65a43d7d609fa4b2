"""The changes that can be replayed, as plain values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

RECORDED, REPLAYED, MODELLED, EQUAL_WORK, AT_MOST = "recorded", "replayed", "modelled", "assumes equal work", "at most"
BASES = (RECORDED, REPLAYED, MODELLED, EQUAL_WORK, AT_MOST)  # surest first
LIFETIMES = {"5m": 300, "1h": 3600}


@dataclass(frozen=True)
class Target:
    """Confines a change to some sessions. A field that is left out does not confine it."""

    person: str | None = None
    role: str | None = None
    repo: str | None = None  # that they start in
    agent: str | None = None


@dataclass(frozen=True)
class ReplayedChange:
    """Describes something done differently. `basis` says how far its figure can be trusted."""

    basis: ClassVar[str] = REPLAYED
    target: Target = field(default=Target(), kw_only=True)


@dataclass(frozen=True)
class SetCacheLifetime(ReplayedChange):
    """Main threads keep their cache for this long."""

    seconds: int


@dataclass(frozen=True)
class KeepCache(ReplayedChange):
    """These turns read from the cache what the turn before had left there, and do not write it again."""

    basis = AT_MOST
    keys: frozenset[int] = field(repr=False)  # as `MAIN_TURN` gives them


@dataclass(frozen=True)
class TrimStartup(ReplayedChange):
    """Main threads lose the last `tokens` of their first window, but none of its first `keep`."""

    tokens: int
    keep: int = 0


@dataclass(frozen=True)
class TrimMemory(ReplayedChange):
    """A memory file is never longer than `keep` bytes."""

    file: str
    keep: int


@dataclass(frozen=True)
class CompactAt(ReplayedChange):
    """A main thread compacts when its window would pass this many tokens."""

    basis = MODELLED
    tokens: int


@dataclass(frozen=True)
class CompactBeforeBreak(ReplayedChange):
    """A main thread whose window is over this many tokens compacts before a break that outlasts its cache."""

    basis = MODELLED
    tokens: int


@dataclass(frozen=True)
class UseModel(ReplayedChange):
    """The same tokens are priced at another model's rates."""

    basis = EQUAL_WORK
    model: str
    subagents: bool = False  # only theirs
    subagent_type: str | None = None


@dataclass(frozen=True)
class CapResults(ReplayedChange):
    """Main threads' results are cut to `tokens`."""

    basis = AT_MOST
    tokens: int
    over: int = 0  # only those that are larger than this
    item: str | None = None  # only this file's or command's


@dataclass(frozen=True)
class SkipTurns(ReplayedChange):
    """What these turns did is done in their neighbours, which saves their cache reads but not their output."""

    basis = AT_MOST
    keys: frozenset[int] = field(repr=False)  # as `MAIN_TURN` gives them


def weakest(bases: Iterable[str]) -> str:
    """Returns the least sure of the bases, since a total is only as sure as that."""
    return max(bases, key=BASES.index, default=RECORDED)
