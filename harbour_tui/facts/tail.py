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


def add_tail(facts: SessionFacts, files: Sequence["ThreadRows"]) -> None:
    """Adds the last rows of these files, of which the main one is first. They are not copied."""
    main, *others = files
    facts.blocks = [*islice(reversed(main.blocks.values()), TAIL_ROWS)][::-1]
    delegated = merge(*map(_newest_calls, others), key=lambda found: -found[0].position)
    kept: dict[str, tuple[CallRow, ThreadRows]] = {}
    for call, file_rows in (*islice(_newest_calls(main), TAIL_ROWS), *islice(delegated, TAIL_ROWS)):
        # A subagent's file can replay the main thread's calls, and the main file can embed a subagent's.
        if call.key not in kept or kept[call.key][0].thread == call.thread != MAIN_THREAD:
            kept[call.key] = call, file_rows
    facts.calls = sorted((call for call, _ in reversed(kept.values())), key=_POSITION)
    callers = dict.fromkeys([main, *(file_rows for _, file_rows in kept.values())])
    turns = (turn for file_rows in callers for turn in [*islice(reversed(file_rows.turns.values()), _LAST_TURNS)][::-1])
    facts.turns = sorted(turns, key=_POSITION)
    facts.touches = [touch for call in facts.calls for touch in kept[call.key][1].touches.get(call.key, ())]


def _newest_calls(file_rows: "ThreadRows") -> Iterator[tuple[CallRow, "ThreadRows"]]:
    return zip(reversed(file_rows.calls.values()), repeat(file_rows))
