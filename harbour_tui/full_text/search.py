"""Finds text in a conversation, in any letter case. Only the lines that may hold it are parsed."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import product

from msgspec import Struct

from harbour_tui.agents.agent import Agent
from harbour_tui.full_text.calls import kind_and_text, questions_in
from harbour_tui.full_text.excerpts import masked_around
from harbour_tui.full_text.raw_entries import RawEntry, subject_of
from harbour_tui.full_text.transcript_file import RawLine, TranscriptFile
from harbour_tui.text.masking import mask, masked_command

_NEVER_ESCAPED = re.compile(r"[a-z0-9_.-]+")  # by any writer of JSON
_OUTSIDE_ASCII = re.compile(r"[^\x00-\x7f]{1,2}")
_BATCH_BYTES = 1 << 18
_AROUND = 80  # characters, on each side of a match


class SearchMatch(Struct, frozen=True):
    """Locates the first place in one entry that has the text."""

    thread: str
    at: int
    offset: int
    call: str | None
    line: str  # masked; it can be in a part of an output that the entry leaves out


def matches(source: TranscriptFile, wanted: str, start: int = 0, end: int | None = None) -> Iterator[SearchMatch]:
    """Yields the matches between two offsets. A secret is never found, since a match must be in the masked text."""
    if not wanted.strip():
        return
    lowered, pattern = wanted.lower(), re.compile(re.escape(wanted), re.IGNORECASE)
    seen = set()
    for raw in _candidates(source, wanted, start, end):
        for text, hide in _texts(source.agent, raw):
            parts = masked_around(text, pattern, hide) if lowered in text.lower() else ()
            if found := next(filter(None, map(pattern.search, parts)), None):
                shown = found.string
                before = shown[max(0, found.start() - _AROUND) : found.start()].rpartition("\n")[2]
                after = shown[found.end() : found.end() + _AROUND].partition("\n")[0]
                origin, call = raw.origin, raw.use or raw.result
                if (name := call.key if call else (raw.kind, origin.key)) not in seen:
                    seen.add(name)
                    line = before + found[0] + after
                    yield SearchMatch(origin.thread, origin.at, origin.offset, call.key if call else None, line)
                break


def _texts(agent: Agent, raw: RawEntry) -> Iterator[tuple[str, Callable[[str], str]]]:
    yield raw.text, mask
    if use := raw.use:
        kind, content = kind_and_text(agent, use)
        yield content, masked_command if kind == "command" else mask
        yield subject_of(use), mask
        yield from ((option, mask) for question in questions_in(use) for option in question.options)
    if raw.result:
        yield raw.result.text, mask


def _candidates(source: TranscriptFile, wanted: str, start: int, end: int | None) -> Iterator[RawEntry]:
    if not source.has_lines:
        yield from source.raw_entries()
        return
    for batch in _batches(source, wanted, start, end):
        for each in source.raw_entries(batch):  # which begin with the header's
            if max(each.origin.offset, each.result.origin.offset if each.result else 0) >= batch[0][0]:
                yield each


def _batches(source: TranscriptFile, wanted: str, start: int, end: int | None) -> Iterator[list[RawLine]]:
    """Yields the lines that hold every word of the text, and some spelling of its first letters outside ASCII."""
    words = sorted((word.encode() for word in _NEVER_ESCAPED.findall(wanted.lower())), key=len, reverse=True)
    longest, spellings = words[0] if words else b"", _spellings(wanted)
    batch: list[RawLine] = []
    size = 0
    for offset, line in source.lines(start, end):
        lowered = line.lower() if words or b"\\u" in line else line
        if longest not in lowered or not all(word in lowered for word in words[1:]):
            continue
        if not spellings or any(spelling in lowered for spelling in spellings):
            batch.append((offset, line))
            if (size := size + len(line)) > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _spellings(wanted: str) -> set[bytes]:
    if not (found := _OUTSIDE_ASCII.search(wanted)):
        return set()
    cases = {"".join(letters) for letters in product(*((one, one.lower(), one.upper()) for one in found[0]))}
    return {text.encode(errors="replace").lower() for case in cases for text in (case, json.dumps(case)[1:-1])}
