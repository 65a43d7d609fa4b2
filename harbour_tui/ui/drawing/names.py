"""What sessions, tickets, phases and moments are called on screen."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from harbour_tui.analysis.subjects import EVERYTHING, Subject
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.fleets.vocabulary import PHASES
from harbour_tui.reports.text import safe
from harbour_tui.settings.query import Query
from harbour_tui.ui.drawing.charts import Stack
from harbour_tui.ui.drawing.inks import fill
from harbour_tui.ui.drawing.lines import Line, joined, keep_end, plain

Row = Mapping[str, Any]

_FILE_BLOCKS = ("code", "tests", "docs", "data", "memory")
_PHASE_NAMES = {"reorientation": "re-orient"}


def session_name(session: Row) -> Line:
    """A fleet's session by its ticket and role; any other by its title."""
    if session["fleet"] == PLAIN:
        return plain(session["title"] or session["session"][:8])
    ticket = session["ticket"] or session["session"][:8]
    return [(safe(ticket), ""), (f" {safe(session['role'])}", "muted")]


def subject_name(subject: Subject) -> Line:
    if subject.key == EVERYTHING.key:
        return plain("All sessions", "bold")
    return plain(f"Week of {subject.key}" if subject.by == "week" else subject.key, "bold")


def phase_name(phase: str, only_plain: bool) -> str:
    return "no changes" if only_plain and phase == "quiet" else _PHASE_NAMES.get(phase, phase)


def phase_stack(row: Row, suffix: str = "") -> Stack:
    return {phase: row[phase + suffix] or 0 for phase in PHASES}


def phase_legend(phases: Iterable[str], only_plain: bool) -> Line:
    present = set(phases)
    keys = ([fill(phase), (f" {phase_name(phase, only_plain)}", "muted")] for phase in PHASES if phase in present)
    return joined(keys, (" ", ""))


def item_name(item: str, block: str, cells: int, with_repo: bool = True) -> Line:
    """A file keeps its end, and loses its repo before any of its path."""
    if block not in _FILE_BLOCKS:
        return plain(item)
    repo, _, path = safe(item).partition(":")
    if with_repo and path and len(item) <= cells:
        return [(f"{repo}:", "muted"), (path, "")]
    return plain(keep_end(path or repo, cells))


def moment(at: datetime, query: Query) -> str:
    """Its time if it is today's; else its day as well."""
    local = at.astimezone(query.zone)
    today = local.date() == query.now.astimezone(query.zone).date()
    return f"{local:%H:%M}" if today else f"{local.day} {local:%b %H:%M}"
