"""A page of short sections, as plain text or as Markdown. All of its text is escaped here."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from harbour_tui.reports.formats import markdown_table, markdown_text
from harbour_tui.reports.grid import grid, paragraph
from harbour_tui.text.display import safe

_WIDEST = 100
_SHORTEST_WORDS = 12


@dataclass(frozen=True)
class Section:
    """A heading, an optional table, and sentences that go before and after it."""

    title: str
    lead: Sequence[str] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    words: Sequence[int] = (0,)  # the columns that hold no figures
    notes: Sequence[str] = ()


def as_text(sections: Sequence[Section], width: int | None) -> str:
    width = min(width or _WIDEST, _WIDEST)
    parts: list[str] = []
    for section in sections:
        title = paragraph(safe(section.title), width)
        lines = [title, *(["=" * min(cell_len(title), width)] if not parts else [])]
        lines += [paragraph(safe(sentence), width) for sentence in section.lead]
        if section.rows:
            headings, _, *rows = grid(section.headings, _cut(section, width - 2), None, words=section.words)
            lines += [f"  {line}" for line in (headings, *rows)]
        lines += [""] * bool(section.rows and section.notes)
        lines += [paragraph(safe(sentence), width) for sentence in section.notes]
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def as_markdown(sections: Sequence[Section]) -> str:
    parts: list[str] = []
    for section in sections:
        parts.append(f"{'##' if parts else '#'} {markdown_text(section.title)}")
        parts.append(markdown_text(" ".join(section.lead)))
        if section.rows:
            numeric = [at not in section.words for at in range(len(section.headings))]
            rows = [list(map(markdown_text, row)) for row in _cut(section, 2 * _WIDEST)]
            parts.append("".join(markdown_table(section.headings, numeric, rows)).rstrip())
        parts.append("\n".join(f"- {markdown_text(sentence)}" for sentence in section.notes))
    return "\n\n".join(filter(None, parts)) + "\n"


def _cut(section: Section, width: int) -> list[list[str]]:
    """The longest columns of words are shortened until a row fits."""
    rows = [list(map(safe, row)) for row in section.rows]
    sizes = [max(map(cell_len, column)) for column in zip(section.headings, *rows, strict=True)]
    while sum(sizes) + 2 * (len(sizes) - 1) > width:
        longest = max(section.words, key=sizes.__getitem__)
        if sizes[longest] <= _SHORTEST_WORDS:
            break
        sizes[longest] -= 1
    return [
        [
            cell if cell_len(cell) <= size else set_cell_size(cell, size - 1) + "…"
            for cell, size in zip(row, sizes, strict=True)
        ]
        for row in rows
    ]
