"""What each of pi's tools is, and where its input keeps the facts."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from harbour_tui.agents.calls.inputs import dialect_of, first_text, kinds_by_tool, lines_asked
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import REUSED_ID_SEPARATOR, CallKind, Origin, ToolResult, ToolUse
from harbour_tui.text.json_values import fields, text

_TOOLS: dict[CallKind, str] = {
    "shell": "bash powershell",
    "read": "read",
    "edit": "edit write",
    "search": "grep",
    "list": "find ls",
    # pi has no subagents of its own. These are the tools of the extensions that add them.
    "subagent": "subagent Agent",
    "background": "bg_wait get_subagent_result",
}
_KINDS = kinds_by_tool(_TOOLS)
_SUBJECT_INPUTS = ("pattern", "url", "query", "description", "task", "path")
_CHANGED_LINE = re.compile(r"(?m)^([+-]) *\d+ (.*)")  # with its number after its sign


def diffs_in(result: Entry) -> dict[str, list[str]] | None:
    diff = text(fields(result.get("details")).get("diff"))
    return {"": lines} if diff and (lines := [sign + line for sign, line in _CHANGED_LINE.findall(diff)]) else None


def tool_use(origin: Origin, key: str, tool: str, arguments: Entry) -> ToolUse:
    use = ToolUse(origin, key, tool, arguments, _KINDS.get(tool, "other"))
    if use.kind == "shell":
        use.command, use.dialect = text(arguments.get("command")), dialect_of(tool)
    elif use.kind in ("read", "edit") and (path := text(arguments.get("path") or arguments.get("file_path"))):
        use.paths, use.lines = (path,), lines_asked(arguments)
    else:
        use.about = first_text(arguments, _SUBJECT_INPUTS)
        if use.kind == "subagent" and arguments.get("action"):  # it lists or steers them, and launches none
            use.kind = "other"
        elif use.kind == "subagent":
            use.subagent_type = text(arguments.get("agent") or arguments.get("subagent_type"))
    return use


def nested_calls(script: ToolUse, result: ToolResult, calls: list[Entry]) -> Iterator[ToolUse | ToolResult]:
    """Yields the calls that a script made, in its place. They share its result, since their own are not kept."""
    named = ((text(call.get("name")), fields(call.get("arguments"))) for call in calls)
    uses = [tool_use(script.origin, f"{script.key}{REUSED_ID_SEPARATOR}{n}", *call) for n, call in enumerate(named)]
    uses[0].key, uses[0].revises = script.key, True
    sharing = [use.key for use in uses if use.kind != "edit"] or [script.key]
    each, odd = divmod(result.size, len(sharing))
    for use, call in zip(uses, calls, strict=True):
        size = (each if use.key in sharing else 0) + (odd if use.key == sharing[0] else 0)
        yield use
        yield replace(result, key=use.key, size=size, status="ok" if call.get("status") == "ok" else "failed")
