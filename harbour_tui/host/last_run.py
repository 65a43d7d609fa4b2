"""What the process that the hook starts leaves in the store: its lock, and what went wrong."""

from contextlib import suppress
from pathlib import Path

from harbour_tui.settings.model import Settings

LOCK = "hook-lock"
_FILE = "hook-problem.txt"


def note_problem(store: Path, problem: str | None) -> None:
    if problem:
        (store / _FILE).touch(0o600)
        (store / _FILE).write_text(problem, encoding="utf-8", errors="replace")
    else:
        (store / _FILE).unlink(missing_ok=True)


def stopped_export(store: Path | None, settings: Settings) -> str | None:
    """Returns what to tell someone in a team whose sessions are not reaching it."""
    if not (store and settings.team.folder):
        return None
    from harbour_tui.host.setup import what_is_gone  # which the status line can start without

    problem = what_is_gone() or last_problem(store)
    return problem and f"Your export to the team has stopped. {problem}"


def last_problem(store: Path) -> str | None:
    with suppress(OSError):
        return (store / _FILE).read_text(encoding="utf-8", errors="replace")
    return None
