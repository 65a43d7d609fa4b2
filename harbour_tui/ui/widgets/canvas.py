"""The widget under every other: it asks for its lines, and repaints only those that changed.

A box draws its own frame in the padding that the stylesheet leaves for it. Textual's borders repaint the whole widget
whenever a title changes, which was most of the time from a key to the screen.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, zip_longest
from operator import itemgetter

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from harbour_tui.text.display import safe
from harbour_tui.ui.drawing import palette as inks
from harbour_tui.ui.drawing.lines import Line, clip, plain, width_of, wrap
from harbour_tui.ui.faults import Contained, fault_words

Drawing = Callable[[int, int], list[Line]]  # from a width and a height
_TEXT, _INK = itemgetter(0), itemgetter(1)
_ENDS = 6  # cells of an edge that its label cannot use


class Canvas(Contained, Widget):
    """Shows the lines that a drawing gives for its size, or says that the drawing failed."""

    ALLOW_SELECT = False

    def __init__(self, id: str, classes: str = "box") -> None:
        super().__init__(id=id, classes=classes)
        self.title_line: Line = []
        self.footer_line: Line = []
        self._drawing: Drawing = lambda width, height: []
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._look: tuple[Size, bool, bool] | None = None
        self._wanted_height: int | None = None

    @property
    def inner_size(self) -> Size:
        """Returns the room to draw in. Textual's `size` is nothing while a widget is hidden, as a new pane is."""
        outer, gutter = self.outer_size, self.styles.gutter
        return Size(max(0, outer.width - gutter.width), max(0, outer.height - gutter.height))

    def show(self, drawing: Drawing, title: Line | str = "", footer: Line | None = None) -> None:
        self._drawing = drawing
        self.title_line = plain(title, "bold") if isinstance(title, str) else title
        self.footer_line = footer or []
        self.redraw()

    def clear(self) -> None:
        self.show(lambda width, height: [])

    def draw(self, width: int, height: int) -> list[Line]:
        return self._drawing(width, height)

    def footer(self) -> Line:
        return self.footer_line

    def wanted_height(self, width: int) -> int:
        """Returns the height that it takes where the stylesheet says `height: auto`."""
        return len(self.draw(width, 0))

    def redraw(self) -> None:
        width = self.inner_size.width
        if self._wanted_height is not None and width and self._wanted_height != self._height_at(width):
            self.refresh(layout=True)
        left, top = self.styles.gutter.top_left
        if changed := [Region(-left, y - top, self.outer_size.width, 1) for y in self._draw_afresh()]:
            self.refresh(*changed)

    def watch_has_focus(self, _has_focus: bool) -> None:
        """Redraws without applying the stylesheet again, since focus changes no style."""
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wanted_height = self._height_at(width)
        return self._wanted_height

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._look != self._present_look():
            self._draw_afresh()
        for y in crop.line_range:
            if y not in self._strips:
                self._strips[y] = self._strip(self._lines[y] if y < len(self._lines) else [])
        return [self._strips[y].crop(crop.x, crop.right) for y in crop.line_range]

    def _height_at(self, width: int) -> int:
        try:
            return self.wanted_height(width) if width > 0 else 0
        except Exception as error:
            return len(self._failure_lines(error, width))

    def _failure_lines(self, error: Exception, width: int) -> list[Line]:
        self.record_fault(error)
        return wrap(plain("This could not be drawn. ", "alert bold") + plain(fault_words(error)), width)

    @property
    def _frame_ink(self) -> str:
        return "accent" if self.has_focus else "faint"

    def _present_look(self) -> tuple[Size, bool, bool]:
        return self.outer_size, self.has_focus, self.app.current_theme.dark

    def _draw_afresh(self) -> list[int]:
        """Returns the rows that changed."""
        look = self._present_look()
        outer_width, (width, height) = self.outer_size.width, self.inner_size
        before = self._lines if look == self._look else []
        try:
            lines, footer = self.draw(width, height) if width > 0 and height > 0 else [], self.footer()
        except Exception as error:
            lines, footer = self._failure_lines(error, width), []
        self._look, self._lines = look, lines[:height]
        if self.has_class("box"):
            self._lines = [
                _edge(self.title_line, outer_width, self._frame_ink, top=True),
                *self._lines,
                *[[]] * (height - len(self._lines)),
                _edge(footer, outer_width, self._frame_ink, top=False),
            ]
        changed = [y for y, (old, new) in enumerate(zip_longest(before, self._lines)) if old != new]
        self._strips = {y: strip for y, strip in self._strips.items() if before and y not in changed}
        return changed

    def _strip(self, line: Line) -> Strip:
        dark, colourless, width = self.app.current_theme.dark, self.app.no_color, self.outer_size.width

        def painted(line: Line) -> list[Segment]:
            runs = groupby(line, key=_INK)
            return [_segment("".join(map(_TEXT, run)), ink, dark, colourless) for ink, run in runs]

        blank, is_box = inks.style("", dark, colourless), self.has_class("box")
        if is_box and (line is self._lines[0] or line is self._lines[-1]):
            return Strip(painted(line)).adjust_cell_length(width, blank)
        gutter, wall = self.styles.gutter, painted([("│", self._frame_ink)] if is_box else [])
        inside = Segment.adjust_line_length(painted(line), max(0, width - gutter.width), blank)
        margin = Segment(" " * (gutter.left - len(wall)), blank)
        return Strip([*wall, margin, *inside, margin, *wall], width)


@lru_cache(maxsize=4096)
def _segment(text: str, ink: str, dark: bool, colourless: bool) -> Segment:
    """Returns a styled segment. It is cached, since most of a screen is the same few gaps and blocks."""
    return Segment(safe(text), inks.style(ink, dark, colourless))


def _edge(label: Line, width: int, ink: str, top: bool) -> Line:
    """Returns a box's top, with its label on the left, or its bottom, with its label on the right."""
    label = clip(label, max(0, width - _ENDS))
    label = [(" ", ""), *label, (" ", "")] if width_of(label) else []
    rule = "─" * (width - 3 - width_of(label))
    return [("╭─", ink), *label, (f"{rule}╮", ink)] if top else [(f"╰{rule}", ink), *label, ("─╯", ink)]
