"""A session's entries. They form a tree, and every branch of it was paid for."""

import re
from collections import Counter

import orjson
from msgspec.structs import replace

from harbour_tui.agents.calls.searches import found_nothing
from harbour_tui.agents.lines import Entry, LineTranscript, first_entry
from harbour_tui.agents.pi import layout
from harbour_tui.agents.pi.tools import child_threads, diffs_in, nested_calls, tool_use, usage_shares
from harbour_tui.agents.records import (
    LONG_CACHE,
    MAIN_THREAD,
    OPENAI_CACHE,
    REUSED_ID_SEPARATOR,
    SHORT_CACHE,
    UNKNOWN_MODEL,
    Attachment,
    Cleared,
    Compaction,
    Origin,
    Prompt,
    Response,
    SideCall,
    ToolResult,
    ToolUse,
    byte_size,
    side_thread,
    sized_parts,
)
from harbour_tui.agents.signs import Sign, failure_sign
from harbour_tui.settings.prices import service_tier_costing
from harbour_tui.text.json_values import content_text, count, dollars, fields, objects, text

_COUNTS = ("input", "output", "cacheRead", "cacheWrite", "cacheWrite1h")
_STOPS: dict[str, Sign] = {"stop": "replied", "length": "replied", "aborted": "interrupted"}
_SYSTEM_PROMPT = "system prompt"
_SECTIONS = {"project_context": "memory files", "skills": "skill listing"}
_SKILL = re.compile(r'(?s)<skill name="([^"]{1,100})".*?</skill>\s*')


