"""What was last said in a session, from the end of its transcript. It needs no dataset and no polars."""

import re
from datetime import datetime

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.agents.registry import AGENTS
from harbour_tui.full_text.entries import LastWords
from harbour_tui.full_text.excerpts import masked_in_full
from harbour_tui.full_text.raw_entries import RawEntry, entry_of
from harbour_tui.full_text.transcript_file import TranscriptFile

_TAIL_BYTES = (1 << 17, 1 << 20, 1 << 23, 1 << 26)  # each is tried if long lines leave the agent no word in the last
_MOST_REMEMBERED = 1_000
_LIST_MARK = re.compile(r"(?:[-*+•]|\d+[.)]|[A-Za-z]\)) +")
_EMPHASIS = re.compile(r"\*\*|`|^[#>]+ +")
# By path, how far its lines have been searched and the offset of the last prompt there. No words are kept.
_prompts: dict[str, tuple[int, int | None]] = {}


def last_words(agent_name: str, path: str, until: datetime | None = None) -> LastWords | None:
    """Returns what was last said in a local session, or None if its transcript is gone."""
    if (agent := AGENTS.get(agent_name)) is None or not (source := TranscriptFile(agent, path)).exists():
        return None
    tail, start = (_entries_until(source, until), 0) if until else _tail(source)
    asked = max((number for number, each in enumerate(tail) if each.kind == "prompt"), default=None)
    prompt = masked_in_full(_earlier_prompt(source, start) if asked is None else tail[asked].text)
    since = tail[asked or 0 :]
    reply = masked_in_full(next((each.text for each in reversed(since) if each.kind == "reply"), ""))
    last = next((each for each in reversed(since) if _is_from_agent(each)), None)
    if last and last.kind == "error":
        return LastWords(prompt, reply, "error", masked_in_full(last.text))
    if last and (waiting := [each for each in since if each.use and not each.result and each.turn == last.turn]):
        entries = [entry_of(agent, each) for each in waiting]
        for entry in entries:
            if entry.kind == "question" or entry.kind == "plan":
                return LastWords(prompt, reply, entry.kind, entry.text, entry.questions)
        first = entries[0]
        found = first.text if first.kind == "command" else f"{first.tool} {first.subject}".strip()
        return LastWords(prompt, reply, "call", found)
    return LastWords(prompt, reply, "reply" if reply else None, reply)


def closing_line(agent_name: str, path: str, until: datetime | None = None) -> str:
    """Returns the line on which the agent's last reply ends, masked. Empty if it did not end with one, or is gone."""
    if (agent := AGENTS.get(agent_name)) is None or not (source := TranscriptFile(agent, path)).exists():
        return ""
    tail, _ = _tail(source)
    if until and tail and tail[-1].origin.at > until.timestamp() * 1e6:
        tail = _entries_until(source, until)
    last = next((each for each in reversed(tail) if each.kind == "prompt" or _is_from_agent(each)), None)
    return _last_line(masked_in_full(last.text)) if last and last.kind == "reply" else ""


def _last_line(reply: str) -> str:
    """Returns a reply's last line of prose, passing over code, tables and the options that follow a question."""
    lines = (line.strip() for prose in reply.split("```")[::2] for line in prose.split("\n"))
    found = [_EMPHASIS.sub("", line) for line in lines if any(map(str.isalnum, line)) and not line.startswith("|")]
    lead = next((line for line in reversed(found) if not _LIST_MARK.match(line)), "")
    last = lead if lead.endswith("?") or not found else found[-1]
    return last[mark.end() :] if (mark := _LIST_MARK.match(last)) else last


def _is_from_agent(raw: RawEntry) -> bool:
    return raw.kind in ("reply", "error") or raw.use is not None


def _main_thread(raw_entries: list[RawEntry], start: int = 0) -> list[RawEntry]:
    return [each for each in raw_entries if each.origin.thread == MAIN_THREAD and each.origin.offset >= start]


def _entries_until(source: TranscriptFile, until: datetime) -> list[RawEntry]:
    """Returns the main thread's entries as they stood then, for a frozen clock."""
    last = until.timestamp() * 1e6
    found = [each for each in _main_thread(source.raw_entries()) if each.origin.at <= last]
    for each in found:
        if each.result and each.result.origin.at > last:
            each.result = None
    return found


def _tail(source: TranscriptFile) -> tuple[list[RawEntry], int]:
    """Returns the main thread's last entries, and the offset from which they were read."""
    for size in _TAIL_BYTES:
        if source.size <= size:
            return _main_thread(source.raw_entries()), 0
        start = source.size - size
        tail = _main_thread(source.raw_entries(source.lines(start)), start)
        if any(each.kind == "prompt" or _is_from_agent(each) for each in tail):
            break
    return tail, start


def _earlier_prompt(source: TranscriptFile, end: int) -> str:
    """Returns the last prompt before an offset. A long run is searched once, and after that only what it has added."""
    searched, offset = _prompts.get(source.path, (0, None))
    known = "" if offset is None else _prompt_in(source, offset)
    if searched > end or (offset is not None and not known):  # the file has been rewritten
        searched, offset, known = 0, None, ""
    may_hold_prompt = source.agent.open(source.path).may_hold_prompt
    for later, line in source.lines_before(end, searched):
        if may_hold_prompt(line) and (prompt := _prompt_in(source, later)):
            known, offset = prompt, later
            break
    if len(_prompts) >= _MOST_REMEMBERED:
        _prompts.clear()
    _prompts[source.path] = end, offset
    return known


def _prompt_in(source: TranscriptFile, offset: int) -> str:
    found = _main_thread(source.raw_entries(source.lines(offset, offset + 1)), offset)
    return next((each.text for each in found if each.kind == "prompt" and each.origin.offset == offset), "")
