"""Keeps what it takes to find a session's commits: its edits' lines as hashes, and the ids that git showed it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import chain

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.calls.edits import ChangedLines, edited_lines
from harbour_tui.agents.records import Record, ToolResult, ToolUse
from harbour_tui.facts.rows import EditRow
from harbour_tui.facts.thread_rows import ThreadRows
from harbour_tui.fleets.calls.written_lines import written_lines
from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.paths import LONGEST_PATH, folder, resolve
from harbour_tui.text.line_hashes import hash_each
from harbour_tui.text.masking import masked_name

_KINDS = frozenset({"edit", "shell", "background"})
_COMMITS = re.compile(r"\bgit\b[^\n|;&]{0,300}? (?:commit|cherry-pick|revert)\b")
# As in `[main 1a2b3c4] Subject`, at the start of a line. A script's output is JSON, in which a line starts otherwise.
_COMMITTED = re.compile(
    r"""\[(?:(?<![^\n"]\[)|(?<=\\n\[)|(?<=Output: \[))[^\s\[]{1,250}(?: [^\n\]]{1,30}?)? ([0-9a-f]{7,64})\] """
)


class EditLog:
    """Follows one transcript's records, after its `ThreadRows` has had them."""

    def __init__(self, agent: Agent, key: bytes) -> None:
        self._agent, self._key = agent, key
        self.rows: dict[str, list[EditRow]] = {}  # by call
        self._awaited: dict[str, ToolUse] = {}
        self._has_committed = False

    def add(self, batch: list[Record], file_rows: ThreadRows) -> None:
        awaited, changes = self._awaited, list[tuple[EditRow, list[str], list[str]]]()
        for record in batch:
            if type(record) is ToolUse:
                if record.kind in _KINDS and self._may_matter(record, file_rows):
                    awaited[record.key] = record
            elif type(record) is ToolResult and record.key in awaited:
                use = awaited.pop(record.key)
                rows = self.rows[use.key] = self._commits(use, record)
                for thing, added, removed in self._changes(use, record, file_rows):
                    rows.append(row := EditRow(use.key, use.origin.at, thing))
                    changes.append((row, added, removed))
        if not changes:
            return
        hashes, at = hash_each(self._key, [*chain.from_iterable(added + removed for _, added, removed in changes)]), 0
        for row, added, removed in changes:
            row.added = b"".join(hashes[at : (at := at + len(added))])
            row.removed = b"".join(hashes[at : (at := at + len(removed))])

    def _may_matter(self, use: ToolUse, file_rows: ThreadRows) -> bool:
        if use.kind == "background":  # a commit's hooks can outlast its call
            return self._has_committed
        if _commits(use.command):
            self._has_committed = True
            return True
        return "repo-edit" in file_rows.calls[use.key].acts

    def _commits(self, use: ToolUse, result: ToolResult) -> list[EditRow]:
        """Returns the commits that a call's output shows. A command that failed may have committed first."""
        shown = _COMMITTED.findall(result.text) if use.kind == "background" or _commits(use.command) else ()
        return [EditRow(use.key, use.origin.at, commit=commit) for commit in dict.fromkeys(shown)]

    def _changes(self, use: ToolUse, result: ToolResult, file_rows: ThreadRows) -> Iterator[ChangedLines]:
        """Yields them with each file as touches name it."""
        if result.status == "refused" or "repo-edit" not in file_rows.calls[use.key].acts:
            return
        cwd = folder(use.origin.cwd)
        changes = [*edited_lines(self._agent, use, result.diffs)] if use.paths and result.status == "ok" else []
        things = [touch.thing for touch in file_rows.touches.get(use.key, ()) if touch.action == "edit"]
        if use.kind == "edit" and len(use.paths) == len(things) == 1:
            yield from ((things[0], added, removed) for _, added, removed in changes)
            return
        if use.command and use.dialect == "posix":
            with suppress(ValueError):
                commands = parse_command(use.command, cwd)
                # A file is often written and then tested. It is the last command that is known to have failed.
                for command in commands if result.status == "ok" else commands[:-1]:
                    changes += written_lines(command)
        for path, added, removed in changes:
            if thing := _thing(resolve(path[:LONGEST_PATH], cwd), things, file_rows):
                yield thing, added, removed


def _commits(command: str) -> bool:
    return "git" in command and _COMMITS.search(command) is not None


def _thing(path: str, things: list[str], file_rows: ThreadRows) -> str | None:
    """Returns a file as touches name it. The call's own touches know its repo better than the checkout does."""
    if not (located := copy(file_rows.checkouts).locate(path)) or not located[1]:
        return None
    named = masked_name(":".join(located))
    return named if named in things else next((thing for thing in things if thing.endswith(f":{located[1]}")), named)
