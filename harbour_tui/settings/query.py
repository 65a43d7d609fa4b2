"""What is being asked: which sessions, in which measure, grouped how."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

Measure = Literal["units", "tokens", "cost"]
MEASURES: tuple[Measure, ...] = ("units", "tokens", "cost")
Attribution = Literal["ratio", "growth"]
ATTRIBUTIONS: tuple[Attribution, ...] = ("ratio", "growth")

PERIODS = ("day", "week", "month")
SESSION_GROUPS = ("person", "role", "repo", "agent", "source", "session")  # a whole session is in one of their rows
# A session can move from one of their rows to another.
WORK_GROUPS = ("ticket", "branch", "pr", "outcome", "model", "effort")
ACTION_GROUPS = ("activity", "command", "skill", "subagent")
TURN_GROUPS = (*PERIODS, *WORK_GROUPS, *ACTION_GROUPS)


@dataclass(frozen=True)
class Query:
    """Says which sessions and turns are wanted, and how. `since` is included and `until` is not.

    Each group but a period has a filter of its name, which takes a row's key.
    Names match in any letter case, and `session` by its start.
    """

    now: datetime
    zone: ZoneInfo
    measure: Measure = "units"
    by: str = "role"
    since: datetime | None = None
    until: datetime | None = None
    role: str | None = None
    ticket: str | None = None
    repo: str | None = None
    session: str | None = None
    attribution: Attribution = "ratio"  # how a window is shared out over what entered it
    person: str | None = None
    agent: str | None = None
    source: str | None = None
    branch: str | None = None
    pr: str | None = None
    outcome: str | None = None
    model: str | None = None
    effort: str | None = None
    activity: str | None = None
    command: str | None = None
    skill: str | None = None
    subagent: str | None = None
    match: str | None = None  # text in a session's title, prompts or commands

    @property
    def needs_outcomes(self) -> bool:
        """Returns whether its group or a filter depends on what git knows of the work."""
        return self.by in ("pr", "outcome") or bool(self.pr or self.outcome)
