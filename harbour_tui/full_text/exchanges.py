"""Turns any agent's records into a conversation's entries."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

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
from harbour_tui.full_text.excerpts import start_and_end, whole
from harbour_tui.text.masking import masked_command

_TAG = re.compile(r"</?[a-z]+(?:[-_][a-z]+)+>")  # that an agent wraps its notices in


class Exchange(Struct, gc=False):
    """Holds an entry as the transcript has it. Masking is the slow part, so it waits until the entry is wanted."""

    origin: Origin
    kind: EntryKind
    text: str = ""
    use: ToolUse | None = None
    result: ToolResult | None = None
    turn: str | None = None


def exchanges_in(records: Iterable[Record]) -> list[Exchange]:
    """Returns the entries in order, each with its turn. A result whose call is not among the records stands alone."""
    found: dict[tuple[str, str], Exchange] = {}
    responses: dict[str, Response] = {}
    compactions: dict[str, Exchange] = {}  # by thread, the one that waits for its summary
    for record in records:
        origin = record.origin
        if type(record) is Response:
            responses[record.key] = record
        elif type(record) is ToolUse:
            found.setdefault(("call", record.key), Exchange(origin, "call")).use = record
        elif type(record) is ToolResult:
            found.setdefault(("call", record.key), Exchange(origin, "call")).result = record
        elif type(record) is ConversationText and record.text.strip():
            found.setdefault((record.kind, record.key), Exchange(origin, record.kind)).text = record.text
        elif type(record) is Compaction:
            compactions[origin.thread] = found.setdefault(("compaction", origin.key), Exchange(origin, "compaction"))
        elif type(record) is Prompt and record.kind == "summary":
            if compaction := compactions.pop(origin.thread, None):
                compaction.text = record.typed
        elif type(record) is Prompt and record.kind == "notice":
            if said := _TAG.sub("", record.typed).strip():
                found.setdefault(("notice", origin.key), Exchange(origin, "notice", said))
        elif type(record) is Prompt and record.kind != "meta":
            found.setdefault(("prompt", origin.key), Exchange(origin, "prompt", record.typed))
    exchanges = list(found.values())
    exchanges += _tie_to_turns(exchanges, responses.values())
    return sorted(exchanges, key=lambda each: (each.origin.position, each.kind != "reply"))


def _tie_to_turns(exchanges: list[Exchange], responses: Iterable[Response]) -> list[Exchange]:
    """Gives each reply and call the turn that wrote it, and returns an exchange for each turn that wrote neither."""
    by_thread: defaultdict[str, list[Response]] = defaultdict(list)
    for response in sorted(responses, key=_position):
        by_thread[response.origin.thread].append(response)
    for exchange in exchanges:
        turns = by_thread[exchange.origin.thread]
        number = bisect_right(turns, exchange.origin.position, key=_position)
        if number and (exchange.kind == "reply" or exchange.use):
            exchange.turn = turns[number - 1].key
    spoken = {exchange.turn for exchange in exchanges}
    silent = (turn for turns in by_thread.values() for turn in turns if turn.key not in spoken)
    return [Exchange(turn.origin, "silence", turn=turn.key) for turn in silent]


def _position(response: Response) -> int:
    return response.origin.position


def subject_of(use: ToolUse) -> str:
    return ", ".join(use.paths) or ": ".join(filter(None, (use.subagent_type, use.about)))


def entry_of(agent: Agent, exchange: Exchange) -> Entry:
    origin, use, result = exchange.origin, exchange.use, exchange.result
    entry = Entry(exchange.kind, origin.thread, origin.at, origin.offset, turn=exchange.turn)
    if use is None:
        entry.text = (start_and_end if entry.kind == "notice" else whole)(exchange.text)
        return entry
    entry.kind, said = kind_and_text(agent, use)
    if entry.kind == "command":
        entry.text = whole(said, masked_command)
    else:
        entry.text = (start_and_end if entry.kind == "call" and use.kind != "plan" else whole)(said)
    entry.call, entry.tool, entry.status = use.key, _one_line(use.tool), result.status if result else "pending"
    entry.subject = _one_line(subject_of(use))
    entry.questions = tuple(
        AskedQuestion(whole(one.text), tuple(map(_one_line, one.options))) for one in questions_in(use)
    )
    if result:
        if result.status == "refused" and not is_refusal(result.status, result.text):
            entry.status = "failed"
        entry.output = (whole if entry.kind in ("question", "subagent") else start_and_end)(result.text)
        entry.output_lines, entry.subagent = result.text.rstrip().count("\n") + 1, result.launched
    return entry


def _one_line(text: str) -> str:
    return " ".join(start_and_end(text).split("\n"))
