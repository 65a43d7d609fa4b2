"""Finds where a series of sessions moves from one level to another, and stays there."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import comb, log
from statistics import median
from typing import NamedTuple, TypeVar

from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS

Value = TypeVar("Value", bound=Hashable)

_USUAL = 0.6  # the least share of a side's sessions that are at its level
_BY_CHANCE = 0.025  # the most that luck may explain, after allowing for every place where a step could have been
_RELAPSE = 1.25  # what a return to the old level weighs, so that a step dates from when it began to hold
_GRAIN, _APART = 0.03, 0.12  # in log size: how finely levels are tried, and where a size is wholly off its level
_DRIFT = 0.7  # the misfit between two levels up to which they are one that has drifted
_LEAST_SHARE, _LEAST_TOKENS = 0.1, 2_000
_LEAST_RETURNS, _LEAST_RETURNING = 3, 0.2  # times, and the share of the later sessions
_NEAREST = 8  # sessions a side that give a step's size, so that a slow drift is none


class LevelStep(NamedTuple):
    """Holds places in the series. The step is at `new[0]`."""

    span: range  # from the step before to the step after
    old: list[int]  # those before it that are at the old level
    new: list[int]


def steps_in_names(names: Sequence[Value]) -> Iterator[LevelStep]:
    for span, cut, old, new in _candidates(names, lambda name, level: name != level):
        if step := _lasting_step(
            span, cut, [names[at] == old for at in span], [names[at] == new for at in span], len(names)
        ):
            yield step


def steps_in_sizes(sizes: Sequence[float]) -> Iterator[LevelStep]:
    """Yields the lasting steps in a series of sizes, which are tokens and above zero."""
    grains = [round(log(size) / _GRAIN) for size in sizes]
    for span, cut, old, new in _candidates(grains, lambda grain, level: min(1, abs(grain - level) * _GRAIN / _APART)):
        nearer_new = {grain for grain in set(grains) if abs(grain - new) < abs(grain - old)}
        is_new = [grain in nearer_new for grain in grains[span.start : span.stop]]
        if step := _lasting_step(span, cut, [not each for each in is_new], is_new, len(sizes)):
            before, after = sizes_around(step, sizes)
            if abs(after - before) >= max(_LEAST_TOKENS, _LEAST_SHARE * before):
                yield step


def sizes_around(step: LevelStep, sizes: Sequence[float]) -> tuple[float, float]:
    return median(sizes[at] for at in step.old[-_NEAREST:]), median(sizes[at] for at in step.new[:_NEAREST])


def keeps_returning(step: LevelStep, sizes: Sequence[float]) -> bool:
    """Returns whether the old size comes back again and again after the step, up to the last few sessions."""
    before, _ = sizes_around(step, sizes)
    is_old = [abs(log(size / before)) < _APART / 2 for size in sizes[step.new[0] : step.span.stop]]
    returns = sum(now and not last for last, now in pairwise(is_old))
    return returns >= _LEAST_RETURNS and sum(is_old) >= _LEAST_RETURNING * len(is_old) and any(is_old[-_NEAREST:])


def _candidates(
    values: Sequence[Value], misfit: Callable[[Value, Value], float]
) -> Iterator[tuple[range, int, Value, Value]]:
    """Yields each pair of neighbouring runs: their span, where the second starts, and the two levels."""
    runs = _level_runs(values, misfit) if len(values) >= 2 * FEWEST_OBSERVATIONS and len(set(values)) > 1 else []
    moves = [(cut, old, new) for (_, old), (cut, new) in pairwise(runs) if misfit(old, new) > _DRIFT]
    edges = [0, *(cut for cut, _, _ in moves), len(values)]
    for number, (cut, old, new) in enumerate(moves):
        yield range(edges[number], edges[number + 2]), cut, old, new


def _level_runs(values: Sequence[Value], misfit: Callable[[Value, Value], float]) -> list[tuple[int, Value]]:
    """Returns the starts and levels that fit best, where a move costs several misfits (Viterbi's method)."""
    levels = list(dict.fromkeys(values))
    misfits = {value: [misfit(value, level) for level in levels] for value in levels}
    move = max(FEWEST_OBSERVATIONS - 1, log(len(values)))
    costs, trail = [0.0] * len(levels), []
    for value in values:
        moved = min(costs) + move
        trail.append((costs, moved))
        costs = [(moved if cost > moved else cost) + off for cost, off in zip(costs, misfits[value], strict=False)]
    level, runs = costs.index(min(costs)), []
    for at, (costs, moved) in reversed(list(enumerate(trail))):
        if costs[level] > moved:
            runs.append((at, levels[level]))
            level = costs.index(min(costs))
    return [(0, levels[level]), *reversed(runs)]


def _lasting_step(span: range, cut: int, is_old: list[bool], is_new: list[bool], sessions: int) -> LevelStep | None:
    """Returns the step at or after the cut, if enough sessions on each side bear it out."""
    support = list(accumulate(new - _RELAPSE * old for old, new in zip(is_old[::-1], is_new[::-1], strict=True)))[::-1]
    cut = max(range(cut - span.start, len(span)), key=lambda at: (is_new[at], support[at]))
    old = [span[at] for at in range(cut) if is_old[at]]
    new = [span[at] for at in range(cut, len(span)) if is_new[at]]
    after = len(span) - cut
    if len(old) < max(FEWEST_OBSERVATIONS, _USUAL * cut) or len(new) < max(FEWEST_OBSERVATIONS, _USUAL * after):
        return None
    places = sessions - 2 * FEWEST_OBSERVATIONS + 1
    return (
        LevelStep(span, old, new) if places * _chance(len(span), sum(is_new), after, len(new)) <= _BY_CHANCE else None
    )


def _chance(sessions: int, new: int, after: int, new_after: int) -> float:
    """Returns the chance that a shuffle puts so many of the new level after the cut (Fisher's exact test)."""
    ways = term = comb(new, new_after) * comb(sessions - new, after - new_after)
    for count in range(new_after, min(new, after)):
        term = term * (new - count) * (after - count) // ((count + 1) * (sessions - new - after + count + 1))
        ways += term
    return ways / comb(sessions, after)
