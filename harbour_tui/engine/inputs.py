"""What the engine is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harbour_tui.agents.processes import Processes


@dataclass(frozen=True)
class HistorySpan:
    """Describes the part of the history that a question needs."""

    since: datetime | None
    until: datetime | None
    reads: bool = True  # it judges reads, which takes every earlier one on their tickets
    calls: bool = True  # it looks at calls or at what windows held, which are half of what is stored
    # The dashboard's clock. It also needs the recent sessions, the whole of their tickets, and a list of all the rest.
    now: datetime | None = None
    moments: frozenset[datetime] = frozenset()  # before `since`, whose sessions and tickets it needs too
    live: bool = False  # it needs each session that has a process, as a dashboard does
    outcomes: bool = False  # it needs the whole of each piece of work, with its edits

    def covers(self, other: "HistorySpan") -> bool:
        """Returns whether it holds all of the other. Both must be a dashboard's, which have no end."""
        if self.since is None or other.since is None:
            return self.since is None
        return other.since >= self.since and all(at >= self.since for at in other.moments - self.moments)

    def joined(self, other: "HistorySpan") -> "HistorySpan":
        since = min(self.since, other.since) if self.since and other.since else None
        return replace(self, since=since, moments=self.moments | other.moments)


ALL_HISTORY = HistorySpan(None, None)
UNDATED = datetime(2000, 1, 1, tzinfo=UTC)  # stands for a file's date in an isolated load with no clock


@dataclass(frozen=True)
class Inputs:
    roots: tuple[Path, ...]
    named: bool = True  # by the user, so that a missing one is a mistake
    checkouts: Mapping[str, Path] = field(default_factory=dict)
    demo: bool = False
    # By repo: a file of commits to read in place of git, and how much later to date them.
    recorded: Mapping[str, tuple[Path, timedelta]] = field(default_factory=dict)
    store: Path | None = None  # its folder; None to do without
    now: datetime | None = None  # a frozen clock, which hides all that came later
    processes: Processes | None = None  # if given, no process file is read
    isolated: bool = False  # no checkout is looked for, and neither the machine's name nor a file's date is used
