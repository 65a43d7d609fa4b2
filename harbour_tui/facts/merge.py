"""Joins two readings of one session, and takes from a fork what it only copied."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from harbour_tui.agents.clock import LONGEST_ACTIVE_GAP
from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.agents.signs import merged_signs
from harbour_tui.facts.headless_logs import name_old_logs, reconcile_with_log
from harbour_tui.facts.missing import least_missing, missing_after_merge
from harbour_tui.facts.rows import BeatRow, BlockRow, CallRow, FileRow, QuotaRow, SessionFacts, TurnRow
from harbour_tui.facts.session_labels import label_session

Row = TypeVar("Row", TurnRow, CallRow)
KeyedRow = TypeVar("KeyedRow", BeatRow, BlockRow)

COPY_RANK_FIELDS = ("from_log", "source", "gone", "last_at", "reader_version", "path")  # what `copy_rank` takes
OWNER_ORDER = ("started", "main_last_at", "path")  # of the sessions that hold a row, the first by these owns it


def merge(newer: SessionFacts, older: SessionFacts) -> SessionFacts:
    """Returns every row of either, by key. The newer wins, but a final usage or a result is never lost.

    A reading by other rules is a correction: it replaces the old one, but for what the files no longer hold.
    """
    if not older.sessions:
        return newer
    if older.sessions[0].from_log and newer.sessions and not newer.sessions[0].from_log:
        newer, older = reconcile_with_log(newer, older)
    corrects = _is_correction(newer, older)
    lost = _not_in(newer.turns, older.turns)
    if corrects and _only_grew(newer, older, lost):
        return newer
    keys = {turn.key for turn in (*newer.turns, *lost)}
    turns = {turn.key: turn for turn in older.turns if turn.key in keys}
    for turn in newer.turns:
        old = turns.get(turn.key)
        is_behind = old and (old.output, old.finished) > (turn.output, turn.finished)
        turns[turn.key] = old if old and is_behind and not (corrects and turn.finished) else turn
    keys = {call.key for call in (*newer.calls, *_not_in(newer.calls, older.calls))}
    calls = {call.key: call for call in older.calls if call.key in keys}
    answered = {call.key for call in older.calls if call.status != "pending"}
    fresh = {call.key for call in newer.calls if call.status != "pending" or call.key not in answered}
    old_row = older.sessions[0]
    new_row = newer.sessions[0] if newer.sessions else replace(old_row, gone=False)
    # A file that has lost its start counts active time from where it now begins.
    lags = (calls[call.key].active - call.active for call in newer.calls if call.key in calls)
    lag = max(lags, default=old_row.active) if new_row.started > old_row.started else 0
    calls |= {call.key: replace(call, active=call.active + lag) for call in newer.calls if call.key in fresh}
    # A file cut short at either end may have lost what named its role and ticket.
    whole = new_row.started <= old_row.started and new_row.main_last_at >= old_row.main_last_at
    spans = _joined_spans(*older.files, *newer.files)
    session = replace(
        new_row if whole else old_row,
        path=new_row.path,
        reader_version=new_row.reader_version,
        source=new_row.source,
        gone=new_row.gone,
        started=min(old_row.started, new_row.started),
        last_at=max(old_row.last_at, new_row.last_at),
        main_last_at=max(old_row.main_last_at, new_row.main_last_at),
        active=max(old_row.active, new_row.active, sum(spans[1::2]) - sum(spans[::2])),
    )
    if new_row.main_last_at > old_row.main_last_at:
        session.last_reply = new_row.last_reply
    session.signs = merged_signs(old_row.signs, new_row.signs, 0 if whole else old_row.main_last_at)
    session.remote = session.remote or old_row.remote or new_row.remote
    if old_row.ticket_keys is not None and new_row.ticket_keys is not None:
        session.ticket_keys = tuple(sorted({*old_row.ticket_keys, *new_row.ticket_keys}))
    if named := (*(new_row.pull_requests or ()), *(old_row.pull_requests or ())):
        session.pull_requests = tuple({found[:2]: found for found in named}.values())
    if times := {*(new_row.pull_request_times or ()), *(old_row.pull_request_times or ())}:
        session.pull_request_times = tuple(sorted(times))
    old_beats = _without_rekeyed(older.beats, newer.beats, lambda beat: beat.at)
    old_blocks = _without_rekeyed(older.blocks, newer.blocks, lambda block: (block.at, block.item))
    beats = (*old_beats, *newer.beats) if whole else (*newer.beats, *old_beats)
    touches = [touch for touch in older.touches if touch.call in calls and touch.call not in fresh]
    touches += [touch for touch in newer.touches if touch.call in fresh]
    # An exported fork holds what it copied as blocks, which `drop_copies` will make again.
    blocks = {b.key: b for b in (*old_blocks, *newer.blocks) if b.key not in turns and b.key not in calls}
    missing = missing_after_merge(newer, older, bool(lost))
    merged = SessionFacts(
        newer.sid,
        [replace(file, shrank=bool(lost), active_spans=spans if file.active_spans else None) for file in newer.files],
        [session],
        [replace(beat) for beat in {beat.key: beat for beat in beats}.values()],
        [replace(turn, missing=missing.get(turn.key)) for turn in turns.values()],
        [replace(call) for call in calls.values()],
        [replace(touch) for touch in touches],
        [replace(block) for block in blocks.values()],
        distinct_quotas((*older.quotas, *newer.quotas)),
    )
    label_session(merged)
    return merged


def distinct_quotas(quotas: Iterable[QuotaRow]) -> list[QuotaRow]:
    """Returns each reading once, in order of time."""
    by_moment = {(quota.at, quota.window_minutes): quota for quota in quotas}
    return [by_moment[moment] for moment in sorted(by_moment)]


def _joined_spans(*files: FileRow) -> tuple[int, ...]:
    """Returns the stretches of activity in all the files together."""
    spans = sorted(
        span for file in files if (own := file.active_spans) for span in zip(own[::2], own[1::2], strict=True)
    )
    joined: list[int] = []
    for start, end in spans:
        if joined and start - joined[-1] <= LONGEST_ACTIVE_GAP:
            joined[-1] = max(joined[-1], end)
        else:
            joined += start, end
    return tuple(joined)


def _is_correction(newer: SessionFacts, older: SessionFacts) -> bool:
    if not newer.sessions or newer.sessions[0].reader_version < older.sessions[0].reader_version:
        return False
    rules = {file.rules for file in (*newer.files, *older.files)}
    return newer.sessions[0].reader_version > older.sessions[0].reader_version or len(rules) > 1


def _not_in(newer: Sequence[Row], older: Sequence[Row]) -> list[Row]:
    """Returns the older rows that the newer lack. One with the time of a new key has only changed its key."""
    before, now = {row.key for row in older}, {row.key for row in newer}
    renamed = {(row.thread, row.at) for row in newer if row.key not in before}
    return [row for row in older if row.key not in now and (row.thread, row.at) not in renamed]


def _without_rekeyed(
    older: Sequence[KeyedRow], newer: Sequence[KeyedRow], identity: Callable[[KeyedRow], Hashable]
) -> list[KeyedRow]:
    """Returns the older rows, less those that the newer hold under another key, as after a file's migration."""
    keys = {row.key for row in newer}
    unmatched = Counter(map(identity, newer))
    same = {(row.key, identity(row)) for row in newer}
    unmatched.subtract(identity(row) for row in older if (row.key, identity(row)) in same)
    kept = []
    for row in older:
        if row.key not in keys and unmatched[identity(row)] > 0:
            unmatched[identity(row)] -= 1
        else:
            kept.append(row)
    return kept


