"""One opencode session's messages as records. Rows change in place, so a session that has changed is read afresh.

A fork copies every message under a new id, so keys are made of what it keeps: times, counts and text.
"""

import os
import re
from collections.abc import Iterator
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from harbour_tui.agents.agent import Transcript, is_inside_a_file
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.opencode import database, files, tools
from harbour_tui.agents.opencode.session_data import SessionData
from harbour_tui.agents.records import (
    MAIN_THREAD,
    NEVER,
    UNKNOWN_MODEL,
    Attachment,
    Cleared,
    Compaction,
    ConversationText,
    Origin,
    Prompt,
    PromptKind,
    Record,
    Response,
    byte_size,
    side_thread,
)
from harbour_tui.agents.signs import WORKING_SIGNS, Sign, failure_sign
from harbour_tui.settings.prices import service_tier_in_name
from harbour_tui.text.files import cause_of
from harbour_tui.text.json_lines import ReadCounts
from harbour_tui.text.json_values import count, dollars, fields, microseconds, objects, text

_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_ATTACHED = re.compile(r'Called the Read tool with the following input: \{"filePath":\s*"([^"]+)"')
_REJECTED = "The user rejected permission to use this specific tool call."  # with no feedback, which stops the work
_GOES_ON = (None, "tool-calls", "unknown")


