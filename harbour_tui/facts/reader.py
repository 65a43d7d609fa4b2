"""Reads one session's files into rows. A reader that is kept reads only what has been appended since."""

from collections.abc import Iterator, Sequence

from harbour_tui.agents.agent import FileStamp, SessionFiles, Transcript
from harbour_tui.agents.records import MAIN_THREAD, OWN_SIDE_CALLS, Attachment, Prompt, Record
from harbour_tui.agents.registry import AGENTS
from harbour_tui.agents.signs import format_signs, subagent_signs
from harbour_tui.facts.edits import EditLog
from harbour_tui.facts.merge import distinct_quotas
from harbour_tui.facts.missing import note_missing
from harbour_tui.facts.paths import printable_path, sid_of
from harbour_tui.facts.remotes import pull_request_times, pull_requests, remote_name
from harbour_tui.facts.rows import (
    BeatRow,
    CallRow,
    EditRow,
    FileRow,
    LineType,
    SessionEdit,
    SessionFacts,
    SessionRow,
    TouchRow,
    TurnRow,
)
from harbour_tui.facts.session_labels import label_session, mark_own_output
from harbour_tui.facts.tail import add_tail
from harbour_tui.facts.thread_rows import ThreadRows
from harbour_tui.fleets.beats import Beat, BeatTracker, title_of
from harbour_tui.fleets.checkouts import Checkouts
from harbour_tui.fleets.harbour import tracker_for
from harbour_tui.fleets.rules import FleetRules, first_match
from harbour_tui.fleets.schema import rules_stamp
from harbour_tui.fleets.tickets import keys_in
from harbour_tui.shell.paths import folder, person_in
from harbour_tui.text.masking import mask

_WITH_OWN_LINE = (None, *OWN_SIDE_CALLS)  # the `side_call` of a turn that has a line in its file
_LONG_AGO = 86_400_000_000  # 2 January 1970


class _OtherFleet(Exception):
    """Signals that the session is another fleet's, so that what was labelled so far is wrong."""


