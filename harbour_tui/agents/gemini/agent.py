"""Gemini CLI, as the registry holds it."""

import os
from pathlib import Path

from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.gemini import layout
from harbour_tui.agents.records import ToolUse
from harbour_tui.text.json_values import text


class Gemini(Agent):
    name, title, own_folder = "gemini", "Gemini CLI", ".gemini"
    resume_words = ("gemini", "--resume")
    memory_files = ("GEMINI.md",)
    cannot_tell = (
        "the branch",
        "its version",
        "whether a person drives a session",
        "what is in the base",
        "cache writes and rewrites",
        "what a compaction cost, and its other calls outside the chat",
        "the tokens of an image",
    )

    def default_roots(self) -> list[Path]:
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser()
        return [home / ".gemini" / "tmp", *home.glob(".cache/.gemini/tmp")]  # the second is for macOS's sandbox

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        main = layout.main_path_of(file.path)
        return [SessionMember(main, file, main == file.path)] if main else []

    def companions(self, path: str) -> list[str]:
        return layout.subagents_of(path)

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.gemini.transcript import GeminiTranscript

        return GeminiTranscript(path)

    def after_edit(self, edit: ToolUse, before: str | None) -> str | None:
        if edit.tool == "write_file":
            return text(edit.input.get("content"))
        return before and before.replace(text(edit.input.get("old_string")), text(edit.input.get("new_string")))