class OpencodeTranscript(Transcript):
    def __init__(self, path: str) -> None:
        super().__init__(ReadCounts())
        self._path, self._created, self._model = path, 0, UNKNOWN_MODEL
        self._starts: dict[str, int] = {}  # the position of each message, by its id
        self._positions: list[int] = []
        self._tail = ""  # the first message that the next compaction keeps
        self._pruned: list[tuple[int, str]] = []  # when each call's result left the window

    def batches(self) -> Iterator[list[Record]]:
        batch: list[Record] = []
        for message in self._load().messages:
            self.counts.lines += 1
            try:
                batch += self._message(message)
            except ValueError as error:
                self.counts.skip(str(error))
        if batch:
            yield batch + self._cleared(NEVER)

    def _load(self) -> SessionData:
        try:
            if is_inside_a_file(self._path):
                stored, is_subagent = database.read(*os.path.split(self._path))
            else:
                stored, is_subagent = files.read(self._path), files.main_path_of(self._path) not in (None, self._path)
        except OSError as error:
            self.counts.problem = cause_of(error)
            return SessionData({})
        for reason in stored.damaged:
            self.counts.lines += 1
            self.counts.skip(reason)
        info = stored.info
        self.session_id, self.version, title = (text(info.get(name)) for name in ("id", "version", "title"))
        self.recorded_title = "" if _UNTITLED.match(title) else title
        self.cwd = text(info.get("directory") or fields(info.get("location")).get("directory"))
        self.thread, self.is_transcript = self.session_id if is_subagent else MAIN_THREAD, True
        # A fork begins when it was made, so what it copied belongs to the older session.
        self.clock.tick(fields(info.get("time")).get("created"))
        self._created = self.clock.at
        return stored

    def _origin(self, key: str, time: Any = None) -> Origin:
        self.clock.tick(time)
        self._positions.append(self.clock.position)
        return self.origin(key)

    def _message(self, message: Entry) -> list[Record]:
        kind, times = text(message.get("role") or message.get("type")), fields(message.get("time"))
        created = microseconds(times.get("created") or message.get("row_created")) or 0
        records = self._cleared(created)
        self.cwd = text(fields(message.get("path")).get("cwd")) or self.cwd
        name = f"opencode:{created // 1000 or text(message.get('id'))}"
        parts = objects(message.get("parts") or message.get("content"))
        self._starts[text(message.get("id"))] = self.clock.position + 1
        if kind == "user":
            records += self._user(name, created, message, parts)
            self.note("working" if any(type(record) is Prompt for record in records) else "prompted")
        elif kind == "compaction" or (kind == "assistant" and message.get("summary") is True):
            records += self._compaction(name, created, message, parts)
        elif kind == "assistant":
            records += self._assistant(name, created, message, parts)
            self.clock.tick(times.get("completed"))
            self.note(_sign_of(message, parts))
        elif kind in ("synthetic", "system", "shell") and (words := text(message.get("text") or message.get("output"))):
            records.append(self._prompt(name, created, "notice", words))
        else:
            if kind == "idle":
                self._note_idle(message)
            self.pass_over(kind)
        return records

    def _note_idle(self, row: Entry) -> None:
        """Reads the row with which version 2 ends each stretch of work."""
        outcome = text(row.get("outcome"))
        if outcome == "failed":
            self.note(_failure(row.get("error")))
        elif outcome in ("interrupted", "cancelled", "aborted"):
            self.note("interrupted")
        elif self.sign in WORKING_SIGNS:
            self.note("replied")

    def _prompt(self, name: str, created: int, kind: PromptKind, words: str, first: str = "") -> Prompt:
        origin = self._origin(f"{name}:{kind}:{crc32((first or words).encode()):x}", created or None)
        return Prompt(origin, kind, words, words.strip())

    def _user(self, name: str, created: int, message: Entry, parts: list[Entry]) -> Iterator[Record]:
        written = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        typed = [text(message.get("text")), *(text(part.get("text")) for part in written if not part.get("synthetic"))]
        typed += [text(part.get("prompt")) for part in parts if part.get("type") == "subtask"]
        if typed := list(filter(None, typed)):
            yield self._prompt(name, created, "typed", "\n".join(typed), typed[0])
        path = ""
        for number, added in enumerate(text(part.get("text")) for part in written if part.get("synthetic")):
            origin = self._origin(f"{name}:added{number}", created or None)
            if path:  # an attached file follows a line that names it
                yield Attachment(origin, "file", "attached files", byte_size(added), {}, path=path)
            else:
                yield Attachment(origin, "reminder", "reminders", byte_size(added), {})
            path = named[1] if (named := _ATTACHED.match(added)) else ""
        for part in parts:
            if part.get("type") == "compaction":
                self._tail = text(part.get("tail_start_id"))

    def _assistant(self, name: str, created: int, message: Entry, parts: list[Entry]) -> list[Record]:
        records: list[Record] = []
        time, number = created or None, 0
        for place, (step, own) in enumerate(_steps(message, parts)):
            origin, time = self._origin(name, time), None
            records += self._response(origin, message, step)
            if self.with_messages:
                words = _text_in(own)
                records.append(ConversationText(origin, f"{name}:{text(message.get('id'))}:{place}", "reply", words))
            tool_parts = [part for part in own if part.get("type") == "tool"]
            calls = list(_calls(name, number, tool_parts))
            number += len(tool_parts)
            records += [tools.tool_use(origin, key, part) for key, part, _ in calls]
            for key, part, shares in sorted(calls, key=lambda call: _time(call[1], "end", "completed")):
                if (result := tools.result_text(part)) is not None:
                    ended = self._origin(key, _time(part, "end", "completed") or None)
                    records.append(tools.tool_result(ended, key, part, result, shares))
                if pruned := _time(part, "compacted", "pruned"):
                    self._pruned.append((pruned, key))
        if self.with_messages and (error := fields(message.get("error"))):
            words = text(fields(error.get("data")).get("message") or error.get("message") or error.get("name"))
            at_end = replace(origin, position=self.clock.position)
            records.append(ConversationText(at_end, f"{name}:error", "error", words))
        return records

    def _response(self, origin: Origin, message: Entry, step: Entry) -> list[Response]:
        tokens = fields(step.get("tokens"))
        cache = fields(tokens.get("cache"))
        given = count(tokens.get("input")), count(cache.get("read")), count(cache.get("write"))
        output, reasoning = count(tokens.get("output")), count(tokens.get("reasoning"))
        key = ":".join(map(str, (origin.key, *given, output)))
        if count(tokens.get("total")) != sum(given) + output:  # else the output has the reasoning, as up to 1.3
            output += reasoning
        if not sum(given) + output:  # it was aborted, or has not ended
            return []
        # A compaction in 2.x names no model.
        self._model = text(message.get("modelID") or fields(message.get("model")).get("id")) or self._model
        self.count_usage_line(sum(given) + output)
        cost, model = dollars(step.get("cost")), self._model
        if cost and origin.at >= self._created:
            self.add_own_cost(model, cost)
        counts = given[0], output, given[1], given[2], 0
        effort = text(message.get("variant") or fields(message.get("model")).get("variant")) or None
        tier = service_tier_in_name(model)
        return [Response(origin, key, model, tier, *counts, True, recorded_cost=cost, effort=effort)]

    def _compaction(self, name: str, created: int, message: Entry, parts: list[Entry]) -> Iterator[Record]:
        """Reads a compaction, which is paid for even when it fails."""
        kept_from = self._starts.get(self._tail, NEVER)
        keeps = tuple(position for position in self._positions if position >= kept_from)
        origin = self._origin(name, created or None)
        for response in self._response(origin, message, message):
            thread = side_thread(origin.thread, response.key)
            yield replace(response, origin=replace(origin, thread=thread), side_call="compaction")
        summary = text(message.get("summary")) or _text_in(parts)
        is_done = message.get("finish") or fields(message.get("time")).get("completed")
        if message.get("status", "completed" if is_done else None) == "completed" and not message.get("error"):
            yield Compaction(self._origin(f"{name}:compaction"), keeps)
            yield self._prompt(name, 0, "summary", summary)
            self._tail = ""

    def _cleared(self, until: int) -> list[Record]:
        due = tuple(key for at, key in self._pruned if at <= until)
        self._pruned = [(at, key) for at, key in self._pruned if at > until]
        return [Cleared(self._origin(due[0]), due)] if due else []


