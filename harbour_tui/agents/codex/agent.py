"""Codex, as the registry holds it."""

import os
from pathlib import Path

from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.codex import layout
from harbour_tui.agents.lines import first_entry, unpacked_name
from harbour_tui.agents.records import ToolUse


class Codex(Agent):
    name, title, own_folder = "codex", "Codex", ".codex"
    resume_words = ("codex", "resume")
    # Its home can be any folder, so a worktree is known by its id: four hex digits, and no number or word.
    worktree_folder = r"(?:[^/]*codex[^/]*/worktrees/[0-9a-f]{4}|worktrees/(?!\d{4}|[a-f]{4})[0-9a-f]{4})"
    cannot_tell = (
        "cache writes and rewrites, for a model that does not charge for writes",
        "tokens, models and times in its oldest files",
        "models, times and single turns in what `codex exec --json` prints",
        "what a compaction cost, in most files before version 0.153",
        "a change of branch within a session",
        "the tokens of an image, or of a web search's results",
    )

    def default_roots(self) -> list[Path]:
        home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()
        return [home / "sessions", home / "archived_sessions"]

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        header = layout.header_in(first := first_entry(file.path))
        if not (header or layout.id_in_name(file.path) or layout.is_run_log(first)):
            return []
        root = layout.root_of(file.path, header)
        return [SessionMember(unpacked_name(root or file.path), file, root is None)]

    def companions(self, path: str) -> list[str]:
        return layout.subagents_of(path)

    def session_id(self, session_path: str, recorded: str = "") -> str:
        return recorded or layout.id_in_name(session_path) or Path(session_path).stem

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.codex.run_log import RunLog
        from harbour_tui.agents.codex.transcript import CodexTranscript

        is_log = not layout.id_in_name(path) and layout.is_run_log(first_entry(path))
        return RunLog(path) if is_log else CodexTranscript(path)

    def patches(self, call: ToolUse) -> list[str]:
        from harbour_tui.agents.codex.tools import patches_in

        return patches_in(call)
