"""What git knows of the sessions' repos, as plain values. The engine fills it in, and the analyses read it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import polars as pl

from harbour_tui.agents.agent import SetUp
from harbour_tui.frames.outcomes import BRANCHES, EVIDENCE, LANDINGS, evidence_as_of
from harbour_tui.frames.tables import TIME, among

ROUNDING = timedelta(seconds=1)  # git drops the fraction of a second
CHANGES = pl.Schema({"thing": pl.String(), "at": TIME, "commit": pl.String(), "subject": pl.String()})
MEMORY_FILES = pl.Schema(
    {"repo": pl.String(), "file": pl.String(), "at": TIME, "commit": pl.String(), "size": pl.Int64()}
)
PULLS = pl.Schema({"repo": pl.String(), "branch": pl.String(), "number": pl.Int64(), "merged": TIME})
# The commits of every branch. Those of a branch that has been deleted are kept as they were read.
COMMITS = pl.Schema(
    {
        "repo": pl.String(),
        "commit": pl.String(),
        "parents": pl.List(pl.String()),
        "at": TIME,  # committer time
        "authored": TIME,
        "subject": pl.String(),
        "reverts": pl.String(),  # the commit that its message says it reverts
        "added": pl.Int64(),  # this and the next count distinct hashed lines; a merge has none
        "removed": pl.Int64(),
        "is_whole": pl.Boolean(),  # false where the clone lacks part of its diff
        "landed_at": TIME,  # when this very commit reached the main branch
        "landed_by": pl.String(),  # the main branch's commit that brought it: a merge, or itself
    }
)
# Where each branch stands, or stood when last seen. `ref` is whole, like `refs/remotes/origin/x` or `refs/pull/7/head`.
REFS = pl.Schema({"repo": pl.String(), "ref": pl.String(), "commit": pl.String(), "is_deleted": pl.Boolean()})
LINKS = pl.Schema(
    {
        "session": pl.String(),
        "repo": pl.String(),
        "commit": pl.String(),
        "at": TIME,
        "basis": pl.String(),  # id, lines or half
        "lines": pl.Int64(),  # of the commit's that the session wrote
        "landed": pl.Boolean(),  # the commit, or a copy or squash of it, is on the main branch
        "landed_at": TIME,
        "copy_of": pl.String(),  # the earlier commit that it is a rebase, cherry-pick or squash of
    }
)
SUBJECTS = pl.Schema({"commit": pl.String(), "subject": pl.String()})
COMMIT_LINES = pl.Schema({"commit": pl.String(), "thing": pl.String(), "line": pl.Int64(), "added": pl.Boolean()})
LINKED_LINES = pl.Schema({"session": pl.String(), **COMMIT_LINES})


@dataclass(frozen=True, eq=False)
class RepoCommits:
    """Holds all that was read of one repo, and linked. Its hashes are large, so it is not kept for long."""

    commits: pl.DataFrame = field(default_factory=COMMITS.to_frame)
    refs: pl.DataFrame = field(default_factory=REFS.to_frame)
    lines: pl.DataFrame = field(default_factory=COMMIT_LINES.to_frame)
    links: pl.DataFrame = field(default_factory=LINKS.to_frame)
    linked_lines: pl.DataFrame = field(default_factory=LINKED_LINES.to_frame)  # those that make up each link
    landings: pl.DataFrame = field(default_factory=LANDINGS.to_frame)
    branches: pl.DataFrame = field(default_factory=BRANCHES.to_frame)

    def without(self, sessions: Collection[str]) -> "RepoCommits":
        others = ~among(sessions, "session") | pl.col("session").is_null()  # a whole commit's landing has no session
        kept = {name: getattr(self, name).filter(others) for name in ("links", "linked_lines", "landings")}
        return replace(self, **kept)

    def without_hashes(self) -> "RepoCommits":
        return replace(self, lines=COMMIT_LINES.to_frame(), linked_lines=LINKED_LINES.to_frame())

    def as_history(self) -> "RepoHistory":
        return RepoHistory(
            commits=self.commits, refs=self.refs, links=self.links, landings=self.landings, branches=self.branches
        )


@dataclass(frozen=True, eq=False)
class RepoHistory:
    """Holds what git knows of the checked-out repos: their commits, changed files, links and instructions."""

    checkouts: Mapping[str, Path] = field(default_factory=dict)
    changes: pl.DataFrame = field(default_factory=CHANGES.to_frame)
    landed: pl.DataFrame = field(default_factory=CHANGES.to_frame)  # dated by when each reached the main branch
    pulls: pl.DataFrame = field(default_factory=PULLS.to_frame)  # from merge commits
    memory_files: pl.DataFrame = field(default_factory=MEMORY_FILES.to_frame)  # each version's size
    known_since: Mapping[str, datetime] = field(default_factory=dict)  # by repo: where a shallow clone begins
    instructions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # for agents, by repo and path
    sizes: Mapping[str, int] = field(default_factory=dict)  # of the files in `landed`, as they stand
    set_ups: Mapping[str, SetUp] = field(default_factory=dict)  # this user's, by agent
    # These three are empty unless links were asked for.
    commits: pl.DataFrame = field(default_factory=COMMITS.to_frame)
    refs: pl.DataFrame = field(default_factory=REFS.to_frame)
    links: pl.DataFrame = field(default_factory=LINKS.to_frame)
    # These are worked out from them, as of the loader's clock.
    landings: pl.DataFrame = field(default_factory=LANDINGS.to_frame)
    branches: pl.DataFrame = field(default_factory=BRANCHES.to_frame)
    withheld: frozenset[str] = frozenset()  # the sessions that get no links, being excluded or forgotten
    outcomes: pl.DataFrame = field(default_factory=EVIDENCE.to_frame)  # from exports
    subjects: pl.DataFrame = field(default_factory=SUBJECTS.to_frame)  # of the commits in exports' links
    # These two are by a session's `checkout` folder, where that still exists on this machine.
    repos: Mapping[str, str] = field(default_factory=dict)
    subfolders: Mapping[str, str] = field(default_factory=dict)  # from the repo's top, like `web/`
    is_pending: bool = False  # a dashboard has yet to read the links for the first time
    known_at: datetime | None = None  # the frozen clock that it was cut at

    @property
    def has_outcomes(self) -> bool:
        """Returns whether a checkout or an export has told of any work, and git has been read."""
        return not self.is_pending and bool(self.commits.height or self.outcomes.height)

    @staticmethod
    def of_all(parts: Sequence["RepoHistory"]) -> "RepoHistory":
        """Returns one history with the rows and entries of them all."""
        joined: dict[str, Any] = {}
        for name in (each.name for each in fields(RepoHistory)):
            values = [getattr(part, name) for part in parts or [RepoHistory()]]
            if name == "known_at":
                joined[name] = max(filter(None, values), default=None)
            else:
                joined[name] = pl.concat(values) if isinstance(values[0], pl.DataFrame) else reduce(or_, values)
        return RepoHistory(**joined)

    def with_subjects(self, links: pl.DataFrame) -> pl.DataFrame:
        """Adds each one's `subject`, from a checkout or else from an export."""
        subjects = pl.concat([self.commits.select(SUBJECTS.names()), self.subjects]).unique("commit", keep="first")
        return links.join(subjects, on="commit", how="left", maintain_order="left")

    def has_same_links(self, other: "RepoHistory") -> bool:
        names = ("commits", "refs", "links", "landings")
        return self.withheld == other.withheld and all(getattr(self, n).equals(getattr(other, n)) for n in names)

    def as_of(self, now: datetime) -> "RepoHistory":
        """Returns what git would have known then."""
        dated = {
            name: getattr(self, name).filter(pl.col("at") <= now) for name in ("changes", "landed", "memory_files")
        }
        has_landed = (pl.col("landed_at") <= now).fill_null(False)
        commits, links = (frame.filter(pl.col("at") <= now) for frame in (self.commits, self.links))
        return replace(
            self,
            pulls=self.pulls.filter(pl.col("merged") <= now),
            commits=commits.with_columns(pl.when(has_landed).then(pl.col("landed_at", "landed_by"))),
            refs=self._refs_as_of(now),
            known_at=now,
            outcomes=evidence_as_of(self.outcomes, now),
            links=links.with_columns(pl.when(has_landed).then("landed_at"), landed=has_landed),
            **dated,
        )

    def _refs_as_of(self, now: datetime) -> pl.DataFrame:
        """Moves each branch back past its later commits."""
        later = dict(self.commits.filter(pl.col("at") > now).select("commit", pl.col("parents").list.first()).rows())
        tips = []
        for tip in self.refs["commit"]:
            while tip in later:
                tip = later[tip]
            tips.append(tip)
        return self.refs.with_columns(commit=pl.Series(tips, dtype=pl.String)).drop_nulls("commit")

    def has_commits_since(self, repo: str, since: datetime) -> bool:
        """Returns whether it has all of the repo's commits after that moment."""
        return repo in self.checkouts and since >= self.known_since.get(repo, since)

    def may_miss_commits(self) -> pl.Expr:
        """Returns a filter for the classified reads where an unseen commit may have come since the earlier read."""
        too_early = ((pl.col("repo") == repo) & (pl.col("earlier_at") < at) for repo, at in self.known_since.items())
        return pl.any_horizontal(~among(list(self.checkouts), "repo"), *too_early)
