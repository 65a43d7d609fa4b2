"""Tells a second, older install of an agent from the versions of someone's sessions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

# One old session may have been resumed, and one return to an old version may be a rollback.
_LEAST_SESSIONS, _LEAST_RETURNS = 3, 2


class StaleInstall(NamedTuple):
    """Describes a version that keeps coming back after a newer one has been used."""

    version: str
    newest: str
    places: list[int]  # of its sessions that came after a newer version's


def stale_installs(versions: Sequence[str | None]) -> list[StaleInstall]:
    """Returns the stale installs that the sessions' versions show. The versions are given oldest first."""
    behind: dict[str, list[int]] = defaultdict(list)
    returns: Counter[str] = Counter()
    newest = last = ""
    for place, version in enumerate(versions):
        if not version or not _release(version):
            continue
        if _release(version) >= _release(newest):
            newest = version
        else:
            behind[version].append(place)
            returns[version] += version != last
        last = version
    return [
        StaleInstall(version, newest, places)
        for version, places in behind.items()
        if len(places) >= _LEAST_SESSIONS and returns[version] >= _LEAST_RETURNS
    ]


@lru_cache(1024)
def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", version)[:3]))
