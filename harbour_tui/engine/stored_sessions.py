"""The store's sessions under some roots, held against what is on disk and given today's labels."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.facts.paths import printable_path, sid_of
from harbour_tui.fleets.rules import FleetRules
from harbour_tui.fleets.schema import RULES_VERSION, rules_stamp
from harbour_tui.frames.tables import SCHEMAS, Frames, among
from harbour_tui.store.entries import stamp_of
from harbour_tui.store.store import Store

log = logging.getLogger(__name__)


class StoredSessions:
    def __init__(
        self,
        store: Store,
        index: pl.DataFrame,
        on_disk: Mapping[int, SessionFiles],
        fleets: Sequence[FleetRules],
        locked: Sequence[str],
    ) -> None:
        """Takes as `locked` the files that cannot be opened just now, so that the sessions in them are not gone."""
        self._store, self._on_disk, self._fleets, self._locked = store, dict(on_disk), fleets, locked
        self._is_stale = pl.col("rules") != rules_stamp(fleets)
        # The name of a file that held no session is of no use once the file has gone.
        held = index.filter(pl.col("session").is_not_null() | among(on_disk.keys()))
        self.entries = held.with_columns(is_stale=self._is_stale.fill_null(True))
        self.relabelled: set[int] = set()  # and to be stored so
        self.lost: list[SessionFiles] = []  # on disk, and to be read again since their part of the store is damaged

    def changed(self) -> set[int]:
        """Returns the sessions on disk that the store does not have as they are now."""
        current = self.entries.lazy().filter(~pl.col("is_stale"), among(self._on_disk.keys()))
        stamps = dict(current.select("sid", "stamp").collect().rows())
        return {
            sid
            for sid, session in self._on_disk.items()
            if stamps.get(sid) != stamp_of((printable_path(path), size, mtime) for path, size, mtime in session.files)
        }

    def note_changes(self, sessions: Sequence[SessionFiles]) -> None:
        for session in sessions:
            self._on_disk.pop(sid_of(session.path), None)
            if session.files:
                self._on_disk[sid_of(session.path)] = session

    def read(self, sids: Collection[int], tables: Collection[str]) -> Frames:
        if len(tables) < len(SCHEMAS):
            stored = self._store.read_tables(sids, *tables)
        else:
            stored = self._relabelled(self._store.read(sids))
        if "files" in tables:
            by_other_reader = set(stored.sessions.filter(pl.col("reader_version") != RULES_VERSION)["sid"])
            intact = set(stored.files.filter(~self._is_stale)["sid"]) - by_other_reader
            self.lost += [self._on_disk[sid] for sid in sids if sid not in intact and sid in self._on_disk]
        is_on_disk = among([sid for sid, session in self._on_disk.items() if session.has_main])
        is_locked = pl.any_horizontal(False, *map(pl.col("path").str.starts_with, self._locked))
        return replace(stored, sessions=stored.sessions.with_columns(gone=~is_on_disk & ~is_locked))

    def dispatches(self, sids: Collection[int]) -> pl.DataFrame:
        senders = self.entries.select("sid", "dispatches").drop_nulls().filter(among(sids))
        return senders.explode("dispatches").unnest("dispatches")

    def _relabelled(self, stored: Frames) -> Frames:
        """Gives today's labels to the stale sessions whose transcripts have gone. The others are read again."""
        stale = set(stored.files.filter(self._is_stale)["sid"]) - self._on_disk.keys()
        log.info("Took %d sessions from the store, of which %d need today's labels", stored.sessions.height, len(stale))
        if not stale:
            return stored
        from harbour_tui.facts.relabel import relabel  # with all that labels a call, which is slow to import

        sessions = stored.only(stale).to_facts()
        self.relabelled.update(facts.sid for facts in sessions if relabel(facts, self._fleets))
        return Frames.concat([stored.without(stale), Frames.from_facts(sessions)])
