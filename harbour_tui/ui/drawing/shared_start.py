"""Shortens the names in a list by dropping the start that they share."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import takewhile

from rich.cells import cell_len

_MOST = 0.75
_SEPARATORS = " @/\\:_#-"
_TOKEN = re.compile(f"[^{re.escape(_SEPARATORS)}]+|.")
_REPO = re.compile(r"[^ @]+@(?=.)")


def drop_shared_start(names: Iterable[str | None]) -> Callable[[str, int], str]:
    """Returns a function that shortens one of the names for a width, so that the part which differs stays in sight.

    A `repo@` goes if most of the list's branches have it. Any other start goes only from a name that is too long,
    and only if it is a path or would fill half the width. The caller still clips what is left.
    """
    return _shortener(frozenset(filter(None, names)))


@lru_cache(maxsize=8)  # Live draws the same names again at every new line
def _shortener(names: frozenset[str]) -> Callable[[str, int], str]:
    ordered = sorted(names)
    repos = Counter(found[0] for name in ordered if "@" in name and (found := _REPO.match(name)))
    repo = next((each for each, count in repos.items() if count > 1 and count >= _MOST * repos.total()), "")

    @lru_cache(maxsize=256)
    def shorten(name: str, cells: int) -> str:
        whole = name.removeprefix(repo)
        if cell_len(whole) <= cells:
            return whole
        at = bisect_left(ordered, name)
        neighbours = [other for other in ordered[max(0, at - 1) : at + 2] if other != name]
        start = max((_shared_words(name, other) for other in neighbours), key=len, default="")
        rest, dropped = name[len(start) :].lstrip(_SEPARATORS), len(start) - len(name) + len(whole)
        is_worth_it = 2 * dropped >= cells or (dropped > 1 and start.endswith("/"))
        if is_worth_it and rest and sum(other.endswith(rest) for other in ordered) == 1:
            return f"…{rest}"
        return whole

    return shorten


def _shared_words(name: str, other: str) -> str:
    pairs = zip(_TOKEN.findall(name), _TOKEN.findall(other), strict=False)
    return "".join(word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
