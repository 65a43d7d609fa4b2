"""Turns any agent's records into a conversation's entries."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.calls.outputs import is_refusal
from harbour_tui.agents.records import (
    Compaction,
    ConversationText,
    Origin,
    Prompt,
    Record,
    Response,
    ToolResult,
    ToolUse,
)
from harbour_tui.full_text.calls import kind_and_text, questions_in
from harbour_tui.full_text.entries import AskedQuestion, Entry, EntryKind
from harbour_tui.full_text.excerpts import masked_in_full, start_and_end
from harbour_tui.text.masking import masked_command

_TAG = re.compile(r"</?[a-z]+(?:[-_][a-z]+)+>")  # that an agent wraps its notices in
_POSITION = attrgetter("origin.position")


class RawEntry(Struct, gc=False):
    """Holds an entry as the transcript has it. Masking is the slow part, so it waits until the entry is wanted."""

    origin: Origin
    kind: EntryKind
    text: str = ""
    use: ToolUse | None = None
    result: ToolResult | None = None
    turn: str | None = None


def raw_entries_in(records: Iterable[Record]) -> list[RawEntry]:
    """Returns the entries in order, each with its turn. A result whose call is not among the records stands alone."""
    found: dict[tuple[str, str], RawEntry] = {}
    responses: dict[str, Response] = {}
    compactions: dict[str, RawEntry] = {}  # by thread, the one that waits for its summary
    for record in records:
        origin = record.origin
        if type(record) is Response:
            responses[record.key] = record
        elif type(record) is ToolUse:
            found.setdefault(("call", record.key), RawEntry(origin, "call")).use = record
        elif type(record) is ToolResult:
            found.setdefault(("call", record.key), RawEntry(origin, "call")).result = record
        elif type(record) is ConversationText and record.text.strip():
            found.setdefault((record.kind, record.key), RawEntry(origin, record.kind)).text = record.text
        elif type(record) is Compaction:
            compactions[origin.thread] = found.setdefault(("compaction", origin.key), RawEntry(origin, "compaction"))
        elif type(record) is Prompt and record.kind == "summary":
            if compaction := compactions.pop(origin.thread, None):
                compaction.text = record.typed
        elif type(record) is Prompt and record.kind == "notice":
            if content := _TAG.sub("", record.typed).strip():
                found.setdefault(("notice", origin.key), RawEntry(origin, "notice", content))
        elif type(record) is Prompt and record.kind != "meta":
            found.setdefault(("prompt", origin.key), RawEntry(origin, "prompt", record.typed))
    raw_entries = list(found.values())
    raw_entries += _tie_to_turns(raw_entries, responses.values())
    return sorted(raw_entries, key=lambda each: (each.origin.position, each.kind != "reply"))


def _tie_to_turns(raw_entries: list[RawEntry], responses: Iterable[Response]) -> list[RawEntry]:
    """Gives each reply and call the turn that wrote it, and returns an entry for each turn that wrote neither."""
    by_thread: defaultdict[str, list[Response]] = defaultdict(list)
    for response in sorted(responses, key=_POSITION):
        by_thread[response.origin.thread].append(response)
    for raw in raw_entries:
        turns = by_thread[raw.origin.thread]
        number = bisect_right(turns, raw.origin.position, key=_POSITION)
        if number and (raw.kind == "reply" or raw.use):
            raw.turn = turns[number - 1].key
    spoken = {raw.turn for raw in raw_entries}
    silent = (turn for turns in by_thread.values() for turn in turns if turn.key not in spoken)
    return [RawEntry(turn.origin, "silence", turn=turn.key) for turn in silent]


def subject_of(use: ToolUse) -> str:
    return ", ".join(use.paths) or ": ".join(filter(None, (use.subagent_type, use.about)))


def entry_of(agent: Agent, raw: RawEntry) -> Entry:
    origin, use, result = raw.origin, raw.use, raw.result
    entry = Entry(raw.kind, origin.thread, origin.at, origin.offset, turn=raw.turn)
    if use is None:
        entry.text = (start_and_end if entry.kind == "notice" else masked_in_full)(raw.text)
        return entry
    entry.kind, content = kind_and_text(agent, use)
    if entry.kind == "command":
        entry.text = masked_in_full(content, masked_command)
    else:
        entry.text = (start_and_end if entry.kind == "call" and use.kind != "plan" else masked_in_full)(content)
    entry.call, entry.tool, entry.status = use.key, _one_line(use.tool), result.status if result else "pending"
    entry.subject = _one_line(subject_of(use))
    entry.questions = tuple(
        AskedQuestion(masked_in_full(one.text), tuple(map(_one_line, one.options))) for one in questions_in(use)
    )
    if result:
        if result.status == "refused" and not is_refusal(result.status, result.text):
            entry.status = "failed"
        entry.output = (masked_in_full if entry.kind in ("question", "subagent") else start_and_end)(result.text)
        entry.output_lines, entry.subagent = result.text.rstrip().count("\n") + 1, result.launched
    return entry


def _one_line(text: str) -> str:
    return " ".join(start_and_end(text).split("\n"))
