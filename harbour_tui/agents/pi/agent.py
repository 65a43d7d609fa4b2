"""pi, as the registry holds it."""

import os
from contextlib import suppress
from pathlib import Path

from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.lines import first_entry, unpacked_name
from harbour_tui.agents.pi import layout
from harbour_tui.text.json_lines import read_object
from harbour_tui.text.json_values import text


class Pi(Agent):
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
        """Returns its folders. A relative `sessionDir` is another folder in every project, so it is left out."""
        if moved := os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
            return [Path(moved).expanduser()]
        home = Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()
        roots = [home / "sessions"]
        with suppress(OSError):
            chosen = os.path.expanduser(text(read_object(str(home / "settings.json")).get("sessionDir")))
            if os.path.isabs(chosen) and "\0" not in chosen:
                roots.append(Path(chosen))
        return roots

    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        if not layout.id_in_name(file.path):
            header = first_entry(file.path)
            if header.get("type") != "session" or not header.keys() >= {"id", "cwd"}:
                return []
        parent = layout.parent_of(file.path)
        return [SessionMember(unpacked_name(parent or file.path), file, parent is None)]

    def companions(self, path: str) -> list[str]:
        return [os.path.splitext(unpacked_name(path))[0]] if layout.id_in_name(path) else []

    def session_id(self, session_path: str, recorded: str = "") -> str:
        return recorded or layout.id_in_name(session_path) or Path(session_path).stem

    def open(self, path: str) -> Transcript:
        from harbour_tui.agents.pi.transcript import PiTranscript

        return PiTranscript(path)
