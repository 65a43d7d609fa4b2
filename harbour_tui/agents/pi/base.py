"""What pi's system messages put in the window."""

from collections import Counter
from collections.abc import Iterator

import orjson
from msgspec.structs import replace

from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import Attachment, AttachmentKind, Origin, byte_size
from harbour_tui.text.json_values import content_text, fields, objects, text

_PROMPT = "system prompt"
_SECTIONS = {"project_context": "memory files", "skills": "skill listing"}


def system_parts(message: Entry, origin: Origin, kind: AttachmentKind) -> Iterator[Attachment]:
    sizes = Counter({_PROMPT: byte_size(content_text(message.get("content")))})
    for name, section in fields(message.get("sections")).items():
        sizes[_SECTIONS.get(name, _PROMPT)] += byte_size(text(section))
    for tool in objects(message.get("toolsAdded")):
        sizes[f"tool {text(tool.get('name'))[:100]}"] += len(orjson.dumps(tool))
    for name, size in sizes.items():
        yield Attachment(replace(origin, key=f"{origin.key}:{name}"), kind, name, size, {})
