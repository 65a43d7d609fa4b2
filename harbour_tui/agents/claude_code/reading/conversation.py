"""The conversation in one file: its responses, calls, results and prompts, whichever thread they are in."""

from typing import Any

from harbour_tui.agents.claude_code.reading.attachments import RequestShapes
from harbour_tui.agents.claude_code.reading.images import image_sizes, image_tokens
from harbour_tui.agents.claude_code.reading.missing import NOTIFICATION, MissingRequestEstimator
from harbour_tui.agents.claude_code.reading.origins import Origins
from harbour_tui.agents.claude_code.reading.prompts import classify_prompt, skill_folder
from harbour_tui.agents.claude_code.reading.responses import Responses
from harbour_tui.agents.claude_code.reading.signs import SignTracker
from harbour_tui.agents.claude_code.tools import status_of, tool_use
from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import (
    CACHE_HINTS,
    MAIN_THREAD,
    REUSED_ID_SEPARATOR,
    Attachment,
    Basis,
    Images,
    Origin,
    Prompt,
    Response,
    ToolResult,
    ToolUse,
    byte_size,
)
from harbour_tui.text.json_values import content_text, count, fields, objects, text, texts

_MISS_REASONS = {f"{cause}_changed": cause for cause in ("tools", "system", "model", "messages")}


