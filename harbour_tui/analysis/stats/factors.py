"""Splits a change in spend over the five things that it is the product of."""

from collections.abc import Sequence
from math import isclose, log

FACTORS = {
    "sessions": "number of sessions",
    "turns": "turns per session",
    "window": "window per turn",
    "caching": "cache writes and output",
    "price": "model price",
}


def split_change(before: Sequence[float], after: Sequence[float]) -> dict[str, float]:
    """Splits the change by the logarithmic mean, so that the parts add up to it and no order favours one.

    Each side is its sessions, turns, tokens, units without their tiers, and spend. Where one is 0 there are no parts.
    """
    if min(*before, *after) <= 0:
        return {}
    grown = [0, *(log(new / old) for old, new in zip(before, after, strict=True))]
    scale = before[-1] if isclose(before[-1], after[-1]) else (after[-1] - before[-1]) / grown[-1]
    return {name: scale * (grown[at + 1] - grown[at]) for at, name in enumerate(FACTORS)}
