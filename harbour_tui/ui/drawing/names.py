"""What sessions, tickets, calls, items, phases and moments are called on screen."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.settings.query import Query
from harbour_tui.text.display import safe, title_heading
from harbour_tui.text.numbers import short
from harbour_tui.ui.drawing.lines import Line, keep_end, plain
from harbour_tui.ui.view import View

Row = Mapping[str, Any]

WHOLE_SESSION = plain("whole session", "muted")  # beside figures that take in more than the range and filters do
_FILE_BLOCKS = ("code", "tests", "docs", "data", "memory")
PRODUCTIVE, COMPACTION, REPEAT, FAILED = "◆", "⇣", "↺", "✗"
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


def session_name(session: Row) -> Line:
    """Names a fleet's session by its ticket and role, and any other by its title."""
    if session["fleet"] == PLAIN:
        return plain(title_heading(session["title"] or "") or session["session"][:8])
    ticket = session["ticket"] or session["session"][:8]
    return [(safe(ticket), ""), (f" {safe(session['role'])}", "muted")]


def gone_mark(session: Row) -> Line:
    """Marks a session whose transcript was deleted. An exported one's is only on another machine."""
    return plain("† ", "muted") if session["gone"] and not session["source"] else []


def ticket_name(ticket: str, view: View) -> str:
    return view.ticket_names.get(ticket, ticket)


def subject_name(subject: Subject, view: View) -> Line:
    if subject.key == EVERYTHING.key:
        return plain("All sessions", "bold")
    if subject.by == "ticket":
        return plain(ticket_name(subject.key, view), "bold")
    return plain(f"Week of {subject.key}" if subject.by == "week" else subject.key, "bold")


def phase_name(phase: str) -> str:
    return plain_word("phase", phase)


def block_name(block: str) -> str:
    return plain_word("block", block)


def item_name(item: str, block: str, cells: int, with_repo: bool = True) -> Line:
    """Names an item for a width. A file keeps its end, and loses its repo before any of its path."""
    if block not in _FILE_BLOCKS:
        return plain(keep_end(item, cells) if item.startswith("/") else plain_item_name(item, block))
    repo, _, path = safe(item).partition(":")
    if with_repo and path and len(item) <= cells:
        return [(f"{repo}:", "muted"), (path, "")]
    return plain(keep_end(path or repo, cells))


def from_home(path: Path) -> str:
    try:
        return str("~" / path.relative_to(Path.home()))
    except (ValueError, RuntimeError):
        return str(path)


def day(at: date) -> str:
    return f"{at.day} {at:%b}"


def moment(at: datetime, query: Query) -> str:
    """Returns the time for today, the day and time for this year, and otherwise the date."""
    local, now = at.astimezone(query.zone), query.now.astimezone(query.zone)
    if local.date() == now.date():
        return f"{local:%H:%M}"
    return f"{day(local)} {local:%H:%M}" if local.year == now.year else f"{day(local)} {local.year}"


def day_or_time(at: datetime, query: Query) -> str:
    """Returns its time if it is today's, or else only its day."""
    return " ".join(moment(at, query).split()[:2])


def call_text(call: Row, cells: int) -> Line:
    marks = plain(f"{FAILED} ", "alert") if call["status"] in ("failed", "refused") else []
    if call.get("repeat"):
        marks += plain(f"{REPEAT} ", "repeat")
    return marks + call_name(call["summary"] or "", cells - 2 * len(marks))


def call_name(summary: str, cells: int) -> Line:
    """Returns a call's summary. One with no spaces may be a path, so it keeps its end."""
    return plain(summary if " " in summary else keep_end(summary, cells))


def result_text(call: Row) -> str:
    return "…" if call["status"] == "pending" else short(call["result_tokens"])


def plain_item_name(item: str, block: str) -> str:
    """Returns an item's name in everyday words. A reminder of an unknown kind is called a note from the agent."""
    if block == "reminders":
        return _REMINDERS.get(item) or f"agent's note: {item.removesuffix(' delta').replace('listing', 'list')}"
    if block in _REWORDED:
        pattern, words = _REWORDED[block]
        return pattern.sub(words, item)
    return item