def _only_grew(newer: SessionFacts, older: SessionFacts, lost: list[TurnRow]) -> bool:
    """Returns whether the files still hold every line that the old reading came from."""
    files = {_name(file): file for file in newer.files if not file.problem}
    pairs = [(old, files.get(_name(old))) for old in older.files]
    if not pairs or any(new is None or new.lines < old.lines or (old.shrank and lost) for old, new in pairs):
        return False
    if not lost or all(new and (new.size, new.lines) == (old.size, old.lines) for old, new in pairs):
        return True
    # The reader has dropped a turn, or else a file was rewritten: then its calls have moved, or its end has changed.
    unmoved = {call.offset for call in older.calls} <= {call.offset for call in newer.calls}
    steps = [turn for turn in older.turns if not turn.side_call]
    return unmoved and not any(turn in lost for turn in (*steps[:1], *steps[-1:]))


def _name(file: FileRow) -> str:
    """Returns a name that stays the same once the file has been moved or compressed."""
    return os.path.basename(file.path).partition(".")[0]


def drop_copies(facts: SessionFacts, copied: Collection[str], final: Mapping[str, TurnRow]) -> None:
    """Drops the rows that are `copied` from another session. The fork's window still carries them, as blocks."""
    for turn in facts.turns:
        if turn.key in copied and turn.thread == MAIN_THREAD:
            tokens = turn.output + (turn.unrecorded_output or 0)
            facts.blocks.append(BlockRow(turn.key, turn.position, turn.at, "output", "output", 0, tokens=tokens))
    for call in facts.calls:
        if call.key in copied and call.thread == MAIN_THREAD and call.result_position:
            position, tokens = call.result_position, call.image_tokens or 0
            facts.blocks.append(BlockRow(call.key, position, call.at, call.block, call.item, call.size, tokens=tokens))
    session, inherited = facts.sessions[0], facts.beats[:1]
    facts.turns = [turn.with_usage_of(final[turn.key]) for turn in facts.turns if turn.key not in copied]
    facts.calls = [call for call in facts.calls if call.key not in copied]
    facts.touches = [touch for touch in facts.touches if touch.call not in copied]
    facts.beats = [beat for beat in facts.beats if beat.key not in copied]
    if facts.beats and inherited[0].key in copied:
        own = facts.beats[0]
        session.ticket = own.ticket or session.ticket
        session.title = own.title if session.title == inherited[0].title else session.title
        for call in facts.calls:
            call.active = max(0, call.active - own.active)
    label_session(facts)


