"""Keeps a ledger of all that is or was on disk. Reports load once; the dashboard keeps refreshing."""

import logging
import operator
import os
import socket
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.agents.scanner import Scanner
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.recent import on_same_tickets
from harbour_tui.analysis.live.states import ENDED_AFTER
from harbour_tui.engine.exports import Exports
from harbour_tui.engine.git_history import GitHistory
from harbour_tui.engine.inputs import ALL_HISTORY, Inputs, Span
from harbour_tui.engine.live.readers import MOST_KEPT, Readers
from harbour_tui.engine.live.retries import Retries
from harbour_tui.engine.reading_order import reading_order
from harbour_tui.engine.readings import Readings
from harbour_tui.engine.recall import Recall
from harbour_tui.engine.snapshot import Progress, Snapshot
from harbour_tui.engine.workers import read_sessions
from harbour_tui.errors import UserError
from harbour_tui.facts.reader import printable, sid_of
from harbour_tui.fleets.schema import RULES_VERSION, all_fleets, rules_stamp
from harbour_tui.frames.as_of import as_of
from harbour_tui.frames.history import with_history
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames, among, no_frames
from harbour_tui.privacy.gate import Gate
from harbour_tui.settings.model import Settings
from harbour_tui.store.applied import Marks
from harbour_tui.store.exports import FILE_NAMES
from harbour_tui.store.index import sids_under
from harbour_tui.store.store import Store
from harbour_tui.text.numbers import counted

log = logging.getLogger(__name__)

_BATCHES_GATHERED = 12  # all at once, the whole would be in memory twice
_STAMP = ("sid", "path", "size", "mtime_ns", "rules", "problem")


