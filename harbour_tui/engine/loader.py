"""Keeps a ledger equal to what is on disk. Reports load once; the dashboard keeps refreshing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from harbour_tui.analysis.census import Census
from harbour_tui.engine.checkouts import Historian
from harbour_tui.engine.snapshot import Progress, Snapshot, Sources
from harbour_tui.engine.workers import read_batches, read_session
from harbour_tui.facts.frames import Frames
from harbour_tui.facts.ledger import Ledger
from harbour_tui.facts.reader import SessionReader, sid_of
from harbour_tui.fleets.schema import bundled_fleets
from harbour_tui.settings.errors import UserError
from harbour_tui.settings.model import Settings
from harbour_tui.transcripts.discovery import Scanner, SessionFiles

_READERS_KEPT = 64


class Loader:
    def __init__(self, sources: Sources, settings: Settings) -> None:
        for root in sources.roots:
            if sources.named and not os.path.exists(root):
                raise UserError(f"{root}: no such file or folder. Give a transcript, or a folder with some below it.")
        self.sources, self.settings = sources, settings
        self.scanner = Scanner(sources.roots)
        self.historian = Historian({**settings.checkouts, **sources.checkouts}, search=not sources.demo)
        self._fleets = bundled_fleets()
        self._ledger = Ledger(settings)
        self._readers: dict[str, SessionReader] = {}
        self._pending: list[Frames] = []

    def snapshot(self, progress: Progress | None = None, notices: Sequence[str] = ()) -> Snapshot:
        folders = (f"Could not look in {path}: {cause}" for path, cause in sorted(self.scanner.unreadable.items()))
        census = Census(self._ledger.frames, self.settings, self.historian.history)
        return Snapshot(census, self.sources, progress, (*folders, *self.historian.notices, *notices))

    def find(self) -> list[SessionFiles]:
        """Every session under the roots, the most recently written first."""
        self.scanner.look(self.scanner.roots)
        return sorted(self.scanner.take_changed(), key=lambda session: -session.mtime_ns)

    def read(self, sessions: Sequence[SessionFiles]) -> Iterator[int]:
        """Reads many sessions, and yields how many are done. What has been read is shown once `commit` is called."""
        done = 0
        with closing(read_batches(sessions, self._fleets)) as batches:
            for batch, columns in batches:
                self._pending.append(Frames.from_columns(columns))
                done += len(batch)
                yield done

    def commit(self) -> None:
        pending, self._pending = self._pending, []
        if pending:
            self._ledger.put(Frames.concat(pending).map(lambda frame: frame.rechunk()))

    def refresh(self, changed: Sequence[SessionFiles]) -> None:
        """Reads what has changed. A session that is being written keeps its reader, and so reads only its new lines."""
        present = [session for session in changed if session.files]
        gone = [sid_of(session.path) for session in changed if not session.files]
        if len(present) > _READERS_KEPT:
            for _ in self.read(present):
                pass
            self.commit()
            present = []
        readings = []
        for session in present:
            reader = self._readers.pop(session.path, None) or SessionReader(self._fleets)
            readings.append(read_session(reader, session))
            if readings[-1].sessions:
                self._readers[session.path] = reader
        for path in list(self._readers)[:-_READERS_KEPT]:
            del self._readers[path]
        self._ledger.put(Frames.from_facts(readings), gone)


def load(
    sources: Sources, settings: Settings, *, git: bool = True, on_progress: Callable[[Progress], None] | None = None
) -> Snapshot:
    """Everything under the sources, once."""
    loader = Loader(sources, settings)
    sessions = loader.find()
    for done in loader.read(sessions):
        if on_progress:
            on_progress(Progress(done, len(sessions)))
    loader.commit()
    if git:
        loader.historian.consult(loader.snapshot().census)
    return loader.snapshot()
