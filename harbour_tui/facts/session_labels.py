"""Works out the labels that depend on a whole session: beats, phases, and what its windows carry.

It needs rows only, so it also serves a session that was merged with its stored self, or has lost the lines it copied.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from harbour_tui.agents.records import MAIN_THREAD, NEVER, OWN_SIDE_CALLS
from harbour_tui.facts.rows import CallRow, SessionFacts, TurnRow
from harbour_tui.facts.windows import label_carrying, label_rewrites
from harbour_tui.fleets.schema import PLAIN

MINUTE = 60_000_000
_POSITION, _THREAD = attrgetter("position"), attrgetter("thread")


def mark_own_output(calls: list[CallRow], productive: frozenset[str]) -> None:
    """Marks the productive acts. A call that failed or was refused did nothing, but a run counts even then."""
    counting = {acts for acts in {call.acts for call in calls} if not productive.isdisjoint(acts)}
    for call in calls:
        if call.status == "failed":
            call.own_output = "run" in productive and "run" in call.acts
        else:
            call.own_output = call.acts in counting and call.status != "refused"


def label_session(facts: SessionFacts) -> None:
    if not facts.sessions:
        return
    _drop_needless_sums(facts)
    _put_in_order(facts)
    threads: dict[str, list[TurnRow]] = {MAIN_THREAD: []}
    for turn in facts.turns:
        thread = threads.setdefault(turn.thread, [])
        thread.append(turn)
        turn.turn = len(thread)
    positions = {name: [turn.position for turn in thread] for name, thread in threads.items()}
    for call in facts.calls:
        call.turn = bisect_right(positions.get(call.thread, ()), call.position)
    main_calls = [call for call in facts.calls if call.thread == MAIN_THREAD]
    _link_subagents(facts.calls, threads)
    _place_in_beats(facts)
    _label_phases(facts, main_calls)
    rewound = label_carrying(threads[MAIN_THREAD], main_calls, facts.blocks)
    loaded_tools = {(call.thread, call.turn) for call in facts.calls if call.tool_kind == "load-tools"}
    renewals = [turn for turn in facts.turns if turn.side_call == "cache-warm"]
    for name, thread in threads.items():
        renewed = [turn.at for turn in renewals if turn.thread.rpartition("/")[0] == name] if thread[1:] else []
        label_rewrites(thread, loaded_tools, rewound, renewed)
    _sum_up(facts, threads)


def _drop_needless_sums(facts: SessionFacts) -> None:
    """Drops a parent's sum of what a subagent used, once that subagent has turns of its own."""
    if summed := {turn.thread for turn in facts.turns if turn.side_call == "unshown"}:
        shown = summed.intersection(turn.thread for turn in facts.turns if not turn.side_call)
        facts.turns = [turn for turn in facts.turns if turn.side_call != "unshown" or turn.thread not in shown]


def _put_in_order(facts: SessionFacts) -> None:
    started = facts.sessions[0].started
    for rows in (facts.turns, facts.calls, facts.touches):
        rows.sort(key=_THREAD)  # for ties. Two sorts on one field each are cheaper than one on a pair.
    for timed in (facts.beats, facts.turns, facts.calls, facts.touches, facts.blocks):
        timed.sort(key=_POSITION)
        for row in timed:
            if row.at:
                break
            row.at = started  # its line came before the first timestamp


def _link_subagents(calls: list[CallRow], threads: dict[str, list[TurnRow]]) -> None:
    """Finds a subagent's launch by time where no result names it, as in an old version or while it runs."""
    launches = [call for call in calls if "subagent" in call.acts]
    for call in launches:
        if call.status == "pending":
            call.agent = None
    linked = {call.agent for call in launches}
    for name, turns in threads.items():
        if name == MAIN_THREAD or name.partition("/")[0] in linked or turns[0].side_call:
            continue
        for call in launches:
            if call.agent is None and call.position <= turns[0].position <= (call.result_position or NEVER):
                call.agent = name
                break


