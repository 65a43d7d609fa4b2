"""What a session is doing, from its last rows. It needs no labels, no prices, no clock and no polars."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.agents.signs import SUBAGENT_STARTS, SUBAGENT_STOPS, WORKING_SIGNS, Signs, parse_signs
from harbour_tui.analysis.live.problems import (
    LiveCall,
    Problem,
    failing,
    from_microseconds,
    left_failing,
    orienting,
    rereading,
)
from harbour_tui.facts.rows import SessionFacts
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.model import AlertLimits

ASKING = ("question", "approval")  # the kinds of call that only a person can answer
_LONGEST_PAUSE = 2_000_000  # microseconds
_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Summary:
    """Holds all that states, alerts and Live's rows know of what a session has done."""

    is_interactive: bool  # a person reads its replies, rather than a fleet or a script
    is_headless: bool
    has_prompt: bool
    closed: bool  # its transcript says so
    is_gone: bool  # its transcript has left this machine
    sign: str | None  # the main thread's last, other than its closing
    sign_at: datetime
    prompted_at: datetime | None  # when its latest work began
    subagent_stops: tuple[datetime, ...]  # for each that is running, when it is taken to have stopped if it is silent
    last_at: datetime
    main_last_at: datetime
    last_reply: str | None  # as in `SessionRow`
    last_turn_at: datetime | None  # of the main thread
    window: int | None  # unknown before its first turn, and from a compaction until the next
    last_call: LiveCall | None  # of any thread
    last_main_call: LiveCall | None
    asked: LiveCall | None  # a question or a plan that has no answer yet
    awaited: LiveCall | None  # the main thread's latest call that has no result yet
    awaiting_since: datetime | None  # of the latest call that has no result yet
    results: tuple[LiveCall, ...]  # the main thread's recent calls, since its last compaction
    failing: tuple[Problem, ...]
    left_failing: Problem | None  # the check, if it stopped now
    rereading: tuple[Problem, ...]
    orienting: Problem | None

    def subagents(self, now: datetime) -> int:
        """Returns how many subagents are running."""
        return sum(stop > now for stop in self.subagent_stops)

    def resumed_at(self, start: datetime) -> "Summary":
        """Returns it without the work that was left unfinished before a new process started."""

        def kept(call: LiveCall | None) -> LiveCall | None:
            return None if call and call.status == "pending" and call.at < start else call

        is_cut_off = self.sign in WORKING_SIGNS and self.sign_at < start and not self.closed
        is_cut_off &= (self.last_turn_at or self.sign_at) < start and (self.sign != "prompted" or not self.last_reply)
        return replace(
            self,
            sign="interrupted" if is_cut_off else self.sign,
            subagent_stops=self.subagent_stops if self.last_at >= start else (),
            last_call=kept(self.last_call),
            asked=kept(self.asked),
            awaited=kept(self.awaited),
            awaiting_since=self.awaiting_since if self.awaiting_since and self.awaiting_since >= start else None,
        )


Activity = Mapping[int, Summary]  # by `sid`


def _latest_start(signs: Signs, subagents_stop: int) -> datetime | None:
    """Returns when the latest work began. A queued prompt or a running subagent carries work past a stop."""
    start = stop = None
    for at, sign in signs:
        if sign not in WORKING_SIGNS:
            stop = stop or at
        else:
            if start is None or (stop and at - stop > _LONGEST_PAUSE and at - subagents_stop > _LONGEST_PAUSE):
                start = at
            stop = None
    return from_microseconds(start) if start else None


def summarise(tail: SessionFacts, limits: AlertLimits) -> Summary:
    """Summarises a session's last rows, which are in order, as `facts/tail.py` describes them."""
    session, calls = tail.sessions[0], tail.calls
    last_turns = {turn.thread: turn for turn in tail.turns}
    turn = last_turns.get(MAIN_THREAD)
    # A call that its thread went on without was abandoned.
    pending = (call for call in calls if call.status == "pending" and call.thread in last_turns)
    awaited = [call for call in pending if call.position >= last_turns[call.thread].position]
    signs = parse_signs(session.signs)
    own = [(at, sign) for at, sign in signs if sign not in (SUBAGENT_STARTS, SUBAGENT_STOPS)]
    steps = [(at, sign) for at, sign in own if sign != "closed"]
    sign_at, sign = steps[-1] if steps else (session.main_last_at, None)
    # A call is also abandoned when the work stops, or starts afresh, without its result.
    stopped = max((at for at, sign in own if sign not in WORKING_SIGNS), default=0)
    own_awaited = [call for call in awaited if call.thread == MAIN_THREAD and call.at > stopped]
    asked = [call for call in own_awaited if call.tool_kind in ASKING]
    stops = [at for at, sign in signs if sign == SUBAGENT_STOPS]
    # Under a frozen clock, a subagent's stop may have been cut off.
    unstopped = sum(sign == SUBAGENT_STARTS for _, sign in signs) - len(stops)
    last_main = next((call for call in reversed(calls) if call.thread == MAIN_THREAD), None)
    compacted = max((block.position for block in tail.blocks if block.resets), default=-1)
    # The bootstrap counts as part of the first beat, as it does in the history that a session is held against.
    opened = tail.beats[-1].position if len(tail.beats) > 1 else 0
    beat = [call for call in calls if call.position >= opened]
    recent = beat[max(0, len(beat) - limits.recent_calls) :]
    results = (call for call in recent if call.thread == MAIN_THREAD and call.position >= compacted)
    is_interactive = session.fleet == PLAIN and not session.headless
    return Summary(
        is_interactive=is_interactive,
        is_headless=bool(session.headless),
        has_prompt=bool(steps or tail.turns),
        closed=bool(own) and own[-1][1] == "closed",
        is_gone=session.gone,
        sign=sign,
        sign_at=from_microseconds(sign_at),
        prompted_at=_latest_start(own, max(stops, default=0)),
        subagent_stops=(*(from_microseconds(at) for at in stops if at > session.last_at), *[_NEVER] * unstopped),
        last_at=from_microseconds(session.last_at),
        main_last_at=from_microseconds(session.main_last_at),
        last_reply=session.last_reply,
        last_turn_at=from_microseconds(turn.at) if turn else None,
        window=turn.window if turn and turn.position > compacted else None,
        last_call=LiveCall.of(calls[-1]) if calls else None,
        last_main_call=LiveCall.of(last_main) if last_main else None,
        asked=LiveCall.of(asked[-1]) if asked else None,
        awaited=LiveCall.of(own_awaited[-1]) if own_awaited else None,
        awaiting_since=from_microseconds(max(call.at for call in awaited)) if awaited else None,
        results=tuple(map(LiveCall.of, results)),
        failing=tuple(failing(beat, recent, opened, limits)),
        left_failing=left_failing(beat, recent, opened, is_interactive, limits),
        rereading=tuple(rereading(tail, recent, compacted, limits)),
        orienting=orienting(tail, beat, turn, opened, limits),
    )
