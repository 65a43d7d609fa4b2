"""What Claude Code adds to the window by itself: hooks' output, memory files, reminders and listings."""

import re
from collections import Counter
from typing import Any

import orjson

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL
from harbour_tui.agents.records import Attachment, Offer, Origin, byte_size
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
