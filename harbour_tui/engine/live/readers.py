"""A session that is being written keeps its reader, and so has only its new lines read."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.analysis.live.activity import Activity, Row, activity_of
from harbour_tui.analysis.live.states import ENDED_AFTER
from harbour_tui.engine.workers import read_session
from harbour_tui.facts.reader import SessionReader
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.fleets.rules import FleetRules
from harbour_tui.frames.tables import Frames

Value = TypeVar("Value")

MOST_KEPT = 64


class Readers:
    """What they read is held until `hand_over`, which makes frames of it all at once and gives them to `take`."""

    def __init__(self, fleets: Sequence[FleetRules], take: Callable[[list[SessionFiles], Frames], None]) -> None:
        self._fleets, self._take = fleets, take
        self._kept: dict[str, SessionReader] = {}
        self._held: dict[str, tuple[SessionFiles, SessionFacts]] = {}
        self._activity: dict[str, Row] = {}
        self.woken: dict[str, datetime] = {}  # the held sessions that had not been heard from lately, and their time

    @property
    def activity(self) -> Activity:
        return dict(self._activity)

    def read(self, session: SessionFiles) -> None:
        kept = self._kept.pop(session.path, None)
        reader, starts = kept or SessionReader(self._fleets), kept and kept.starts
        facts = read_session(reader, session)
        is_sound = bool(facts.sessions) and not any(file.problem for file in facts.files)
        if session.path in self._held and not (is_sound and reader.starts == starts):
            self.hand_over()  # the reading before may hold the only copy of a turn
        self._held[session.path] = session, facts
        if is_sound:
            _keep(self._kept, session.path, reader)
            name, doing = facts.sessions[0].session, activity_of(facts)
            if not (did := self._activity.get(name)) or doing["last_at"] - did["last_at"] >= ENDED_AFTER:
                self.woken[name] = doing["last_at"]
            _keep(self._activity, name, doing)

    def glance(self, session: SessionFiles) -> bool:
        """Brings only its activity up to date, which costs no more than its new lines. True if that could be done."""
        reader = self._kept.get(session.path) if session.files and session.path not in self._held else None
        try:
            latest = reader.read_latest(session) if reader else None
        except Exception:  # its next whole reading starts afresh, and names the fault
            self.drop(session)
            return False
        if latest:
            _keep(self._activity, latest.sessions[0].session, activity_of(latest))
        return latest is not None

    def drop(self, session: SessionFiles) -> None:
        self._kept.pop(session.path, None)

    def hand_over(self) -> None:
        held, self._held, self.woken = self._held.values(), {}, {}
        if held:
            self._take([session for session, _ in held], Frames.from_facts(facts for _, facts in held))


def _keep(latest: dict[str, Value], key: str, value: Value) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > MOST_KEPT:
        del latest[next(iter(latest))]
