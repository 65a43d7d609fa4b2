"""A session that is being written keeps its reader, and so has only its new lines read."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.analysis.live.summary import Activity, Summary, summarise
from harbour_tui.engine.edits import Edits
from harbour_tui.engine.live.cooldowns import Cooldowns
from harbour_tui.facts.columns import joined_columns, to_columns
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.fleets.rules import FleetRules
from harbour_tui.frames.edits import edits_frame
from harbour_tui.frames.tables import Frames
from harbour_tui.settings.model import AlertLimits

if TYPE_CHECKING:
    from harbour_tui.facts.reader import SessionReader

Key = TypeVar("Key")
Value = TypeVar("Value")

MOST_READERS = 64


class _Unflushed(NamedTuple):
    session: SessionFiles
    name: str | None  # its id
    facts: Callable[[], SessionFacts]
    reader: "SessionReader"


class LiveReaders:
    """Reads new lines into the `activity` at once. Labelling a session costs more, and waits for `flush`."""

    def __init__(
        self,
        fleets: Sequence[FleetRules],
        limits: AlertLimits,
        cooldowns: Cooldowns,
        on_rows: Callable[[list[SessionFiles], Frames], None],
        edits: Edits,
    ) -> None:
        self._edits = edits
        self._fleets, self._limits, self._cooldowns, self._on_rows = fleets, limits, cooldowns, on_rows
        self._readers: dict[str, SessionReader] = {}
        self._unread: dict[str, SessionFiles] = {}
        self._unflushed: dict[str, _Unflushed] = {}
        self._activity: dict[int, Summary] = {}

    @property
    def activity(self) -> Activity:
        return dict(self._activity)

    def read(self, sessions: Sequence[SessionFiles], multiple: float = 0) -> bool:
        """Reads the sessions, and returns whether any was read. One that must be read whole waits for its cooldown."""
        self._unread |= {session.path: session for session in sessions}
        before = len(self._unread)
        for path, session in list(self._unread.items()):
            if not self._read_appended(session):
                if self._cooldowns.seconds_left(("read", path), multiple):
                    continue
                self._read_from_start(session)
            del self._unread[path]
        return len(self._unread) < before

    def open(self, session: SessionFiles) -> None:
        """Gives a reader to a session that the figures have as it stands, so that its next lines can be read alone."""
        if session.path not in self._readers and session.path not in self._unflushed:
            self._read_from_start(session)
            del self._unflushed[session.path]

    def due(self, multiple: float) -> dict[str, str | None]:
        """Returns, by path, the ids of the sessions that have lines to flush and whose cooldown is over."""
        return {
            path: held.name
            for path, held in self._unflushed.items()
            if not self._cooldowns.seconds_left(path, multiple)
        }

    def flush(self, paths: Collection[str] | None = None) -> None:
        """Gives the rows of these sessions, or of all that have new ones, to `on_rows`."""
        held = [self._unflushed.pop(path) for path in list(self._unflushed) if paths is None or path in paths]
        parts, edits = [], []
        for session, _, facts, reader in held:
            with self._cooldowns.timed(session.path):
                parts.append(to_columns([whole := facts()]))
                edits += reader.take_edits(whole)
        if held:
            self._edits.add(edits_frame(edits))
            self._on_rows([each.session for each in held], Frames.from_columns(joined_columns(parts)))

    def drop(self, session: SessionFiles) -> None:
        self.flush([session.path])  # its reading may hold the only copy of a turn
        self._readers.pop(session.path, None)
        self._unread.pop(session.path, None)

    def _read_appended(self, session: SessionFiles) -> bool:
        """Reads what a session has appended. Returns False if it has no reader, or has done more than grow."""
        from harbour_tui.engine.workers import read_session

        reader = self._readers.get(session.path)
        try:
            latest = reader.read_latest(session) if reader else None
        except Exception:  # reading it afresh names the fault
            return False
        if reader and latest:
            self._keep(session, reader, latest, partial(read_session, reader, session))
        return latest is not None

    def _read_from_start(self, session: SessionFiles) -> None:
        # What reads and labels is slow to import, and is not needed until a file changes.
        from harbour_tui.engine.workers import read_session
        from harbour_tui.facts.reader import SessionReader

        with self._cooldowns.timed(("read", session.path)):
            self.flush([session.path])
            facts = read_session(reader := SessionReader(self._fleets, self._edits.key), session)
        is_intact = facts.sessions and not any(file.problem for file in facts.files)
        self._keep(session, reader, reader.tail(session) if is_intact else SessionFacts(facts.sid), lambda: facts)

    def _keep(
        self, session: SessionFiles, reader: "SessionReader", latest: SessionFacts, whole: Callable[[], SessionFacts]
    ) -> None:
        """Keeps the rows for `flush`, and the reader too if its `latest` rows name a session."""
        name = latest.sessions[0].session if latest.sessions else None
        self._unflushed[session.path] = _Unflushed(session, name, whole, reader)
        self._readers.pop(session.path, None)
        if name:
            _put_last(self._readers, session.path, reader)
            _put_last(self._activity, latest.sid, summarise(latest, self._limits))


def _put_last(latest: dict[Key, Value], key: Key, value: Value) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > MOST_READERS:
        del latest[next(iter(latest))]
