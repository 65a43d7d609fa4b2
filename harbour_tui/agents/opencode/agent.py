"""opencode, as the registry holds it."""

import os
import re
import time
from pathlib import Path

from harbour_tui.agents.agent import SUFFIXES, Agent, FileStamp, SessionMember, Transcript, is_inside_a_file
from harbour_tui.agents.opencode import database, files
from harbour_tui.agents.records import ToolUse
from harbour_tui.text.files import size_and_time
from harbour_tui.text.json_values import text

_DATABASES = (".db", ".sqlite", ".sqlite3")
_USUAL_NAME = re.compile(r"opencode(?:-[\w.-]+)?\.db")
_SETTLING_NS = 1_000_000_000


class Opencode(Agent):
    name, title, own_folder = "opencode", "opencode", ".opencode"
    resume_words = ("opencode", "--session")
    id_pattern = re.compile(r"ses_\w+")
    memory_files = ("AGENTS.md", "CLAUDE.md")
    edit_fields = ("oldString", "newString")
    skipped_folders = frozenset({"storage/message", "storage/part", "storage/session_diff", "opencode/snapshot"})
    side_file_suffix = "-wal"
    cannot_tell = (
        "the branch",
        "whether a person drives a session",
        "what is in the base",
        "cache writes and rewrites, for a model that does not charge for writes",
        "what it cost to write a session's title",
        "the tokens of an image",
    )

    def default_roots(self) -> list[Path]:
        """Returns its databases and sessions. Its whole folder also holds snapshots and worktrees of every project."""
        home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")
        named = os.environ.get("OPENCODE_DB", "").removeprefix(":memory:") or "opencode.db"
        found = [home / os.path.expanduser(named), *sorted(home.glob("opencode*.db")), *home.glob("storage/session")]
        return list(dict.fromkeys(found))

    def may_own(self, file_name: str) -> bool:
        return file_name.endswith((*_DATABASES, *SUFFIXES))

    def claims(self, path: str, named: bool) -> bool:
        return path.endswith(".db") and _USUAL_NAME.fullmatch(os.path.basename(path)) is not None

    def stamp(self, file: FileStamp) -> FileStamp:
        if file.path.endswith(SUFFIXES):
            return files.with_messages(file, *tree) if (tree := files.in_tree(file.path)) else file
        size, mtime_ns = size_and_time(file.path + self.side_file_suffix)
        # A commit can be read only a moment after it reached the log, so a new one is looked at again.
        is_new = abs(time.time_ns() - mtime_ns) < _SETTLING_NS
        return FileStamp(file.path, file.size + size + (1 if is_new else 0), max(file.mtime_ns, mtime_ns))

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        if not file.path.endswith(SUFFIXES):
            if self.claims(file.path, named):
                return database.members(file.path)
            try:
                if database.is_database(file.path):
                    return database.members(file.path)
            except OSError:
                if named:
                    raise
                return []  # nothing says that it is ours
        try:
            main = files.main_path_of(file.path)
        except OSError:
            main = file.path if files.in_tree(file.path) else None
        return [SessionMember(main, file, main == file.path)] if main else []

    def companions(self, path: str) -> list[str]:
        return files.subagents_of(path) if path.endswith(SUFFIXES) else []

    def holds(self, path: str) -> bool:
        try:
            return database.holds(*os.path.split(path)) if is_inside_a_file(path) else super().holds(path)
        except OSError:
            return False

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.opencode.transcript import OpencodeTranscript

        return OpencodeTranscript(path)

    def after_edit(self, edit: ToolUse, before: str | None) -> str | None:
        if edit.tool == "write":
            return text(edit.input.get("content"))
        if edit.tool != "edit" or before is None:
            return None
        count = -1 if edit.input.get("replaceAll") else 1
        return before.replace(text(edit.input.get("oldString")), text(edit.input.get("newString")), count)