class SessionReader:
    """Reads one session, again and again as it grows."""

    def __init__(self, fleets: Sequence[FleetRules], edit_key: bytes | None = None) -> None:
        """Takes the key that hashes edits' lines, without which it keeps no edits."""
        self._fleets, self._edit_key = fleets, edit_key
        self.starts = 0  # from the first line
        self._restart(len(fleets) - 1)

    def _restart(self, rank: int) -> None:
        self.starts += 1
        self._rank, self._fleet = rank, self._fleets[rank]
        self._files: dict[str, Transcript] = {}
        self._threads: dict[str, ThreadRows] = {}
        self._edit_logs: dict[str, EditLog] = {}
        self._stamps: dict[str, FileStamp] = {}
        self._tracker: BeatTracker | None = None
        self._first_cwd = self._first_branch = ""

    def read(self, session: SessionFiles) -> SessionFacts:
        """Returns the session as it is on disk now. The rows belong to this reader, and the next call changes them."""
        if not self._only_grew(session):
            self._restart(len(self._fleets) - 1)
        while True:
            try:
                self._read_changed(session)
                return self._facts(session)
            except _OtherFleet:
                self._restart(self._rank)

    def read_latest(self, session: SessionFiles) -> SessionFacts | None:
        """Reads on, and returns its `tail`. None if it has done more than grow. The next `read` gives the whole."""
        if not (self._tracker and self._only_grew(session)):
            return None
        try:
            self._read_changed(session)
        except _OtherFleet:
            self._restart(self._rank)
            return None
        return self.tail(session)

    def tail(self, session: SessionFiles) -> SessionFacts:
        """Returns the last rows of what has been read, at a cost that does not grow with the session."""
        facts, (files, threads) = SessionFacts(sid_of(session.path)), self._parts(session)
        if files and self._tracker:
            facts.sessions.append(self._session_row(session, files, self._tracker, threads))
            facts.beats = _beat_rows(self._tracker.beats[-2:])
            add_tail(facts, threads)
            mark_own_output(facts.calls, self._fleet.productive_acts(self._tracker.role))
        return facts

    def take_edits(self, facts: SessionFacts) -> list[SessionEdit]:
        """Returns the edits that are new since the last call, of the session that `read` has given as these facts."""
        if not facts.sessions:
            return []
        by_call: dict[str, list[EditRow]] = {}
        for edits in self._edit_logs.values():  # a subagent's own file comes after the main one, and says more
            by_call |= {call: rows for call, rows in edits.rows.items() if rows}
            edits.rows = {}
        rows = [row for rows in by_call.values() for row in rows if row.added or row.removed or row.commit]
        name = facts.sessions[0].session
        return [(facts.sid, name, row.call, row.at, row.thing, row.added, row.removed, row.commit) for row in rows]

    def _parts(self, session: SessionFiles) -> tuple[list[Transcript], list[ThreadRows]]:
        files = [self._files[stamp.path] for stamp in session.files if self._files[stamp.path].is_transcript]
        return files, [self._threads[stamp.path] for stamp in session.files if stamp.path in self._threads]

    def _only_grew(self, session: SessionFiles) -> bool:
        now = {stamp.path: stamp for stamp in session.files}
        # The first file sets the checkout and the fleet for the others.
        if list(self._stamps)[:1] != list(now)[:1] or not self._first_cwd:
            return False
        return all(
            path in now and (now[path] == old or (now[path].size > old.size and self._files[path].can_resume()))
            for path, old in self._stamps.items()
        )

    def _read_changed(self, session: SessionFiles) -> None:
        for stamp in session.files:
            if self._stamps.get(stamp.path) != stamp:
                self._read_file(session.agent, stamp)

    def _read_file(self, agent: str, stamp: FileStamp) -> None:
        file = self._files[stamp.path] = self._files.get(stamp.path) or AGENTS[agent].open(stamp.path)
        self._stamps[stamp.path] = stamp
        thread = self._threads.get(stamp.path)
        for batch in file.batches():
            if thread is None or not self._first_cwd:
                thread = self._open_thread(stamp.path, next((r for r in batch if r.origin.cwd), batch[0]), thread)
            if self._rank:
                for record in batch:
                    if type(record) is Prompt or type(record) is Attachment:
                        self._recognise(record)
            thread.add(batch)
            if self._edit_key:
                if stamp.path not in self._edit_logs:
                    self._edit_logs[stamp.path] = EditLog(AGENTS[agent], self._edit_key)
                self._edit_logs[stamp.path].add(batch, thread)

    def _open_thread(self, path: str, record: Record, thread: ThreadRows | None) -> ThreadRows:
        if not self._first_cwd:
            self._first_cwd, self._first_branch = record.origin.cwd, record.origin.branch
            self._recognise(record)
        checkouts = Checkouts(self._fleet.checkouts, self._fleet.scratch, self._first_cwd, self._first_branch)
        if self._tracker is None:
            self._tracker = tracker_for(self._fleet, None)
        self._tracker.repo = checkouts.repo
        thread = self._threads[path] = thread or ThreadRows(
            self._fleet, checkouts, self._tracker, self._files[path].counts
        )
        thread.move_to(checkouts)
        return thread

    def _recognise(self, record: Record) -> None:
        ours = record.origin.thread == MAIN_THREAD
        prompt = record.typed if ours and type(record) is Prompt and record.kind != "summary" else ""
        hook = record.text if ours and type(record) is Attachment else ""
        for rank, fleet in enumerate(self._fleets[: self._rank]):
            markers = fleet.recognise
            if (
                first_match(markers.cwd, folder(self._first_cwd))
                or first_match(markers.branch, record.origin.branch)
                or (prompt and first_match(markers.prompt, prompt))
                or (hook and first_match(markers.hook, hook))
            ):
                self._rank, self._fleet = rank, fleet
                if self._tracker:  # else nothing has been labelled yet
                    raise _OtherFleet
                return

    def _facts(self, session: SessionFiles) -> SessionFacts:
        facts = SessionFacts(sid_of(session.path), list(self._file_rows(session)))
        (files, threads), tracker = self._parts(session), self._tracker
        if not files or tracker is None:
            return facts
        facts.sessions.append(row := self._session_row(session, files, tracker, threads))
        branches = {turn.branch for thread in threads for turn in thread.turns.values() if turn.branch}
        row.ticket_keys = tuple(sorted(keys_in(" ".join(branches)).union(*(thread.ticket_keys for thread in threads))))
        facts.beats = _beat_rows(tracker.beats)
        _gather(facts, threads)
        mark_own_output(facts.calls, self._fleet.productive_acts(tracker.role))
        label_session(facts)
        note_missing(facts, files)
        return facts

    def _file_rows(self, session: SessionFiles) -> Iterator[FileRow]:
        for stamp in session.files:
            file = self._files[stamp.path]
            reader, thread = file.counts, self._threads.get(stamp.path)
            held = thread.turns.values() if thread else ()
            turns = [turn for turn in held if turn.side_call in _WITH_OWN_LINE and turn.basis != "progress"]
            yield FileRow(
                printable_path(stamp.path),
                printable_path(session.path),
                stamp.size,
                stamp.mtime_ns,
                rules_stamp(self._fleets),
                reader.lines,
                file.usage_lines,
                reader.skipped,
                tuple(reader.bad_lines),
                _problem(file),
                file.version,
                file.line_tokens,
                len(turns),
                sum([turn.input + turn.output + turn.cache_read + turn.cache_write for turn in turns]),
                tuple(LineType(lines, title_of(kind)[:40]) for kind, lines in file.passed_over.items()),
                reader.half_written,
                misdated=file.clock.misdated,
                own_costs=file.own_costs or None,
                active_spans=file.clock.spans if stamp is session.files[0] else None,
            )

    def _session_row(
        self, session: SessionFiles, files: list[Transcript], tracker: BeatTracker, threads: list[ThreadRows]
    ) -> SessionRow:
        main, checkouts = files[0], threads[0].checkouts
        # A log may have no times at all. A file whose times are all impossible must not pass for today's.
        undated = _LONG_AGO if main.clock.misdated else session.mtime_ns // 1000
        named = AGENTS[session.agent].session_id(session.path, main.session_id)
        ticket = tracker.ticket or (checkouts.repo if self._rank == len(self._fleets) - 1 else None)
        remotes = [thread.remotes for thread in threads]
        return SessionRow(
            session=printable_path(main.session_id if main.is_log and main.session_id else named),
            path=printable_path(session.path),
            fleet=self._fleet.name,
            role=mask(main.role if main.role and tracker.role == self._fleet.default_role else tracker.role),
            ticket=ticket and mask(ticket),
            start_repo=checkouts.repo,
            checkout=checkouts.top,
            title=title_of(main.title) or tracker.title or _untitled(session, threads[0]),
            started=min((file.clock.first_at for file in files if file.clock.first_at), default=undated),
            last_at=max(file.clock.last_at for file in files) or undated,
            main_last_at=main.clock.last_at or undated,
            active=main.clock.active,
            agent_name=session.agent,
            person=person_in(folder(self._first_cwd)),
            remote=None if checkouts.is_ruled else remote_name(remotes, checkouts.repo),
            pull_requests=pull_requests(remotes),
            pull_request_times=pull_request_times(remotes, checkouts.repo),
            version=main.version or None,
            headless=main.headless,
            from_log=main.is_log,
            last_reply=main.reply,
            signs=_signs(files, session.has_main),
        )


