"""What each of Codex's tools is, and where its input and its output keep the facts."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import orjson
from msgspec.structs import replace

from harbour_tui.agents.calls.edits import patched_paths
from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL, first_text, kinds_by_tool
from harbour_tui.agents.calls.searches import found_nothing
from harbour_tui.agents.codex.scripts import PATCH_START, ScriptCommand, read_script
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import CallKind, CallStatus, Origin, ToolUse
from harbour_tui.text.json_values import text, texts

_TOOLS: dict[CallKind, str] = {
    "shell": "shell shell_command exec_command local_shell container.exec",
    "read": "view_image read_file",
    "edit": "apply_patch",
    "search": "grep_files",
    "list": "list_dir",
    "web": "web_search web__run",
    "subagent": "spawn_agent",
    "message": "send_message send_input followup_task",
    "plan": "update_plan",
    "question": "request_user_input",
    "load-tools": "tool_search",
    "background": "write_stdin wait wait_agent sleep",
}
_KINDS = kinds_by_tool(_TOOLS)
_SHELLS = frozenset(_TOOLS["shell"].split())
_SUBJECT_INPUTS = ("pattern", "url", "query", "task_name", "description", "target", "path", "dir_path", "message")
_SHELL = re.compile(r"(?i)(?:.*[\\/])?(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)(?:\.exe)?")
_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_EXIT = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$")
_EXIT_IN_SCRIPT = re.compile(r'"exit_code":(-?\d{1,10})[,}]')
_FAILED = re.compile(
    r"Script (?:failed|terminated)|\w+ (?:verification )?failed|failed (?:to|in) |execution error|unsupported |err: "
)
_DECLINED = re.compile(r"(?s)(?:Script failed.{0,100}?|[\w -]{0,40})(?:rejected|aborted|approval policy is )")
_ONE_PLAIN_LINE = re.compile(r"[^\n#]*[^\s#&;|\\]")


def tool_name(name: str, namespace: str) -> str:
    """Returns a tool's own name, with its namespace if it is a connector's or is known only so."""
    whole = f"{namespace.removesuffix('__')}__{name.lstrip('_')}"
    return whole if namespace.startswith("mcp__") or whole in _KINDS else name


def tool_and_input(item: Entry) -> tuple[str, Entry]:
    tool = text(item.get("name")) or text(item.get("type")).removesuffix("_call")
    if space := text(item.get("namespace")):
        tool = tool_name(tool, space)
    arguments = item.get("arguments") or item.get("action")
    if type(arguments) is str:
        try:
            arguments = orjson.loads(arguments)
        except ValueError:
            arguments = {"input": arguments}
    return tool, arguments if type(arguments) is dict else {"input": text(arguments or item.get("input"))}


def tool_use(origin: Origin, key: str, tool: str, arguments: Entry) -> ToolUse:
    use = ToolUse(origin, key, tool, arguments, "other")
    if tool == "exec":
        script = read_script(text(arguments.get("input")))
        named = next(iter(script.tools), "")
        commands = [] if _SHELLS.isdisjoint(script.tools) else script.commands
        _set_kind(use, named)
        use.about = ", ".join(dict.fromkeys(script.tools))
        return with_actions(use, commands, [path for patch in script.patches for path in patched_paths(patch)])
    _set_kind(use, tool)
    if use.kind == "shell":
        command = command_in(arguments.get("cmd") or arguments.get("command"))
        edited = patched_paths(command) if PATCH_START in command else []
        only_patches = edited and command.startswith(("apply_patch", "applypatch"))
        folder = text(arguments.get("workdir") or arguments.get("working_directory"))
        _move_to_folder(use, folder)
        return with_actions(use, [] if only_patches else [ScriptCommand(command, "")], edited)
    if use.kind == "edit":
        return with_actions(use, [], patched_paths(text(arguments.get("input"))))
    if use.kind == "read" and (path := text(arguments.get("path") or arguments.get("file_path"))):
        use.paths, first, length = (path,), arguments.get("offset", 1), arguments.get("limit")
        if type(first) is int and type(length) is int and 0 < first | length < 1 << 30:
            use.lines = first, first + length - 1
    use.about = first_text(arguments, _SUBJECT_INPUTS)
    use.subagent_type = text(arguments.get("agent_type")) if use.kind == "subagent" else ""
    return use


def patches_in(use: ToolUse) -> list[str]:
    """Returns the patches that a call was given, as its input, in a script or in a command."""
    arguments = text(use.input.get("input")) or command_in(use.input.get("cmd") or use.input.get("command"))
    if use.tool == "exec":
        return read_script(arguments).patches
    return [arguments[arguments.index(PATCH_START) :]] if PATCH_START in arguments else []


def _set_kind(use: ToolUse, tool: str) -> None:
    if kind := _KINDS.get(tool):
        use.kind = kind
    elif server := CONNECTOR_TOOL.match(tool):
        use.kind, use.connector = "connector", server[1]
    else:  # a script puts a tool's namespace before its name
        use.kind = _KINDS.get(tool.rpartition("__")[2], use.kind)


def _move_to_folder(use: ToolUse, folder: str) -> None:
    cwd = use.origin.cwd
    if folder and folder != cwd:
        is_whole = folder.startswith(("/", "~")) or _WINDOWS.match(folder)
        use.origin = replace(use.origin, cwd=folder if is_whole else f"{cwd}/{folder}")


def with_actions(use: ToolUse, commands: Sequence[ScriptCommand], edited: Sequence[str]) -> ToolUse:
    """Fills in what a call ran and edited. A script's commands are joined as a shell would have run them."""
    use.paths = tuple(dict.fromkeys(path.strip() for path in edited)) if edited else ()
    if commands:
        home = use.origin.cwd
        _move_to_folder(use, commands[0].folder)
        lines, folder = [], commands[0].folder or home
        for command in commands:
            if (command.folder or home) != folder:
                lines.append(f"cd {shlex.quote(folder := command.folder or home)}")
            lines.append(command.text)
        use.kind, use.command, use.connector = "shell", _joined(lines), ""
        use.dialect = "powershell" if _WINDOWS.match(home) else "posix"
    elif edited:
        use.kind, use.command, use.connector = "edit", "", ""
    elif use.kind == "shell":  # its script works the command out
        use.kind = "other"
    return use


