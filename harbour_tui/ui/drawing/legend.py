"""The rule that keeps a chart, or a list's stacked bars, to five colours."""

from collections.abc import Callable, Mapping

from harbour_tui.ui.drawing.charts import Stack
from harbour_tui.ui.drawing.lines import Line, clip, joined, plain, width_of
from harbour_tui.ui.drawing.palette import SERIES, fill, squares

_MOST_COLOURS = 5
REST = "rest"


class Legend:
    """Gives a colour to each of the largest parts of a whole, and one to all the others together.

    Phases and outcomes have `own_colours` and keep their order. Any other parts are coloured by rank, largest first.
    """

    def __init__(self, totals: Mapping[str, float | None], own_colours: bool = False) -> None:
        ranked = sorted((part for part, size in totals.items() if size), key=lambda part: -(totals[part] or 0))
        self._has_rest = len(ranked) > _MOST_COLOURS
        largest = ranked[: _MOST_COLOURS - 1] if self._has_rest else ranked
        if own_colours:
            self.paints = {part: part for part in totals if part in largest}
        else:
            self.paints = dict(zip(largest, SERIES, strict=False))

    def paint(self, part: str) -> str:
        return self.paints.get(part, REST)

    def fold(self, sizes: Mapping[str, float | None]) -> Stack:
        """Returns the sizes by paint, with all the parts that have no colour added up last."""
        stack = dict.fromkeys([*self.paints.values(), REST], 0.0)
        for part, size in sizes.items():
            stack[self.paint(part)] += size or 0
        return stack

    def line(self, cells: int, name: Callable[[str], str] = str, for_areas: bool = False) -> Line:
        """Returns a key and a name for each colour. The longest names are cut until all fit."""
        names = {paint: plain(name(part), "muted") for part, paint in self.paints.items()}
        if self._has_rest:
            names[REST] = plain("the rest", "muted")
        key = fill if for_areas else squares
        longest = min(cells, max(map(width_of, names.values()), default=0))
        for most, gap in [(longest, "  "), *((most, " ") for most in range(longest, 0, -1))]:
            line = joined(([key(paint), (" ", ""), *clip(text, most)] for paint, text in names.items()), (gap, ""))
            if width_of(line) <= cells:
                return line
        return []
