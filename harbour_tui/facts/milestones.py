"""Notes on a call that it began or ended a to-do item, made a commit or opened a pull request."""

import re

from harbour_tui.agents.calls.todos import Todos
from harbour_tui.agents.records import ToolResult, ToolUse
from harbour_tui.facts.rows import CallRow
from harbour_tui.text.masking import masked_start

_LONGEST_NAME = 100
_COMMITTED = re.compile(r"(?m)^\[[^\]\n]{1,300} [0-9a-f]{7,40}\] (.*)")
_OPENED = re.compile(r"(?m)^https?://\S+/pull/\d+\s*$")
_READ_AT_MOST = 50_000


def milestone_name(words: str) -> str | None:
    return " ".join(masked_start(words, _LONGEST_NAME).split()) or None


class MilestoneTracker:
    """Follows one transcript's to-do lists, and checks each commit and pull request against its result."""

    def __init__(self) -> None:
        self._todos: dict[str, Todos] = {}  # by thread

    def on_todo_call(self, call: CallRow, use: ToolUse) -> None:
        todos = self._todos.setdefault(call.thread, Todos())
        before = todos.under_way[-1:]
        todos.on_call(use)
        if call.milestone or todos.under_way[-1:] == before:
            return
        if todos.under_way:
            call.milestone, call.milestone_name = "todo", milestone_name(todos.under_way[-1])
        else:
            call.milestone = "todo-done"

    def on_result(self, call: CallRow, result: ToolResult) -> None:
        """Checks a milestone against its result. A command can fail after its commit, so git's words come first."""
        if call.tool_kind == "plan" and call.thread in self._todos:
            self._todos[call.thread].on_result(call.key, result.text)
        if call.milestone not in ("commit", "pull-request"):
            return
        printed = result.text[:_READ_AT_MOST]
        if call.milestone == "pull-request" and (call.status == "ok" or _is_opened(printed)):
            return
        if committed := _COMMITTED.search(printed):
            own_name = call.milestone_name if call.milestone == "commit" else None
            call.milestone, call.milestone_name = "commit", own_name or milestone_name(committed[1])
        elif call.status != "ok":
            call.milestone = call.milestone_name = None


def _is_opened(printed: str) -> bool:
    return bool(_OPENED.search(printed)) and "already exists" not in printed
