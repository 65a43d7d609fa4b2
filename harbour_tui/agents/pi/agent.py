"""pi, as the registry holds it."""

from pathlib import Path

from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.lines import first_entry, unpacked_name
from harbour_tui.agents.pi import layout
from harbour_tui.agents.records import Dialect


class Pi(Agent):
    """Describes pi. Its reader is imported on first use, so that it costs others nothing."""

    name, title, own_folder = "pi", "pi", ".pi"
    resume_words = ("pi", "--session")
    edit_fields = ("oldText", "newText")
    cannot_tell = (
        "the branch",
        "whether a person drives a session",
        "what is in the base, in older files",
        "cache writes and rewrites, for a model that does not charge for writes",
        "what a compaction cost, in older files",
        "the tokens of an image",
    )

    def default_roots(self) -> list[Path]:
        return layout.default_roots()

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        if not layout.id_in_name(file.path):
            header = first_entry(file.path)
            if header.get("type") != "session" or not header.keys() >= {"id", "cwd"}:
                return []
        parent = layout.parent_of(file.path)
        return [SessionMember(unpacked_name(parent or file.path), file, parent is None)]

    def companions(self, path: str) -> list[str]:
        return layout.subagents_of(path)

    def dialect_of(self, tool: str) -> Dialect:
        return "powershell" if tool == "powershell" else "posix"

    def session_id(self, session_path: str, recorded: str = "") -> str:
        return recorded or layout.id_in_name(session_path) or Path(session_path).stem

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.pi.transcript import PiTranscript

        return PiTranscript(path)
