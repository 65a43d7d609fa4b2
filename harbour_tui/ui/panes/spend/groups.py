"""The groups that spend can be split by, and which to offer next."""

from collections.abc import Iterator

import polars as pl

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.settings.query import SESSION_GROUPS

GROUPS = {
    "outcome": "whether the work landed, is open or was dropped",
    "person": "who ran the session",
    "ticket": "the issue that it worked on",
    "activity": "exploring, editing, running tests, shipping",
    "command": "each program or tool, such as a test runner",
    "model": "the model that answered",
    "effort": "how hard the model was asked to think",
    "session": "one conversation, with its subagents",
    "repo": "the repository",
    "branch": "the git branch",
    "pr": "the branch's pull request",
    "role": "a session's job in a fleet",
    "skill": "the skill or slash command in use",
    "subagent": "the main conversation, and each type of subagent",
    "agent": "the program that wrote the session",
    "source": "the machine that it came from",
    "day": "each day",
    "week": "each week, from Monday",
    "month": "each calendar month",
}
_USUAL_ORDER = ("person", "role", "repo", "ticket", "session")
_AFTER_NARROWING_BY = {
    **dict.fromkeys(("outcome", "person", "role", "repo"), ("ticket",)),
    **dict.fromkeys(("ticket", "branch", "pr"), ("session",)),
    "activity": ("command",),
    "subagent": ("model",),
    "session": ("activity", "command"),
}


def group_name(by: str) -> str:
    return "pull request" if by == "pr" else by


def next_group(selection: Selection, scope: tuple[Subject, ...]) -> str:
    """Returns the first group that tells the selection's spend apart, or else `session`."""
    preferred = _AFTER_NARROWING_BY.get(scope[-1].by, ()) if scope else ()
    return next(_distinguishing(selection, scope, (*preferred, *_USUAL_ORDER)), "session")


def breakdown_groups(selection: Selection, scope: tuple[Subject, ...]) -> list[str]:
    """Returns the group that `enter` would open, and then the others that tell the spend apart."""
    first = next_group(selection, scope)
    is_team = selection.dataset.sessions["person"].n_unique() > 1
    # What landed or was dropped is not set out by person unasked, since that would read as a ranking.
    people = ["person"] if is_team and all(step.by not in ("person", "outcome") for step in scope) else []
    others = _distinguishing(selection, scope, ("activity", "command", "model", "session"))
    return list(dict.fromkeys([first, *people, *others]))


def _distinguishing(selection: Selection, scope: tuple[Subject, ...], groups: tuple[str, ...]) -> Iterator[str]:
    for by in groups:
        if any(step.by == by for step in scope):
            continue
        rows = selection.sessions.lazy() if by in SESSION_GROUPS else selection.turns
        differs = pl.col(by).ne_missing(pl.col(by).first()).any()
        if by in ("session", "activity", "command") or rows.select(differs).collect().item():
            yield by
