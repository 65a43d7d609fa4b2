"""Claude Code, as the registry holds it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from harbour_tui.agents.agent import Advice, Agent, FileStamp, SessionMember, SettingKind, SetUp, Transcript
from harbour_tui.agents.claude_code import layout, process_files
from harbour_tui.agents.processes import Process, ProcessFileProblem
from harbour_tui.agents.records import Response, ToolUse
from harbour_tui.text.json_values import UUID, objects, text


class ClaudeCode(Agent):
    name, title, own_folder = "claude-code", "Claude Code", ".claude"
    resume_words = ("claude", "--resume")
    memory_files = ("CLAUDE.md", "AGENTS.md")
    instruction_paths = (
        *(f".claude/{name}" for name in ("CLAUDE.md", "agents", "commands", "hooks", "rules", "skills")),
        *(".claude/settings.json", ".github/workflows"),
    )
    takes_aliases = True
    skipped_folders = frozenset({"tool-results"})

    def default_roots(self) -> list[Path]:
        return layout.default_roots()

    def may_own(self, file_name: str) -> bool:
        is_ours = file_name.endswith((*layout.SUFFIXES, *layout.LOG_SUFFIXES))
        return is_ours and file_name != "journal.jsonl" and not file_name.endswith(".meta.json")

    def claims(self, path: str, named: bool) -> bool:
        return not named and layout.IN_A_PROJECT.search(path) is not None

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        if file.path.endswith(layout.LOG_SUFFIXES) and not (named or layout.is_log(file.path)):
            return []
        main = layout.main_path_of(file.path)
        return [SessionMember(main, file, main == file.path.removesuffix(".gz"))] if main else []

    def companions(self, path: str) -> list[str]:
        return [] if layout.subagent_of(path) else layout.subagents_of(path)

    def session_id(self, session_path: str, recorded: str = "") -> str:
        """Prefers an id in the file's name, since a resumed session's early lines can name its ancestor."""
        stem = layout.stem_of(session_path)
        return stem if UUID.fullmatch(stem) else recorded or stem

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.claude_code.reading.transcript import ClaudeCodeTranscript

        return ClaudeCodeTranscript(path)

    def process_folder(self, folder: str) -> str | None:
        above, name = os.path.split(folder)
        return os.path.join(above, "sessions") if name == "projects" else None

    def read_process(self, path: str) -> Process | ProcessFileProblem | None:
        return process_files.read_process(path)

    def usage_lines(self, path: str) -> Iterator[Response]:
        from harbour_tui.agents.claude_code.reading.transcript import usage_lines

        return usage_lines(path)

    def after_edit(self, edit: ToolUse, before: str | None) -> str | None:
        if edit.tool == "Write":
            return text(edit.input.get("content"))
        if before is None or edit.tool not in ("Edit", "MultiEdit"):
            return before
        content = before
        for change in objects(edit.input.get("edits")) if edit.tool == "MultiEdit" else [edit.input]:
            count = -1 if change.get("replace_all") else 1
            content = content.replace(text(change.get("old_string")), text(change.get("new_string")), count)
        return content

    def read_set_up(self, checkouts: Iterable[Path]) -> SetUp:
        from harbour_tui.agents.claude_code.set_up import read_set_up

        return read_set_up(checkouts)

    def has_already(self, setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> bool:
        from harbour_tui.agents.claude_code.advice import has_already

        return has_already(setting, value, version, set_up)

    def advice(self, setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> Advice | None:
        from harbour_tui.agents.claude_code.advice import advice

        return advice(setting, value, version, set_up)

    def plugin_of(self, kind: str, name: str) -> str | None:
        """Returns the plugin in a skill's `plugin:skill`, or in a connector's `plugin_<plugin>_<server>`."""
        if kind == "skill":
            return name.partition(":")[0] if ":" in name else None
        return name.split("_")[1] if name.startswith("plugin_") else None
