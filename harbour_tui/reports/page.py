"""A page of short sections, as plain text or as Markdown. All of its text is escaped here."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from harbour_tui.reports.formats import markdown_table, markdown_text
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.reports.table import column_widths, cut, paragraph, prose_width, table_lines
from harbour_tui.text.display import safe

_WIDEST_MARKDOWN = 200
_SHORTEST_WORDS = 12


@dataclass(frozen=True)
class PageSection:
    """Holds a heading, an optional table, and sentences that go before and after it."""

    title: str
    lead: Sequence[str] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    words: Sequence[int] = (0,)  # the columns that hold no figures
    notes: Sequence[str] = ()
    lists_names: bool = False  # which may be cut to fit, where sentences go on to the next line


def as_text(sections: Sequence[PageSection], width: int | None) -> str:
    width = prose_width(width)
    parts: list[str] = []
    for section in sections:
        title = paragraph(safe(section.title), width)
        lines = [title, *(["=" * min(cell_len(title), width)] if not parts else [])]
        lines += [paragraph(safe(sentence), width) for sentence in section.lead]
        if section.rows:
            names = [heading.lower() for heading in section.headings]
            cells = [list(map(safe, map(plain_word, names, row))) for row in section.rows]
            if not section.lists_names:
                widths = column_widths(section.headings, cells, width - 2, (), section.words, _SHORTEST_WORDS)
                wrapped = ([_wrapped(cell, widths.get(at, 1)) for at, cell in enumerate(row)] for row in cells)
                cells = [list(line) for row in wrapped for line in zip_longest(*row, fillvalue="")]
            headings, _, *rows = table_lines(section.headings, cells, width - 2, (), section.words, _SHORTEST_WORDS)
            lines += [f"  {line}" for line in (headings, *rows)]
            if section.notes:
                lines.append("")
        lines += [paragraph(safe(sentence), width) for sentence in section.notes]
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def _wrapped(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line, width)]  # textwrap counts a wide character as one


def as_markdown(sections: Sequence[PageSection]) -> str:
    parts: list[str] = []
    for section in sections:
        parts.append(f"{'##' if parts else '#'} {markdown_text(section.title)}")
        parts.append(markdown_text(" ".join(section.lead)))
        if section.rows:
            numeric = [at not in section.words for at in range(len(section.headings))]
            parts.append("".join(markdown_table(section.headings, numeric, _markdown_rows(section))).rstrip())
        parts.append("\n".join(f"- {markdown_text(sentence)}" for sentence in section.notes))
    return "\n\n".join(filter(None, parts)) + "\n"


def _markdown_rows(section: PageSection) -> list[list[str]]:
    rows = [list(map(safe, row)) for row in section.rows]
    widths = column_widths(section.headings, rows, _WIDEST_MARKDOWN, (), section.words, _SHORTEST_WORDS)
    return [[markdown_text(cut(row[at], width)) for at, width in widths.items()] for row in rows]
