"""What is being asked: which sessions, in which measure, grouped how."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

Measure = Literal["units", "tokens", "cost"]
MEASURES: tuple[Measure, ...] = ("units", "tokens", "cost")
Attribution = Literal["ratio", "growth"]
ATTRIBUTIONS: tuple[Attribution, ...] = ("ratio", "growth")


@dataclass(frozen=True)
class Query:
    """`since` is included and `until` is not. Names match in any letter case, and `session` by its start."""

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
