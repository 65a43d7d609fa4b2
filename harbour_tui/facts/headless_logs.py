"""A headless run can be known from both its log and its transcript. The first has the true totals."""

import os
from collections import Counter

from msgspec.structs import replace

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.facts.rows import SessionFacts, TurnRow

_COUNTS = ("input", "cache_read", "cache_write", "output", "web_searches")


def reconcile_with_log(transcript: SessionFacts, log: SessionFacts) -> tuple[SessionFacts, SessionFacts]:
    """Returns the transcript with the log's totals in its unfinished turns, and whatever only the log has."""
    if any(turn.side_call == "run" for turn in log.turns):  # it has only the sum of the transcript's turns
        return transcript, SessionFacts(log.sid, sessions=transcript.sessions)
    logged = {turn.key for turn in log.turns}
    turns = [replace(turn) for turn in transcript.turns]
    shown = [turn for turn in turns if turn.key in logged and turn.thread == MAIN_THREAD]
    first, last = (shown[0].position, shown[-1].position) if shown else (0, 0)
    # A log leaves out some of its subagents' turns, though its totals have them.
    in_run = [t for t in turns if t.key in logged or (t.thread != MAIN_THREAD and first <= t.position <= last)]
    known = {turn.key for turn in turns}
    only_logged = [turn for turn in log.turns if turn.key not in known and turn.side_call != "unshown"]
    totalled = [turn for turn in log.turns if turn.basis == "run total"]
    for model, last_total in {turn.model: turn for turn in totalled}.items():
        remaining = _sums(log.turns, model) - _sums([*in_run, *only_logged], model)
        unfinished = [turn for turn in in_run if turn.model == model and not turn.finished]
        for left, turn in zip(range(len(unfinished), 0, -1), unfinished, strict=True):
            share = remaining["output"] // left
            turn.output, turn.finished, turn.unrecorded_output, turn.basis = turn.output + share, True, 0, "run total"
            remaining["output"] -= share
        if remaining.total():
            only_logged.append(_unshown(last_total, remaining))
    rest = replace(log, files=[], sessions=transcript.sessions, beats=[], turns=only_logged, blocks=[])
    return replace(transcript, turns=turns), rest


def _sums(turns: list[TurnRow], model: str) -> Counter[str]:
    return Counter({kind: sum(getattr(t, kind) or 0 for t in turns if t.model == model) for kind in _COUNTS})


def _unshown(like: TurnRow, counts: Counter[str]) -> TurnRow:
    key = like.key if like.side_call == "unshown" else f"{like.key}:unshown"
    turn = replace(like, key=key, thread=key, side_call="unshown", cache_write_1h=0)
    for kind in _COUNTS:
        setattr(turn, kind, counts[kind])
    turn.window = turn.input + turn.cache_read + turn.cache_write
    return turn


def name_old_logs(readings: list[SessionFacts]) -> None:
    """Gives its true id to a log's session that the first release named after its file."""
    for log in (facts for facts in readings if facts.sessions[0].from_log):
        name, keys = os.path.basename(log.sessions[0].path), {turn.key for turn in log.turns}
        for facts in readings:
            old = facts.sessions[0]
            is_same_file = old.from_log is None and os.path.basename(old.path) == name
            if is_same_file and any(turn.key in keys for turn in facts.turns):
                old.session = log.sessions[0].session
