"""A session's entries. They form a tree, and every branch of it was paid for."""

import re
from collections import defaultdict
from dataclasses import replace

from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.pi.tools import tool_use
from harbour_tui.agents.records import (
    REUSED,
    Attachment,
    Compaction,
    Origin,
    OwnCost,
    Prompt,
    Response,
    SideCall,
    ToolResult,
    byte_size,
)
from harbour_tui.settings.service_tiers import service_tier_costing
from harbour_tui.text.json_values import content_text, count, dollars, fields, text

_COUNTS = ("input", "output", "cacheRead", "cacheWrite", "cacheWrite1h")
_SHORT_CACHE, _OPENAI_CACHE, _LONG_CACHE = 300, 1800, 3600  # seconds
_SKILL = re.compile(r'(?s)<skill name="([^"]{1,100})".*?</skill>\s*')


class PiTranscript(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"type":"message"')
        self.headless = None
        self._title, self._model = "", "unknown"
        self._hint: str | None = None
        self._positions: dict[str, int] = {}  # of each entry, by its id
        self._calls: dict[str, str] = {}  # by id, the latest call's key
        self._costs: defaultdict[str, float] = defaultdict(float)

    @property
    def title(self) -> str:
        return self._title

    def read_line(self, entry: Entry) -> None:
        kind, name = entry.get("type"), text(entry.get("id"))
        self.clock.tick(entry.get("timestamp"))
        # A fork repeats entries unchanged, so their keys are its parent's. The first format has no ids.
        origin = self.origin(f"pi:{name or self.reader.lines}@{self.clock.at}")
        self._positions.setdefault(name or origin.key, origin.position)
        if kind == "message":
            self._message(entry["message"], origin, text(entry.get("parentId")))
        elif kind == "session":
            self.is_transcript, self.session_id = True, self.session_id or name
            self.cwd, self._model = text(entry.get("cwd")), text(entry.get("modelId")) or self._model
        elif kind == "compaction":
            first = self._positions.get(text(entry.get("firstKeptEntryId")), origin.position)
            kept = tuple(at for at in self._positions.values() if first <= at < origin.position)
            self.batch.append(Compaction(replace(origin, key=f"{origin.key}:cut"), kept))
            self._summary(entry, origin)
        elif kind == "branch_summary":
            self._summary(entry, origin)
        elif kind == "usage":
            self._side_call(entry, origin, "unshown")
        elif kind == "custom_message":
            self._added(entry, origin)
        else:
            self._setting(text(kind), entry)

    def _setting(self, kind: str, entry: Entry) -> None:
        self.pass_over(kind)
        if kind == "session_info":
            self._title = text(entry.get("name"))
        elif kind == "model_change":
            self._model = text(entry.get("modelId")) or self._model
        elif kind == "thinking_level_change":
            self._hint = "effort"

    def _message(self, message: Entry, origin: Origin, parent: str) -> None:
        role = message["role"]
        if role == "assistant":
            self._assistant(message, origin)
        elif role == "toolResult":
            name, said = text(message.get("toolCallId")), content_text(message.get("content"))
            result = ToolResult(origin, self._calls.get(name, name), said, byte_size(said), "ok")
            if message.get("isError"):
                result.status = "refused" if said.startswith(("Skipped due to", "Tool execution was")) else "failed"
            self.batch.append(result)
            self._side_call(message, origin, "unshown")
        elif role == "user":
            whole = content_text(message.get("content"))
            skill = _SKILL.match(whole)
            said = f"/skill:{skill[1]} {whole[skill.end() :]}" if skill else whole
            prompt = Prompt(origin, "typed", whole, said.strip() or "(an image)", follows=self._positions.get(parent))
            self.batch.append(prompt)
            self.reply, self._hint = None, self._hint or "prompt"
        elif role == "bashExecution":
            size = 0 if message.get("excludeFromContext") else byte_size(text(message.get("output")))
            self.batch.append(Attachment(origin, "output", "commands that the person ran", size, {}))
        else:
            self._added(message, origin)

    def _assistant(self, message: Entry, origin: Origin) -> None:
        self.is_transcript, self._model = True, text(message.get("model")) or self._model
        if response := self._response(message, origin):
            response.cache_hint, self._hint = self._hint, None
            self.batch.append(response)
        self.reply = "ended" if message.get("stopReason") in ("stop", "length", "aborted", "error") else None
        for block in message.get("content") or ():
            if type(block) is dict and block.get("type") == "toolCall":
                name, given = text(block.get("id")), block.get("arguments")
                key = self._calls[name] = f"{name}{REUSED}{origin.key}" if name in self._calls else name
                self.batch.append(tool_use(origin, key, text(block.get("name")), given if type(given) is dict else {}))

    def _response(self, holder: Entry, origin: Origin) -> Response | None:
        """None for a request that failed before it used anything."""
        usage = holder.get("usage") or {}
        fresh, output, read, written, long = (count(usage.get(name)) for name in _COUNTS)
        if not (tokens := fresh + output + read + written):
            return None
        model = text(holder.get("responseModel")) or text(holder.get("model")) or self._model
        self.usage_lines += 1
        self.line_tokens += tokens
        cost = dollars(fields(usage.get("cost")).get("total"))
        if cost and origin.at >= self.clock.first_at:  # else a fork copied it
            self._costs[model] += cost
            self.own_costs = tuple(OwnCost(*each) for each in self._costs.items())
        usual = _OPENAI_CACHE if "gpt-" in model else _SHORT_CACHE
        lasts = _LONG_CACHE if long else usual if written else None
        counts = fresh, output, read, written, min(long, written)
        tier = service_tier_costing(model, counts, cost) if cost else None
        return Response(origin, origin.key, model, tier, *counts, True, lasts, recorded_cost=cost)

    def _side_call(self, holder: Entry, origin: Origin, kind: SideCall) -> None:
        if "usage" in holder and (response := self._response(holder, replace(origin, thread=origin.key))):
            response.key, response.side_call = f"{origin.key}:{kind}", kind
            self.batch.append(response)

    def _summary(self, entry: Entry, origin: Origin) -> None:
        said = text(entry.get("summary"))
        self.batch.append(Prompt(origin, "summary", said, said))
        self._side_call(entry, origin, "compaction")

    def _added(self, holder: Entry, origin: Origin) -> None:
        said, name = content_text(holder.get("content")), text(holder.get("customType"))[:100]
        self.batch.append(Attachment(origin, "hook", f"extension {name}".strip(), byte_size(said), {}, said))
