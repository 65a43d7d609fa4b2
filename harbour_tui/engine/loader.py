"""Keeps a ledger of all that is or was on disk. Reports load once; the dashboard keeps refreshing."""

import logging
import operator
import os
import socket
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.agents.processes import Processes
from harbour_tui.agents.scanner import Scanner
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.recent import recent_since, sessions_on_same_tickets
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.analysis.outcomes.exported import with_exported
from harbour_tui.engine.edits import Edits
from harbour_tui.engine.export.folders import ExportFolders
from harbour_tui.engine.git_history import GitHistory
from harbour_tui.engine.inputs import ALL_HISTORY, UNDATED, HistorySpan, Inputs
from harbour_tui.engine.live.cooldowns import Cooldowns
from harbour_tui.engine.live.readers import MOST_READERS, LiveReaders
from harbour_tui.engine.live.retries import Retries
from harbour_tui.engine.processes import ProcessFiles
from harbour_tui.engine.quota_readings import QuotaReadings
from harbour_tui.engine.reading_order import reading_order
from harbour_tui.engine.snapshot import Progress, Snapshot
from harbour_tui.engine.stored_sessions import StoredSessions
from harbour_tui.engine.unloaded import UnloadedSessions
from harbour_tui.errors import UserError
from harbour_tui.facts.paths import printable, sid_of
from harbour_tui.fleets.schema import RULES_VERSION, all_fleets
from harbour_tui.frames.as_of import as_of
from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.copies import with_earlier_rows
from harbour_tui.frames.edits import edits_frame
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import SCHEMAS, Frames, among, no_frames
from harbour_tui.settings.model import Settings
from harbour_tui.store.applied import AppliedMarks
from harbour_tui.store.exports import FILE_NAMES
from harbour_tui.store.index import sids_under
from harbour_tui.store.store import Store
from harbour_tui.store.trials import Trials
from harbour_tui.text.numbers import counted

log = logging.getLogger(__name__)

_STORE = ""  # as a source of sessions, beside the exports' folders
_BATCHES_GATHERED = 12  # all at once, the whole would be in memory twice
_STAMP = ("sid", "path", "size", "mtime_ns", "rules", "problem")