class Loader:
    """Joins what is on disk, in the store and in exports. A `Snapshot` is what it holds at one moment."""

    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        self.inputs, self.settings = inputs, settings
        self.store = Store(inputs.store) if inputs.store else None
        self._marks = Marks(inputs.store)
        for root in inputs.roots if inputs.named else ():
            if not os.path.exists(root) and not (self.store and self.store.under([root])):
                raise UserError(f"{root}: no such file or folder. Give a transcript, or a folder with some below it.")
        self.git_history = GitHistory({**settings.checkouts, **inputs.checkouts}, settings, search=not inputs.demo)
        self.unsaved: set[int] = set()
        self.holds_only_copy = False  # of something unsaved, which has left its transcript
        self._fleets = all_fleets(settings.fleets)
        self.scanner = Scanner(inputs.roots, FILE_NAMES)
        self._rules = rules_stamp(self._fleets)
        self._ledger = Ledger(settings)
        self._dataset = Dataset(self._ledger.frames, settings, self.git_history.history, socket.gethostname())
        self._shown = self._ledger.frames, no_frames(), self.git_history.history
        self._exports, self._retries = Exports(), Retries()
        self._readings = Readings(inputs)
        self._readers = Readers(self._fleets, self._take)
        self.recall: Recall | None = None
        self.span = ALL_HISTORY  # all of which has been taken from the store
        self._pending: list[SessionFiles] = []
        self._gathered: list[Frames] = []
        self._loose: list[Frames] = []

    @property
    def frames(self) -> Frames:
        return self._ledger.frames

    @property
    def notices(self) -> tuple[str, ...]:
        folders = (f"Could not look in {path}: {cause}" for path, cause in sorted(self.scanner.unreadable.items()))
        stored = [*(self.store.notices if self.store else ()), *filter(None, [self._marks.problem])]
        return (*stored, *folders, *self._exports.problems.values(), *self.git_history.notices)

    def snapshot(self, progress: Progress | None = None, notices: Sequence[str] = ()) -> Snapshot:
        frames, history, now = self._ledger.frames, self.git_history.history, self.inputs.now
        beyond = self.recall.beyond if self.recall else no_frames()
        if any(map(operator.is_not, self._shown, (frames, beyond, history))):  # else keep what it has worked out
            self._shown = frames, beyond, history
            if beyond.sessions.height:
                frames = Frames.concat([frames, replace(beyond, turns=frames.turns.clear())])
            if now:
                frames, history = as_of(frames, now, self.settings), history.as_of(now)
            self._dataset = replace(self._dataset, frames=frames, history=self.git_history.with_names(history, frames))
        if (left_out := self._left_out()) != self._dataset.left_out:
            self._dataset = replace(self._dataset, left_out=left_out)
        notices = (*self.notices, *notices)
        activity = {name: row for name, row in self._readers.activity.items() if not now or row["last_at"] <= now}
        snapshot = Snapshot(self._dataset, self.inputs, progress, notices, self.store, activity, self._marks, self.span)
        snapshot = snapshot.with_latest_marks()
        self._dataset = snapshot.dataset
        return snapshot

    def _left_out(self) -> tuple[str, ...]:
        """Returns what no total has, in words that can go on a page that is sent on."""
        unread = [f"the export of {os.path.basename(folder)}" for folder in self._exports.problems]
        unread += [f"the folder {os.path.basename(path)}" for path in self.scanner.unreadable if os.path.isdir(path)]
        if files := sum(not os.path.isdir(path) for path in self.scanner.unreadable):
            unread.append(counted(files, "file"))
        if self.store and self.store.is_unreadable:
            unread.append("the store's history")
        return tuple(sorted(map(printable, unread)))

    def scan(self) -> None:
        """Lists the folders, and takes in the exports among them."""
        self.scanner.look(self.scanner.roots)
        log.info("Found %d files under %s", len(self.scanner.files), ", ".join(self.scanner.roots))
        self.refresh_exports()

    def find(self) -> list[SessionFiles]:
        """Returns the scanned sessions left to read, having taken in what is stored of those."""
        sessions = self.scanner.take_changed()
        if not self.store:
            return sessions
        on_disk = {sid_of(session.path): session for session in sessions if not self._is_fragment(session)}
        index = self.store.index()
        ours = sids_under(index, self.inputs.roots, self.scanner.folders) | on_disk.keys()
        self.recall = Recall(self.store, index.filter(among(ours)), on_disk, self._fleets)
        self._ledger.note_reused(self.recall.reused_ids)
        changed = self.recall.changed()
        self.take_stored(changed)  # they are all read next
        current = {session.path for sid, session in on_disk.items() if sid not in changed}
        return [session for session in sessions if session.path not in current]

    def take_stored(self, sids: Collection[int]) -> list[SessionFiles]:
        """Returns any sessions that have to be read after all, since their part of the store was damaged."""
        if not (self.recall and sids):
            return []
        stored, lost = self.recall.take(sids)
        self._put_stored(stored)
        self.unsaved |= self.recall.relabelled & set(sids)
        return lost

    def _put_stored(self, stored: Frames) -> None:
        # A database that cannot be opened just now has not lost its sessions.
        shut = [printable(os.path.join(path, "")) for path in self.scanner.unreadable if path in self.scanner.files]
        is_shut = pl.any_horizontal(False, *map(pl.col("path").str.starts_with, shut))
        self._ledger.put(replace(stored, sessions=stored.sessions.with_columns(gone=pl.col("gone") & ~is_shut)))

    def take_span(self, span: Span) -> None:
        """Takes in the stored sessions that the span needs."""
        if not (recall := self.recall):
            return
        span = recall.with_recent(span, self.frames)
        for part in (span, *(replace(span, since=at, until=at) for at in span.moments)):
            is_ranged = bool(part.since or part.until)
            sids = recall.in_range(part, self.frames) if is_ranged else recall.left()
            if not (part.calls or self.inputs.now):  # a session that the clock cuts short is labelled again
                self._put_stored(recall.take_without_calls(sids, self._ledger.sharing))
            self._take_or_read(sids & recall.left())
            if is_ranged:
                self._take_or_read(recall.peek_at_related(part, self.frames, bool(self.settings.aliases)))
            if part.now and part.since:
                self._take_or_read(on_same_tickets(self.snapshot().dataset, part.since, part.until) & recall.left())
        self.span = span if recall.left() else ALL_HISTORY

    def give_back(self, span: Span) -> bool:
        """Drops the sessions before the span that the store has as they are. `take_span` must follow if any were."""
        if not (self.recall and (since := self.recall.with_recent(span, self.frames).since)):
            return False
        self.commit()
        held = self.frames.sids() - self.unsaved - set(self.frames.sessions.filter(pl.col("last_at") >= since)["sid"])
        if sids := self.recall.give_back(held, since):
            self._ledger.put(no_frames(), sids)
        return bool(sids)

    def _take_or_read(self, sids: Collection[int]) -> None:
        self.read_all(self.take_stored(sids))

    def read_all(self, sessions: Sequence[SessionFiles]) -> None:
        for _ in self.read(sessions) if sessions else ():
            pass
        self.commit()

    def read(self, sessions: Sequence[SessionFiles], urgent: int = 0) -> Iterator[int]:
        """Reads many sessions, and yields how many are done. What has been read is shown once `commit` is called."""
        done = 0
        log.info("Reading %d sessions, %d bytes", len(sessions), sum(session.size for session in sessions))
        with closing(read_sessions(sessions, self._fleets, urgent)) as batches:
            for batch, columns in batches:
                self._pending += batch
                self._loose.append(Frames.from_columns(columns))
                if len(self._loose) >= _BATCHES_GATHERED:
                    self._gather()
                done += len(batch)
                yield done

    def commit(self) -> None:
        self._readers.hand_over()
        pending, self._pending = self._pending, []
        if pending:
            self._gather()
            gathered, self._gathered = self._gathered, []
            self._take(pending, Frames.concat(gathered))

    def changes(self) -> list[SessionFiles]:
        """The sessions that the scanner has seen change, and those that failed and are worth another try."""
        due = self._retries.due()
        for session in due:
            self._readers.drop(session)
        return list({session.path: session for session in (*due, *self.scanner.take_changed())}.values())

    def refresh_exports(self) -> bool:
        """And the status line's readings. True if either has changed."""
        if were_read := self._readings.update():
            self._dataset = replace(self._dataset, readings=self._readings.frame)
        return self._exports.update(self.scanner.take_listed(), self._ledger) or were_read

    def refresh(self, changed: Sequence[SessionFiles]) -> None:
        self.read_on(changed)
        self.commit()

    def glance(self, changed: Sequence[SessionFiles]) -> bool:
        """Has the activity show what these sessions are doing, ahead of `refresh`. True if it does for any."""
        return sum(map(self._readers.glance, changed)) > 0

    def read_on(self, changed: Sequence[SessionFiles]) -> None:
        """Reads what has changed. The activity has it at once, and the figures once `commit` is called."""
        if self.recall:
            self.take_stored(self.recall.note_changes(changed))
        present = [session for session in changed if session.files]
        if gone := [session for session in changed if not session.files]:
            self.commit()
            self._mark_gone(gone)
        if len(present) > MOST_KEPT:
            self.commit()
            self.read_all(present)
        else:
            for session in present:
                self._readers.read(session)
            if any(map(self._retries.awaits, present)):  # or it would be tried again as it was before this change
                self.commit()

    def has_newcomers(self) -> bool:
        """Whether `commit` would bring a session that the figures have as ended, or do not have."""
        for session, at in self._readers.woken.items():
            before = self.frames.sessions.filter(session=session).select(pl.max("last_at")).item()
            if not before or at - before >= ENDED_AFTER:
                return True
        return False

    def save(self) -> None:
        """If the store cannot be written, what is unsaved stays so until the next call."""
        if self.store and self.unsaved:
            frames = self.unsaved_frames()
            if frames.files.is_empty() or self.store.write(frames, Gate(self.settings, self.store.folder).passed):
                self.unsaved = set()
        self.holds_only_copy = False

    def unsaved_frames(self) -> Frames:
        return self._as_named(self._ledger.as_read(self.unsaved))

    def _as_named(self, frames: Frames) -> Frames:
        """Notes how a PATH that goes through a link spells each session, since the link may come to point elsewhere."""
        named: pl.Expr = pl.col("named_path")
        for root in self.inputs.roots:
            given, real = (printable(os.path.join(spell(root), "")) for spell in (os.path.abspath, os.path.realpath))
            if given != real:
                below = pl.col("main_path").str.strip_prefix(real)
                named = pl.when(below != pl.col("main_path")).then(given + below).otherwise(named)
        return replace(frames, files=frames.files.with_columns(named_path=named))

    def _gather(self) -> None:
        if self._loose:
            self._gathered.append(Frames.gather(self._loose))
            self._loose = []

    def _is_fragment(self, session: SessionFiles) -> bool:
        """A PATH that names only subagents shows them alone, and so keeps clear of their stored session."""
        return not session.has_main and os.path.dirname(session.path) not in self.scanner.folders

    def _take(self, sessions: list[SessionFiles], fresh: Frames) -> None:
        self._retries.note(sessions, fresh.files)
        older = self._ledger.as_read(fresh.sids())
        fresh, _ = with_history(fresh, older)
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
        self._retries.note(sessions, no_frames().files)
        for session in sessions:
            self._readers.drop(session)
        sids = {sid_of(session.path) for session in sessions}
        kept = self._ledger.as_read(sids)
        kept = kept.without(sids - set(kept.sessions["sid"]))
        self._ledger.put(replace(kept, sessions=kept.sessions.with_columns(gone=True)), sids)
        self.holds_only_copy |= bool(sids & self.unsaved)


def load(
    inputs: Inputs,
    settings: Settings,
    *,
    git: bool = True,
    span: Span = ALL_HISTORY,
    on_progress: Callable[[Progress], None] | None = None,
) -> Snapshot:
    """Everything under the inputs, once. Of what is stored, only as much as the span needs."""
    loader = Loader(inputs, settings)
    loader.scan()
    sessions = reading_order(loader.find()).sessions
    for done in loader.read(sessions):
        if on_progress:
            on_progress(Progress(done, len(sessions)))
    loader.commit()
    loader.take_span(span)
    loader.save()
    if git:
        loader.git_history.consult(loader.snapshot().dataset)
    return loader.snapshot()
