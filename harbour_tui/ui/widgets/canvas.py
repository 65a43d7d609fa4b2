"""The widget under every other: it asks for its lines, and repaints only those that changed."""

from collections.abc import Callable
from itertools import groupby, zip_longest

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from harbour_tui.reports.text import safe
from harbour_tui.ui.drawing import inks
from harbour_tui.ui.drawing.lines import Line, clip, plain

Drawing = Callable[[int, int], list[Line]]  # from a width and a height
_FRAME_CELLS = 6  # of a border, that a title cannot use


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str, classes: str = "box") -> None:
        super().__init__(id=id, classes=classes)
        self.title_line: Line = []
        self.footer_line: Line = []
        self._drawing: Drawing = lambda width, height: []
        self._lines: list[Line] = []
        self._borders: dict[str, Line] = {}
        self._wanted_height: int | None = None

    def show(self, drawing: Drawing, title: Line | str = "", footer: Line | None = None) -> None:
        self._drawing = drawing
        self.title_line = plain(title, "bold") if isinstance(title, str) else title
        self.footer_line = footer or []
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        return self._drawing(width, height)

    def wanted_height(self, width: int) -> int:
        """Only asked where the stylesheet says `height: auto`."""
        return len(self.draw(width, 0))

    def redraw(self) -> None:
        width, height = self.size
        if self._wanted_height is not None and width and self._wanted_height != self.wanted_height(width):
            self.refresh(layout=True)
        before, self._lines = self._lines, self.draw(width, height)[:height] if width and height else []
        pairs = enumerate(zip_longest(before, self._lines))
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)
        for name, line in (("border_title", self.title_line), ("border_subtitle", self.footer())):
            line = clip(line, max(0, self.outer_size.width - _FRAME_CELLS))
            if line != self._borders.get(name):
                self._borders[name] = line
                spans = [(safe(text), self._style(ink)) for text, ink in line if text]
                setattr(self, name, Text.assemble(*spans) if spans else None)

    def footer(self) -> Line:
        return self.footer_line

    def repaint(self) -> None:
        """After a change of theme."""
        self._borders.clear()
        self.redraw()
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wanted_height = self.wanted_height(width)
        return self._wanted_height

    def render_line(self, y: int) -> Strip:
        runs = groupby(self._lines[y] if y < len(self._lines) else [], key=lambda span: span[1])
        segments = [Segment(safe("".join(text for text, _ in run)), self._style(ink)) for ink, run in runs]
        return Strip(segments).adjust_cell_length(self.size.width, self._style(""))

    def _style(self, ink: str) -> Style:
        return inks.style(ink, self.app.current_theme.dark, self.app.no_color)