def _joined(commands: list[str]) -> str:
    """Joins commands with a semicolon wherever one is safe, since a summary shows them on one line."""
    *others, last = commands
    if not others:
        return last
    return "".join([line + ("; " if _ONE_PLAIN_LINE.fullmatch(line) else "\n") for line in others]) + last


def command_in(arguments: Any) -> str:
    """Returns a command from text, or from the words of a program, which is mostly a shell with a script."""
    if type(arguments) is not list:
        return text(arguments)
    words = texts(arguments)
    if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c") and _SHELL.fullmatch(words[0]):
        return words[-1]
    return shlex.join(words)


def text_of(content: Any) -> str:
    """Returns the text of a message or an output, without its images."""
    if type(content) is str:
        return content
    if type(content) is dict:
        return text_of(content.get("content"))
    parts = content if type(content) is list else ()
    return "\n".join([text(part["text"]) for part in parts if type(part) is dict and "text" in part])


def output_of(item: Entry) -> tuple[str, list[int]]:
    """Returns what the model was told, and any exit codes in it."""
    if "tools" in item:
        return orjson.dumps(item["tools"]).decode(), []
    output = text_of(item.get("output"))
    if output.startswith('{"output":'):
        with suppress(ValueError, KeyError, TypeError):
            whole = orjson.loads(output)
            return text(whole["output"]), [int(whole["metadata"]["exit_code"])]
    if output.startswith("Script "):
        return output, [int(code) for code in _EXIT_IN_SCRIPT.findall(output)]
    end = output.find("\nOutput:")
    found = _EXIT.search(output, 0, end if end >= 0 else 200)
    return output, [int(found[1])] if found else []


def status_of(use: ToolUse, output: str, exits: Sequence[int]) -> CallStatus:
    """Returns how a call ended, which no output says outright. A script fails only if all its commands do."""
    if exits and not output.startswith("Script failed"):
        is_empty_search = len(exits) == 1 and found_nothing(use.command, exits[0])
        return "failed" if all(exits) and not is_empty_search else "ok"
    return "refused" if _DECLINED.match(output) else "failed" if _FAILED.match(output) else "ok"
