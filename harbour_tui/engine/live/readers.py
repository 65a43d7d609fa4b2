"""A session that is being written keeps its reader, and so has only its new lines read."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.analysis.live.summary import Activity, Summary, summarise
from harbour_tui.engine.edits import Edits
from harbour_tui.engine.live.rests import Rests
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

MOST_KEPT = 64


class _Unflushed(NamedTuple):
    session: SessionFiles
    name: str | None  # its id
    facts: Callable[[], SessionFacts]
    reader: "SessionReader"


class Readers:
    """New lines change the `activity` at once. Labelling a session costs more, and waits for `flush`."""

    def __init__(
        self,
        fleets: Sequence[FleetRules],
        limits: AlertLimits,
        rests: Rests,
        take: Callable[[list[SessionFiles], Frames], None],
        edits: Edits,
    ) -> None:
        self._edits = edits
        self._fleets, self._limits, self._rests, self._take = fleets, limits, rests, take
        self._kept: dict[str, SessionReader] = {}
        self._unread: dict[str, SessionFiles] = {}
        self._unflushed: dict[str, _Unflushed] = {}
        self._activity: dict[int, Summary] = {}

    @property
    def activity(self) -> Activity:
        return dict(self._activity)

    def read(self, sessions: Sequence[SessionFiles], multiple: float = 0) -> bool:
        """True if any was read. One that must be read from its start waits until it has rested from the last time."""
        self._unread |= {session.path: session for session in sessions}
        before = len(self._unread)
        for path, session in list(self._unread.items()):
            if not self._read_on(session):
                if self._rests.left(("read", path), multiple):
                    continue
                self._read_afresh(session)
            del self._unread[path]
        return len(self._unread) < before

    def open(self, session: SessionFiles) -> None:
        """Gives a reader to a session that the figures have as it stands, so that its next lines can be read alone."""
        if session.path not in self._kept and session.path not in self._unflushed:
            self._read_afresh(session)
            del self._unflushed[session.path]

    def due(self, multiple: float) -> dict[str, str | None]:
        """Returns, by path, the ids of the sessions that have lines to flush and have rested from the last time."""
        return {path: held.name for path, held in self._unflushed.items() if not self._rests.left(path, multiple)}

    def flush(self, paths: Collection[str] | None = None) -> None:
        """Gives the rows of these sessions, or of all that have new ones, to `take`."""
        held = [self._unflushed.pop(path) for path in list(self._unflushed) if paths is None or path in paths]
        parts, edits = [], []
        for session, _, facts, reader in held:
            with self._rests.doing(session.path):
                parts.append(to_columns([whole := facts()]))
                edits += reader.take_edits(whole)
        if held:
            self._edits.add(edits_frame(edits))
            self._take([each.session for each in held], Frames.from_columns(joined_columns(parts)))

    def drop(self, session: SessionFiles) -> None:
        self.flush([session.path])  # its reading may hold the only copy of a turn
        self._kept.pop(session.path, None)
        self._unread.pop(session.path, None)

    def _read_on(self, session: SessionFiles) -> bool:
        """Reads what a session has appended. False if it has no reader, or has done more than grow."""
        from harbour_tui.engine.workers import read_session

        reader = self._kept.get(session.path)
        try:
            latest = reader.read_latest(session) if reader else None
        except Exception:  # reading it afresh names the fault
            return False
        if reader and latest:
            self._hold(session, reader, latest, partial(read_session, reader, session))
        return latest is not None

    def _read_afresh(self, session: SessionFiles) -> None:
        # What reads and labels is slow to import, and is not needed until a file changes.
        from harbour_tui.engine.workers import read_session
        from harbour_tui.facts.reader import SessionReader

        with self._rests.doing(("read", session.path)):
            self.flush([session.path])
            facts = read_session(reader := SessionReader(self._fleets, self._edits.key), session)
        is_sound = facts.sessions and not any(file.problem for file in facts.files)
        self._hold(session, reader, reader.tail(session) if is_sound else SessionFacts(facts.sid), lambda: facts)

    def _hold(
        self, session: SessionFiles, reader: "SessionReader", latest: SessionFacts, whole: Callable[[], SessionFacts]
    ) -> None:
        """Without a session in its `latest` rows, a reader is not worth keeping."""
        name = latest.sessions[0].session if latest.sessions else None
        self._unflushed[session.path] = _Unflushed(session, name, whole, reader)
        self._kept.pop(session.path, None)
        if name:
            _put_last(self._kept, session.path, reader)
            _put_last(self._activity, latest.sid, summarise(latest, self._limits))


def _put_last(latest: dict[Key, Value], key: Key, value: Value) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > MOST_KEPT:
        del latest[next(iter(latest))]
