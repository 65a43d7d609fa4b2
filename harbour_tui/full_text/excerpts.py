"""Makes any text of a transcript safe to show: masked, free of control codes, and cut with a note of how much."""

import re
from collections.abc import Callable, Iterator

from harbour_tui.text.display import safe_lines
from harbour_tui.text.masking import mask
from harbour_tui.text.numbers import counted

MOST_CHARACTERS = 400_000  # of a text that is shown whole
_MARGIN = 10_000  # masked beyond a cut, since half a secret may no longer look like one
_OUTPUT_LINES, _OUTPUT_CHARACTERS = 8, 1_000  # at each end
_SAMPLE = 2_000


def masked(text: str, hide: Callable[[str], str] = mask) -> str:
    """Returns all of a text. Control codes go first, since a colour can split a secret in two."""
    return hide(safe_lines(text))


def masked_around(text: str, wanted: re.Pattern[str], hide: Callable[[str], str] = mask) -> Iterator[str]:
    """Yields the parts of a text where a pattern stands, masked, so that a long text need not all be masked."""
    if len(text) <= 4 * _MARGIN or hide is not mask:  # a command's secret is also hidden where it is repeated
        yield masked(text, hide)
        return
    start = 0
    while found := wanted.search(text, start):
        start, first = found.end() + _MARGIN // 4, max(0, found.start() - _MARGIN)
        part = masked(text[first : found.end() + _MARGIN])
        yield part[_MARGIN // 2 if first else 0 : -_MARGIN // 2 if found.end() + _MARGIN < len(text) else None]


def masked_in_full(text: str, hide: Callable[[str], str] = mask) -> str:
    """Returns a text, less its middle if it is far too long to read."""
    return _ends(text, MOST_CHARACTERS // 2, MOST_CHARACTERS, hide)


def start_and_end(output: str) -> str:
    """Returns the first and the last few lines of an output."""
    sample = output[:_SAMPLE]
    if sample.count("\0") + sample.count("\ufffd") > max(3, len(sample) // 20):
        return f"… binary output, {counted(len(output), 'character')} not shown …"
    return _ends(output, _OUTPUT_CHARACTERS, _OUTPUT_LINES, mask)


def _ends(text: str, characters: int, lines: int, hide: Callable[[str], str]) -> str:
    reach = characters + _MARGIN
    if len(text) <= 2 * reach:
        start = end = masked(text, hide).strip("\n").rstrip()
        size, breaks = len(start), start.count("\n")
        if size <= 2 * characters and breaks <= 2 * lines:
            return start
    else:
        start, end = masked(text[:reach], hide), masked(text[-reach:], hide).rstrip()
        # Masking may have shortened the margin, which must still stay out of sight.
        start, end = start[: max(0, len(start) - _MARGIN // 2)], end[_MARGIN // 2 :]
        size, breaks = len(text), text.rstrip().count("\n")
    start = "\n".join(start[:characters].split("\n")[:lines])
    end = "\n".join(end[-characters:].split("\n")[-lines:])
    lines_cut = breaks - start.count("\n") - end.count("\n") - 1
    cut = counted(max(0, size - len(start) - len(end)), "character")
    return f"{start}\n… {counted(lines_cut, 'line') + ', ' if lines_cut > 0 else ''}{cut} not shown …\n{end}"
