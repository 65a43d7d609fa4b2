"""Hides keys, tokens and passwords in any transcript text that we keep or show."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, Implementation

from harbour_tui.text.secret_shapes import SHAPES, Shape

MASK = "•••"
_MARGIN, _WIDE_MARGIN = 300, 10_000  # read past a cut
_MOST_ROUNDS = 12  # a text that still shows secrets after these is hidden whole
_MOST_FOLLOWED = 20  # of a command's variables, and of its secrets
_ASSIGNMENT = re.compile(r"""(?<![^\s;(])(\w{1,60})=["']?([^\s"';&|$]{4,300})""")


# Each shape starts with one of its own words, so one search finds every place where any shape can match.
_SHAPES_BY_WORD: dict[str, list[Shape]] = {}
for _shape in SHAPES:
    for _word in _shape.words.split():
        _SHAPES_BY_WORD.setdefault(_word, []).append(_shape)
# Source has these on most lines, where a pattern's own search finds its matches sooner than we can try each place.
_SIGNS = (":", "=")
_SHAPES_AFTER_SIGNS = {shape: None for sign in _SIGNS for shape in _SHAPES_BY_WORD[sign]}
_PIECE = 1 << 16  # searched at once, since a text can hold a word at every character
_LONGEST_WORD = max(map(len, _SHAPES_BY_WORD))
_START = itemgetter(1)


@cache
def _search_without(left_out: tuple[str, ...]) -> tuple[BytesAhoCorasick, list[list[Shape]]]:
    """Returns a search for the other words, and the shapes of each by its number."""
    words = [word for word in _SHAPES_BY_WORD if word not in left_out]
    search = BytesAhoCorasick([word.encode() for word in words], implementation=Implementation.DFA)
    return search, [_SHAPES_BY_WORD[word] for word in words]


def _spans(text: str, left_out: tuple[str, ...] = ()) -> list[tuple[int, int]]:
    search, shapes = _search_without(left_out)
    # Unlike str.lower, this keeps every position. Searching `bytes` would give up the GIL, and then wait for it.
    lowered = bytearray(text, "ascii", "replace").lower()
    spans = []
    read_to: dict[Shape, int] = {}
    for offset in range(0, len(text), _PIECE):
        words = search.find_matches_as_indexes(lowered[offset : offset + _PIECE + _LONGEST_WORD], overlapping=True)
        words.sort(key=_START)
        for number, start, _ in words:
            if start >= _PIECE:
                break
            at = offset + start
            for shape in shapes[number]:
                if shape not in read_to:
                    read_to[shape] = 0 if shape.needs in text else len(text)
                if at >= read_to[shape] and (match := shape.pattern.match(text, at)):
                    read_to[shape] = match.end()
                    if match["secret"].strip("•…"):
                        spans.append(match.span("secret"))
    return spans


def _hide(text: str) -> tuple[str, list[str]]:
    """Returns the masked text and its secrets. It goes on until nothing is found, so masking twice changes nothing."""
    secrets: list[str] = []
    for _ in range(_MOST_ROUNDS):
        if not (spans := _spans(text)):
            return text, secrets
        kept: list[str] = []
        at = 0
        for start, end in sorted(spans):
            secrets.append(text[start:end])
            if start >= at:
                kept += text[at:start], MASK
            at = max(at, end)
        text = "".join(kept) + text[at:]
    return MASK, secrets


def mask(text: str) -> str:
    return _hide(text)[0]


def masked_lines(text: str) -> str:
    """Masks each line as if it stood alone. One search of the whole text finds the few lines that need it."""
    spans = _spans(text, _SIGNS)
    for shape in _SHAPES_AFTER_SIGNS:
        # One that looks behind is slow to search for.
        for within in _lines_with(shape.needs, text) if shape.before else [(0, len(text))]:
            spans += [match.span("secret") for match in shape.pattern.finditer(text, *within)]
    kept: list[str] = []
    at = 0
    for start, end in sorted(spans):
        first, last = max(at, text.rfind("\n", 0, start) + 1), text.find("\n", end)
        if (last := last if last >= 0 else len(text)) > at:
            kept += text[at:first], "\n".join(map(mask, text[first:last].split("\n")))
            at = last
    return "".join(kept) + text[at:]


def _lines_with(sign: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while end < len(text) and (at := text.find(sign, end)) >= 0:
        end = text.find("\n", at) + 1 or len(text)
        yield text.rfind("\n", 0, at) + 1, end


def secrets_in(text: str) -> list[str]:
    """Returns the values that `mask` hides, each once. The longest come first, since one can hold another."""
    return sorted(dict.fromkeys(_hide(text)[1]), key=len, reverse=True)


# For the names of files and programs, which come up again and again.
masked_name = lru_cache(maxsize=8192)(mask)


def masked_start(text: str, length: int) -> str:
    """Returns the start of a text. It is masked before it is cut, since half a key may no longer look like one."""
    masked = mask(text[: length + _MARGIN])
    if len(masked) < length + _MARGIN // 2 and len(text) > length + _MARGIN:  # a long secret used up the margin
        masked = mask(text[: length + _WIDE_MARGIN])
    return masked[:length]


def masked_command(command: str) -> str:
    """Masks a command, also where a secret is repeated or is given a plain name, as in `P=…; mysql -p$P`."""
    masked, secrets = _hide(command)
    if "$" in masked and "=" in masked:
        expanded = masked
        variables = dict(_ASSIGNMENT.findall(masked)[:_MOST_FOLLOWED])
        for name, value in variables.items():
            expanded = expanded.replace(f"${{{name}}}", value, _MOST_FOLLOWED).replace(
                f"${name}", value, _MOST_FOLLOWED
            )
        used = secrets_in(expanded) if expanded != masked else []
        for name, value in variables.items():
            if value in used:
                masked = re.sub(rf"""(\b{name}=["']?){re.escape(value)}""", rf"\1{MASK}", masked)
    for secret in secrets[:_MOST_FOLLOWED]:
        if len(secret) >= 6 and not secret.isalpha():  # a password like `postgres` is also an ordinary word
            masked = masked.replace(secret, MASK)
    return masked
