"""Pairs a thread's calls with their outputs, and with the events that say what a script ran."""

import re
from collections import deque
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from harbour_tui.agents.calls.edits import hunk_lines
from harbour_tui.agents.codex.scripts import ScriptCommand
from harbour_tui.agents.codex.tools import command_in, output_of, status_of, tool_and_input, tool_use, with_actions
from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import REUSED_ID_SEPARATOR, Origin, ToolResult, ToolUse, byte_size
from harbour_tui.text.json_values import fields, text

_FILE_URL = re.compile(r"^file://(?:/(?=[A-Za-z]:))?")
_AGENT_ID = re.compile(r'"agent_id":\s*"([\w-]{1,100})"')
# As one pattern they would have no fixed start to look for, and would search an output many times more slowly.
_PROCESSES = (re.compile(r'"session_id":(\d{1,10})[,}]'), re.compile(r"Process running with session ID (\d{1,10})"))
_CELL = re.compile(r"Script running with cell ID (\S{1,100})")
_RECENT_SCRIPTS = 8


class _Call(Struct, gc=False):
    use: ToolUse
    origin: Origin  # before the call moved to its own folder
    commands: list[ScriptCommand] = []
    edited: list[str] = []
    diffs: dict[str, list[str]] = {}  # of the patches that a script applied
    exits: list[int] = []
    launched: str | None = None
    result: ToolResult | None = None


