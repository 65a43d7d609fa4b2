"""Gemini CLI, as the registry holds it."""

from pathlib import Path

from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.gemini import layout
from harbour_tui.agents.records import ToolUse


class Gemini(Agent):
    """Describes Gemini CLI. Its reader is imported on first use, so that it costs others nothing."""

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
        return layout.default_roots()

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        main = layout.main_path_of(file.path)
        return [SessionMember(main, file, main == file.path)] if main else []

    def companions(self, path: str) -> list[str]:
        return layout.subagents_of(path)

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.gemini.transcript import GeminiTranscript

        return GeminiTranscript(path)

    def after_edit(self, edit: ToolUse, before: str | None) -> str | None:
        from harbour_tui.agents.gemini.tools import after_edit

        return after_edit(edit, before)
