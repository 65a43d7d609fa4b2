"""What each of Gemini CLI's tools is, and where a call keeps its facts."""

import re
from typing import Any

import orjson

from harbour_tui.agents.calls.edits import hunk_lines
from harbour_tui.agents.calls.inputs import first_text, in_folder, kinds_by_tool
from harbour_tui.agents.calls.searches import found_nothing
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import CallKind, CallStatus, LineRange, Origin, ToolResult, ToolUse, byte_size
from harbour_tui.text.json_values import fields, line_number, objects, text, texts

_TOOLS: dict[CallKind, str] = {
    "shell": "run_shell_command",
    "read": "read_file read_many_files",
    "edit": "replace write_file",
    "search": "grep_search search_file_content",
    "list": "glob list_directory",
    "web": "web_fetch google_web_search",
    "subagent": "invoke_agent delegate_to_agent codebase_investigator generalist cli_help",
    "plan": "write_todos update_topic enter_plan_mode",
    "approval": "exit_plan_mode",
    "question": "ask_user",
    "skill": "activate_skill",
    "background": "list_background_processes read_background_output",
}
_KINDS = kinds_by_tool(_TOOLS)
_CONNECTOR = re.compile(r"mcp_([^_]+)_|(.+?)__")
_SUBJECT_INPUTS = ("pattern", "url", "query", "title", "description", "name", "agent_name", "dir_path", "path")
_URL = re.compile(r"https?://\S+")
_GLOB = re.compile(r"[*?{]")
# After its output, a command's result has a few lines of its own.
_FAILED = re.compile(
    r"(?m)^Exit Code: (-?[1-9]\d*)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*|\n</\w+>)*\s*\Z"
)
FINAL_STATUSES: dict[str, CallStatus] = {"success": "ok", "error": "failed", "cancelled": "refused"}


def tool_use(origin: Origin, key: str, call: Entry) -> ToolUse:
    tool, arguments = text(call.get("name")), fields(call.get("args"))
    use = ToolUse(origin, key, tool, arguments, _KINDS.get(tool, "plan" if tool.startswith("tracker_") else "other"))
    if use.kind == "shell":
        use.command = text(arguments.get("command"))
        use.origin = in_folder(origin, text(arguments.get("dir_path") or arguments.get("directory")))
    elif use.kind in ("read", "edit"):
        path = text(arguments.get("file_path") or arguments.get("absolute_path"))
        named = [path] if path else texts(arguments.get("include") or arguments.get("paths"))
        use.paths, use.lines = tuple(name for name in named if path or not _GLOB.search(name)), _lines_asked(arguments)
        use.about = "" if use.paths else " ".join(named)
    else:
        use.about = first_text(arguments, _SUBJECT_INPUTS)
        if use.kind == "web" and (url := _URL.search(text(arguments.get("prompt")))):
            use.about = url[0]
        elif use.kind == "subagent":
            use.subagent_type = text(arguments.get("agent_name")) or tool
        elif use.kind == "other" and (server := _CONNECTOR.match(tool)):
            use.kind, use.connector = "connector", server[1] or server[2]
    return use


def _lines_asked(arguments: Entry) -> LineRange:
    if "start_line" in arguments or "end_line" in arguments:
        return line_number(arguments.get("start_line")) or 1, line_number(arguments.get("end_line")) or None
    skipped, length = line_number(arguments.get("offset")), line_number(arguments.get("limit"))
    return skipped + 1, skipped + length if length else None


def text_in(result: Any) -> str:
    """Returns what the model was given, which is not what the screen showed."""
    found = [text(result)]
    for part in objects(result if type(result) is list else [result]):
        response = fields(fields(part.get("functionResponse")).get("response"))
        words = text(response.get("output") or response.get("error") or part.get("text"))
        found.append(words or (orjson.dumps(response).decode() if response and "output" not in response else ""))
    return "\n".join(filter(None, found))


def tool_result(origin: Origin, key: str, call: Entry, result: str) -> ToolResult:
    status = FINAL_STATUSES[call["status"]]
    if status == "ok" and call.get("name") == "run_shell_command" and (ended := _FAILED.search(result[-500:])):
        status = "ok" if found_nothing(text(fields(call.get("args")).get("command")), int(ended[1])) else "failed"
    record = ToolResult(origin, key, result, byte_size(result), status, text(call.get("agentId")) or None)
    if lines := hunk_lines(text(fields(call.get("resultDisplay")).get("fileDiff"))):
        record.diffs = {"": lines}
    return record
