"""The Claude Code line format, from 1.0 on. Line types that are not known here are passed over."""

from collections.abc import Iterator
from typing import Any

import orjson

from harbour_tui.transcripts.discovery import agent_of
from harbour_tui.transcripts.lines import LineReader
from harbour_tui.transcripts.prompts import classify_prompt
from harbour_tui.transcripts.records import (
    MAIN_THREAD,
    Attachment,
    Compaction,
    Line,
    Prompt,
    Record,
    Response,
    ToolResult,
    ToolUse,
)
from harbour_tui.transcripts.values import content_text, count, microseconds, text, without_base64

_LONGEST_ACTIVE_GAP = 120_000_000
_CONVERSATION = ("assistant", "user", "attachment", "system")
# Best first: a name that the person chose beats one that a model made up.
_TITLES = {"custom-title": "customTitle", "agent-name": "agentName", "ai-title": "aiTitle"}


class TranscriptFile:
    """One file's records, and what it says about itself."""

    def __init__(self, path: str) -> None:
        self.reader = LineReader(path)
        self.agent = agent_of(path)
        self.session_id = self.version = self.first_cwd = ""
        self.first_at = self.last_at = self.active = self.usage_lines = 0
        self.is_transcript = False
        self._titles: dict[str, str] = {}
        self._summaries: dict[str, str] = {}
        self._at = self._position = 0
        self._cwd = ""
        self._sidechains: dict[str, str] = {}
        self._scheduled = False
        self._last_response: tuple[Any, ...] = ()

    @property
    def title(self) -> str:
        return next((self._titles[kind] for kind in (*_TITLES, "summary") if self._titles.get(kind)), "")

    def records(self) -> Iterator[Record]:
        """The records of the lines added since the last call."""
        for offset, entry in self.reader.read():
            if "timestamp" in entry:
                self._tick(entry["timestamp"])
            kind = entry.get("type")
            if kind not in _CONVERSATION:
                self._bookkeeping(text(kind), entry)
                continue
            try:
                line = self._line(entry, offset)
                if kind == "assistant":
                    found = self._assistant(entry, line)
                elif kind == "user":
                    found = self._user(entry, line)
                elif kind == "attachment":
                    found = self._attachment(entry["attachment"], line)
                else:
                    found = self._system(entry, line)
            except ValueError as error:
                self.reader.skip(str(error))
            except (AttributeError, KeyError, TypeError, RecursionError):
                self.reader.skip(f"not shaped like a line of type {kind}")
            else:
                yield from found

    def _tick(self, timestamp: Any) -> None:
        if (at := microseconds(timestamp)) is None:
            return
        if 0 < at - self._at <= _LONGEST_ACTIVE_GAP:
            self.active += at - self._at
        self._at = at
        self.first_at = self.first_at or at
        if at > self.last_at:
            self.last_at = at

    def _line(self, entry: dict[str, Any], offset: int) -> Line:
        self._position = self._at if self._at > self._position else self._position + 1
        key = text(entry.get("uuid"))
        if self._summaries and key in self._summaries:
            self._titles["summary"] = self._summaries[key]
        thread = self.agent or (self._sidechain(entry, key) if entry.get("isSidechain") else MAIN_THREAD)
        if (cwd := entry.get("cwd")) != self._cwd and type(cwd) is str:
            self._cwd, self.first_cwd = cwd, self.first_cwd or cwd
        self.session_id = text(entry.get("sessionId")) or self.session_id
        self.version = self.version or text(entry.get("version"))
        key = key or f"{self.session_id}@{self._position}"
        return Line(key, thread, self._position, self._at, self.active, offset, self._cwd, text(entry.get("gitBranch")))

    def _sidechain(self, entry: dict[str, Any], key: str) -> str:
        """Version 1.0 wrote subagents inline, where only the chain of parents tells one from another."""
        thread = text(entry.get("agentId")) or self._sidechains.get(text(entry.get("parentUuid"))) or key or "inline"
        self._sidechains[key] = thread
        return thread

    def _bookkeeping(self, kind: str, entry: dict[str, Any]) -> None:
        if kind in _TITLES:
            self._titles[kind] = text(entry.get(_TITLES[kind]))
        elif kind == "summary":
            # A file also holds the summaries of other sessions; ours is the one whose leaf is a line of ours.
            self._summaries[text(entry.get("leafUuid"))] = text(entry.get("summary"))

    def _assistant(self, entry: dict[str, Any], line: Line) -> list[Record]:
        message = entry["message"]
        model, usage, stop = message.get("model"), message.get("usage"), message.get("stop_reason")
        self.is_transcript = True
        if model == "<synthetic>":
            return []
        found: list[Record] = []
        if usage is not None:
            key = text(message.get("id")) or text(entry.get("requestId")) or line.key
            if (response := (key, model, stop, usage)) != self._last_response:
                found = _responses(line, key, text(model), usage, stop is not None)
                self._last_response = response
            self.usage_lines += 1
        if type(content := message.get("content")) is list:
            for block in content:
                if type(block) is dict and block.get("type") == "tool_use":
                    given = block.get("input")
                    key = text(block.get("id")) or f"{line.key}:{len(found)}"
                    found.append(ToolUse(line, key, text(block.get("name")), given if type(given) is dict else {}))
        return found

    def _user(self, entry: dict[str, Any], line: Line) -> list[Record]:
        content = entry["message"].get("content")
        self.is_transcript = True
        found: list[Record] = []
        if type(content) is list:
            for block in content:
                if type(block) is dict and block.get("type") == "tool_result":
                    local = entry.get("toolUseResult")
                    agent = text(local.get("agentId")) or None if type(local) is dict else None
                    key, failed = text(block.get("tool_use_id")), bool(block.get("is_error"))
                    found.append(ToolResult(line, key, content_text(block.get("content")), failed, agent))
            if len(found) == len(content):
                return found
        if said := content_text(content):
            kind, typed = classify_prompt(entry, said)
            if kind == "typed" and (found or self._scheduled):
                kind = "notice"
            self._scheduled = False
            found.append(Prompt(line, kind, said, typed))
        return found

    @staticmethod
    def _attachment(fields: dict[str, Any], line: Line) -> list[Record]:
        kind = text(fields.get("type"))
        if kind == "prompt_snapshot":  # kept for Claude Code's own use, and never sent
            return []
        compact = orjson.dumps(fields)
        if b'"base64"' in compact:
            compact = orjson.dumps(without_base64(fields))
        return [Attachment(line, kind, len(compact), fields)]

    def _system(self, entry: dict[str, Any], line: Line) -> list[Record]:
        subtype = entry.get("subtype")
        self._scheduled = self._scheduled or subtype == "scheduled_task_fire"
        return [Compaction(line)] if subtype == "compact_boundary" else []


def _responses(line: Line, key: str, model: str, usage: dict[str, Any], finished: bool) -> list[Record]:
    found: list[Record] = [_response(line, key, model, usage, finished)]
    # An advisor is a call of its own, on its own model, outside the response's counts.
    for number, step in enumerate(usage.get("iterations") or ()):
        if type(step) is dict and step.get("type") == "advisor_message":
            name = f"{key}:advisor{number}"
            aside = Line(line.key, name, line.position, line.at, line.active, line.offset, line.cwd, line.branch)
            found.append(_response(aside, name, text(step.get("model")), step, True))
    return found


def _response(line: Line, key: str, model: str, usage: dict[str, Any], finished: bool) -> Response:
    written, long = count(usage.get("cache_creation_input_tokens")), 0
    if split := usage.get("cache_creation"):
        long = count(split.get("ephemeral_1h_input_tokens"))
        written = written or long + count(split.get("ephemeral_5m_input_tokens"))
    return Response(
        line,
        key,
        model or "unknown",
        usage.get("speed") == "fast",
        count(usage.get("input_tokens")),
        count(usage.get("output_tokens")),
        count(usage.get("cache_read_input_tokens")),
        written,
        min(long, written),
        finished,
    )
