"""The tab bar above the panes; the key hints and the filter's field below."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from harbour_tui.ui.drawing.chrome import key_hints, tab_bar, tab_labels
from harbour_tui.ui.drawing.lines import Line, width_of
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.field import Field
from harbour_tui.ui.widgets.table import Table

_HINT_ORDER = {
    "choose": -2,
    "back": -1,
    "widen": -1,
    "filter": 0.1,
    "period(-1)": 0.2,
    "range(1)": 0.3,
    "sort": 1,
    "measure": 1,
    "toggle_dark": 2.5,
    "context": 2,
    "copy": 2,
    "pause": 2,
    "jump": 0.25,
    "help": 3,
    "quit": 3,
}
_ALWAYS_HINTED = 2


@dataclass
class TabClicked(Message):
    tab: str


class TabBar(Canvas):
    def __init__(self, tabs: Sequence[str]) -> None:
        super().__init__("tabs", classes="")
        self._tabs, self.active = tabs, tabs[0]
        self.view: View | None = None
        self._needing = 0

    def show_needing(self, count: int) -> None:
        if count != self._needing:
            self._needing = count
            self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        return [tab_bar(self._tabs, self.active, self.view, width, self._needing)]

    def on_click(self, event: events.Click) -> None:
        edges = list(
            accumulate(map(width_of, tab_labels(self._tabs, self.active, self.inner_size.width, self._needing)))
        )
        for tab, start, end in zip(self._tabs, edges, edges[1:], strict=False):
            if start <= event.x < end:
                self.post_message(TabClicked(tab))


class KeyHints(Canvas):
    """From the bindings in force: the pane's own first, as they are the least expected."""

    def __init__(self) -> None:
        super().__init__("hints", classes="")

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def draw(self, width: int, height: int) -> list[Line]:
        shown = {
            active.binding.action: active for active in self.screen.active_bindings.values() if active.binding.show
        }
        bindings = sorted((active.binding for active in shown.values()), key=lambda b: _HINT_ORDER.get(b.action, 0))
        hints = [(binding.key_display or key_name(binding.key), binding.description) for binding in bindings]
        return [key_hints(hints, _ALWAYS_HINTED, width)] if len(hints) > _ALWAYS_HINTED else []


def key_name(key: str) -> str:
    names = {"question_mark": "?", "slash": "/", "escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}
    return (names | {"up": "↑", "down": "↓", "left": "←", "right": "→"}).get(key, key)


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