def resolve_overlaps(readings: list[SessionFacts]) -> list[SessionFacts]:
    """Makes sessions that overlap count once. Readings of one session become one; a copied row gets one owner."""
    name_old_logs([facts for facts in readings if facts.sessions])
    by_id: dict[str, SessionFacts] = {}
    resolved = [facts for facts in readings if not facts.sessions]
    copies, ranked_by = (facts for facts in readings if facts.sessions), attrgetter(*COPY_RANK_FIELDS)
    for facts in sorted(copies, key=lambda facts: copy_rank(*ranked_by(facts.sessions[0]))):
        name = facts.sessions[0].session
        if worse := by_id.get(name):
            resolved.append(SessionFacts(worse.sid, worse.files))
        by_id[name] = merge(facts, worse) if worse else facts
    sessions = sorted(by_id.values(), key=lambda facts: attrgetter(*OWNER_ORDER)(facts.sessions[0]))
    final: dict[str, TurnRow] = {}
    for facts in sessions:
        for turn in facts.turns:
            if turn.key not in final or _usage_rank(turn) > _usage_rank(final[turn.key]):
                final[turn.key] = turn
    for key, missing in least_missing(sessions).items():
        final[key] = replace(final[key], missing=missing)
    owned: set[str] = set()
    for facts in sessions:
        keys = {row.key for rows in (facts.turns, facts.calls, facts.beats) for row in rows}
        # A gateway's ids for calls need not be unique, so a call is a copy only if its turn is.
        own_turns = {(turn.thread, turn.turn) for turn in facts.turns if turn.key not in owned}
        own_calls = {call.key for call in facts.calls if (call.thread, call.turn) in own_turns}
        drop_copies(facts, (keys & owned) - own_calls, final)
        owned |= keys
    return resolved + sessions


def _usage_rank(turn: TurnRow) -> tuple[bool, int]:
    """Ranks a turn's copies. The highest count wins, but a share of a run's total gives way to a final count."""
    return turn.basis != "run total" and turn.finished, turn.output


def copy_rank(
    from_log: bool | None, source: str | None, gone: bool, last_at: int, reader_version: int, path: str
) -> tuple[bool, bool, bool, int, int, str, str]:
    """Returns a key that sorts the best copy of a session last. One whose transcript can still be opened is best."""
    return not from_log, source is None, not gone, last_at, reader_version, path, source or ""
