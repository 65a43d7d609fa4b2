"""Reads transcripts into a ledger, and saves what is new in the store."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.agents.scanner import Scanner
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.engine.edits import Edits
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.live.cooldowns import Cooldowns
from harbour_tui.engine.live.readers import MOST_READERS, LiveReaders
from harbour_tui.engine.live.retries import Retries
from harbour_tui.facts.paths import printable_path, sid_of
from harbour_tui.fleets.schema import RULES_VERSION, all_fleets
from harbour_tui.frames.copies import with_earlier_rows
from harbour_tui.frames.edits import edits_frame
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames, among, no_frames
from harbour_tui.settings.model import Settings
from harbour_tui.store.exports import FILE_NAMES
from harbour_tui.store.store import Store

log = logging.getLogger(__name__)

_BATCHES_GATHERED = 12  # all at once, the whole would be in memory twice
_STAMP = ("sid", "path", "size", "mtime_ns", "rules", "problem")
_MOST_URGENT = 100  # in a folder that was copied today, every file looks like today's


class TranscriptLoader:
    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        self.inputs, self.settings = inputs, settings
        self.store = Store(inputs.store) if inputs.store else None
        self.edits = Edits(self.store)
        self.scanner = Scanner(inputs.roots, FILE_NAMES)
        self.unsaved: set[int] = set()
        self.must_save_now = False  # an unsaved session's transcript has gone
        self._fleets, self._ledger, self._retries = all_fleets(settings.fleets), Ledger(settings), Retries()
        self.cooldowns = Cooldowns()
        self.readers = LiveReaders(self._fleets, settings.alerts, self.cooldowns, self._put_fresh, self.edits)
        self._pending: list[SessionFiles] = []
        self._gathered: list[Frames] = []
        self._loose: list[Frames] = []
        self._pending_edits: list[pl.DataFrame] = []

    @property
    def frames(self) -> Frames:
        return self._ledger.frames

    @property
    def activity(self) -> Activity:
        now = self.inputs.now
        return {sid: each for sid, each in self.readers.activity.items() if not now or each.last_at <= now}

    def read_all(self, sessions: Sequence[SessionFiles]) -> None:
        for _ in self.read(sessions):
            pass
        self.commit()

    def read(self, sessions: Sequence[SessionFiles], urgent: int = 0) -> Iterator[int]:
        """Reads many sessions, and yields how many are done. What has been read is shown once `commit` is called."""
        if not sessions:
            return
        # What reads and labels is slow to import, and is not needed until a file changes.
        from harbour_tui.engine.workers import read_batch, read_sessions

        done = 0
        log.info("Reading %d sessions, %d bytes", len(sessions), sum(session.size for session in sessions))
        read = partial(read_batch, fleets=self._fleets, edit_key=self.edits.key)
        with closing(read_sessions(sessions, read, urgent)) as batches:
            for batch, (columns, edits) in batches:
                self._pending_edits.append(edits_frame(edits))
                self._pending += batch
                self._loose.append(Frames.from_columns(columns))
                if len(self._loose) >= _BATCHES_GATHERED:
                    self._gather()
                done += len(batch)
                yield done

    def commit(self, paths: Collection[str] | None = None) -> None:
        """Puts what has been read in the ledger. Of the sessions that are being followed, it takes `paths`, or all."""
        self.readers.flush(paths)
        pending, self._pending = self._pending, []
        if pending:
            self._gather()
            gathered, self._gathered = self._gathered, []
            edits, self._pending_edits = self._pending_edits, []
            self.edits.add(pl.concat(edits))
            self._put_fresh(pending, Frames.concat(gathered))

    def changes(self) -> list[SessionFiles]:
        """Returns the sessions that the scanner has seen change, and those that failed and are worth another try."""
        due = self._retries.due()
        for session in due:
            self.readers.drop(session)
        return list({session.path: session for session in (*due, *self.scanner.take_changed())}.values())

    def read_changed(self, changed: Sequence[SessionFiles], multiple: float = 0) -> bool:
        """Reads these sessions, and returns whether the `activity` has changed. The figures wait for `commit`."""
        present = [session for session in changed if session.files]
        if gone := [session for session in changed if not session.files]:
            self._mark_gone(gone)
        if len(present) > MOST_READERS:
            for session in present:
                self.readers.drop(session)
            self.read_all(present)
            return False
        has_read = self.readers.read(present, multiple)
        # Or a session that failed would be tried again as it was before this change.
        self.readers.flush([session.path for session in present if self._retries.has_failed(session)])
        return has_read

    def save(self) -> None:
        """Stores the unsaved sessions. If the store cannot be written, they stay unsaved until the next call."""
        if self.store and self.unsaved:
            from harbour_tui.privacy.gate import Gate

            frames, gate, stored = self.unsaved_frames(), Gate(self.settings, self.store.folder), set[int]()

            def storable(offered: Frames) -> Frames:
                stored.update((allowed := gate.storable(offered)).sids())
                return allowed

            if frames.files.is_empty() or self.store.write(frames, storable, self.edits.unsaved):
                self.unsaved = set()
                self.edits.drop(stored)
        self.must_save_now = False

    def unsaved_frames(self) -> Frames:
        return self._with_named_paths(self._ledger.as_read(self.unsaved))

    def _with_named_paths(self, frames: Frames) -> Frames:
        """Notes how a PATH that goes through a link spells each session, since the link may come to point elsewhere."""
        named: pl.Expr = pl.col("named_path")
        for root in self.inputs.roots:
            given, real = (
                printable_path(os.path.join(spell(root), "")) for spell in (os.path.abspath, os.path.realpath)
            )
            if given != real:
                below = pl.col("main_path").str.strip_prefix(real)
                named = pl.when(below != pl.col("main_path")).then(given + below).otherwise(named)
        return replace(frames, files=frames.files.with_columns(named_path=named))

    def _gather(self) -> None:
        if self._loose:
            self._gathered.append(Frames.gather(self._loose))
            self._loose = []

    def _is_fragment(self, session: SessionFiles) -> bool:
        """Returns whether a PATH names only its subagents, which are then shown apart from their stored session."""
        return not session.has_main and os.path.dirname(session.path) not in self.scanner.folders

    def _put_fresh(self, sessions: list[SessionFiles], fresh: Frames) -> None:
        self._retries.note(sessions, fresh.files)
        older = self._ledger.as_read(fresh.sids())
        fresh, _ = with_earlier_rows(fresh, older)
        fragments = {sid_of(session.path) for session in sessions if self._is_fragment(session)}
        if orphans := {sid_of(session.path) for session in sessions if not session.has_main} - fragments:
            fresh = replace(fresh, sessions=fresh.sessions.with_columns(gone=pl.col("gone") | among(orphans)))
        if self.store:
            # A file that fails as it did before gives nothing new to save.
            before, now = (set(frames.files.select(_STAMP).rows()) for frames in (older, fresh))
            corrected = older.sessions.filter(pl.col("reader_version") != RULES_VERSION)["sid"]
            self.unsaved |= {*(row[0] for row in before ^ now), *corrected} - fragments
        self._ledger.put(fresh)

    def _mark_gone(self, sessions: list[SessionFiles]) -> None:
        for session in sessions:
            self.readers.drop(session)
        self._retries.note(sessions, no_frames().files)
        sids = {sid_of(session.path) for session in sessions}
        kept = self._ledger.as_read(sids)
        kept = kept.without(sids - set(kept.sessions["sid"]))
        self._ledger.put(replace(kept, sessions=kept.sessions.with_columns(gone=True)), sids)
        self.must_save_now |= bool(sids & self.unsaved)


def reading_order(sessions: Iterable[SessionFiles], today: datetime | None = None) -> tuple[list[SessionFiles], int]:
    """Returns them newest first, and how many of the first are today's. Of those the small ones lead, so that a huge
    one holds up no other."""
    ordered = sorted(sessions, key=lambda session: -session.mtime_ns)
    urgent = sum(session.mtime_ns >= today.timestamp() * 1e9 for session in ordered[:_MOST_URGENT]) if today else 0
    return [*sorted(ordered[:urgent], key=lambda session: session.size), *ordered[urgent:]], urgent
