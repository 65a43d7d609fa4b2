"""Works out which requests a session lacks, and notes each on a turn, so that ranges and filters select it too.

What turns out not to be missing is noted with no tokens. Lines only ever turn up, so of two readings of one turn the
smaller figure is the better informed.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from harbour_tui.agents.agent import Transcript
from harbour_tui.agents.records import MAIN_THREAD, NEVER, EstimatedUsage, OwnTotal, UsageCounts
from harbour_tui.facts.rows import Missing, SessionFacts, TurnRow
from harbour_tui.settings.model_names import plain_name

_NOTHING = UsageCounts()
_OWN_TOTAL = "own-total"


def note_missing(facts: SessionFacts, files: Sequence[Transcript]) -> None:
    """Takes a labelled session, with the turns that it copied still in it."""
    estimates = {key: estimate for file in reversed(files) for key, estimate in file.estimates.items()}
    totals = files[0].totals
    if not (estimates or totals) or facts.sessions[0].from_log:  # a log's totals are among its turns
        return
    turns = {turn.key: turn for turn in facts.turns}
    estimates = {key: estimate for key, estimate in estimates.items() if estimate.response in turns}
    notes: dict[str, list[Missing]] = {}
    counted: list[range] = []
    for key, response, span, gaps in _gaps(facts.turns, turns, totals):
        counted.append(span)
        notes.setdefault(response, []).extend(_note(_OWN_TOTAL, f"{key}:{m}", gap, m) for m, gap in gaps.items())
    found = {*_subagents_found(facts, estimates), *_compactions_found(facts.turns, turns, estimates)}
    for key, estimate in estimates.items():
        is_known = key in found or any(estimate.position in span for span in counted)
        note = _note(estimate.cause, key, _NOTHING if is_known else estimate.usage, estimate.model)
        notes.setdefault(estimate.response, []).append(note)
    for turn in facts.turns:
        turn.missing = tuple(notes[turn.key]) if turn.key in notes else None


def missing_after_merge(newer: SessionFacts, older: SessionFacts, shrank: bool) -> dict[str, tuple[Missing, ...]]:
    """Returns `least_missing` for two readings of one session.

    If its files `shrank`, the newer reading has taken the turns that are gone for a gap to the agent's own total.
    """
    least = least_missing((newer, older))
    if any(turn.basis == "run total" for facts in (newer, older) for turn in facts.turns):
        return {}  # a log's totals have made turns of it all
    if not shrank:
        return least
    known = {note.key for turn in older.turns for note in turn.missing or ()}
    return {key: tuple(n for n in notes if n.cause != _OWN_TOTAL or n.key in known) for key, notes in least.items()}


def least_missing(readings: Iterable[SessionFacts]) -> dict[str, tuple[Missing, ...]]:
    """Returns, by turn, what all these readings of one session or of its forks together still lack."""
    turns = [turn for facts in readings for turn in facts.turns]
    noted = [turn for turn in turns if turn.missing]
    threads = _threads(turns) if noted else set()
    least: dict[str, dict[str, Missing]] = {}
    for turn in noted:
        notes = least.setdefault(turn.key, {})
        for note in turn.missing or ():
            if note.cause == "subagent" and note.key.rpartition(":")[0] in threads:
                note = _note(note.cause, note.key, _NOTHING, note.model)
            notes[note.key] = min(note, notes.get(note.key, note), key=_tokens)
    return {key: tuple(notes.values()) for key, notes in least.items()}


def _note(cause: str, key: str, usage: UsageCounts, model: str) -> Missing:
    return Missing(cause, "_".join(key.split()), *usage, " ".join(model.split()))  # an export parts them by spaces


def _tokens(usage: Missing | UsageCounts) -> int:
    return _input(usage) + usage.output


def _input(usage: Missing | UsageCounts) -> int:
    return usage.input + usage.cache_read + usage.cache_write


def _threads(turns: Iterable[TurnRow]) -> set[str]:
    """Returns the subagents that have turns. A workflow's are known to their launch by its run."""
    return {part for thread in {turn.thread for turn in turns} for part in thread.split("/")} - {MAIN_THREAD}


