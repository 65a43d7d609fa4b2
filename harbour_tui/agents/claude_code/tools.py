"""What each of Claude Code's tools is, and where its input keeps the facts."""

import re
from typing import Any

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL, dialect_of, first_text, kinds_by_tool, lines_asked
from harbour_tui.agents.records import CallKind, CallStatus, Origin, ToolUse
from harbour_tui.text.json_values import text

_TOOLS: dict[CallKind, str] = {
    "shell": "Bash PowerShell Monitor",
    "read": "Read",
    "edit": "Edit Write MultiEdit NotebookEdit",
    "search": "Grep",
    "list": "Glob LS",
    "web": "WebFetch WebSearch",
    "subagent": "Agent Task Workflow",
    "message": "SendMessage",
    "plan": "TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet EnterPlanMode",
    "approval": "ExitPlanMode",
    "question": "AskUserQuestion",
    "skill": "Skill",
    "load-tools": "ToolSearch",
    "background": "BashOutput TaskOutput",
}
_KINDS = kinds_by_tool(_TOOLS)
# The input that best says what a call was about, in order of preference. None of them holds a file's contents.
_SUBJECT_INPUTS = ("pattern", "url", "query", "subject", "description", "summary", "skill", "path", "status", "reason")
_DECLINED = re.compile(
    r"doesn't want to|[Pp]ermission to use|requested permissions|<tool_use_error>|PreToolUse|requires approval"
    r"|^\[Request interrupted|^Permission for this"
)


def usual_tool_name(server: str, tool: str) -> str:
    """Returns an MCP tool's name as Claude Code spells it, which is the spelling in fleets' patterns."""
    if tool.startswith("mcp__"):
        return tool
    return f"mcp__{server}__{tool.removeprefix('mcp_').removeprefix(server).lstrip('_')}"


def kind_of(tool: str) -> CallKind:
    return _KINDS.get(tool) or ("connector" if CONNECTOR_TOOL.match(tool) else "other")


def tool_use(origin: Origin, key: str, tool: str, arguments: dict[str, Any]) -> ToolUse:
    kind = kind_of(tool)
    if kind == "shell":
        return ToolUse(origin, key, tool, arguments, kind, text(arguments.get("command")), dialect=dialect_of(tool))
    if (kind == "read" or kind == "edit") and (
        path := text(arguments.get("file_path") or arguments.get("notebook_path"))
    ):
        return ToolUse(origin, key, tool, arguments, kind, "", (path,), lines_asked(arguments))
    about = first_text(arguments, _SUBJECT_INPUTS)
    server = CONNECTOR_TOOL.match(tool)
    use = ToolUse(origin, key, tool, arguments, kind, about=about, connector=server[1] if server else "")
    if kind == "subagent":
        use.subagent_type = text(arguments.get("subagent_type"))
    return use


def status_of(block: dict[str, Any], result: str) -> CallStatus:
    if not block.get("is_error"):
        return "ok"
    return "refused" if _DECLINED.search(result[:200]) else "failed"
