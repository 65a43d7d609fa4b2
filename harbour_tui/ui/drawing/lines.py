"""A line is a list of spans, each a text and the name of its ink. No text is ever parsed as markup."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

from harbour_tui.text.display import safe
from harbour_tui.text.numbers import amount, amount_change

InkedText = tuple[str, str]
Line = list[InkedText]

_DOT: InkedText = (" · ", "faint")
_WORD = re.compile(r"[^ ]+ *| +")


def plain(text: str, ink: str = "") -> Line:
    return [(safe(text), ink)]


def text_of(line: Line) -> str:
    return "".join([text for text, _ in line])


def width_of(line: Line) -> int:
    return cell_len(text_of(line))


def clip(line: Line, cells: int) -> Line:
    """Cuts a line to a width, and ends it in an ellipsis if anything had to go."""
    if width_of(line) <= cells:
        return line
    kept: Line = []
    for text, ink in line:
        if cell_len(text) >= cells:
            return [*kept, (set_cell_size(text, cells - 1) + "…", ink)] if cells > 0 else kept
        kept.append((text, ink))
        cells -= cell_len(text)
    return kept


def fit(line: Line, cells: int, right: bool = False) -> Line:
    """Cuts or pads a line to exactly this width."""
    if (width := width_of(line)) > cells:
        return clip(line, cells)
    padding = [(" " * (cells - width), "")]
    return padding + line if right else line + padding


def keep_end(text: str, cells: int) -> str:
    """Cuts the start off a text that is too wide, as suits a path."""
    text = safe(text)
    if cell_len(text) <= cells:
        return text
    text = text[-max(1, cells) :]
    while text and cell_len(text) >= cells:
        text = text[1:]
    return f"…{text}"


def joined(parts: Iterable[Line | None], between: InkedText = _DOT) -> Line:
    line: Line = []
    for part in filter(None, parts):
        line += [between, *part] if line else part
    return line


def as_many_as_fit(parts: Sequence[Line], cells: int, between: InkedText = _DOT) -> Line:
    """Joins the parts, and drops whole ones from the end until they fit."""
    while len(parts) > 1 and width_of(joined(parts, between)) > cells:
        parts = parts[:-1]
    return clip(joined(parts, between), cells)


def adding_up(parts: Collection[tuple[Line, float]], measure: str, cells: int, is_change: bool = False) -> Line:
    """Joins the parts of a total, each with its size. Those that do not fit are added up at the end, as "other"."""
    kept, rest = list(parts), 0.0
    line = joined(words for words, _ in kept)
    while len(kept) > 1 and width_of(line) > cells:
        rest += kept.pop()[1]
        other = f"other {amount_change(rest, measure)}" if is_change else f"{amount(rest, measure)} other"
        line = joined([*(words for words, _ in kept), plain(other)])
    return clip(line, cells)


def flow(parts: Iterable[Line | None], cells: int) -> list[Line]:
    """Puts the parts on as few lines as they need. A part is broken only if it is longer than a line."""
    lines: list[Line] = []
    for part in filter(None, parts):
        if lines and width_of([*lines[-1], _DOT, *part]) <= cells:
            lines[-1] += [_DOT, *part]
        else:
            lines += wrap(part, cells)
    return lines


def wrap(line: Line, cells: int) -> list[Line]:
    lines: list[Line] = [[]]
    cells, used = max(2, cells), 0
    for text, ink in line:
        for word in _WORD.findall(text):
            for piece in chop_cells(word, cells) if cell_len(word.rstrip()) > cells else (word,):
                if used and used + cell_len(piece.rstrip()) > cells:
                    lines.append([])
                    used = 0
                piece = set_cell_size(piece, min(cell_len(piece), cells - used))
                lines[-1].append((piece, ink))
                used += cell_len(piece)
    return lines


def wrap_all(paragraphs: Iterable[Line], cells: int, height: int = 0) -> list[Line]:
    """Wraps each paragraph. It ignores the `height`, which it takes so that it can serve as a drawing."""
    return [line for paragraph in paragraphs for line in wrap(paragraph, cells)]


def labelled(label: Line, body: Line, indent: int, cells: int) -> list[Line]:
    """Wraps a paragraph to the right of its label."""
    return beside([label], indent, wrap(body, cells - indent))


def beside(left: Sequence[Line], cells: int, right: Sequence[Line]) -> list[Line]:
    """Puts two blocks of lines side by side, with the left one this wide."""
    blank: Line = []
    return [fit(a, cells) + b for a, b in zip_longest(left, right, fillvalue=blank)]


def spread(left: Line, right: Line, cells: int) -> Line:
    return fit(left, cells - width_of(right)) + right


def ruled(line: Line, cells: int) -> Line:
    """Extends a heading to the edge with a rule."""
    left = cells - width_of(line) - 1
    return [*line, (" " + "─" * left, "faint")] if left > 0 else line


def centred(paragraphs: Sequence[Line], width: int, height: int) -> list[Line]:
    lines = wrap_all(paragraphs, min(width, 76))
    above: list[Line] = [[]] * max(0, (height - len(lines)) // 2)
    return above + [[(" " * ((width - width_of(line)) // 2), ""), *line] for line in lines]
