"""What Claude Code adds to the window by itself: its prompt and tools, hooks' output, memory files and reminders."""

import re
from collections import Counter
from typing import Any

import orjson

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL
from harbour_tui.agents.records import Attachment, Offer, Origin, byte_size, sized_parts
from harbour_tui.text.json_values import content_text, objects, text, texts, without_base64

_NOTICE = "task-notification"
_FOR_THE_PERSON = ("hook_cancelled", "hook_system_message")
_SKILL = re.compile(r"\n(- (\S{1,100}?)(?:: .*)?)$", re.MULTILINE)


def attachments(entry: dict[str, Any], origin: Origin) -> list[Attachment]:
    fields = entry["attachment"]
    kind = text(fields.get("type"))
    if kind == "prompt_snapshot":  # kept for Claude Code's own use, and never sent
        return []
    size = _rendered_size(entry["rendered"]) if entry.get("rendered") is not None else _likely_size(kind, fields)
    found = Attachment(origin, "reminder", kind.replace("_", " "), size, fields)
    if kind == "instructions":
        return _memory_files(found) or [found]
    if kind == "nested_memory":
        found.kind, found.path = "memory", text(fields.get("path"))
    elif kind == "file":
        found.kind, found.path = "file", text(fields.get("filename"))
    elif "hook" in kind:
        found.kind, found.text = "hook", content_text(fields.get("content"))
        found.name = f"hook {text(fields.get('hookName') or fields.get('hookEvent'))[:100] or 'output'}"
    elif kind == "queued_command":
        is_notice = fields.get("commandMode") == _NOTICE or content_text(fields.get("prompt")).startswith(f"<{_NOTICE}")
        found.kind, found.name = "queued", "notifications" if is_notice else "queued prompts"
    elif kind in ("skill_listing", "deferred_tools_delta", "mcp_instructions_delta"):
        found.offers = _offers(kind, fields)
    return [found]


def _memory_files(whole: Attachment) -> list[Attachment]:
    """Splits the instructions that a session starts with into their files, which share the size by their lengths."""
    files = objects(whole.fields.get("files"))
    lengths = [len(orjson.dumps(file)) for file in files]
    parts, left = [], whole.size
    for at, file in enumerate(files):
        size = left * lengths[at] // sum(lengths[at:])
        left -= size
        origin = whole.origin.part(at) if at else whole.origin
        parts.append(Attachment(origin, "memory", whole.name, size, file, path=text(file.get("path"))))
    return parts


def _rendered_size(rendered: Any) -> int:
    """Returns the bytes of the very text that was sent."""
    parts = rendered if type(rendered) is list else [rendered]
    return sum(byte_size(content_text(part.get("content", [part]) if type(part) is dict else part)) for part in parts)


def _likely_size(kind: str, fields: dict[str, Any]) -> int:
    """Returns the bytes of its compact JSON, less what is known not to reach the model."""
    if kind in _FOR_THE_PERSON or ("hook" in kind and not (fields.get("content") or fields.get("blockingError"))):
        return 0
    if "addedLines" in fields:
        fields = {name: value for name, value in fields.items() if name not in ("addedNames", "addedTypes")}
    compact = orjson.dumps(fields)
    return len(orjson.dumps(without_base64(fields)) if b"base64" in compact else compact)


def _offers(listing: str, fields: dict[str, Any]) -> tuple[Offer, ...]:
    sizes: Counter[str] = Counter()
    if listing == "skill_listing":
        for entry in _SKILL.finditer("\n" + text(fields.get("content"))):
            sizes[entry[2]] += byte_size(entry[1])
    elif listing == "deferred_tools_delta":
        for tool in texts(fields.get("addedNames")):
            if server := CONNECTOR_TOOL.match(tool):
                sizes[server[1]] += byte_size(tool)
    else:
        for name, block in zip(texts(fields.get("addedNames")), texts(fields.get("addedBlocks")), strict=False):
            sizes[re.sub(r"[^\w-]", "_", name[:100])] += byte_size(block)
    kind = "skill" if listing == "skill_listing" else "connector"
    return tuple(Offer(kind, size, name) for name, size in sizes.items() if name)


class RequestShapes:
    """Keeps the sizes, never the text, of the system prompt and tools. From about 2.1.302 a request names its shape."""

    def __init__(self) -> None:
        self._sizes: dict[str, Counter[str]] = {}
        self._shapes: dict[str, str] = {}  # by request
        self._latest: str | None = None

    def note(self, entry: dict[str, Any]) -> None:
        self._latest = name = text(entry.get("shapeHash"))
        if type(shape := entry.get("shape")) is not dict:
            self._shapes[text(entry.get("id"))] = name
            return
        sizes = self._sizes[name] = Counter({"system prompt": byte_size(content_text(shape.get("system")))})
        for tool in shape.get("tools") or ():
            if not tool.get("defer_loading"):
                server = CONNECTOR_TOOL.match(called := text(tool.get("name")))
                sizes[f"MCP server {server[1]}" if server else f"tool {called}"] += len(orjson.dumps(tool))

    def shape_of(self, response: dict[str, Any]) -> str | None:
        return self._shapes.get(text(response.get("requestRef")), self._latest) if self._latest else self._latest

    def base_parts(self, shape: str | None, origin: Origin) -> list[Attachment]:
        return sized_parts(self._sizes.get(shape or "", {}), origin)
