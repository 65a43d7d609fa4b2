"""What every request starts with: the system prompt and the tools. From about version 2.1.302 a transcript says."""

from collections import Counter
from typing import Any

import orjson

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL
from harbour_tui.agents.records import Attachment, Origin, byte_size, sized_parts
from harbour_tui.text.json_values import content_text, text


class RequestShapes:
    """Keeps the sizes of each shape's parts, and never their text. A request names its shape by a hash."""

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