class CallTracker:
    """Pairs calls with their outputs. What a script or a command does after its output is put down to its call."""

    def __init__(self, transcript: LineTranscript) -> None:
        self._transcript = transcript
        self._open: dict[str, _Call] = {}
        self._seen: set[str] = set()
        self._script: _Call | None = None  # the one that is running or being waited for
        self._recent: deque[_Call] = deque(maxlen=_RECENT_SCRIPTS)
        self._cells: dict[str, _Call] = {}  # the scripts that yielded and still run
        self._processes: dict[str, _Call] = {}  # the calls that left a command running, by its id
        self._subagents: dict[str, str] = {}  # each one's thread, by every name that a message may give it

    def begin(self, item: Entry, origin: Origin) -> ToolUse:
        name = text(item.get("call_id") or item.get("id"))
        key = name if name and name not in self._seen else f"{name}{REUSED_ID_SEPARATOR}{origin.key}"
        self._seen.add(name)
        use = tool_use(origin, key, *tool_and_input(item))
        self._transcript.batch.append(use)
        if item["type"] == "web_search_call":  # the server runs it, and its results are not kept
            has_failed = item.get("status") == "failed"
            self._transcript.batch.append(ToolResult(origin, key, "", 0, "failed" if has_failed else "ok"))
            return use
        call = self._open[name] = _Call(use, origin)
        if use.tool == "exec":
            self._script = call
            self._recent.append(call)
        elif use.tool == "wait":
            self._script = self._cells.get(str(use.input.get("cell_id")))
        elif use.kind == "message":
            call.launched = self._subagents.get(text(use.input.get("target") or use.input.get("id")))
        return use

    def on_command_end(self, event: Entry, started_ms: object = None) -> None:
        if event.get("source") in ("user_shell", "unified_exec_interaction"):
            return
        call = self._processes.pop(str(event.get("process_id")), None) or self._caller(event, started_ms)
        if call is None:
            return
        code = event["exit_code"] if type(event.get("exit_code")) is int else int(_has_failed(event))
        if call.use.tool == "exec":
            folder = unquote(_FILE_URL.sub("", text(event.get("cwd"))))
            call.commands.append(ScriptCommand(command_in(event.get("command")), folder))
        elif call.result is None:  # its output is about to say how it ended
            return
        # A background command that ends on a signal was stopped, as a server is.
        self._note_exit(call, max(code, 0) if call.result else code)

    def on_patch_end(self, event: Entry) -> None:
        if (call := self._caller(event)) and call.use.tool == "exec":
            call.edited += event.get("changes") or ()
            for path, change in fields(None if _has_failed(event) else event.get("changes")).items():
                lines = _changed_lines(fields(change))
                call.diffs.setdefault(text(fields(change).get("move_path")) or path, []).extend(lines)
            self._note_exit(call, int(_has_failed(event)))

    def on_tool_end(self, event: Entry) -> None:
        """Notes how a connector's tool ended, which its output does not say."""
        if call := self._caller(event):
            self._note_exit(call, int(_has_failed(event)))

    def _caller(self, event: Entry, started_ms: object = None) -> _Call | None:
        """Returns the call with an event's id, or else the script that was running when the event began."""
        if (name := text(event.get("call_id") or event.get("id"))) and name in self._seen:
            return self._open.get(name)
        running = self._script or next(reversed(self._cells.values()), None)
        if type(started_ms) is int and (running is None or started_ms < running.origin.at // 1000):
            return next((call for call in reversed(self._recent) if call.origin.at // 1000 <= started_ms), None)
        return running

    def _note_exit(self, call: _Call, code: int) -> None:
        call.exits.append(code)
        if call.result:
            call.result = replace(call.result, status=status_of(call.use, call.result.text, call.exits))
            self._restate(call, call.result)

    def on_subagent_start(self, event: Entry) -> None:
        thread, path = text(event.get("agent_thread_id")), text(event.get("agent_path"))
        if thread and (call := self._open.get(text(event.get("id")))) and call.use.kind == "subagent":
            call.launched = thread
            self._subagents |= dict.fromkeys((thread, path, path.rpartition("/")[2]), thread)

    def end(self, item: Entry, origin: Origin) -> None:
        name, (output, exits) = text(item.get("call_id")), output_of(item)
        result = ToolResult(origin, name, output, byte_size(output), "ok")
        if call := self._open.pop(name, None):
            if call.use.tool == "exec":
                self._revise(call)
            if call.use.kind == "subagent" and (child := _AGENT_ID.search(output)):
                call.launched = self._subagents[child[1]] = child[1]
            result.key, result.launched, result.diffs = call.use.key, call.launched, call.diffs
            result.status = status_of(call.use, output, call.exits or exits)
            call.result = result
            owner = self._waited_for(call, result) if call.use.tool == "wait" else call
            if owner is self._script:
                self._script = None
            self._note_running(owner, output)
        self._transcript.batch.append(result)

    def _waited_for(self, wait: _Call, result: ToolResult) -> _Call:
        """Returns the script. If the wait brought most of its output, that counts as the script's result."""
        script = self._cells.pop(str(wait.use.input.get("cell_id")), None)
        if script is None or script.result is None:
            return wait
        whole = script.result
        if result.size > whole.size:
            whole = replace(result, key=whole.key, diffs=script.diffs, size=whole.size + result.size)
            result.size = 0
        status = status_of(script.use, result.text, script.exits) if script.exits else result.status
        script.result, result.status = replace(whole, status=status), "ok"
        self._restate(script, script.result)
        return script

    def _note_running(self, call: _Call, output: str) -> None:
        if cell := _CELL.match(output):
            self._cells[cell[1]] = call
        if call.use.tool == "exec_command" or (call.use.tool == "exec" and "exec_command" in call.use.about):
            for pattern in _PROCESSES:
                for process in pattern.findall(output):
                    self._processes.setdefault(process, call)

    def _restate(self, call: _Call, result: ToolResult) -> None:
        """Gives a call again as revised, and then its result, which a revised call loses."""
        if not self._revise(call):
            self._transcript.batch.append(replace(call.use, revises=True))
        self._transcript.batch.append(replace(result))

    def _revise(self, call: _Call) -> bool:
        """Adds the commands and files that a script worked out as it ran, and returns whether any was new."""
        use = call.use
        has_others = any(command.text not in use.command for command in call.commands)
        if use.kind == "background" or not (has_others or len(call.edited) > len(use.paths)):
            return False
        revised = replace(use, origin=call.origin, revises=True)
        commands = call.commands if has_others or not use.command else [ScriptCommand(use.command, use.origin.cwd)]
        call.use = with_actions(revised, commands, call.edited or use.paths)
        self._transcript.batch.append(call.use)
        return True


def _changed_lines(change: Entry) -> list[str]:
    if content := text(change.get("content")):
        return [("-" if change.get("type") == "delete" else "+") + line for line in content.split("\n")]
    return hunk_lines(text(change.get("unified_diff")))


def _has_failed(event: Entry) -> bool:
    result = fields(event.get("result"))
    is_error = "Err" in result or fields(result.get("Ok", result)).get("isError") is True
    return is_error or event.get("status") in ("failed", "declined") or event.get("success") is False
