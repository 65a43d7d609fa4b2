"""Puts a ticket's sessions in an order in which a first read comes before its repeats."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter


def reading_order(by_start: Sequence[int], repeats: Iterable[tuple[int, int]]) -> list[int]:
    """Returns the sessions by their start, except that one waits for those whose reads it repeats.

    Each of `repeats` is a session and the one whose read it repeated. Sessions that overlap in time can each repeat the
    other. No order suits them, so the earlier one goes first.
    """
    start = {session: at for at, session in enumerate(by_start)}
    follows: dict[int, set[int]] = {session: set() for session in by_start}
    for repeater, first in repeats:
        if repeater in start and first in start:
            follows[repeater].add(first)
    placed: dict[int, None] = {}
    for session in by_start:
        needed: dict[int, list[int]] = {}
        waiting = [session]
        while waiting:
            if (one := waiting.pop()) not in needed and one not in placed:
                needed[one] = sorted((other for other in follows[one] if other not in placed), key=start.__getitem__)
                waiting += needed[one]
        try:
            placed |= dict.fromkeys(list(TopologicalSorter(needed).static_order()))
        except CycleError:
            placed[session] = None
    return list(placed)