def _place_in_beats(facts: SessionFacts) -> None:
    starts = [beat.position for beat in facts.beats]
    own = facts.sessions[0].ticket
    tickets = [own, *(beat.ticket or own for beat in facts.beats)]
    for number, beat in enumerate(facts.beats, 1):
        beat.beat = number
    for call in facts.calls:
        call.beat = bisect_right(starts, call.position)
    for rows in (facts.turns, facts.touches):
        for row in rows:
            row.beat = bisect_right(starts, row.position)
            row.ticket = tickets[row.beat]


def _productive_calls(calls: list[CallRow], main_calls: Iterable[CallRow]) -> dict[int, CallRow]:
    """Returns each beat's first. A subagent's act counts for the latest call that launched or resumed it."""
    launches: dict[str, list[CallRow]] = {}
    for call in calls:
        call.productive = False
        if call.agent:
            launches.setdefault(call.agent, []).append(call)
    busy: set[str] = set()
    waiting = [call for call in calls if call.own_output and call.thread != MAIN_THREAD] if launches else []
    while waiting:
        act = waiting.pop()
        own = launches.get(act.thread) or launches.get(act.thread.partition("/")[0], [])
        launch = next((call for call in reversed(own) if call.position <= act.position), own[0] if own else None)
        if launch and launch.key not in busy:
            busy.add(launch.key)
            if launch.thread != MAIN_THREAD:
                waiting.append(launch)
    found: dict[int, CallRow] = {}
    for call in main_calls:
        if call.beat and call.beat not in found and (call.own_output or call.key in busy):
            found[call.beat], call.productive = call, True
    return found


def _label_phases(facts: SessionFacts, main_calls: list[CallRow]) -> None:
    session = facts.sessions[0]
    productive = _productive_calls(facts.calls, main_calls)
    first = min(productive, default=1) if session.fleet == PLAIN else 1
    looks = (call.turn for call in main_calls if call.beat == first and call.call_class in ("read", "search"))
    first_look = next(looks, NEVER)
    for beat in facts.beats:
        beat.first, beat.productive = beat.beat == first, beat.beat in productive
    for turn in facts.turns:
        if turn.side_call in OWN_SIDE_CALLS and "/" not in turn.thread:
            turn.phase = "quiet" if turn.beat and turn.beat not in productive else "work"
        elif turn.thread != MAIN_THREAD:
            turn.phase = "subagents"
        elif turn.beat == 0:
            turn.phase = "bootstrap"
        elif turn.beat not in productive:
            turn.phase = "quiet"
        elif turn.turn >= productive[turn.beat].turn:
            turn.phase = "work"
        elif turn.beat != first:
            turn.phase = "reorientation"
        else:
            turn.phase = "briefing" if turn.turn < first_look else "finding"
    for touch in facts.touches:
        until = productive[touch.beat].position if touch.beat in productive else NEVER
        touch.orienting = touch.beat > 0 and touch.position < until
    opening = productive.get(first)
    session.calls_to_productive = [call.key for call in main_calls].index(opening.key) if opening else None
    session.minutes_to_productive = opening.active / MINUTE if opening else None


def _sum_up(facts: SessionFacts, threads: dict[str, list[TurnRow]]) -> None:
    votes: Counter[str] = Counter()
    for touch in facts.touches:
        if touch.repo and touch.thread == MAIN_THREAD:
            votes[touch.repo] += 2 if touch.action == "edit" else 1
    session = facts.sessions[0]
    session.repo = votes.most_common(1)[0][0] if votes else session.start_repo
    session.turns, session.calls, session.beats = len(facts.turns), len(facts.calls), len(facts.beats)
    # A call that its thread went on without was abandoned, and is not awaited.
    awaited = (c.at for c in facts.calls if c.status == "pending" and c.turn == len(threads.get(c.thread, ())))
    session.awaiting_since = max(awaited, default=None)
