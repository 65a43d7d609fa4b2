"""Tells a worktree's repo and top folder from its path alone, by where people and their tools keep worktrees."""

import re
from typing import NamedTuple

from harbour_tui.agents.registry import AGENTS
from harbour_tui.shell.paths import HOME

OWN_FOLDERS = "|".join(re.escape(agent.own_folder) for agent in AGENTS.values())
# An agent can keep the worktrees of every repo in the home folder, each under a name of its own making.
_HOLDERS = (
    rf"(?:~|{HOME.pattern})/(?:{OWN_FOLDERS})/worktrees/[^/]+",
    *(f".*?/{agent.worktree_folder}" for agent in AGENTS.values() if agent.worktree_folder),
)
_AT_HOME = re.compile(rf"(?:{'|'.join(_HOLDERS)})/(?P<repo>[^/]+)")
# Each ends where the worktree's own name starts. The first has the worktrees within the main checkout.
_INSIDE = re.compile(rf"(?P<main>.*?/(?P<repo>[^/]+))/(?:(?:{OWN_FOLDERS})/worktrees|\.worktrees)/(?=[^/])")
_BESIDE = (
    re.compile(r".*?/(?P<repo>[^/.][^/]*)[.-]worktrees/(?=[^/])"),
    re.compile(r".*?/(?:worktrees|conductor/workspaces)/(?P<repo>[^/]+)/(?=[^/])"),
)
SOURCE_FOLDERS = frozenset(
    """src lib app apps bin cmd pkg internal packages crates services modules libs test tests spec docs scripts tools
    config public web api client server frontend backend examples""".split()
)
_BRANCH_KINDS = frozenset("feature features feat fix bugfix hotfix chore refactor release claude codex".split())
_LIKE_A_BRANCH = re.compile(r"[A-Za-z]+-\d+(?:-|$)|\w+-\w+-\w")


class Worktree(NamedTuple):
    repo: str
    top: str
    main: str | None  # the main checkout, where the layout shows it


def worktree_of(folder: str, branch: str = "", is_start: bool = False) -> Worktree | None:
    """Returns the worktree that holds a folder. One where a session started (`is_start`) is likely to be a top."""
    if "worktrees/" not in folder and "conductor/" not in folder:
        return None
    if at_home := _AT_HOME.match(folder):
        return Worktree(at_home["repo"], at_home[0], None)
    if inside := _INSIDE.match(folder):
        match, main = inside, inside["main"]
    elif beside := next(filter(None, (layout.match(folder) for layout in _BESIDE)), None):
        match, main = beside, None
    else:
        return None
    return Worktree(match["repo"], match[0] + _name(folder[match.end() :], branch, is_start), main)


def _name(below: str, branch: str, is_start: bool) -> str:
    """Returns a worktree's name, which can have a slash in it if it is named after its branch."""
    if branch and f"{below}/".startswith(f"{branch}/"):
        return branch
    first, second, *_ = *below.split("/"), ""
    is_whole = first.isdecimal() or _LIKE_A_BRANCH.match(first) or branch.endswith(first)
    if not second or second in SOURCE_FOLDERS or second.startswith("."):
        return first
    is_prefix = first in _BRANCH_KINDS or branch.startswith(f"{first}/")
    if is_prefix or (not is_whole and (_LIKE_A_BRANCH.match(second) or (is_start and "-" in second))):
        return f"{first}/{second}"
    return first
