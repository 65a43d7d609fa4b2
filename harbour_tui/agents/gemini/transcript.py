"""One Gemini CLI session's messages as records.

A message is written again as its calls go on, and the whole history again after a resume, a rewind or a compression.
So messages are merged by id, and none is ever taken back: it was paid for.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

from harbour_tui.agents.gemini import layout, tools
from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import (
    UNKNOWN_MODEL,
    Attachment,
    Cleared,
    Compaction,
    ConversationText,
    Origin,
    Prompt,
    Record,
    Response,
    byte_size,
)
from harbour_tui.agents.signs import failure_sign
from harbour_tui.text.files import cause_of, read_start
from harbour_tui.text.json_lines import read_object
from harbour_tui.text.json_values import count, fields, objects, text, texts

_COUNTS = ("input", "cached", "tool", "output", "thoughts")
_INDENTED = re.compile(r"\s*\{\s*\n")
_SUMMARY = re.compile(r"(?s)(?:```\w*\s*)?(?:<scratchpad>.*)?<state_snapshot>")
_LEAST_CUT = 0.9  # a result that keeps more of itself than this has only been reworded
_NOTICES = ("I ran the following shell command", "Please continue.", "System: Please continue.")
_HOOK = re.compile(r"(?s)<hook_context>(.*?)</hook_context>")
_REFERENCED = "--- Content from referenced files ---"


class GeminiTranscript(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"id"')
        self._path, self._name = path, ""
        self._origins: dict[str, Origin] = {}  # of each message, by its id
        self._calls: dict[str, bool] = {}  # by key, whether it has ended
        self._sizes: dict[str, int] = {}  # by key, the bytes of each result that the history holds
        self._latest = ""  # the id of the latest prompt or reply
        self._has_turns = False
        self._follows: int | None = None
        self._compressed_at: Any = None  # the timestamp of the summary, which what is kept after it shares

    def has_lines(self) -> bool:
        return not _INDENTED.match(read_start(self._path))

    def batches(self) -> Iterator[list[Record]]:
        try:
            if self.has_lines():
                yield from super().batches()
                return
            whole = read_object(self._path)
        except OSError as error:
            self.counts.problem = cause_of(error)
            return
        self.counts.lines = 1
        if records := list(self._entry(whole)):
            yield records

    def read_line(self, entry: Entry) -> None:
        self.batch += self._entry(entry)

    def _entry(self, entry: Entry) -> Iterator[Record]:
        if "$rewindTo" in entry:
            if undone := self._origins.get(text(entry["$rewindTo"])):
                self._follows = undone.position - 1
        elif "id" in entry:
            yield from self._message_or_skip(entry)
        elif "$set" in entry or "sessionId" in entry:
            changes = fields(entry.get("$set", entry))
            if not self.is_transcript and "sessionId" in changes:
                self._begin(changes)
            self.recorded_title = text(changes.get("summary")) or self.recorded_title
            is_restated = self._has_turns or (self.is_partial and self.counts.lines > 2)
            for message in objects(changes.get("messages")):
                # A part of the file cannot tell the history from what is new, but only the history has counts.
                if not (self.is_partial and is_restated and (message.get("tokens") or not _is_summary(message))):
                    yield from self._message_or_skip(message, is_restated)
        elif "$patch" in entry:
            yield from self._patched(fields(entry["$patch"]))
        else:
            self.pass_over("")

    def _patched(self, patch: Entry) -> Iterator[Record]:
        """Applies a patch, which can cut old results short or take away the messages that hold them."""
        for update in objects(patch.get("updates")):
            for call in objects(update.get("toolCalls")):
                if "result" in call:
                    key = f"{self._name}:{text(update.get('id'))}:{text(call.get('id'))}"
                    yield from self._cut(key, byte_size(tools.text_in(call["result"])))
        if removed := tuple(f"{self._name}:{name}:" for name in texts(patch.get("removeIds"))):
            for key in [key for key in self._sizes if key.startswith(removed)]:
                yield from self._cut(key, 0)

    def _cut(self, key: str, left: int) -> Iterator[Record]:
        if left < _LEAST_CUT * self._sizes.get(key, 0):
            self._sizes[key] = left
            yield Cleared(self._origin(f"{self._name}:cut{left}"), (key,), left)

    def _begin(self, header: Entry) -> None:
        self.is_transcript, self.session_id = True, text(header["sessionId"])
        self._name = f"gemini:{self.session_id}"
        self.cwd = layout.folder_of(self._path, text(header.get("projectHash")))
        if (main := layout.main_path_of(self._path)) not in (None, self._path):
            is_beside = os.path.dirname(main or "") == os.path.dirname(self._path)
            own = os.fsencode(os.path.basename(self._path)).decode(errors="replace").partition(".")[0]
            self.thread = own if is_beside else self.session_id
            self.session_id = self.session_id if is_beside else os.path.basename(os.path.dirname(self._path))
        self.clock.tick(header.get("startTime"))

    def _origin(self, key: str, timestamp: Any = None) -> Origin:
        self.clock.tick(timestamp)
        return self.origin(key)

    def _message_or_skip(self, message: Entry, is_restated: bool = False) -> list[Record]:
        try:
            return list(self._message(message, is_restated))
        except ValueError as error:
            self.counts.skip(str(error))
            return []

    def _message(self, message: Entry, is_restated: bool) -> Iterator[Record]:
        name, kind, timestamp = text(message.get("id")), text(message.get("type")), message.get("timestamp")
        if kind not in ("user", "gemini"):
            self.pass_over(kind[:40])
            if not is_restated:
                self._note_stop(kind, _text_of(message.get("content")), timestamp)
            if self.with_messages and kind == "error":
                # The clock is left as it is, so that positions are those of the rows.
                yield ConversationText(self.origin(name), name, "error", _text_of(message.get("content")))
            return
        if is_new := name not in self._origins:
            self._origins[name] = self._origin(f"{self._name}:{name}", timestamp)
        origin, words = self._origins[name], _text_of(message.get("content"))
        is_kept = self._compressed_at is not None and timestamp == self._compressed_at
        if is_new and not message.get("tokens") and (is_restated or is_kept or _SUMMARY.match(words)):
            yield from self._compressed_history(origin, message, words)
            return
        if is_new:
            self._compressed_at = None
        if kind == "gemini":
            self._latest = name if is_new else self._latest
            if self.with_messages and words and not is_restated:
                yield ConversationText(origin, origin.key, "reply", words)
            yield from self._reply(origin, message, is_restated)
            if name == self._latest and not is_restated:
                self._note_reply(words, objects(message.get("toolCalls")))
        elif is_new and words:
            self._latest = name
            self.note("prompted")
            yield from self._user(origin, words, _text_of(message.get("displayContent")))

    def _note_reply(self, words: str, calls: list[Entry]) -> None:
        """Notes how a reply stands. Text may yet be written again with calls, so it is not known to end the work."""
        statuses = {text(call.get("status")) for call in calls}
        if "awaiting_approval" in statuses:
            self.note("permission")
        elif statuses == {"cancelled"}:
            self.note("interrupted")
        else:
            self.note("prompted")
            self.reply = "text" if words and not calls else None

    def _note_stop(self, kind: str, words: str, timestamp: Any) -> None:
        """Notes a failure or an interruption. A mistyped command is an error too, so only the API's count."""
        is_failure = kind == "error" and "API Error" in words
        if is_failure or (kind == "info" and words.startswith("Request cancelled")):
            self.clock.tick(timestamp)
            self.note(failure_sign(words) if is_failure else "interrupted")
            self._latest = ""

    def _compressed_history(self, origin: Origin, message: Entry, words: str) -> Iterator[Record]:
        """Reads a compression, which has no marker: a summary, and then the latest messages under new ids."""
        is_summary = message["type"] == "user" and words and not words.startswith("<session_context>")
        if is_summary and (self._compressed_at is None or _SUMMARY.match(words)):
            self._compressed_at = message.get("timestamp") or ""
            yield Compaction(origin.part("compaction"))
            yield Prompt(self._origin(origin.key), "summary", words, words)
        elif self._compressed_at is not None and words:
            yield Prompt(origin, "summary", words, words)

    def _user(self, origin: Origin, content: str, shown: str) -> Iterator[Record]:
        if content.startswith("<session_context>"):
            yield Attachment(origin, "reminder", "session context", byte_size(content), {})
            return
        rest = _HOOK.sub("", content)
        if words := (shown or rest.partition(_REFERENCED)[0]).strip():
            is_notice = words.startswith(_NOTICES)
            yield Prompt(origin, "notice" if is_notice else "typed", rest, words, follows=self._follows)
            self._follows = None
        if added := "\n".join(_HOOK.findall(content)):
            yield Attachment(self._origin(f"{origin.key}:hook"), "hook", "hook output", byte_size(added), {}, added)

    def _reply(self, origin: Origin, message: Entry, is_restated: bool) -> Iterator[Record]:
        tokens = fields(message.get("tokens"))
        given, cached, tool, output, thoughts = map(count, map(tokens.get, _COUNTS))
        if given + cached + tool + output + thoughts:
            uncached, model = max(given - cached, 0) + tool, text(message.get("model")) or UNKNOWN_MODEL
            self._has_turns = True
            self.count_usage_line(uncached + cached + output + thoughts)
            yield Response(origin, origin.key, model, None, uncached, output + thoughts, cached, 0, 0, True)
        for number, call in enumerate(objects(message.get("toolCalls"))):
            key = f"{origin.key}:{text(call.get('id')) or number}"
            if key not in self._calls:
                if is_restated and not tokens:
                    continue
                self._calls[key] = False
                yield tools.tool_use(origin, key, call)
            if self._calls[key]:
                if is_restated and call.get("result"):
                    yield from self._cut(key, byte_size(tools.text_in(call["result"])))
            elif text(call.get("status")) in tools.FINAL_STATUSES:
                result = tools.text_in(call.get("result"))
                self._calls[key], self._sizes[key] = True, byte_size(result)
                yield tools.tool_result(self._origin(key, call.get("timestamp")), key, call, result)


def _is_summary(message: Entry) -> bool:
    return _SUMMARY.match(_text_of(message.get("content"))) is not None


def _text_of(content: Any) -> str:
    parts = content if type(content) is list else [content]
    words = (text(part) or ("" if fields(part).get("thought") else text(fields(part).get("text"))) for part in parts)
    return "\n".join(filter(None, words))