class MessageReader:
    def __init__(self, transcript: LineTranscript, origins: Origins) -> None:
        self._transcript, self._origins = transcript, origins
        self.responses, self.requests = Responses(), RequestShapes()
        self.estimator = MissingRequestEstimator(transcript)
        self.sign_tracker = SignTracker(transcript, origins.own_thread)
        self.launched: dict[str, str] = {}  # the thread of each call that launched one
        self.scheduled = False  # the next prompt is a timer's
        self._calls: dict[str, tuple[str, str]] = {}  # by id, the latest call's key and its response's
        self._asked: dict[str, str] = {}  # by call or by line, the skill or the subagent that it named
        self._result_of: dict[str, str] = {}  # by line, the call whose result promises pages
        self._images: dict[str, list[tuple[Origin, str, list[tuple[int, int]]]]] = {}  # by thread, yet to be seen
        self._hints: dict[str, str] = {}  # by thread, what has happened since its last response
        self._setups: dict[str, tuple[Any, Any, Any]] = {}

    def call_key(self, name: str) -> str:
        return self._calls[name][0] if name in self._calls else name

    def note(self, thread: str, hint: str) -> None:
        """Keeps the likeliest of all that may explain why the next response rewrites the cache."""
        self._hints[thread] = min(hint, self._hints.get(thread, hint), key=CACHE_HINTS.index)

    def assistant(self, entry: Entry, origin: Origin, basis: Basis | None = None) -> Response | None:
        """Returns the response as this line gives it, if it has a usage."""
        message, response = entry["message"], None
        content = message.get("content")
        if message.get("usage") is not None:
            response, is_new, records = self.responses.read(entry, origin, self._origins.is_repeat, basis)
            if is_new:
                self._begin(entry, response)
            self._transcript.batch += records
        last = None
        for number, block in enumerate(content if type(content) is list else ()):
            if type(block) is dict and (last := block.get("type")) == "tool_use":
                self._transcript.batch.append(self._use(block, origin, response, number))
        if self._transcript.with_messages and (words := content_text(content)):
            self._transcript.add_words(origin, "reply", words)
        if origin.thread == self._origins.own_thread and not self._origins.is_repeat:
            self.sign_tracker.on_response(message.get("stop_reason"), last)
        return response

    def _begin(self, entry: Entry, response: Response) -> None:
        origin, thread = response.origin, response.origin.thread
        self.estimator.latest[thread] = response
        shape = self.requests.shape_of(entry)
        setup, before = (shape, entry.get("effort"), entry.get("version")), self._setups.get(thread)
        if setup != before:
            self._setups[thread] = setup
            for hint, old, new in zip(("shape", "effort", "version"), before, setup, strict=True) if before else ():
                if old and new and old != new:
                    self.note(thread, hint)
            if before is None and thread == MAIN_THREAD:
                self._transcript.batch += self.requests.base_parts(shape, origin)
        if self._hints:
            response.cache_hint = self._hints.pop(thread, None)
        if self._images:
            for shown, key, sizes in self._images.pop(thread, ()):
                tokens = sum(image_tokens(response.model, *size) for size in sizes)
                self._transcript.batch.append(Images(shown, key, tokens))
        if diagnostics := entry["message"].get("diagnostics"):
            reason = fields(fields(diagnostics).get("cache_miss_reason"))
            response.cache_hint = _MISS_REASONS.get(text(reason.get("type")), response.cache_hint)

    def _use(self, block: Entry, origin: Origin, made_by: Response | None, number: int) -> ToolUse:
        response = made_by.key if made_by else ""
        name, arguments = text(block.get("id")) or f"{origin.key}:{number}", block.get("input")
        key, earlier = self._calls.get(name) or (name, response)
        if earlier != response and not self._origins.is_repeat:  # a gateway can give every call the same id
            key = f"{name}{REUSED_ID_SEPARATOR}{origin.key}"
        self._calls[name] = key, response
        use = tool_use(origin, key, text(block.get("name")), arguments if type(arguments) is dict else {})
        if use.kind == "subagent" and made_by:
            self.estimator.on_launch(name, use, made_by)
        if use.kind == "skill":
            self._asked[name] = use.about.lstrip("/")
            self.note(origin.thread, "skill")
        elif use.kind == "message" and (to := text(use.input.get("to"))) in self.launched.values():
            self.launched[name] = to
        elif use.kind == "subagent" and self._transcript.is_log:
            self.launched[name] = name
        elif use.tool.endswith("PlanMode"):
            self.note(origin.thread, "plan")
        return use

    def user(self, entry: Entry, origin: Origin) -> None:
        content, results = entry["message"].get("content"), 0
        if type(content) is list:
            for block in content:
                if type(block) is dict and block.get("type") == "tool_result":
                    self._transcript.batch.append(self._result(block, entry.get("toolUseResult"), origin))
                    results += 1
            if results == len(content):
                return
        words, images = content_text(content), image_sizes(content)
        if pages_of := images and entry.get("isMeta") and self._result_of.get(text(entry.get("parentUuid"))):
            self._queue_images(origin, pages_of, images)
            images = []
        if words:
            self._user_text(entry, words, origin, results > 0)
        elif images:
            self._transcript.batch.append(
                Prompt(origin, "meta" if results or entry.get("isMeta") else "typed", "", "(an image)")
            )
        self._queue_images(origin, origin.key, images)

    def attached(self, attachments: list[Attachment]) -> None:
        for found in attachments:
            self._transcript.batch.append(found)
            if found.name.startswith("plan mode"):
                self.note(found.origin.thread, "plan")
            elif found.kind == "queued":
                if found.name == "notifications":
                    self.note(found.origin.thread, "notification")
                self.estimator.on_notification(content_text(found.fields.get("prompt")), found.origin)
                self._queue_images(found.origin, found.origin.key, image_sizes(found.fields.get("prompt")))
                if self._transcript.with_messages:
                    kind, words = classify_prompt(found.fields, content_text(found.fields.get("prompt")))
                    if kind == "typed" and found.name != "notifications":
                        self._transcript.add_words(found.origin, "prompt", words)

    def _result(self, block: Entry, details: Any, origin: Origin) -> ToolResult:
        name, content = text(block.get("tool_use_id")), block.get("content")
        key, words = self.call_key(name), content_text(content)
        result = ToolResult(origin, key, words, byte_size(words), status_of(block, words), self.launched.get(name))
        if type(content) is list:
            self._queue_images(origin, key, image_sizes(content))
        if type(details) is dict:
            if thread := text(details.get("agentId") or details.get("resumedAgentId") or details.get("runId")):
                result.launched = self.launched[name] = thread
            if hunks := details.get("structuredPatch"):
                result.diffs = {"": [line for hunk in objects(hunks) for line in texts(hunk.get("lines"))]}
            if "searchCount" in details:
                result.web_searches = count(details["searchCount"])
        self.estimator.on_result(name, result, details)
        if words.startswith("PDF pages extracted"):
            self._result_of[origin.key] = key
        return result

    def _queue_images(self, origin: Origin, key: str, sizes: list[tuple[int, int]]) -> None:
        """Keeps images for the next response, since what they cost depends on the model that sees them."""
        if sizes and not self._origins.is_repeat:
            self._images.setdefault(origin.thread, []).append((origin, key, sizes))

    def _user_text(self, entry: Entry, whole: str, origin: Origin, beside_results: bool) -> None:
        if whole.startswith(("<bash-stdout>", "<bash-stderr>")):
            self._transcript.batch.append(
                Attachment(origin, "output", "commands that the person ran", byte_size(whole), {})
            )
            return
        kind, words = classify_prompt(entry, whole)
        if kind == "typed" and beside_results and self._transcript.with_messages and _was_typed(words, origin):
            self._transcript.add_words(origin, "prompt", words)  # typed in mid-turn, so it begins no beat
            kind = "meta"
        elif kind == "typed" and (beside_results or self.scheduled):
            kind = "notice"
        self.scheduled = False
        self._transcript.batch.append(prompt := Prompt(origin, kind, whole, words))
        if self._origins.is_repeat:
            return
        if kind == "summary":
            self.estimator.on_summary(whole, origin)
        elif kind != "typed" and NOTIFICATION in whole:
            self.estimator.on_notification(whole, origin)
            self.note(origin.thread, "notification")
        if kind == "meta" and (folder := skill_folder(words)):
            asked = (self._asked.get(text(entry.get(field))) for field in ("sourceToolUseID", "parentUuid"))
            prompt.skill = next(filter(None, asked), folder)
            self.note(origin.thread, "skill")
        elif "<command-name>" in whole[:1000] and words.startswith("/"):
            self._asked[origin.key] = words.split()[0][1:]
            self.note(origin.thread, "skill")
        elif words.startswith("[Request interrupted"):
            self.note(origin.thread, "interruption")
        if origin.thread == self._origins.own_thread:
            self.sign_tracker.on_prompt(kind, words)
        if kind == "typed":
            prompt.follows = self._origins.seen.get(text(entry.get("parentUuid")))
            self.note(origin.thread, "prompt")


def _was_typed(words: str, origin: Origin) -> bool:
    """Takes text that came beside a call's result, where Claude Code puts a few notes of its own too."""
    return origin.thread == MAIN_THREAD and not words.startswith(("Tool loaded.", "<"))
