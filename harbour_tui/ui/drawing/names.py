"""What sessions, tickets, calls, items, phases and moments are called on screen."""

from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.settings.query import Query
from harbour_tui.text.display import safe, title_heading
from harbour_tui.text.numbers import short
from harbour_tui.ui.drawing.item_names import plain_item_name
from harbour_tui.ui.drawing.lines import Line, keep_end, plain
from harbour_tui.ui.view import View

Row = Mapping[str, Any]

WHOLE_SESSION = plain("whole session", "muted")  # beside figures that take in more than the range and filters do
_FILE_BLOCKS = ("code", "tests", "docs", "data", "memory")
PRODUCTIVE, COMPACTION, REPEAT, FAILED = "◆", "⇣", "↺", "✗"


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
