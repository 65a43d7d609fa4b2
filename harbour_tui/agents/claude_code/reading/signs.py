"""Tells from a file's lines when its own thread starts work, retries, and stops, and why."""

from harbour_tui.agents.agent import Transcript
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import MAIN_THREAD, PromptKind
from harbour_tui.agents.signs import WORKING_SIGNS, failure_sign
from harbour_tui.text.json_values import content_text, fields, text


class SignTracker:
    def __init__(self, transcript: Transcript, thread: str) -> None:
        self._transcript = transcript
        # Titles, suggestions and summaries are requests too, and are no work.
        self._sources = ("repl_main_thread", "sdk") if thread == MAIN_THREAD else ("agent",)
        self._logs_requests = self._is_in_flight = False

    def on_prompt(self, kind: PromptKind, words: str) -> None:
        self._is_in_flight = False
        if kind == "typed":
            self._transcript.note("prompted")
        elif kind == "exit":
            self._transcript.note("closed")
        elif words.startswith("[Request interrupted"):
            self._transcript.note("interrupted")

    def on_request(self, entry: Entry) -> None:
        """Notes a request. One that follows another with no response between them is a retry."""
        source = text(entry.get("querySource"))
        if not source or source.startswith(self._sources):
            self._transcript.note("retrying" if self._is_in_flight else "working")
            self._logs_requests = self._is_in_flight = True

    def on_response(self, stop: object, last_block: object) -> None:
        self._is_in_flight = False
        if stop in ("end_turn", "stop_sequence", "refusal"):
            self._transcript.note("replied")
            return
        may_have_ended = last_block == "text" and not stop
        self._transcript.note("working" if self._logs_requests and not may_have_ended else "prompted")
        if may_have_ended:
            self._transcript.reply = "text"

    def on_failure(self, entry: Entry) -> None:
        self._is_in_flight = False
        is_refused = fields(entry.get("quotaLimits")).get("status") == "rejected"
        words = content_text(entry["message"].get("content"))
        self._transcript.note("quota" if is_refused else failure_sign(words))

    def on_retry(self) -> None:
        """Notes a failed request. A title's request can fail too, so it counts only while there is work."""
        if self._transcript.sign in WORKING_SIGNS:
            self._is_in_flight = True
            self._transcript.note("retrying")

    def on_reply_finished(self) -> None:
        """Notes the end of a reply, which the reply's own line may not show."""
        if self._transcript.sign in WORKING_SIGNS:
            self._is_in_flight = False
            self._transcript.note("replied")

    def on_result(self, entry: Entry) -> None:
        """Takes the last line of a headless run's log."""
        if self._transcript.sign != "quota":
            self._transcript.note("error" if entry.get("is_error") else "replied")
        self._transcript.note("closed")
