"""Which repos a session worked in, and which of those are known to be git's."""

import os
import posixpath
from collections.abc import Collection
from fnmatch import fnmatchcase

import polars as pl

from harbour_tui.facts.rows import NO_TEXT
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.tables import Frames
from harbour_tui.git.locations import RepoLocation, is_local_folder, repo_location
from harbour_tui.privacy.folders import working_folders
from harbour_tui.shell.paths import HOME, folder

ALL_REPOS = "*"
_PAIRS = {"sid": pl.Int64, "repo": pl.String}


class SessionRepos:
    """Tells which of a session's repos are git's, since any folder that it works in is labelled as a repo."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        ours = frames.sessions.filter(pl.col("source").is_null()).select("sid")
        worked_in = working_folders(frames).join(ours, on="sid").rows()
        locations = {cwd: repo_location(cwd) for cwd in {cwd for _, cwd in worked_in} if not _is_home(cwd)}
        self._not_in_git = {cwd for cwd, location in locations.items() if not location and is_local_folder(cwd)}
        self._git_names = {location.name.lower() for location in locations.values() if location}
        self._locations: dict[int, dict[str, RepoLocation]] = {}
        for sid, cwd in worked_in:
            if location := locations.get(cwd):
                self._locations.setdefault(sid, {})[cwd] = location

    def unnamed(self, named: Collection[str]) -> pl.DataFrame:
        """Returns a row for each `sid` and each `repo` of its own that is not among the names. A session that is in
        no repo has a row with null."""
        rows: list[tuple[int, str | None]] = []
        for sid, start, checkout, labels in self._labels():
            spellings = _spellings(start, checkout, labels, self._locations.get(sid, {}))
            if start and checkout in self._not_in_git and start.lower() in self._git_names:
                spellings[start] = set()  # a plain folder that only has a repo's name
            rows += [(sid, label) for label, names in spellings.items() if not _any_named(names, named)]
            if not spellings:
                rows.append((sid, None))
        return pl.DataFrame(rows, _PAIRS, orient="row")

    def in_git(self) -> pl.DataFrame:
        """Returns a row for each `sid` and each `repo` of its own that a checkout, a branch or a fleet vouches for."""
        frames = self._frames
        first_branch = frames.turns.group_by("sid").agg(pl.col("branch").sort_by("position").first())
        sessions = frames.sessions.join(first_branch, on="sid", how="left")
        on_branch = set(sessions.filter((pl.col("branch") != "HEAD") | pl.col("remote").is_not_null())["sid"])
        # What was exported without its text has been through this already.
        trusted = set(sessions.filter((pl.col("fleet") != PLAIN) | (pl.col("title") == NO_TEXT))["sid"])
        rows = []
        for sid, start, checkout, labels in self._labels():
            locations = self._locations.get(sid, {})
            known = {posixpath.basename(folder(cwd)) for cwd in locations if cwd != checkout}
            known = labels if sid in trusted else known - {start}
            if start and _is_home(checkout):
                known = known - {start}
            elif start and (checkout in locations or (sid in on_branch and checkout not in self._not_in_git)):
                known = known | {start}
            rows += [(sid, label) for label in labels & known]
        return pl.DataFrame(rows, _PAIRS, orient="row")

    def checkouts(self) -> pl.DataFrame:
        """Returns a row for each `sid` and each `cwd` of its own that is in a checkout on this machine."""
        rows = [(sid, cwd) for sid, locations in self._locations.items() for cwd in locations]
        return pl.DataFrame(rows, {"sid": pl.Int64, "cwd": pl.String}, orient="row")

    def _labels(self) -> list[tuple[int, str | None, str, set[str]]]:
        """Returns each session's `sid`, its first repo and folder, and all the repos in its labels."""
        touched = self._frames.touches.group_by("sid").agg(pl.col("repo").drop_nulls().unique())
        sessions = self._frames.sessions.select("sid", "start_repo", "checkout").join(touched, on="sid", how="left")
        return [
            (sid, start, checkout, set(filter(None, (start, *(repos or ())))))
            for sid, start, checkout, repos in sessions.rows()
        ]


def shared_with_team(frames: Frames, named: Collection[str]) -> tuple[set[int], dict[str, int]]:
    """Returns the sessions that worked in none but the named repos, and how many each other repo holds back."""
    if ALL_REPOS in named:
        return frames.sids(), {}
    unnamed = SessionRepos(frames).unnamed(named)
    counts = unnamed.drop_nulls().group_by("repo").len().sort("len", "repo", descending=[True, False])
    return frames.sids() - set(unnamed["sid"]), dict(counts.rows())


def _spellings(
    start: str | None, checkout: str, labels: set[str], locations: dict[str, RepoLocation]
) -> dict[str, set[str]]:
    """Returns each of a session's repos, with the names in lower case that it answers to."""
    spellings = {label: {label.lower()} for label in labels}
    first = locations.get(checkout)
    for cwd, location in locations.items():
        with_owner = f"{location.owner}/{location.name}"
        by_git = {location.name.lower(), with_owner.lower()}
        is_first = first and (first.owner, first.name) == (location.owner, location.name)
        # Its label says `owner/name` where two owners have a repo of that name, and then the name alone will not do.
        if start and is_first:
            spellings[start] |= by_git - {location.name.lower()} if "/" in start else by_git
        if (label := posixpath.basename(folder(cwd))) != start and cwd != checkout and label in labels:
            spellings.pop(label, None)  # git knows better what that folder is
        if not (start and is_first):
            spellings.setdefault(with_owner if location.name in labels else location.name, by_git)
    return spellings


def _any_named(spellings: set[str], named: Collection[str]) -> bool:
    return any(fnmatchcase(spelling, name.lower()) for spelling in spellings for name in named)


def _is_home(cwd: str) -> bool:
    """Returns whether it is a home folder, whose documents are in no repo even if its dotfiles are."""
    return bool(HOME.fullmatch(folder(cwd))) or folder(cwd) == folder(os.path.expanduser("~"))
