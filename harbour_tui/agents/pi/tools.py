"""What each of pi's tools is, where its input keeps the facts, and what its result says that it used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from harbour_tui.agents.calls.inputs import dialect_of, first_text, kinds_by_tool, lines_asked
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.pi.layout import thread_of
from harbour_tui.agents.records import REUSED_ID_SEPARATOR, UNKNOWN_MODEL, CallKind, Origin, ToolResult, ToolUse
from harbour_tui.text.json_values import count, dollars, fields, objects, text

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
_COUNTS = ("input", "output", "cacheRead", "cacheWrite")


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


class UsageShare(NamedTuple):
    thread: str  # of the subagent whose own file holds the same requests, or empty
    counts: tuple[int, ...]
    cost: float
    model: str = UNKNOWN_MODEL  # that the subagent was asked to use


def child_threads(result: Entry) -> list[str]:
    return [thread_of(child["sessionFile"]) for child in _children(result)]


def usage_shares(result: Entry) -> list[UsageShare]:
    """Splits the sum of a tool's requests into a share for each subagent that has a file, and then the rest."""
    total, children = _share("", result), _children(result)
    if not any(total.counts):
        return []
    named = [_share(thread_of(child["sessionFile"]), child) for child in children]
    counts = tuple(max(0, whole - sum(share.counts[i] for share in named)) for i, whole in enumerate(total.counts))
    unsized = next((share.thread for share in named if not any(share.counts)), "")
    rest = UsageShare(unsized, counts, max(0, total.cost - sum(share.cost for share in named)))
    return [share for share in (*named, rest) if any(share.counts)]


def _children(result: Entry) -> list[Entry]:
    """Returns the subagents that a launch lists, or those of the background runs that a wait lists."""
    details = fields(result.get("details"))
    runs = (details, *objects(details.get("completions")))
    listed = (child for run in runs for child in objects(run.get("results")) or [run])
    return [child for child in listed if text(child.get("sessionFile"))]


def _share(thread: str, holder: Entry) -> UsageShare:
    usage = fields(holder.get("usage"))
    cost = fields(usage.get("cost")).get("total", usage.get("cost"))
    counts = tuple(count(usage.get(name)) for name in _COUNTS)
    return UsageShare(thread, counts, dollars(cost) or 0, text(holder.get("model")) or UNKNOWN_MODEL)
