"""Lines that may be more than fit."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.widgets.canvas import Canvas, Drawing

WHEEL_ROWS = 3
TO_AN_END = "To the top, or the end"
_ROW = "Down or up a row; the mouse works too"


def scroll_bindings(action: str, page_action: str) -> list[BindingType]:
    return [
        Binding("down,j", f"{action}(1)", show=False, tooltip=_ROW),
        Binding("up,k", f"{action}(-1)", show=False, tooltip=_ROW),
        Binding("pagedown,ctrl+d", f"{page_action}(1)", show=False, tooltip="Down a page"),
        Binding("pageup,ctrl+u", f"{page_action}(-1)", show=False, tooltip="Up a page"),
        Binding("home", f"{action}(-1_000_000_000)", show=False, tooltip=TO_AN_END),
        Binding("end,G", f"{action}(1_000_000_000)", show=False, tooltip=TO_AN_END),
    ]


class Pager(Canvas, can_focus=True):
    """Shows lines that scroll."""

    BINDINGS: ClassVar[list[BindingType]] = scroll_bindings("move", "page")

    top = 0
    _laid_out: tuple[int, list[Line]] = (0, [])

    def show(self, drawing: Drawing, title: Line | str = "", footer: Line | None = None) -> None:
        self._laid_out = (0, [])
        super().show(drawing, title, footer)

    def draw(self, width: int, height: int) -> list[Line]:
        lines = self._all(width)
        self.top = max(0, min(self.top, len(lines) - height))
        return lines[self.top : self.top + height]

    def wanted_height(self, width: int) -> int:
        return len(self._all(width))

    def footer(self) -> Line:
        below = len(self._laid_out[1]) - self.top - self.inner_size.height
        return joined([self.footer_line, plain(f"↓ {below:,} more", "accent") if below > 0 else None])

    def action_move(self, rows: int) -> None:
        self.top += rows
        self.redraw()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.inner_size.height)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-WHEEL_ROWS)

    def _all(self, width: int) -> list[Line]:
        if self._laid_out[0] != width:
            self._laid_out = (width, self._drawing(width, 0))
        return self._laid_out[1]
