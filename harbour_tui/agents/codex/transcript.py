"""A rollout's lines. Each is `{timestamp, type, payload}`, except in the oldest files, which hold bare items."""

import re

from msgspec.structs import replace

from harbour_tui.agents.codex import layout, messages
from harbour_tui.agents.codex.calls import CallTracker
from harbour_tui.agents.codex.copied_history import CopiedHistory
from harbour_tui.agents.codex.tools import text_of
from harbour_tui.agents.codex.usage import QuotaTracker, UsageTracker
from harbour_tui.agents.lines import Entry, LineTranscript, first_entry
from harbour_tui.agents.records import MAIN_THREAD, Attachment, Compaction, Origin, Prompt, byte_size
from harbour_tui.agents.signs import Sign, failure_sign
from harbour_tui.text.json_values import fields, text

_CWD = re.compile(r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)")
_CALLS = frozenset({"function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call"})
_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output", "tool_search_output"})
_TASK_STARTS, _TASK_ENDS = ("task_started", "turn_started"), ("task_complete", "turn_complete", "turn_aborted")

_APPROVALS = ("exec_approval_request", "apply_patch_approval_request", "request_permissions", "elicitation_request")
_APPROVED = ("exec_command_begin", "patch_apply_begin", "mcp_tool_call_begin", "item_completed")
_SIGNS: dict[str, Sign] = {
    **dict.fromkeys(_APPROVALS, "permission"),
    "stream_error": "retrying",
    "shutdown_complete": "closed",
}


