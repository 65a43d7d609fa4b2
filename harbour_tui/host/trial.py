"""A trial, and the fixed rule that gives each piece of work its arm."""

from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

POINTERS, TEXT = "pointers", "text"
SPEND, TO_PRODUCTIVE = FIGURES = ("spend", "spend-to-productive")
FEWEST_UNITS, MOST_UNITS = 10, 1_000_000


class Trial(NamedTuple):
    """Describes a trial. All but its stop is fixed as it starts."""

    name: str
    started: datetime
    planned: int  # units, in both arms together
    figure: str = SPEND
    gives: str | None = None  # what the hook hands to arm b
    text: str = ""
    stopped: datetime | None = None


class Handout(NamedTuple):
    """Records what the hook did as one session started, in digests, so that it names no session or branch."""

    session: str
    place: str  # the repo and its branch
    unit: str
    is_given: bool


def digest(name: str, key: str) -> str:
    """Returns what a key is called in a trial. Machines and releases must agree on this, so it can never change."""
    return sha256(f"{name}\0{key.strip().lower()}".encode(errors="backslashreplace")).hexdigest()[:16]


def arm_of(unit: str) -> str:
    """Returns the arm of a unit's digest."""
    return "a" if unit < "8" else "b"