def _sign_of(message: Entry, parts: list[Entry]) -> Sign:
    """Returns how the work stands after an assistant's message."""
    if error := message.get("error"):
        return _failure(error)
    calls = [part for part in parts if part.get("type") == "tool"]
    if any(_REJECTED in text(fields(call.get("state")).get("error")) for call in calls):
        return "interrupted"
    if message.get("finish") not in _GOES_ON and not calls:
        return "replied"
    is_retrying = message.get("retry") or (parts and parts[-1].get("type") == "retry")
    return "retrying" if is_retrying and not message.get("finish") else "working"


def _failure(error: Any) -> Sign:
    about = fields(error)
    kind = text(about.get("name") or about.get("type"))
    if "abort" in kind.lower():
        return "interrupted"
    return failure_sign(f"{kind} {text(fields(about.get('data')).get('message') or about.get('message'))}")


def _steps(message: Entry, parts: list[Entry]) -> list[tuple[Entry, list[Entry]]]:
    """Returns what holds each response's usage, and its parts. An early version put several in one message."""
    steps: list[tuple[Entry, list[Entry]]] = []
    start = 0
    for end, part in enumerate(parts):
        if part.get("type") == "step-finish":
            steps.append((part, parts[start:end]))
            start = end + 1
    return [*steps, ({}, parts[start:])] if len(steps) > 1 else [(message, parts)]


def _text_in(parts: list[Entry]) -> str:
    return "\n".join(text(part.get("text")) for part in parts if part.get("type") == "text")


def _calls(name: str, first: int, parts: list[Entry]) -> Iterator[tuple[str, Entry, int]]:
    """Yields each call's key, its part, and how many calls share its result.

    A script's first call takes the script's own key, and so replaces what was read before it had made any.
    """
    for number, part in enumerate(parts, first):
        key, calls = f"{name}:{number}:{text(part.get('callID') or part.get('id'))}", tools.calls_in(part)
        for place, call in enumerate(calls):
            yield f"{key}:{place}" if place else key, call, len(calls)


def _time(part: Entry, old_name: str, new_name: str) -> int:
    old, new = fields(fields(part.get("state")).get("time")), fields(part.get("time"))
    return microseconds(old.get(old_name) or new.get(new_name)) or 0