class PiTranscript(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"type":"message"')
        self.headless = None
        self.thread = layout.thread_of(path) if layout.parent_of(path) else MAIN_THREAD
        self._model = UNKNOWN_MODEL
        self._hint: str | None = None
        self._effort: str | None = None
        self._positions: dict[str, int] = {}  # of each entry, by its id
        self._calls: dict[str, str] = {}  # by id, the latest call's key
        self._open: dict[str, ToolUse] = {}  # by id, the calls that have no result yet
        self._keys: dict[str, tuple[str, ...]] = {}  # by its id, the keys of what an entry put in the window
        self._has_turns = False

    def has_lines(self) -> bool:
        """Returns False for the first format, whose keys are line numbers that only a whole reading knows."""
        return "version" in first_entry(self.reader.path)

    def read_line(self, entry: Entry) -> None:
        kind, name = entry.get("type"), text(entry.get("id"))
        self.clock.tick(entry.get("timestamp"))
        # A fork repeats entries unchanged, so their keys are its parent's. The first format has no ids.
        origin = self.origin(f"pi:{name or self.reader.lines}@{self.clock.at}")
        self._positions.setdefault(name or origin.key, origin.position)
        self._keys[name] = (origin.key,)
        if kind == "message":
            self._message(entry["message"], origin, name, text(entry.get("parentId")))
        elif kind == "session":
            self.is_transcript = True
            if self.thread == MAIN_THREAD:
                self.session_id = self.session_id or name
            self.cwd, self._model = text(entry.get("cwd")), text(entry.get("modelId")) or self._model
            self._effort = text(entry.get("thinkingLevel")) or self._effort
        elif kind == "compaction":
            first = self._positions.get(text(entry.get("firstKeptEntryId")), origin.position)
            kept = tuple(at for at in self._positions.values() if first <= at < origin.position)
            self.batch.append(Compaction(origin.part("cut"), kept))
            self._summary(entry, origin)
        elif kind == "branch_summary":
            self._summary(entry, origin)
        elif kind == "usage":
            self._side_call(entry, origin, "cache-warm" if entry.get("kind") == "cache_warm" else "unshown")
        elif kind == "context_edit":
            keys, given = self._keys.get(text(entry.get("targetId")), ()), entry.get("replacement")
            left = byte_size(content_text(fields(given).get("content", given)))
            self.batch.append(Cleared(origin, keys, left // max(1, len(keys))))
            self._hint = "cleared"
        elif kind == "custom_message":
            self._added(entry, origin)
        else:
            self._setting(text(kind), entry)

    def _setting(self, kind: str, entry: Entry) -> None:
        self.pass_over(kind)
        if kind == "session_info":
            self.recorded_title = text(entry.get("name"))
        elif kind == "model_change":
            self._model = text(entry.get("modelId")) or self._model
        elif kind == "thinking_level_change":
            self._hint, self._effort = "effort", text(entry.get("thinkingLevel")) or None

    def _message(self, message: Entry, origin: Origin, name: str, parent: str) -> None:
        role = message["role"]
        if role == "assistant":
            self._assistant(message, origin)
        elif role == "toolResult":
            self._keys[name] = self._result(message, origin)
        elif role == "system":
            self.batch += sized_parts(_system_sizes(message), origin, "reminder" if self._has_turns else "base")
        elif role == "user":
            whole = content_text(message.get("content"))
            skill = _SKILL.match(whole)
            words = f"/skill:{skill[1]} {whole[skill.end() :]}" if skill else whole
            prompt = Prompt(origin, "typed", whole, words.strip() or "(an image)", follows=self._positions.get(parent))
            self.batch.append(prompt)
            self._hint = self._hint or "prompt"
            self.note("working")
        elif role == "bashExecution":
            size = 0 if message.get("excludeFromContext") else byte_size(text(message.get("output")))
            self.batch.append(Attachment(origin, "output", "commands that the person ran", size, {}))
        else:
            self._added(message, origin)

    def _result(self, message: Entry, origin: Origin) -> tuple[str, ...]:
        """Returns the keys of the calls that hold its text."""
        name, words = text(message.get("toolCallId")), content_text(message.get("content"))
        result = ToolResult(origin, self._calls.get(name, name), words, byte_size(words), "ok")
        if message.get("isError"):
            result.status = "refused" if words.startswith(("Skipped due to", "Tool execution was")) else "failed"
        result.diffs = diffs_in(message)
        use, sums = self._open.pop(name, None), self._tool_usage(message, origin)
        if use and words.endswith("Command exited with code 1") and found_nothing(use.command, 1):
            result.status = "ok"
        elif use and use.kind == "subagent":
            threads = [*child_threads(message), *(each.origin.thread for each in sums)]
            result.launched = threads[0].partition("/")[0] if threads else None
        nested = objects(fields(message.get("nestedCalls")).get("calls"))
        records = list(nested_calls(use, result, nested)) if use and nested else [result]
        self.batch += (*records, *sums)
        return tuple(record.key for record in records if type(record) is ToolResult and record.size)

    def _tool_usage(self, result: Entry, origin: Origin) -> list[Response]:
        """Returns a tool's own requests. A sum has no one model to be priced by, so it costs what pi recorded."""
        sums: list[Response] = []
        for share in usage_shares(result) if "usage" in result else ():
            if share.thread and self._is_copied(origin):  # that subagent is counted under the session that launched it
                continue
            key = f"{origin.key}:unshown{len(sums) if share.thread else ''}"
            fresh, output, read, written = share.counts
            placed = replace(origin, thread=share.thread or origin.key)
            response = Response(placed, key, UNKNOWN_MODEL, None, fresh, output, read, written, 0, True)
            response.side_call, response.recorded_cost = "unshown", share.cost
            self._note_own_cost(share.model, share.cost, origin)
            sums.append(response)
        return sums

    def _is_copied(self, origin: Origin) -> bool:
        return origin.at < self.clock.first_at

    def _note_own_cost(self, model: str, cost: float | None, origin: Origin) -> None:
        if cost and not self._is_copied(origin):
            self.add_own_cost(model, cost)

    def _assistant(self, message: Entry, origin: Origin) -> None:
        self.is_transcript, self._model = True, text(message.get("model")) or self._model
        if response := self._response(message, origin):
            response.cache_hint, self._hint, self._has_turns = self._hint, None, True
            response.effort = self._effort
            self.batch.append(response)
        stop = text(message.get("stopReason"))
        self.note(failure_sign(text(message.get("errorMessage"))) if stop == "error" else _STOPS.get(stop, "working"))
        if self.with_messages:
            self.add_words(origin, "reply", content_text(message.get("content")))
            self.add_words(origin.part("error"), "error", text(message.get("errorMessage")))
        for block in message.get("content") or ():
            if type(block) is dict and block.get("type") == "toolCall":
                name, given = text(block.get("id")), block.get("arguments")
                key = self._calls[name] = f"{name}{REUSED_ID_SEPARATOR}{origin.key}" if name in self._calls else name
                self._open[name] = tool_use(origin, key, text(block.get("name")), fields(given))
                self.batch.append(self._open[name])

    def _response(self, holder: Entry, origin: Origin) -> Response | None:
        """Returns the response, or None for a request that failed before it used anything."""
        usage = holder.get("usage") or {}
        fresh, output, read, written, long = (count(usage.get(name)) for name in _COUNTS)
        if not (tokens := fresh + output + read + written):
            return None
        model = text(holder.get("responseModel")) or text(holder.get("model")) or self._model
        self.count_usage_line(tokens)
        cost = dollars(fields(usage.get("cost")).get("total"))
        self._note_own_cost(model, cost, origin)
        usual = OPENAI_CACHE if "gpt-" in model else SHORT_CACHE
        lasts = LONG_CACHE if long else usual if written else None
        counts = fresh, output, read, written, min(long, written)
        tier = service_tier_costing(model, counts, cost) if cost else None
        return Response(origin, origin.key, model, tier, *counts, True, lasts, recorded_cost=cost)

    def _side_call(self, holder: Entry, origin: Origin, kind: SideCall) -> None:
        placed = replace(origin, thread=side_thread(self.thread, origin.key))
        if "usage" in holder and (response := self._response(holder, placed)):
            # Stored sessions have every `usage` entry under one kind of key.
            response.key = f"{origin.key}:{'compaction' if kind == 'compaction' else 'unshown'}"
            response.side_call = kind
            self.batch.append(response)

    def _summary(self, entry: Entry, origin: Origin) -> None:
        words = text(entry.get("summary"))
        self.batch.append(Prompt(origin, "summary", words, words))
        self._side_call(entry, origin, "compaction")

    def _added(self, holder: Entry, origin: Origin) -> None:
        words, name = content_text(holder.get("content")), text(holder.get("customType"))[:100]
        self.batch.append(Attachment(origin, "hook", f"extension {name}".strip(), byte_size(words), {}, words))


def _system_sizes(message: Entry) -> Counter[str]:
    """Returns the bytes of each part of a system message."""
    sizes = Counter({_SYSTEM_PROMPT: byte_size(content_text(message.get("content")))})
    for name, section in fields(message.get("sections")).items():
        sizes[_SECTIONS.get(name, _SYSTEM_PROMPT)] += byte_size(text(section))
    for tool in objects(message.get("toolsAdded")):
        sizes[f"tool {text(tool.get('name'))[:100]}"] += len(orjson.dumps(tool))
    return sizes
