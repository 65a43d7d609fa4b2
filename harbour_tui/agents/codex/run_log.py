"""What `codex exec --json` prints. It has a thread's running total of tokens, and no model or time."""

from msgspec.structs import replace

from harbour_tui.agents.codex.usage import token_counts
from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import UNKNOWN_MODEL, Response
from harbour_tui.text.json_values import fields, text


class RunLog(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"type":"t')
        self.is_log = self.headless = True
        self.recorded_title = "codex exec"
        self._id, self._restarts = "", 0
        self._totals: dict[str, int] = {}  # by thread

    def read_line(self, entry: Entry) -> None:
        self.clock.tick(None)
        kind = text(entry.get("type"))
        if kind == "thread.started":
            self._id = text(entry.get("thread_id"))
            self.is_transcript, self.session_id = True, self.session_id or self._id
        elif kind == "turn.completed":
            self._add_total(entry["usage"])
        else:
            self.pass_over(kind)
        if self.with_messages:
            origin, item = self.origin(f"{self._id}@{self.offset}"), fields(entry.get("item"))
            if kind == "item.completed" and item.get("type") == "agent_message":
                self.add_words(origin, "reply", text(item.get("text")))
            elif kind == "turn.failed":
                self.add_words(origin, "error", text(fields(entry.get("error")).get("message")))
        if kind in ("turn.completed", "turn.failed"):
            self.note("error" if kind == "turn.failed" else "replied")
            self.note("closed")
        else:
            self.note("prompted")

    def _add_total(self, usage: Entry) -> None:
        """Adds a total, which replaces a resumed thread's last one. A smaller one has started again."""
        counts = token_counts(usage)
        if not (tokens := sum(counts)):
            return
        self.count_usage_line(tokens)
        if tokens < self._totals.get(self._id, 0):
            self._restarts += 1
        self._totals[self._id], key = tokens, f"{self._id}:run{self._restarts}"
        origin = replace(self.origin(key), thread=key)
        self.batch.append(Response(origin, key, UNKNOWN_MODEL, None, *counts, 0, True, None, "run", basis="run total"))
