"""Plain names for what the agents add to a window by themselves."""

import re

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL

_REMINDERS = {
    "agent listing delta": "list of subagent types",
    "app context": "notes on the app",
    "apps instructions": "instructions for apps",
    "auto mode": "instructions for auto mode",
    "collaboration mode": "instructions for the working mode",
    "command permissions": "tools that a command may use",
    "compact file reference": "files named after a compaction",
    "critical system reminder": "standing reminder from the agent",
    "date change": "notice of a new date",
    "deferred tools delta": "list of tools that load on demand",
    "developer instructions": "the agent's own instructions",
    "diagnostics": "errors from the editor",
    "edited text file": "notice that a file was changed",
    "environment context": "working folder and shell",
    "goal status": "progress towards the goal",
    "instructions": "project instructions",
    "invoked skills": "skills that were used",
    "mcp instructions delta": "instructions from MCP servers",
    "messages kept through a compaction": "messages kept through a compaction",
    "model switch": "notice of a change of model",
    "multi agent mode": "instructions for using subagents",
    "multi agent role": "this agent's role among several",
    "opened file in ide": "file open in the editor",
    "permissions instructions": "instructions on permissions",
    "personality spec": "instructions on tone",
    "plan mode": "instructions for plan mode",
    "plan mode exit": "notice that plan mode ended",
    "plugins instructions": "instructions for plugins",
    "recommended plugins": "list of suggested plugins",
    "reminders": "reminders",
    "selected lines in ide": "lines selected in the editor",
    "session context": "working folder and its files",
    "skill listing": "list of skills",
    "skills instructions": "instructions for skills",
    "task reminder": "reminder of the task list",
    "todo reminder": "reminder of the to-do list",
    "tools": "list of tools",
}
_REWORDED = {  # by block: a pattern for the raw name, and its plain form
    "base": (re.compile(r"^tool (.+)"), r"description of the \1 tool"),
    "prompts": (re.compile(r"^hook (?!output$)(.+)"), r"hook output: \1"),
    "other": (re.compile(rf"^{CONNECTOR_TOOL.pattern}(.+)"), r"\2, from MCP server \1"),
}


def plain_item_name(item: str, block: str) -> str:
    """Returns an item's name in everyday words. A reminder of an unknown kind is called a note from the agent."""
    if block == "reminders":
        return _REMINDERS.get(item) or f"agent's note: {item.removesuffix(' delta').replace('listing', 'list')}"
    if block in _REWORDED:
        pattern, words = _REWORDED[block]
        return pattern.sub(words, item)
    return item
