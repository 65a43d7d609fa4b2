"""How columns share a width: which of them stay, and how wide each is. The reports and the dashboard both use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

GAP = 2


@dataclass(frozen=True)
class WidthRange:
    least: int
    most: int = 0  # it grows to this where there is room
    spare: int = 0  # the higher, the sooner it goes where there is too little; 0 never
    pace: int = 1  # it grows by a cell for this many of the others'


def even_gaps(kept: Sequence[int]) -> int:
    return GAP * (len(kept) - 1)


def share_width(
    needs: Sequence[WidthRange], width: int, gaps: Callable[[Sequence[int]], int] = even_gaps
) -> dict[int, int]:
    """Returns the widths of the columns that stay, by their places. Those that never go may exceed `width`.

    `gaps` gives all the space between the columns at some places.
    """
    widths = {at: need.least for at, need in enumerate(needs)}

    def room() -> int:
        return width - sum(widths.values()) - gaps(list(widths))

    while room() < 0 and any(needs[at].spare for at in widths):
        del widths[max(widths, key=lambda at: needs[at].spare)]
    left = room()
    for turn in count():
        growing = [at for at in widths if widths[at] < needs[at].most]
        if left <= 0 or not growing:
            break
        for at in [at for at in growing if turn % needs[at].pace == 0][:left]:
            widths[at] += 1
            left -= 1
    return widths
