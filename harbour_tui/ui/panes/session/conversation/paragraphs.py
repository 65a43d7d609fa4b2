"""Draws a conversation's entries. A paragraph is wrapped only once it is in sight."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harbour_tui.full_text.entries import Entry
from harbour_tui.reports.conversation import EntrySection
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.lines import Line, plain, text_of, width_of, wrap
from harbour_tui.ui.drawing.names import FAILED

MATCH_INK = "warning bold resting"
_SPEND, _SPEAKER = 6, 6
_INDENT: Line = [(" " * (_SPEND + 2 + _SPEAKER), "")]
_PROSE_CELLS = 110  # a longer line is hard to follow
_LONGEST = 4_000  # characters in a paragraph, so that wrapping one never holds up a key
_FOLDED_LINES = 3
_PROSE = ("prompt", "reply", "question", "plan", "subagent", "compaction")
_SPEAKER_INKS = {
    "prompt": "accent bold",
    "reply": "bold",
    "question": "warning bold",
    "plan": "warning bold",
    "subagent": "subagents bold",
    "error": "alert bold",
    "compaction": "summaries bold",
}
_TEXT_INKS = {"prompt": "accent", "error": "alert", "notice": "muted", "compaction": "muted", "call": "muted"}
DIFF_INKS = {"+": "down", "-": "up", "@": "faint"}
_HANGING = re.compile(r" *(?:(?:[-*+]|\d+\.) +)?")


class Paragraph(NamedTuple):
    """Holds one line of an entry, before it is wrapped."""

    margin: Line
    body: Line
    bar: Line  # which stands before each of its rows
    is_prose: bool = False
    opens: str | None = None  # a subagent's thread


BLANK = Paragraph([], [], [])


def paragraphs_of(entry: Entry, section: EntrySection, threads: Sequence[str]) -> list[Paragraph]:
    """Returns an entry's paragraphs. If it launched some `threads`, their task and report are folded."""
    failed = entry.status in ("failed", "refused")
    text, output = (part.split("\n") if part else [] for part in (section.text, section.output))
    if threads:
        text, output = _folded(text, len(text)), _folded(output, len(output))
    elif entry.kind == "call" and not failed:
        output = _folded(output, entry.output_lines)
    heading_ink = "" if entry.kind in ("edit", "call", "subagent") else "muted"
    heading = plain(f"{FAILED} {section.heading}", "alert") if failed else plain(section.heading, heading_ink)
    is_prose, bar = entry.kind in _PROSE, plain("│ ", "alert" if failed else "faint")
    output_ink = {"question": "accent", "subagent": ""}.get(entry.kind, "muted")
    found = [Paragraph(_INDENT, heading, [])] if section.heading or len(section.speaker) >= _SPEAKER else []
    found += [Paragraph(_INDENT, [(line, _ink(entry, line))], [], is_prose) for line in _pieces(text)]
    for number, thread in enumerate(threads, 1):
        which = f"conversation {number} of {len(threads)}" if len(threads) > 1 else "its conversation"
        found.append(Paragraph(_INDENT, plain(f"▸ enter opens {which}", "subagents"), [], opens=thread))
    found += [Paragraph(_INDENT, [(line, output_ink)], bar, is_prose) for line in _pieces(output)]
    speaker = plain(f"{section.speaker} ".ljust(_SPEAKER), _SPEAKER_INKS.get(entry.kind, "muted"))
    first, *others = found or [BLANK]
    return [first._replace(margin=plain(f"{section.spend:>{_SPEND}}  ", "amount") + speaker), *others]


def hidden_match(line: str) -> Paragraph:
    """Shows a match that lies in a part which the entry leaves out."""
    return Paragraph(_INDENT, plain("in the part not shown: ", "muted") + plain(line.strip()), [])


def contains(paragraph: Paragraph, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(text_of(paragraph.body)))


def rows_of(paragraph: Paragraph, width: int, pattern: re.Pattern[str] | None) -> list[Line]:
    margin, body, bar = paragraph.margin, paragraph.body, paragraph.bar
    room = width - width_of(margin + bar)
    room = min(room, _PROSE_CELLS) if paragraph.is_prose else room
    if pattern:
        body = [span for text, ink in body for span in marked(text, ink, pattern)]
    if width_of(body) <= room:
        return [margin + bar + body]
    hanging = _HANGING.match(text_of(body))
    indent = " " * min(hanging.end() if hanging else 0, max(0, room // 3))
    first, *others = wrap(body, room - len(indent))
    return [margin + bar + first, *([*_INDENT, *bar, (indent, ""), *row] for row in others)]


def marked(text: str, ink: str, pattern: re.Pattern[str]) -> Line:
    parts = re.split(f"({pattern.pattern})", text, flags=pattern.flags)
    return [(part, MATCH_INK if number % 2 else ink) for number, part in enumerate(parts) if part]


def is_marked(line: Line) -> bool:
    return any(ink == MATCH_INK for _, ink in line)


def _ink(entry: Entry, line: str) -> str:
    if entry.kind == "edit":
        return DIFF_INKS.get(line[:1], "muted")
    if entry.kind in ("reply", "plan") and line.startswith("#"):
        return "bold"
    return _TEXT_INKS.get(entry.kind, "")


def _folded(lines: list[str], count: int) -> list[str]:
    """Returns the first lines, and how many more the whole text has. `lines` may be only its two ends."""
    if min(count, len(lines)) <= _FOLDED_LINES + 1:
        return lines
    return [*lines[:_FOLDED_LINES], f"… {counted(count - _FOLDED_LINES, 'more line')}"]


def _pieces(lines: list[str]) -> Iterator[str]:
    for line in lines:
        while len(line) > _LONGEST:
            end = line.rfind(" ", _LONGEST // 2, _LONGEST) + 1 or _LONGEST
            yield line[:end]
            line = line[end:]
        yield line