class Loader:
    """Joins what is on disk, in the store and in exports. A `Snapshot` is what it holds at one moment."""

    def __init__(self, inputs: Inputs, settings: Settings, with_outcomes: bool = True) -> None:
        self.inputs, self.settings = inputs, settings
        self.store = Store(inputs.store) if inputs.store else None
        self.edits = Edits(self.store)
        self._marks, self._trials = AppliedMarks(inputs.store), Trials(inputs.store)
        for root in inputs.roots if inputs.named else ():
            if not os.path.exists(root) and not (self.store and self.store.under([root])):
                raise UserError(f"{root}: no such file or folder. Give a transcript, or a folder with some below it.")
        self.git_history = GitHistory(
            {**settings.checkouts, **inputs.checkouts},
            settings,
            not (inputs.demo or inputs.isolated),
            self.edits,
            self.store,
            inputs.recorded,
            inputs.now,
        )
        self.unsaved: set[int] = set()
        self.must_save_now = False  # an unsaved session's transcript has gone
        self._fleets = all_fleets(settings.fleets)
        self.scanner = Scanner(inputs.roots, FILE_NAMES)
        self._ledger = Ledger(settings)
        machine = Dataset.machine if inputs.isolated else socket.gethostname()
        self._dataset = Dataset(self._ledger.frames, settings, self.git_history.history, machine)
        self._hidden_from: datetime | None = None
        self._exports, self._retries = ExportFolders(with_outcomes), Retries()
        self._joined = self.git_history.history, self._exports.history, self.git_history.history
        self._shown = self._ledger.frames, no_frames(), self._history()
        self._readings, self._process_files = QuotaReadings(inputs), ProcessFiles(inputs)
        self.cooldowns = Cooldowns()
        self.readers = LiveReaders(self._fleets, settings.alerts, self.cooldowns, self._put_fresh, self.edits)
        self._stored: StoredSessions | None = None
        self._unloaded = UnloadedSessions()
        self._exported: dict[str, set[int]] = {}  # the sessions of each export, by its folder
        self.span = ALL_HISTORY  # all of which is loaded
        self._pending: list[SessionFiles] = []
        self._gathered: list[Frames] = []
        self._loose: list[Frames] = []
        self._pending_edits: list[pl.DataFrame] = []

    @property
    def frames(self) -> Frames:
        return self._ledger.frames

    @property
    def notices(self) -> tuple[str, ...]:
        folders = (f"Could not look in {path}: {cause}" for path, cause in sorted(self.scanner.unreadable.items()))
        stored = [
            *(self.store.notices if self.store else ()),
            *filter(None, [self._marks.problem, self._trials.problem]),
        ]
        return (*stored, *folders, *self._exports.problems.values(), *self.git_history.notices)

    @property
    def activity(self) -> Activity:
        now = self.inputs.now
        return {sid: each for sid, each in self.readers.activity.items() if not now or each.last_at <= now}

    @property
    def processes(self) -> Processes:
        return self._process_files.processes

    def refresh_processes(self) -> bool:
        """Returns whether any agent's process has changed. `loading` brings in the sessions that they name."""
        return self._process_files.update(self.scanner.folders)

    def snapshot(self, progress: Progress | None = None, notices: Sequence[str] = ()) -> Snapshot:
        self._trials.refresh()
        notices = (*self.notices, *notices)
        snapshot = Snapshot(
            self._current_dataset(),
            self.inputs,
            progress,
            notices,
            self.store,
            self.activity,
            self._marks,
            self.span,
            self.processes,
            trials=self._trials,
            hidden_from=self._hidden_from,
        ).with_latest_marks()
        self._dataset = snapshot.dataset
        return snapshot

    def _current_dataset(self) -> Dataset:
        """Returns the same dataset while nothing has changed, since it keeps what it has worked out."""
        frames, outline, history = parts = self._ledger.frames, self._unloaded.outline, self._history()
        if any(map(operator.is_not, self._shown, parts)):
            self._shown = parts
            if outline.sessions.height:
                frames = Frames.concat([frames, replace(outline, turns=frames.turns.clear())])
            if now := self.inputs.now:
                whole, frames, history = frames, as_of(frames, now, self.settings), history.as_of(now)
                is_hidden = frames.sessions.is_empty()
                self._hidden_from = whole.times().select(pl.min("first_at")).item() if is_hidden else None
            self._dataset = replace(self._dataset, frames=frames, history=self.git_history.with_names(history, frames))
        if (left_out := self._left_out()) != self._dataset.left_out:
            self._dataset = replace(self._dataset, left_out=left_out)
        return self._dataset

    def _history(self) -> RepoHistory:
        """Returns what git and the exports know, which is joined again only when either has changed."""
        own, exported = self.git_history.history, self._exports.history
        if own is not self._joined[0] or exported is not self._joined[1]:
            self._joined = own, exported, with_exported(own, exported)
        return self._joined[2]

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
        self.refresh_processes()

    def find(self) -> list[SessionFiles]:
        """Returns the scanned sessions left to read, having taken in what is stored of those."""
        sessions = self.scanner.take_changed()
        if self.inputs.isolated:  # a log with no times of its own is dated by its file
            mtime_ns = int((self.inputs.now or UNDATED).timestamp()) * 10**9
            for at, session in enumerate(sessions):
                sessions[at] = session._replace(files=tuple(file._replace(mtime_ns=mtime_ns) for file in session.files))
        if not self.store:
            return sessions
        on_disk = {sid_of(session.path): session for session in sessions if not self._is_fragment(session)}
        self.store.repair_edit_key()
        index = self.store.index()
        ours = sids_under(index, self.inputs.roots, self.scanner.folders) | on_disk.keys()
        unreadable = self.scanner.unreadable.keys() & self.scanner.files.keys()
        locked = [printable(os.path.join(path, "")) for path in unreadable]
        self._stored = stored = StoredSessions(self.store, index.filter(among(ours)), on_disk, self._fleets, locked)
        self._unloaded.add(_STORE, stored)
        self._ledger.note_reused(set(stored.entries["reused"].explode().drop_nulls()))
        changed = stored.changed()
        self._load(changed)
        stored.lost = []  # they are all read next
        current = {session.path for sid, session in on_disk.items() if sid not in changed}
        return [session for session in sessions if session.path not in current]

    def load_since(self, moment: datetime) -> None:
        """Loads enough for a first screen. Labels that span sessions are only settled by `loading`."""
        self._load(self._unloaded.with_copies((pl.col("last_at") >= moment) | among(self.processes, "session")))
        self._read_lost()

    def loading(self, span: HistorySpan) -> Iterator[Progress]:
        """Loads all that the span needs, newest first, and yields before each batch. It is quick if nothing is new."""
        unloaded = self._unloaded
        if unloaded and span.now and span.since:
            starts = pl.concat([unloaded.starts(), self.frames.sessions["started"]])
            span = replace(span, since=min(span.since, recent_since(starts, span.now)))
        if unloaded and (span.now or span.live) and self.processes:  # one can have waited for any length of time
            self._load(unloaded.with_copies(among(self.processes, "session")))
            self._read_lost()
        ranges = [(span.since, span.until), *((at, at) for at in span.moments)] if unloaded else []
        batches = unloaded.in_batches(set[int]().union(*(unloaded.in_range(*each, self.frames) for each in ranges)))
        for number, batch in enumerate(batches):
            yield Progress(sum(map(len, batches[:number])), sum(map(len, batches)))
            # A session that a frozen clock cuts short is labelled again, which takes its calls.
            self._load(batch, SCHEMAS if self.inputs.now else _tables_for(span))
            self._read_lost()
        if unloaded:
            unloaded.complete_outline()
            if span.reads or span.outcomes:
                self._load_tickets(span, ranges)
        self.span = span if unloaded else ALL_HISTORY

    def load(self, span: HistorySpan) -> None:
        for _ in self.loading(span):
            pass

    def _load_tickets(self, span: HistorySpan, ranges: Sequence[tuple[datetime | None, datetime | None]]) -> None:
        """Loads the earlier reads on the range's tickets, and for outcomes or a dashboard those tickets whole."""
        on_tickets, on_none = sessions_on_same_tickets(self._current_dataset(), ranges)
        if span.now or span.outcomes:
            tables = SCHEMAS if self.inputs.now else _tables_for(span)
            self._load(self._unloaded.with_copies(among(on_tickets)), tables)
            self._read_lost()
        if span.reads:
            self._unloaded.outline_reads(on_tickets | on_none)

    def _load(self, sids: Collection[int], tables: Collection[str] = SCHEMAS) -> None:
        if not (sids := self._unloaded.sids.intersection(sids)):
            return
        # Relabelling a session takes all its rows, and so does sharing out the turns that two sessions hold.
        whole = sids if len(tables) == len(SCHEMAS) else self._unloaded.stale(sids)
        frames = self._unloaded.read(sids - whole, tables)
        if "touches" not in tables:
            frames = replace(frames, touches=self._unloaded.dispatches(sids - whole))
        if shared := frames.sessions.height and self._ledger.sharing(frames):
            whole, frames = whole | shared, frames.without(shared)
        self._ledger.put(Frames.concat([frames, self._unloaded.read(whole)]) if whole else frames)
        self._unloaded.drop(sids)
        self.unsaved |= self._stored.relabelled & sids if self._stored else set()

    def _read_lost(self) -> None:
        if self._stored and (lost := self._stored.lost):
            self._stored.lost = []
            self.read_all(list({session.path: session for session in lost}.values()))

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

    def refresh_exports(self) -> bool:
        """Reloads changed exports and quota readings, and returns whether any has changed. Call `loading` next."""
        if were_read := self._readings.update():
            self._dataset = replace(self._dataset, readings=self._readings.frame)
        changed = self._exports.changed(self.scanner.take_listed())
        for folder, export in changed.items():
            if export:
                if before := self._exported.get(folder):
                    self._ledger.put(no_frames(), before)
                self._exported[folder] = set(export.entries["sid"])
                self._unloaded.add(folder, export)
        return were_read or bool(changed)

    def read_changed(self, changed: Sequence[SessionFiles], multiple: float = 0) -> bool:
        """Reads these sessions, and returns whether the `activity` has changed. The figures wait for `commit`."""
        if self._stored and changed:
            self._stored.note_changes(changed)
            self._load({sid_of(session.path) for session in changed})
            self._stored.lost = []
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

    def has_changed_since(self, snapshot: Snapshot | None) -> bool:
        """Returns whether more has been committed, loaded or learnt from git than the snapshot has."""
        return snapshot is None or snapshot.dataset is not self._current_dataset()

    def save(self) -> None:
        """Stores the unsaved sessions. If the store cannot be written, they stay unsaved until the next call."""
        if self.store and self.unsaved:
            from harbour_tui.privacy.gate import Gate

            frames, gate, stored = self.unsaved_frames(), Gate(self.settings, self.store.folder), set[int]()

            def storable(offered: Frames) -> Frames:
                stored.update((allowed := gate.storable(offered)).sids())
                return allowed

            if frames.files.is_empty() or self.store.write(frames, storable, self.edits.unsaved()):
                self.unsaved = set()
                self.edits.drop(stored)
        self.must_save_now = False

    def unsaved_frames(self) -> Frames:
        return self._with_named_paths(self._ledger.as_read(self.unsaved))

    def _with_named_paths(self, frames: Frames) -> Frames:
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


