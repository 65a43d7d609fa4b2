"""Tells a thread's own lines from those that a fork or a subagent copied, or that came from another agent."""

from harbour_tui.agents.lines import Entry
from harbour_tui.text.json_values import UUID, text

_TIME_DIGITS = 13  # of a version 7 UUID
_LONGEST_COPYING = 1_000_000  # microseconds


class CopiedHistory:
    """Tells whether a line is a copy. Copies have the fork's time, so only their place and ids give them away.

    `codex migrate-rollouts` drops a copy's header, and moves a subagent's first ordinal past all that it had done. So
    the ordinal is only the latest point at which a copy can end.
    """

    def __init__(self, header: Entry, started: int) -> None:
        self._thread, self._started = text(header.get("id")), started
        first = header.get("subagent_history_start_ordinal")
        self._first_own = first if type(first) is int else None
        self._has_timed_ids = False
        self._is_fork = bool(header.get("forked_from_id")) or self._first_own is not None
        may_be_migrated = header.get("history_mode") == "paginated" and not header.get("history_base")
        self.is_copy = self._first_own is not None or (self._is_fork and may_be_migrated)

    def note_header(self, header: Entry, line: int) -> None:
        if line == 2 and header.get("id") != self._thread:
            self._is_fork = self.is_copy = True

    def note_task(self, task: str) -> None:
        is_timed = _is_timed(task) and _is_timed(self._thread)
        is_import = task.startswith("external-import-turn")
        self._has_timed_ids = self._has_timed_ids or is_timed or is_import
        if is_import:
            self.is_copy = True
        elif not self._is_fork:
            self.is_copy = False
        elif is_timed:
            self.is_copy = task[:_TIME_DIGITS] < self._thread[:_TIME_DIGITS]
            self._is_fork = self.is_copy

    def note_line(self, entry: Entry, at: int) -> None:
        """Ends a copy at the first own ordinal, or where neither ordinals nor ids can say, when time has moved on."""
        if self._first_own is not None and type(ordinal := entry.get("ordinal")) is int and ordinal >= self._first_own:
            self.is_copy, self._is_fork, self._first_own = False, False, None
        elif not self._has_timed_ids and at - self._started > _LONGEST_COPYING:
            self.is_copy = False


def _is_timed(name: str) -> bool:
    return name[14:15] == "7" and UUID.fullmatch(name) is not None