class CodexTranscript(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"timestamp"')
        self._id = self.session_id = layout.id_in_name(path)
        self._history = CopiedHistory({}, 0)
        self._usage, self._calls, self._quotas = UsageTracker(self), CallTracker(self), QuotaTracker()
        self._has_header = self._is_bare = self._has_tasks = self._has_prompt = False
        self._instructions = ""
        self._copied_bytes = 0

    @property
    def title(self) -> str:
        return layout.title_of(self.reader.path, self.session_id)

    def may_hold_prompt(self, line: bytes) -> bool:
        return b'"user"' in line or b'"user_message"' in line or b'"UserMessage"' in line

    def read_line(self, entry: Entry) -> None:
        self.clock.tick(entry.get("timestamp"))
        kind = entry.get("type")
        if self._history.is_copy and self._is_copied(kind, entry):
            self.pass_over("copied history")
        elif kind == "event_msg":
            self._event(entry["payload"])
        elif kind == "response_item":
            self._item(entry["payload"])
        elif kind == "token_usage_record":
            self.is_transcript = True
            self._usage.on_usage_record(entry["payload"], self._here(), self._id)
        elif kind == "turn_context":
            self._set_up(entry["payload"])
        elif kind == "compacted":
            self._compacted(entry["payload"])
        elif header := layout.header_in(entry):
            self._header(header, is_bare=header is entry)
        elif self._is_bare and kind:
            self._item(entry)
        else:
            self.pass_over(text(kind or entry.get("record_type")))

    def _here(self) -> Origin:
        return self.origin(f"{self._id}@{self.clock.position}")

    def _header(self, header: Entry, is_bare: bool) -> None:
        """Reads a header. Only the first names the thread, and if that is damaged, the file's name still does."""
        if not self._has_header and self.reader.skipped and self._id not in ("", header.get("id")):
            self._has_header, self._history = True, CopiedHistory({"id": self._id}, self.clock.at)
        if self._has_header:
            self._history.note_header(header, self.reader.lines)
            return
        self.is_transcript = self._has_header = True
        self._is_bare, self._history = is_bare, CopiedHistory(header, self.clock.at)
        self._id = self.session_id = text(header.get("id")) or self._id
        if root := layout.root_of(self.reader.path, header):
            self.thread, self.session_id = self._id, text(layout.header_in(first_entry(root)).get("id"))
        self.cwd, self.version = text(header.get("cwd")), text(header.get("cli_version"))
        self.branch = text(git.get("branch")) if type(git := header.get("git")) is dict else ""
        started_by = text(header.get("originator"))
        self.headless = header.get("source") in ("exec", "mcp") or started_by.startswith(("codex_exec", "codex_sdk"))
        if type(base := header.get("base_instructions")) is dict:
            self._instructions = text(base.get("text"))
        self.batch += messages.base_parts(self._instructions, header.get("dynamic_tools"), self._here())

    def _is_copied(self, kind: object, entry: Entry) -> bool:
        """Returns whether a line is a copy, which is free but sets the model and the total, and fills the window."""
        history, payload = self._history, entry["payload"]
        history.note_line(entry, self.clock.at)
        if payload.get("type") in _TASK_STARTS or (kind == "turn_context" and payload.get("turn_id")):
            history.note_task(text(payload.get("turn_id")))
        if not history.is_copy:
            name = "history copied from another session"
            self.batch.append(Attachment(self.origin(f"{self._here().key}:copy"), "file", name, self._copied_bytes, {}))
            self._copied_bytes = 0
        elif kind == "turn_context":
            self._set_up(payload)
        elif payload.get("type") == "thread_settings_applied":
            self._event(payload)
        elif payload.get("type") == "token_count" and payload.get("info"):
            self._usage.note_copied(payload["info"])
        elif kind == "compacted":
            self._copied_bytes = _size_of_history(payload) or byte_size(text(payload.get("message")))
        elif kind == "response_item":
            self._copied_bytes += _size_of(payload)
        return history.is_copy

    def _set_up(self, settings: Entry) -> None:
        self.cwd = text(settings.get("cwd")) or self.cwd
        self._usage.set_up(settings)

    def _event(self, event: Entry) -> None:
        kind = event["type"]
        if kind in _SIGNS:
            self.note(_SIGNS[kind])
        elif kind == "error":
            self.note(_failure(event))
        elif self.sign == "permission" and kind in _APPROVED:
            self._note_work()
        if self.with_messages and (kind == "error" or kind in _TASK_ENDS):
            words = text((event if kind == "error" else fields(event.get("error"))).get("message"))
            self.add_words(self._here(), "error", words)
        if kind == "token_count":
            self.is_transcript, origin = True, self._here()
            if info := event.get("info"):
                self._usage.on_token_count(info, origin)
            if type(limits := event.get("rate_limits")) is dict:
                self.batch += self._quotas.changed(limits, origin)
        elif kind == "item_completed":
            self._completed(event["item"], event.get("started_at_ms"))
        elif kind == "user_message":
            if event.get("kind") in (None, "plain"):
                self._typed(text(event.get("message")))
        elif kind in _TASK_STARTS:
            self._history.note_task(text(event.get("turn_id")))
            self._has_tasks = True
            self.note("working")
            self._usage.end_task()
        elif kind in _TASK_ENDS:
            self._end_task(event)
            self._usage.end_task()
        elif kind == "thread_settings_applied":
            self._set_up({"service_tier": None} | event["thread_settings"])
        elif kind == "exec_command_end":
            self._calls.on_command_end(event)
        elif kind == "patch_apply_end":
            self._calls.on_patch_end(event)
        elif kind == "mcp_tool_call_end":
            self._calls.on_tool_end(event)
        else:
            self.pass_over(text(kind))

    def _note_work(self) -> None:
        self.note("working" if self._has_tasks else "prompted")

    def _end_task(self, event: Entry) -> None:
        """Notes how a task ended. A task that fails says why in its last event, or in the one before."""
        if event["type"] == "turn_aborted":
            self.note("interrupted")
        elif event.get("error"):
            self.note(_failure(event["error"]))
        elif self.sign not in ("error", "quota") or event.get("last_agent_message"):
            self.note("replied")

    def _completed(self, item: Entry, started_ms: object) -> None:
        kind = item["type"]
        if kind == "UserMessage":
            self._typed(text_of(item.get("content")))
        elif kind == "CommandExecution":
            self._calls.on_command_end(item, started_ms)
        elif kind == "FileChange":
            self._calls.on_patch_end(item)
        elif kind in ("McpToolCall", "DynamicToolCall"):
            self._calls.on_tool_end(item)
        elif kind == "SubAgentActivity":
            self._calls.on_subagent_start(item)
        else:
            self.pass_over(text(kind))

    def _typed(self, whole: str) -> None:
        self.batch.append(messages.typed_prompt(whole, self._here()))
        self._has_prompt = True
        self._note_work()
        self._usage.hint = self._usage.hint or "prompt"
        if not self._has_tasks:
            self._usage.end_task()

    def _item(self, item: Entry) -> None:
        kind, usage = item["type"], self._usage
        if self.sign in ("retrying", "permission"):
            self._note_work()
        if kind == "reasoning" or (kind == "message" and item["role"] == "assistant"):
            usage.opening = usage.opening or self._here()
            if kind == "message" and self.with_messages:
                self.add_words(self._here(), "reply", text_of(item.get("content")))
            if kind == "message" and not self._has_tasks:
                self.reply = "text"
            return
        origin = self._here()
        if kind in _OUTPUTS:
            self._calls.end(item, origin)
        elif kind in _CALLS:
            usage.opening = usage.opening or origin
            self._note_work()
            use = self._calls.begin(item, origin)
            usage.calls += 1
            if kind == "web_search_call" and use.input.get("type") == "search":
                usage.searches += 1
        elif kind == "message":
            self._message(item, origin)
        elif kind == "agent_message":  # the first is a subagent's task
            words, is_task = text_of(item.get("content")), not self._has_prompt
            self._has_prompt = True
            self.batch.append(Prompt(origin, "typed" if is_task else "notice", words, words.split("Payload:\n", 1)[-1]))
        elif kind == "additional_tools":
            self.batch += messages.base_parts("", item.get("tools"), replace(origin, key=self._id))
        else:
            self.pass_over(text(kind))

    def _message(self, item: Entry, origin: Origin) -> None:
        """Reads a message's parts. What the person typed is taken from its event, where the file has events."""
        for number, part in enumerate(item["content"]):
            whole = text(part.get("text"))
            if not whole or whole == self._instructions:
                continue
            if not self.cwd and (named := _CWD.match(whole)):
                self.cwd = origin.cwd = named[1].strip()
            if record := messages.added_by_codex(whole, item["role"], origin.part(number)):
                self.batch.append(record)
            elif self._is_bare:
                self._typed(whole)

    def _compacted(self, about: Entry) -> None:
        self._usage.compacted()
        origin, summary = self._here(), text(about.get("message"))
        self.batch.append(Compaction(origin))
        if self.thread == MAIN_THREAD:
            self.batch.append(Prompt(origin.part("summary"), "summary", summary, summary))
            kept = max(0, _size_of_history(about, self._instructions) - byte_size(summary))
            name = "messages kept through a compaction"
            self.batch.append(Attachment(origin.part("kept"), "reminder", name, kept, {}))


def _failure(error: object) -> Sign:
    about = fields(error)
    return failure_sign(f"{about.get('codex_error_info')} {text(about.get('message') or error)}")


def _size_of(item: Entry) -> int:
    return byte_size(text_of(item.get("content") or item.get("output") or item.get("arguments") or item.get("input")))


def _size_of_history(compacted: Entry, base: str = "") -> int:
    items = (item for item in compacted.get("replacement_history") or () if type(item) is dict)
    return sum(_size_of(item) for item in items if not base or text_of(item.get("content")) != base)