def _tables_for(span: HistorySpan) -> Collection[str]:
    if span.calls:
        return SCHEMAS
    return SCHEMAS.keys() - {"calls", "blocks", *(() if span.reads or span.outcomes else ("touches",))}


def prepared_loader(
    span: HistorySpan,
    inputs: Inputs,
    settings: Settings,
    on_progress: Callable[[Progress], None] | None = None,
    with_outcomes: bool = True,
) -> Loader:
    """Returns a loader that has read and stored what is new, and has loaded the span. It can then load more."""
    loader = Loader(inputs, settings, with_outcomes)
    loader.scan()
    sessions, _ = reading_order(loader.find())
    for done in loader.read(sessions):
        if on_progress:
            on_progress(Progress(done, len(sessions)))
    loader.commit()
    loader.load(span)
    loader.save()
    return loader


def load(
    inputs: Inputs,
    settings: Settings,
    *,
    git: bool = True,
    links: bool = False,
    span: HistorySpan = ALL_HISTORY,
    on_progress: Callable[[Progress], None] | None = None,
) -> Snapshot:
    """Reads everything under the inputs once. Of what is stored, it loads only as much as the span needs."""
    loader = prepared_loader(span, inputs, settings, on_progress, links)
    if git:
        loader.git_history.update_changes(loader.snapshot().dataset)
    if links:
        loader.git_history.update_links(loader.snapshot().dataset)
    snapshot = loader.snapshot()
    return replace(snapshot, dataset=replace(snapshot.dataset, processes=snapshot.processes))
