"""Keeps one file's clock, and says where each of its lines stands: in which thread, folder and branch."""

from operator import itemgetter
from typing import Any

from harbour_tui.agents.agent import Transcript
from harbour_tui.agents.records import MAIN_THREAD, Origin
from harbour_tui.text.json_values import text

_PLACE_FIELDS = ("cwd", "gitBranch", "sessionId", "isSidechain")
_PLACE = itemgetter(*_PLACE_FIELDS)


class Origins:
    def __init__(self, transcript: Transcript, subagent: str) -> None:
        self._transcript, self._clock, self._subagent = transcript, transcript.clock, subagent
        self.own_thread = subagent or MAIN_THREAD
        self.seen: dict[str, int] = {}  # the position of each line, by its uuid
        self.is_repeat = False  # the present line has been written before
        self._key = ""
        self._place: tuple[Any, ...] | None = None
        self._sidechains: dict[str, str] = {}

    def advance(self, entry: dict[str, Any]) -> None:
        """Moves to the next line. One that repeats another, or sums up while the person is away, is no activity."""
        key = entry.get("uuid")
        self._key = key if type(key) is str else ""
        self.is_repeat = self._key in self.seen
        is_activity = not self.is_repeat and "timestamp" in entry and entry.get("subtype") != "away_summary"
        self._clock.tick(entry["timestamp"] if is_activity else None)
        if self._key and not self.is_repeat:
            self.seen[self._key] = self._clock.position

    def note_embedded(self, origin: Origin) -> None:
        if origin.key != self._key:
            self.is_repeat = origin.key in self.seen
            self.seen.setdefault(origin.key, origin.position)

    def of(self, entry: dict[str, Any]) -> Origin:
        try:
            moved = _PLACE(entry) != self._place
        except KeyError:
            moved = True
        if moved:
            self._note_place(entry)
        return self._transcript.origin(self._key) if self._key else self.here()

    def here(self) -> Origin:
        return self._transcript.origin(self._key or f"{self._transcript.session_id}@{self._clock.position}")

    def _note_place(self, entry: dict[str, Any]) -> None:
        cwd, branch, session, is_sidechain = place = tuple(map(entry.get, _PLACE_FIELDS))
        transcript = self._transcript
        if type(cwd) is str:
            transcript.cwd = cwd
        transcript.branch = text(branch)
        transcript.session_id = text(session or entry.get("session_id")) or transcript.session_id
        transcript.version = transcript.version or text(entry.get("version") or entry.get("claude_code_version"))
        transcript.headless = transcript.headless or text(entry.get("entrypoint")).startswith("sdk")
        if "teamName" in entry and not is_sidechain:
            transcript.role = transcript.role or text(entry.get("agentName"))
        inline = is_sidechain and not self._subagent
        # In a log, a subagent's lines name only the call that launched it.
        own = self._subagent or text(entry.get("parent_tool_use_id")) or MAIN_THREAD
        transcript.thread = self._sidechain(entry) if inline else own
        # Until one of the fields changes, the next lines have nothing to add.
        self._place = place if transcript.version and not inline else None

    def _sidechain(self, entry: dict[str, Any]) -> str:
        """Returns the thread of a subagent that version 1.0 wrote inline, where only the chain of parents tells."""
        parent = self._sidechains.get(text(entry.get("parentUuid")))
        thread = self._sidechains[self._key] = text(entry.get("agentId")) or parent or self._key or "inline"
        return thread
