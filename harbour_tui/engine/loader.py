"""Keeps a ledger of all that is or was on disk. Reports load once; the dashboard keeps refreshing."""

import logging
import operator
import os
import socket
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.progress import NO_LISTENER
from harbour_tui.analysis.core.recent import recent_since, sessions_on_same_tickets
from harbour_tui.analysis.outcomes.evidence import with_exported
from harbour_tui.engine.export.folders import ExportFolders
from harbour_tui.engine.git_history import GitHistory
from harbour_tui.engine.inputs import ALL_HISTORY, UNDATED, HistorySpan, Inputs
from harbour_tui.engine.processes import ProcessFiles
from harbour_tui.engine.quota_readings import QuotaReadings
from harbour_tui.engine.snapshot import Progress, Snapshot
from harbour_tui.engine.stored_sessions import StoredSessions
from harbour_tui.engine.transcript_loader import TranscriptLoader, reading_order
from harbour_tui.engine.unloaded import UnloadedSessions
from harbour_tui.errors import UserError
from harbour_tui.facts.paths import printable_path, sid_of
from harbour_tui.frames.as_of import as_of
from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.tables import SCHEMAS, Frames, among, no_frames
from harbour_tui.settings.model import Settings
from harbour_tui.store.applied import AppliedMarks
from harbour_tui.store.index import sids_under
from harbour_tui.store.trials import Trials
from harbour_tui.text.numbers import counted

log = logging.getLogger(__name__)

_STORE = ""  # as a source of sessions, beside the exports' folders


class Loader(TranscriptLoader):
    """Joins what is on disk, in the store and in exports. A `Snapshot` is what it holds at one moment."""

    def __init__(self, inputs: Inputs, settings: Settings, with_outcomes: bool = True) -> None:
        super().__init__(inputs, settings)
        self._marks, self._trials = AppliedMarks(inputs.store), Trials(inputs.store)
        for root in inputs.roots if inputs.named else ():
            if not os.path.exists(root) and not (self.store and sids_under(self.store.index(), [root])):
                raise UserError(f"{root}: no such file or folder. Give a transcript, or a folder with some below it.")
        self.git_history = GitHistory(inputs, settings, self.edits, self.store)
        machine = Dataset.machine if inputs.isolated else socket.gethostname()
        self._dataset = Dataset(self._ledger.frames, settings, self.git_history.history, machine)
        self._hidden_from: datetime | None = None
        self._exports = ExportFolders(with_outcomes)
        self._joined = self.git_history.history, self._exports.history, self.git_history.history
        self._shown = self._ledger.frames, no_frames(), self._history()
        self._readings, self._process_files = QuotaReadings(inputs), ProcessFiles(inputs)
        self._stored: StoredSessions | None = None
        self._unloaded = UnloadedSessions()
        self._exported: dict[str, set[int]] = {}  # the sessions of each export, by its folder
        self.span = ALL_HISTORY  # all of which is loaded

    @property
    def notices(self) -> tuple[str, ...]:
        folders = (f"Could not look in {path}: {cause}" for path, cause in sorted(self.scanner.unreadable.items()))
        stored = self.store.notices if self.store else []
        stored += filter(None, [self._marks.problem, self._trials.problem])
        return (*stored, *folders, *self._exports.problems.values(), *self.git_history.notices)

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
        return tuple(sorted(map(printable_path, unread)))

    def scan(self) -> None:
        """Lists the folders, and takes in the exports among them."""
        self.scanner.update(self.scanner.roots)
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
        locked = [printable_path(os.path.join(path, "")) for path in unreadable]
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
        is_wanted = (pl.col("last_at") >= moment) | among(self.processes, "session")
        self._load_or_read_again(self._unloaded.with_copies(is_wanted))

    def loading(self, span: HistorySpan) -> Iterator[Progress]:
        """Loads all that the span needs, newest first, and yields before each batch. It is quick if nothing is new."""
        unloaded = self._unloaded
        if unloaded and span.now and span.since:
            starts = pl.concat([unloaded.starts(), self.frames.sessions["started"]])
            span = replace(span, since=min(span.since, recent_since(starts, span.now)))
        if unloaded and (span.now or span.live) and self.processes:  # one can have waited for any length of time
            self._load_or_read_again(unloaded.with_copies(among(self.processes, "session")))
        ranges = [(span.since, span.until), *((at, at) for at in span.moments)] if unloaded else []
        batches = unloaded.in_batches(set[int]().union(*(unloaded.in_range(*each, self.frames) for each in ranges)))
        for number, batch in enumerate(batches):
            yield Progress(sum(map(len, batches[:number])), sum(map(len, batches)))
            self._load_or_read_again(batch, self._tables_for(span))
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
            self._load_or_read_again(self._unloaded.with_copies(among(on_tickets)), self._tables_for(span))
        if span.reads:
            self._unloaded.outline_reads(on_tickets | on_none)

    def _tables_for(self, span: HistorySpan) -> Collection[str]:
        # A session that a frozen clock cuts short is labelled again, which takes its calls.
        if span.calls or self.inputs.now:
            return SCHEMAS
        return SCHEMAS.keys() - {"calls", "blocks", *(() if span.reads or span.outcomes else ("touches",))}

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

    def _load_or_read_again(self, sids: Collection[int], tables: Collection[str] = SCHEMAS) -> None:
        """Loads these sessions, and reads the transcripts of those that the store has lost."""
        self._load(sids, tables)
        if self._stored and (lost := self._stored.lost):
            self._stored.lost = []
            self.read_all(list({session.path: session for session in lost}.values()))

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
        """Loads what is stored of these sessions, which their new lines add to, and then reads them."""
        if self._stored and changed:
            self._stored.note_changes(changed)
            self._load({sid_of(session.path) for session in changed})
            self._stored.lost = []
        return super().read_changed(changed, multiple)

    def has_changed_since(self, snapshot: Snapshot | None) -> bool:
        """Returns whether more has been committed, loaded or learnt from git than the snapshot has."""
        return snapshot is None or snapshot.dataset is not self._current_dataset()


def prepared_loader(
    span: HistorySpan,
    inputs: Inputs,
    settings: Settings,
    on_progress: Callable[[int, int], None] = NO_LISTENER.progress,
    with_outcomes: bool = True,
) -> Loader:
    """Returns a loader that has read and stored what is new, and has loaded the span. It can then load more."""
    loader = Loader(inputs, settings, with_outcomes)
    loader.scan()
    sessions, _ = reading_order(loader.find())
    for done in loader.read(sessions):
        on_progress(done, len(sessions))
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
    on_progress: Callable[[int, int], None] = NO_LISTENER.progress,
) -> Snapshot:
    """Reads everything under the inputs once. Of what is stored, it loads only as much as the span needs."""
    loader = prepared_loader(span, inputs, settings, on_progress, links)
    if git:
        loader.git_history.update_changes(loader.snapshot().dataset)
    if links:
        loader.git_history.update_links(loader.snapshot().dataset)
    snapshot = loader.snapshot()
    return replace(snapshot, dataset=replace(snapshot.dataset, processes=snapshot.processes))
