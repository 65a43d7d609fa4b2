"""The moments at which a transcript shows its thread to start or stop work, so that any past state can be told."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

Sign = Literal[
    "prompted",  # work began, and the agent may not say when it stops
    "working",  # work began or goes on, and the agent will say when it stops
    "retrying",
    "permission",  # it asked to be allowed something
    "replied",
    "interrupted",
    "error",  # it gave up on a request
    "quota",  # a request was refused for a limit of the account
    "closed",
]
Signs = Sequence[tuple[int, str]]  # each with its time
WORKING_SIGNS = ("prompted", "working", "retrying", "permission")
SUBAGENT_STARTS, SUBAGENT_STOPS = "subagent-starts", "subagent-stops"
# A subagent that is cut off may not say so. It is taken to have stopped after this many microseconds of silence.
_LONGEST_SILENCE, _LONGEST_SILENCE_WHEN_WORKING = 120_000_000, 600_000_000

# How the makers word a spent allowance. A rate limit with none of these words is mere throttling.
_QUOTA = re.compile(
    r"(?i)you.ve (?:hit|reached) your .{0,40}limit|you.re out of (?:extra )?usage|usage[ _]?limit"
    r"|(?:hour|weekly|session|daily) limit reached|insufficient_quota|(?:exceeded|exhausted) your .{0,20}quota"
)


def failure_sign(message: str) -> Sign:
    """Returns the sign of a request that failed for good, from what the agent said of it."""
    start = message[:1000]
    return "quota" if _QUOTA.search(start) and "not your usage limit" not in start else "error"


def subagent_signs(signs: Signs, last_at: int, may_have_ended: bool) -> Iterator[tuple[int, str]]:
    """Yields the start and the stop of each run that a subagent's own signs show."""
    is_running = False
    for at, sign in signs:
        if is_running != (sign in WORKING_SIGNS):
            is_running = not is_running
            yield at, SUBAGENT_STARTS if is_running else SUBAGENT_STOPS
    if is_running:
        silence = (
            0 if may_have_ended else _LONGEST_SILENCE if signs[-1][1] == "prompted" else _LONGEST_SILENCE_WHEN_WORKING
        )
        yield last_at + silence, SUBAGENT_STOPS


def format_signs(signs: Iterable[tuple[int, str]]) -> tuple[str, ...]:
    """Returns them as a row holds them, since polars is slow to make lists of anything but text."""
    return tuple([f"{at} {sign}" for at, sign in signs])


def parse_signs(words: Sequence[str] | None) -> Signs:
    pairs = (word.partition(" ") for word in words or ())
    return [(int(at), sign) for at, _, sign in pairs if at.isdecimal() and len(at) <= 16]


def merged_signs(older: Sequence[str] | None, newer: Sequence[str] | None, kept_until: int) -> tuple[str, ...] | None:
    """Keeps the older reading's own signs up to a time, and the runs of subagents that the newer one has lost."""
    if not (older and newer):
        return tuple(newer or older or ()) or None
    own: list[tuple[int, str]] = []
    stops: dict[int, int] = {}  # by each run's start
    for signs, is_newer in ((parse_signs(older), False), (parse_signs(newer), True)):
        start = 0
        for at, sign in signs:
            if sign == SUBAGENT_STARTS:
                start = at
            elif sign == SUBAGENT_STOPS:
                stops[start] = at
            # A close has no time of its own, so a new one can have that of the last old line.
            elif is_newer == (at > kept_until) or ((at, sign) == (kept_until, "closed") and (at, sign) not in own):
                own.append((at, sign))
    runs = [((start, SUBAGENT_STARTS), (stop, SUBAGENT_STOPS)) for start, stop in stops.items()]
    return format_signs([*own, *(sign for run in runs for sign in run)])
