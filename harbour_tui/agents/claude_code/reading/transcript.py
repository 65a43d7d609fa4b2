"""Claude Code's lines, from version 1.0 on, in a transcript or in a headless run's log.

Line types that are not known here are passed over.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from harbour_tui.agents.claude_code.layout import subagent_of
from harbour_tui.agents.claude_code.reading.attachments import attachments
from harbour_tui.agents.claude_code.reading.conversation import MessageReader
from harbour_tui.agents.claude_code.reading.headless import share_out_totals
from harbour_tui.agents.claude_code.reading.origins import Origins
from harbour_tui.agents.claude_code.reading.responses import response_of
from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import (
    MAIN_THREAD,
    Cleared,
    Compaction,
    Origin,
    OwnCost,
    Prompt,
    PullRequestLink,
    Response,
)
from harbour_tui.text.json_values import content_text, fields, text, texts

SYNTHETIC = "<synthetic>"  # the model of a message that Claude Code made up itself, such as an error
# Best first: a name that the person chose beats one that a model made up.
_TITLES = {"custom-title": "customTitle", "agent-name": "agentName", "ai-title": "aiTitle"}


class ClaudeCodeTranscript(LineTranscript):
    def __init__(self, path: str) -> None:
        super().__init__(path, record_start='{"parentUuid"')
        self._origins = Origins(self, os.fsencode(subagent_of(path)).decode(errors="replace"))
        self._conversation = MessageReader(self, self._origins)
        self._titles: dict[str, str] = {}
        self._summaries: dict[str, str] = {}

    @property
    def title(self) -> str:
        # A file also holds the summaries of other sessions; ours is the one whose leaf is a line of ours.
        ours = (self._summaries[key] for key in reversed(self._origins.seen) if key in self._summaries)
        named = next((self._titles[kind] for kind in _TITLES if self._titles.get(kind)), "")
        return named or (next(ours, "") if self._summaries else "")

    def may_hold_prompt(self, line: bytes) -> bool:
        if b'"tool_use_id"' in line:
            return b'},{"type":"text"' in line
        return b'"user"' in line or b'"queued_command"' in line

    def read_line(self, entry: Entry) -> None:
        kind, origins = entry.get("type"), self._origins
        origins.advance(entry)
        if kind == "assistant":
            self._assistant(entry)
        elif kind == "user":
            self._conversation.user(entry, origins.of(entry))
            self.is_transcript = self.is_transcript or "sessionId" in entry or "uuid" in entry
        elif kind == "attachment":
            self._conversation.attached(attachments(entry, origins.of(entry)))
        elif kind == "system":
            self._system(entry)
        else:
            self._other(text(kind), entry)

    def skip_misshapen(self, entry: Entry) -> None:
        if self.is_transcript or "sessionId" in entry:
            super().skip_misshapen(entry)
        else:  # another program's line, with a type of the same name
            self.pass_over(text(entry.get("type")))

    def _assistant(self, entry: Entry) -> None:
        message = entry["message"]
        if not self.is_transcript:
            self.is_transcript = message.get("usage") is not None or "sessionId" in entry
        if message.get("model") == SYNTHETIC:
            self.pass_over(SYNTHETIC)
            if entry.get("isApiErrorMessage") and self._is_own(entry):
                self._conversation.sign_tracker.on_failure(entry)
            if self.with_messages and (entry.get("isApiErrorMessage") or entry.get("error")):
                origin = self._origins.of(entry)
                self.add_words(origin, "error", content_text(message.get("content")))
        elif response := self._conversation.assistant(entry, self._origins.of(entry)):
            self.count_usage_line(response.input + response.output + response.cache_read + response.cache_write)

    def _is_own(self, entry: Entry) -> bool:
        return self._origins.of(entry).thread == self._origins.own_thread and not self._origins.is_repeat

    def _system(self, entry: Entry) -> None:
        subtype, origin = entry.get("subtype"), self._origins.of(entry)
        if subtype == "compact_boundary":
            about = fields(entry.get("compactMetadata") or entry.get("compact_metadata"))
            self.batch.append(Compaction(origin, self._preserved(about)))
            self._conversation.estimator.on_compaction(about, origin)
        elif subtype == "microcompact_boundary":
            cleared = (entry.get("microcompactMetadata") or entry).get("compactedToolIds")
            self.batch.append(Cleared(origin, tuple(map(self._conversation.call_key, texts(cleared)))))
            self._conversation.note(origin.thread, "cleared")
        elif subtype in ("api_error", "api_retry") and self._is_own(entry):
            self._conversation.sign_tracker.on_retry()
        elif subtype in ("stop_hook_summary", "turn_duration") and self._is_own(entry):
            self._conversation.sign_tracker.on_reply_finished()
        elif subtype == "scheduled_task_fire":
            self._conversation.scheduled = True
        elif subtype == "init" and "session_id" in entry and origin.thread == MAIN_THREAD:
            self.is_log = self.headless = True
            self.batch.append(Prompt(origin, "typed", "", "(headless run)"))  # a log leaves the prompt out
            self.note("prompted")

    def _preserved(self, about: Entry) -> tuple[int, ...]:
        seen = self._origins.seen
        if listed := texts((about.get("preservedMessages") or {}).get("uuids")):
            return tuple(seen[key] for key in listed if key in seen)
        segment = about.get("preservedSegment") or {}
        head, tail = (seen.get(text(segment.get(end))) for end in ("headUuid", "tailUuid"))
        return tuple(position for position in seen.values() if head <= position <= tail) if head and tail else ()

    def _other(self, kind: str, entry: Entry) -> None:
        if kind == "progress" and type(data := entry.get("data")) is dict and data.get("type") == "agent_progress":
            self._embedded(entry, data)
        elif kind == "result" and "session_id" in entry and type(entry.get("modelUsage")) is dict:
            self.is_transcript = self.is_log = self.headless = True
            self.batch += share_out_totals(entry, self._origins.of(entry), self._conversation.responses)
            self._conversation.sign_tracker.on_result(entry)
        else:
            self.pass_over(kind)
            self._bookkeeping(kind, entry)

    def _embedded(self, entry: Entry, data: Entry) -> None:
        """Reads one of a subagent's lines. Where the subagent has no file, this is the only record of it."""
        inner, launch = data.get("message"), text(entry.get("parentToolUseID"))
        origin = self._origins.of(entry)
        origin.thread = text(data.get("agentId")) or launch or "progress"
        self._conversation.launched.setdefault(launch, origin.thread)
        if type(inner) is not dict or type(inner.get("message")) is not dict:
            return
        origin.key = text(inner.get("uuid")) or origin.key
        self._origins.note_embedded(origin)
        if inner.get("type") == "user":
            self._conversation.user(inner, origin)
        elif inner.get("type") == "assistant" and inner["message"].get("model") != SYNTHETIC:
            self._conversation.assistant(inner, origin, basis="progress")

    def _bookkeeping(self, kind: str, entry: Entry) -> None:
        if kind == "cost-state":
            self.note("closed")
        elif kind == "progress" and fields(entry.get("data")).get("hookEvent") == "Stop" and self._is_own(entry):
            self._conversation.sign_tracker.on_reply_finished()
        elif kind == "api-request":
            self._conversation.sign_tracker.on_request(entry)
        if kind in _TITLES:
            self._titles[kind] = text(entry.get(_TITLES[kind]))
        elif kind == "summary":
            self._summaries[text(entry.get("leafUuid"))] = text(entry.get("summary"))
        elif kind == "pr-link" and type(number := entry.get("prNumber")) is int and 0 < number < 1 << 31:
            self.batch.append(PullRequestLink(self._origins.here(), text(entry.get("prRepository")), number))
        elif kind == "cost-state" and type(models := entry.get("modelUsage")) is dict:
            costs = ((model, used.get("costUSD")) for model, used in models.items() if type(used) is dict)
            self.own_costs = tuple(
                OwnCost(model, float(cost)) for model, cost in costs if isinstance(cost, int | float)
            )
            self._conversation.estimator.on_cost_state(entry)
        elif kind == "queue-operation":  # a notification that the session may end without reading
            self._conversation.estimator.on_notification(text(entry.get("content")), self._origins.here())
        elif kind in ("api-request-shape", "api-request"):
            self._conversation.requests.note(entry)


def usage_lines(path: str) -> Iterator[Response]:
    """Reads a file as a simple tracker would, so that `doctor` can show where our total parts from one."""
    file = ClaudeCodeTranscript(path)
    for offset, entry in file.reader.read():
        file.clock.tick(entry.get("timestamp"))
        message = entry.get("message")
        if entry.get("type") != "assistant" or type(message) is not dict or message.get("model") == SYNTHETIC:
            continue
        line = text(entry.get("uuid")) or f"{path}@{offset}"
        origin = Origin(line, MAIN_THREAD, 0, file.clock.at, 0, offset, "", "", file.reader.lines)
        key = text(message.get("id")) or text(entry.get("requestId")) or line
        if type(usage := message.get("usage")) is dict:
            with suppress(ValueError, AttributeError, TypeError):  # a bad line, which the real reading reports
                yield response_of(origin, key, message.get("model"), usage, True)
