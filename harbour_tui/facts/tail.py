"""A session's tail: the few rows that say what it is doing, however long it has grown.

They are its own row, its last two beats, each thread's last turn, the main thread's last blocks and calls, the last
calls of its subagents together, and what those calls touched. Of their labels, only `own_output` can be relied on.
"""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice, repeat
from operator import attrgetter
from typing import TYPE_CHECKING

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.facts.rows import CallRow, SessionFacts

if TYPE_CHECKING:
    from harbour_tui.facts.thread_rows import ThreadRows  # with the shell parser, which is slow to import

TAIL_ROWS = 500  # of each kind
_LAST_TURNS = 50  # of a file, which can hold several threads
_POSITION = attrgetter("position")


def add_tail(facts: SessionFacts, logs: Sequence["ThreadRows"]) -> None:
    """Adds the last rows of these files, of which the main one is first. They are not copied."""
    main, *others = logs
    facts.blocks = [*islice(reversed(main.blocks.values()), TAIL_ROWS)][::-1]
    delegated = merge(*map(_newest_calls, others), key=lambda found: -found[0].position)
    kept: dict[str, tuple[CallRow, ThreadRows]] = {}
    for call, log in (*islice(_newest_calls(main), TAIL_ROWS), *islice(delegated, TAIL_ROWS)):
        # A subagent's file can replay the main thread's calls, and the main file can embed a subagent's.
        if call.key not in kept or kept[call.key][0].thread == call.thread != MAIN_THREAD:
            kept[call.key] = call, log
    facts.calls = sorted((call for call, _ in reversed(kept.values())), key=_POSITION)
    callers = dict.fromkeys([main, *(log for _, log in kept.values())])
    turns = (turn for log in callers for turn in [*islice(reversed(log.turns.values()), _LAST_TURNS)][::-1])
    facts.turns = sorted(turns, key=_POSITION)
    facts.touches = [touch for call in facts.calls for touch in kept[call.key][1].touches.get(call.key, ())]


def _newest_calls(log: "ThreadRows") -> Iterator[tuple[CallRow, "ThreadRows"]]:
    return zip(reversed(log.calls.values()), repeat(log))
