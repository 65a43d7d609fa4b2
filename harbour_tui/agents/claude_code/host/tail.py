"""Reads only the end of a transcript, so that its size does not matter."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from harbour_tui.agents.host_records import CachedPrompt, FinishedCall, TranscriptEnd
from harbour_tui.text.json_values import content_text, count, fields, microseconds, objects, text

_TAIL_BYTES = (1 << 18, 1 << 22)  # the second if a long line leaves no response in the first
_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def read_transcript_end(path: str) -> TranscriptEnd:
    found = TranscriptEnd()
    with suppress(OSError, ValueError):
        for size in _TAIL_BYTES if os.path.isfile(path) else ():
            if (found := _summarise(_entries(path, size))).replied_at:
                break
    return found


def _entries(path: str, size: int) -> Iterator[dict[str, Any]]:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - size))
        lines = file.read(size).splitlines()
    for line in lines:
        with suppress(ValueError, RecursionError):
            if not (entry := fields(json.loads(line))).get("isSidechain"):
                yield entry


def _summarise(entries: Iterator[dict[str, Any]]) -> TranscriptEnd:
    found, attempts, asked = TranscriptEnd(), list[FinishedCall](), dict[str, dict[str, Any]]()
    for entry in entries:
        message = fields(entry.get("message"))
        blocks = objects(message.get("content"))
        if entry.get("subtype") == "compact_boundary":
            found = TranscriptEnd(found.replied_at)
        elif entry.get("type") == "assistant":
            asked |= {text(block.get("id")): block for block in blocks if block.get("type") == "tool_use"}
            with suppress(ValueError):
                found = _after_response(found, entry, message)
        elif entry.get("type") == "user":
            results = [block for block in blocks if block.get("type") == "tool_result"]
            if not results and not entry.get("isMeta"):
                attempts = []
            attempts += [
                _finished_call(use, one) for one in results if (use := asked.pop(text(one.get("tool_use_id")), {}))
            ]
    return found._replace(attempts=tuple(attempts))


def _after_response(before: TranscriptEnd, entry: dict[str, Any], message: dict[str, Any]) -> TranscriptEnd:
    usage, at = fields(message.get("usage")), microseconds(entry.get("timestamp"))
    written = count(usage.get("cache_creation_input_tokens"))
    cached = written + count(usage.get("cache_read_input_tokens"))
    if not (window := cached + count(usage.get("input_tokens"))) or at is None:
        return before
    wrote_long = count(fields(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")) > 0
    is_long = wrote_long if written or not before.cache else before.cache.is_long
    expires_at = at / 1e6 + (3600 if is_long else 300)
    cache = CachedPrompt(cached, expires_at, is_long, text(message.get("model")), usage.get("speed") == "fast")
    return TranscriptEnd(at / 1e6, window, cache if cached else None)


def _finished_call(use: dict[str, Any], result: dict[str, Any]) -> FinishedCall:
    tool, arguments = text(use.get("name")), fields(use.get("input"))
    command = text(arguments.get("command"))
    path = text(arguments.get("file_path"))
    summary = command or f"{tool} {os.path.basename(path)}".strip()
    identity = f"{tool} {command or (tool in _EDITS and path) or json.dumps(arguments, sort_keys=True)}"
    output, failed = content_text(result.get("content")), result.get("is_error") is True
    return FinishedCall(identity, summary, tool in _EDITS, failed, output, command if tool == "Bash" else "")
