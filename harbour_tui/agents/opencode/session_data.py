"""A session as opencode holds it, whichever way it was stored."""

import re
from dataclasses import dataclass, field

from harbour_tui.agents.lines import Entry

SAFE_ID = re.compile(r"[\w-]{1,200}")  # as part of a path


@dataclass
class SessionData:
    """Holds a session, spelled as in an export. A 1.x message has its `parts` inside it."""

    info: Entry
    messages: list[Entry] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)  # what is wrong with each row or file that was left out


def root_of(session: str, parents: dict[str, str]) -> str:
    """Returns the session that launched it, however deep. `parents` has every session that is there."""
    passed = {session}
    while (parent := parents.get(session, "")) in parents and parent not in passed:
        passed.add(session := parent)
    return session
