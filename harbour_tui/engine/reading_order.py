"""Which sessions a first load reads first."""

from collections.abc import Iterable
from datetime import datetime

from harbour_tui.agents.agent import SessionFiles

_MOST_URGENT = 100  # in a folder that was copied today, every file looks like today's


def reading_order(sessions: Iterable[SessionFiles], today: datetime | None = None) -> tuple[list[SessionFiles], int]:
    """Returns them newest first, and how many of the first are today's. Of those the small ones lead, so that a huge
    one holds up no other."""
    ordered = sorted(sessions, key=lambda session: -session.mtime_ns)
    urgent = sum(session.mtime_ns >= today.timestamp() * 1e9 for session in ordered[:_MOST_URGENT]) if today else 0
    return [*sorted(ordered[:urgent], key=lambda session: session.size), *ordered[urgent:]], urgent