def _signs(files: list[Transcript], has_main: bool) -> tuple[str, ...]:
    signs: list[tuple[int, str]] = [*files[0].signs] if has_main else []
    for file in files[1:] if has_main else files:
        signs += subagent_signs(file.signs, file.clock.last_at, file.reply is not None)
    return format_signs(signs)


def _beat_rows(beats: Sequence[Beat]) -> list[BeatRow]:
    return [
        BeatRow(
            b.origin.key,
            b.origin.position,
            b.origin.at,
            b.origin.active,
            b.title,
            b.kind,
            b.ticket and mask(b.ticket),
            b.branch,
            b.mentioned,
        )
        for b in {beat.origin.key: beat for beat in beats}.values()  # a file can have a compressed twin
    ]


def _problem(file: Transcript) -> str | None:
    """Returns why a file is bad. That includes one that is mostly bad lines, with no good one of ours."""
    reader = file.counts
    if reader.problem or file.is_transcript or 2 * reader.skipped <= reader.lines:
        return reader.problem
    return f"it is {reader.bad_lines[0].partition(': ')[2]}"


def _untitled(session: SessionFiles, thread: ThreadRows) -> str:
    if not session.has_main:
        return "subagents of a missing session"
    return f"(no prompt) {next((call.summary for call in thread.calls.values()), '')}".strip()


def _gather(facts: SessionFacts, threads: list[ThreadRows]) -> None:
    """Joins the files' rows. One that several hold is kept from its own thread's file, or else from the first."""
    turns: dict[str, TurnRow] = {}
    calls: dict[str, tuple[CallRow, Sequence[TouchRow]]] = {}
    for thread in threads:
        for key, turn in thread.turns.items():
            held = turns.get(key)
            if held is None or held.basis == "progress":
                turns[key] = turn
            elif turn.output > held.output:
                turns[key] = held.with_usage_of(turn)
        for key, call in thread.calls.items():
            if key not in calls or calls[key][0].thread == call.thread != MAIN_THREAD:
                calls[key] = call, thread.touches.get(key, ())
    facts.blocks = list({key: block for thread in threads for key, block in thread.blocks.items()}.values())
    facts.quotas = distinct_quotas(quota for thread in threads for quota in thread.quotas)
    facts.turns = list(turns.values())
    facts.calls = [call for call, _ in calls.values()]
    facts.touches = [touch for _, touches in calls.values() for touch in touches]