def _subagents_found(facts: SessionFacts, estimates: dict[str, EstimatedUsage]) -> Iterator[str]:
    threads, linked = _threads(facts.turns), {call.key: call.agent for call in facts.calls if call.agent}
    for key, estimate in estimates.items():
        if not threads.isdisjoint((estimate.thread, estimate.call, linked.get(estimate.call))):
            yield key


def _compactions_found(
    in_order: list[TurnRow], turns: dict[str, TurnRow], estimates: dict[str, EstimatedUsage]
) -> Iterator[str]:
    """Yields the compactions that are recorded. Each is of the first boundary whose thread had not yet gone on."""
    recorded = [turn.position for turn in in_order if turn.side_call == "compaction"]
    compactions = [(key, estimate) for key, estimate in estimates.items() if estimate.cause == "compaction"]
    for key, estimate in sorted(compactions, key=lambda pair: pair[1].position) if recorded else ():
        until = _next_turn(in_order, turns[estimate.response])
        if recorded and recorded[0] < until:
            recorded = [position for position in recorded if position >= until]
            yield key


def _next_turn(in_order: list[TurnRow], turn: TurnRow) -> int:
    later = (other.position for other in in_order if other.thread == turn.thread and other.position > turn.position)
    return next(later, NEVER)


def _gaps(
    in_order: list[TurnRow], turns: dict[str, TurnRow], totals: dict[str, OwnTotal]
) -> Iterator[tuple[str, str, range, dict[str, UsageCounts]]]:
    """Yields each total's key and response, the positions that it covers, and what it adds to the gap by model.

    A count may go on through a resume or a fork, or start again. It goes on if it is large enough for all the turns.
    One that holds too few either way is passed over.
    """
    start, last_end = 0, 0
    so_far: dict[str, UsageCounts] = {}
    for key, total in totals.items():
        if total.response not in turns:
            continue
        end = _next_turn(in_order, turns[total.response])
        own = _by_model(total.models.items())
        again = total.started if total.started is not None else last_end
        for since in (start, again) if start < again and (total.started or again < end) else (start,):
            ours = _by_model((turn.model, _usage(turn)) for turn in in_order if since <= turn.position < end)
            if any(_input(usage) > _input(own.get(model, _NOTHING)) for model, usage in ours.items()):
                continue
            start, so_far = since, so_far if since == start else {}
            before = {model: so_far.get(model, _NOTHING) for model in own}
            gaps = {model: _less(_less(own[model], ours.get(model, _NOTHING)), before[model]) for model in own}
            so_far = _by_model(chain(so_far.items(), gaps.items()))
            yield key, total.response, range(start, end), gaps
            break
        last_end = end


def _usage(turn: TurnRow) -> UsageCounts:
    """Returns its counts with the output that is estimated already, which must not be said twice."""
    output = turn.output + (turn.unrecorded_output or 0)
    return UsageCounts(
        turn.input, output, turn.cache_read, turn.cache_write, turn.cache_write_1h, turn.web_searches or 0
    )


def _by_model(usages: Iterable[tuple[str, UsageCounts]]) -> dict[str, UsageCounts]:
    spelled: dict[str, list[UsageCounts]] = {}
    for model, usage in usages:
        spelled.setdefault(model, []).append(usage)
    named: dict[str, list[UsageCounts]] = {}
    for model, own in spelled.items():
        named.setdefault(plain_name(model), []).extend(own)
    return {model: UsageCounts._make(map(sum, zip(*own, strict=True))) for model, own in named.items()}


def _less(whole: UsageCounts, part: UsageCounts) -> UsageCounts:
    left = UsageCounts._make(max(0, one - other) for one, other in zip(whole, part, strict=True))
    return left._replace(cache_write_1h=min(left.cache_write_1h, left.cache_write))
