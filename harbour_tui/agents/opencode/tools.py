"""What each of opencode's tools is, and where a call keeps its facts. 2.x renamed several."""

import re

from harbour_tui.agents.calls.edits import hunk_lines, patched_paths
from harbour_tui.agents.calls.inputs import first_text, in_folder, kinds_by_tool, lines_asked
from harbour_tui.agents.calls.searches import found_nothing
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import CallKind, CallStatus, Origin, ToolResult, ToolUse, byte_size
from harbour_tui.text.json_values import content_text, fields, objects, text

_TOOLS: dict[CallKind, str] = {
    "shell": "bash shell",
    "read": "read",
    "edit": "edit write multiedit apply_patch patch",
    "search": "grep",
    "list": "glob list ls",
    "web": "webfetch websearch codesearch",
    "subagent": "task subagent",
    "plan": "todowrite todoread plan_enter",
    "approval": "plan_exit",
    "question": "question",
    "skill": "skill",
    "other": "lsp_diagnostics lsp_hover",
}
_KINDS = kinds_by_tool(_TOOLS)
_SUBJECT_INPUTS = ("pattern", "url", "query", "description", "name", "path")
_LISTED = re.compile(r"<path>.*</path>\s*<type>directory<")  # its read tool also takes a folder
_DECLINED = re.compile(r"user (?:rejected|dismissed|declined|has specified a rule)|execution (?:aborted|interrupted)")


def name_of(part: Entry) -> str:
    return text(part.get("tool") or part.get("name"))


def input_of(part: Entry) -> Entry:
    return fields(fields(part.get("state")).get("input"))


def calls_in(part: Entry) -> list[Entry]:
    """Returns the calls that an `execute` script made, or else the part itself. Each has the script's one result."""
    state = fields(part.get("state"))
    made = objects(fields(state.get("metadata")).get("toolCalls")) if name_of(part) == "execute" else []
    has_ended, calls = result_text(part) is not None, []
    for call in made:
        status = ("completed" if call.get("status") == "completed" else "error") if has_ended else "running"
        own: Entry = state | {"status": status, "input": call.get("input"), "metadata": {}}
        # A script calls an MCP server's tool `<server>.<tool>`.
        calls.append(part | {"tool": name_of(call).replace(".", "_") or "execute", "state": own})
    return calls or [part]


def tool_use(origin: Origin, key: str, part: Entry) -> ToolUse:
    tool, arguments = name_of(part), input_of(part)
    # An MCP server's tool is called `<server>_<tool>`.
    use = ToolUse(origin, key, tool, arguments, _KINDS.get(tool) or ("connector" if "_" in tool else "other"))
    if use.kind == "read" and _LISTED.match(result_text(part) or ""):
        use.kind, use.about = "list", text(arguments.get("filePath") or arguments.get("path"))
    elif use.kind == "shell":
        use.command = text(arguments.get("command"))
        use.origin = in_folder(origin, text(arguments.get("workdir")))
    elif use.kind in ("read", "edit"):
        path = text(arguments.get("filePath") or arguments.get("path"))
        use.paths = (path,) if path else tuple(dict.fromkeys(patched_paths(text(arguments.get("patchText")))))
        use.lines = lines_asked(arguments)
    else:
        use.about = first_text(arguments, _SUBJECT_INPUTS)
        if use.kind == "connector":
            use.connector = tool.partition("_")[0]
        elif use.kind == "subagent":
            use.subagent_type = text(arguments.get("subagent_type") or arguments.get("agent"))
    return use


def result_text(part: Entry) -> str | None:
    """Returns the text of a call's result, or None until the call has ended."""
    state = fields(part.get("state"))
    if state.get("status") not in ("completed", "error"):
        return None
    error = text(state.get("error")) or text(fields(state.get("error")).get("message"))
    return error or text(state.get("output")) or content_text(state.get("content"))


def tool_result(origin: Origin, key: str, part: Entry, result: str, shares: int) -> ToolResult:
    """Returns a call's result. `shares` is the number of calls that have this one result between them."""
    state, tool = fields(part.get("state")), name_of(part)
    about = fields(state.get("metadata"))
    status: CallStatus = "ok"
    if state.get("status") == "error":
        status = "refused" if _DECLINED.search(result[:200]) else "failed"
    elif tool == "invalid" or (tool == "execute" and about.get("error")):
        status = "failed"
    elif code := about.get("exit"):
        command = "grep" if tool == "grep" else text(input_of(part).get("command"))
        status = "ok" if found_nothing(command, code) else "failed"
    launched = text(about.get("sessionId") or about.get("sessionID")) if _KINDS.get(tool) == "subagent" else ""
    record = ToolResult(origin, key, result, byte_size(result) // shares, status, launched or None)
    if tool == "edit" and (lines := hunk_lines(text(about.get("diff")))):
        record.diffs = {"": lines}
    return record
