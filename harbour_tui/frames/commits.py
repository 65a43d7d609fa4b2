"""What git knows of the sessions' repos, as plain values. The engine fills it in, and the analyses read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import polars as pl

from harbour_tui.frames.tables import TIME, among

CHANGES = pl.Schema({"thing": pl.String(), "at": TIME, "commit": pl.String(), "subject": pl.String()})
MEMORY_FILES = pl.Schema(
    {"repo": pl.String(), "file": pl.String(), "at": TIME, "commit": pl.String(), "size": pl.Int64()}
)
PULLS = pl.Schema({"repo": pl.String(), "branch": pl.String(), "number": pl.Int64(), "merged": TIME})


@dataclass(frozen=True, eq=False)
class History:
    """The checkouts at hand, by repo, and a row for each file in each of their commits."""

    checkouts: Mapping[str, Path] = field(default_factory=dict)
    changes: pl.DataFrame = field(default_factory=CHANGES.to_frame)
    landed: pl.DataFrame = field(default_factory=CHANGES.to_frame)  # dated by when each reached the main branch
    pulls: pl.DataFrame = field(default_factory=PULLS.to_frame)  # from merge commits
    memory_files: pl.DataFrame = field(default_factory=MEMORY_FILES.to_frame)  # each version's size
    known_since: Mapping[str, datetime] = field(default_factory=dict)  # by repo: where a shallow clone begins
    # These two are by a session's `checkout` folder, where that still exists on this machine.
    repos: Mapping[str, str] = field(default_factory=dict)
    subfolders: Mapping[str, str] = field(default_factory=dict)  # from the repo's top, like `web/`

    @staticmethod
    def of_all(parts: Sequence["History"]) -> "History":
        parts = [History(), *parts]
        return History(
            checkouts={repo: path for part in parts for repo, path in part.checkouts.items()},
            changes=pl.concat(part.changes for part in parts),
            landed=pl.concat(part.landed for part in parts),
            pulls=pl.concat(part.pulls for part in parts),
            memory_files=pl.concat(part.memory_files for part in parts),
            known_since={repo: at for part in parts for repo, at in part.known_since.items()},
        )

    def as_of(self, now: datetime) -> "History":
        """Returns what git would have known then."""
        dated = {
            name: getattr(self, name).filter(pl.col("at") <= now) for name in ("changes", "landed", "memory_files")
        }
        return replace(self, pulls=self.pulls.filter(pl.col("merged") <= now), **dated)

    def knows(self, repo: str, since: datetime) -> bool:
        """Whether it has all of the repo's commits after that moment."""
        return repo in self.checkouts and since >= self.known_since.get(repo, since)

    def unchecked(self) -> pl.Expr:
        """Over judged reads: a commit that we cannot see may have come since the earlier read."""
        too_early = ((pl.col("repo") == repo) & (pl.col("earlier_at") < at) for repo, at in self.known_since.items())
        return pl.any_horizontal(~among(list(self.checkouts), "repo"), *too_early)
