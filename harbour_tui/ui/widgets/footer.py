"""The line below the panes: the key hints, or the field that filters a list."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from harbour_tui.ui.drawing.lines import Line, width_of
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.field import Field
from harbour_tui.ui.widgets.table import Table

_KEY_NAMES = {
    "question_mark": "?",
    "slash": "/",
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "dollar_sign": "$",
    "percent_sign": "%",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}
_PANE_KEYS_FIRST = 3  # this many of a pane's own keys are hinted before the range and the measure


class KeyHints(Canvas):
    """Hints at as many of the keys in force as fit. A click on a hint presses its key."""

    def __init__(self) -> None:
        super().__init__("hints", classes="")
        self._key_at: list[str | None] = []  # by cell

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def on_click(self, event: events.Click) -> None:
        if event.x < len(self._key_at) and (key := self._key_at[event.x]):
            self.app.simulate_key(key)

    def draw(self, width: int, height: int) -> list[Line]:
        left, right, room = self._fitting(width)
        line: Line = []
        self._key_at = []
        for binding in left + right:
            gap = " " * (room + 1 if binding in right[:1] else 1)
            line += [(gap, ""), *_hint(binding), (" ", "")]
            self._key_at += [None] * len(gap) + [binding.key] * width_of(_hint(binding)) + [None]
        return [line]

    def _fitting(self, width: int) -> tuple[list[Binding], list[Binding], int]:
        """Returns the hints for the left and the right, and the cells left over between them."""
        active = {each.binding.action: each for each in self.screen.active_bindings.values() if each.binding.show}
        opening, right, scope, sorting = (
            [active.pop(action).binding for action in actions if action in active]
            for actions in (("choose", "back"), ("help", "quit"), ("range(1)", "measure"), ("sort",))
        )
        own = [each.binding for each in active.values() if each.node is not self.app]
        shared = [each.binding for each in active.values() if each.node is self.app] + sorting
        kept = []
        for binding in [*right, *opening, *own[:_PANE_KEYS_FIRST], *scope, *own[_PANE_KEYS_FIRST:], *shared]:
            if (cells := width_of(_hint(binding)) + 2) > width:
                break
            kept.append(binding)
            width -= cells
        left = [binding for binding in opening + own + shared if binding in kept]
        return left, [binding for binding in scope + right if binding in kept], width


def key_name(binding: Binding) -> str:
    return binding.key_display or _KEY_NAMES.get(binding.key, binding.key)


def _hint(binding: Binding) -> Line:
    return [(key_name(binding), "accent bold"), (f" {binding.description}", "muted")]


class FilterField(Field):
    """Filters one table as the operator types."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "abandon", show=False),
        Binding("down,up", "submit", show=False),
    ]

    _table: Table | None = None

    def __init__(self) -> None:
        super().__init__(placeholder="Type to filter; enter keeps it, esc clears it", id="filter", compact=True)
        self.cursor_blink = False

    def open_on(self, table: Table) -> None:
        self._table, self.value = table, table.mark.filter
        self.screen.add_class("-filtering")
        self.screen.set_focus(self)

    def on_input_changed(self) -> None:
        if self._table and self._table.mark.filter != self.value:
            self._table.set_filter(self.value)

    def on_input_submitted(self) -> None:
        if self._table:
            self.screen.set_focus(self._table)

    def on_blur(self) -> None:
        self.screen.remove_class("-filtering")

    def action_abandon(self) -> None:
        self.value = ""
        self.on_input_submitted()
