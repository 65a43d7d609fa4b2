"""What a person typed, and what Codex put in the window by itself."""

import re
from typing import Any

import orjson

from harbour_tui.agents.codex.tools import tool_name
from harbour_tui.agents.records import Attachment, Origin, Prompt, byte_size, sized_parts
from harbour_tui.text.json_values import objects, text

_TAG = re.compile(r"\s*<([a-z][a-z_ -]{2,40})[^>\n]{0,200}>")
_MEMORY = re.compile(r"# AGENTS\.md instructions(?: for ([^\n]{1,1000}))?|<user_instructions>")
_SKILL = re.compile(r"<skill>\s*<name>([^<]{1,100})</name>")
_NOTICES = ("subagent_notification", "turn_aborted", "user_action")
_REQUEST = re.compile(r"## My request(?: for \w+)?:")


def typed_prompt(whole: str, origin: Origin) -> Prompt:
    """Returns the prompt. An editor puts its open files and selection before the request."""
    return Prompt(origin, "typed", whole, _REQUEST.split(whole)[-1].strip() or "(an image)")


def added_by_codex(whole: str, role: str, origin: Origin) -> Prompt | Attachment | None:
    """Returns one part of a message as a record, or None if it may be what the person typed."""
    if memory := _MEMORY.match(whole):
        path = f"{memory[1] or origin.cwd}/AGENTS.md"
        return Attachment(origin, "memory", "AGENTS.md", byte_size(whole), {"content": whole}, path=path)
    if skill := _SKILL.match(whole):
        return Prompt(origin, "meta", whole, whole, skill[1])
    tag = found[1].strip() if (found := _TAG.match(whole)) else ""
    if tag in _NOTICES:
        return Prompt(origin, "notice", whole, whole)
    if tag == "user_shell_command":
        return Attachment(origin, "output", "commands that the person ran", byte_size(whole), {})
    if role == "user" and not (tag and whole.rstrip().endswith(f"</{tag}>")):
        return None
    name = re.sub("[_-]", " ", tag) or "developer instructions"
    return Attachment(origin, "reminder", name, byte_size(whole), {"content": whole})


def base_parts(instructions: str, tools: Any, origin: Origin) -> list[Attachment]:
    """Returns what every request starts with. Only recent versions list the built-in tools."""
    sizes = {"system prompt": byte_size(instructions)}
    for listed in objects(tools):
        space = text(listed.get("name"))
        server = space.removeprefix("mcp__").removesuffix("__")
        for tool in objects(listed.get("tools")) or [listed]:
            if not any(each.get("defer_loading") or each.get("deferLoading") for each in (listed, tool)):
                name = tool_name(text(tool.get("name")), "" if tool is listed else space)
                part = f"MCP server {server}" if space.startswith("mcp__") else f"tool {name}"
                sizes[part] = sizes.get(part, 0) + len(orjson.dumps(tool))
    return sized_parts({name: size for name, size in sizes.items() if size}, origin)
