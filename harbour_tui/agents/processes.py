"""What an agent says of its own running process, in terms that hold for every agent."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct

ProcessStatus = Literal["busy", "idle", "waiting"]
WaitReason = Literal["permission", "question", "dialog"]  # a dialog of the agent's own, such as a menu, blocks no work


class Process(Struct, frozen=True):
    """Holds one process on this machine, and the session that it runs or ran."""

    session: str
    pid: int
    status: ProcessStatus | None = None  # None if it has not said
    waits_for: WaitReason | None = None
    since: datetime | None = None  # when it took that status
    tmux: str | None = None  # its pane, as session:@window.%pane
    is_alive: bool = True
    started: datetime | None = None  # as it says itself, which is just after the system started it
    start_ticks: str | None = None  # when Linux started it, in clock ticks since the machine booted
    path: str = ""  # of the file that tells of it


class ProcessFileProblem(StrEnum):
    DAMAGED = "damaged or unreadable"
    FOREIGN = "from another machine or container"
    UNCHECKED = "of a process that could not be checked"


Processes = Mapping[str, Process]  # by session id
