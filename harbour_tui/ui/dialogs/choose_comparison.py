"""Asks what to compare."""

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input, Label

from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.widgets.field import Field


class Sides(NamedTuple):
    """Holds the sides as `compare` takes them. With none, the range is compared with the time before it."""

    a: str = ""
    b: str = ""
    marker: str = ""


_FIELDS = {
    "a": ("Side a: a period, a group or a folder", "14d..7d or role=review"),
    "b": ("Side b, with the change", "7d.. or model=claude-opus-4-6"),
    "marker": ("Or sessions without and with this text in a prompt", "[file-pointer v1]"),
}


class SidesDialog(Dialog[Sides]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(self, sides: Sides) -> None:
        super().__init__()
        self._sides = sides

    def compose(self) -> ComposeResult:
        with Vertical(id="sides") as form:
            form.border_title, form.border_subtitle = "Compare", "tab next · enter compare · esc back"
            for name, (label, example) in _FIELDS.items():
                yield Label(label)
                yield Field(getattr(self._sides, name), placeholder=f"like {example}", id=name, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Closes with the marker if enter was pressed in its field, and otherwise with the sides."""
        a, b, marker = (self.get_widget_by_id(name, Input).value.strip() for name in _FIELDS)
        if marker and (event.input.id == "marker" or not (a or b)):
            self.dismiss(Sides(marker=marker))
        elif bool(a) == bool(b):
            self.dismiss(Sides(a, b))
        else:
            self.get_widget_by_id("b" if a else "a").focus()
            self.get_widget_by_id("sides").border_subtitle = "now the other side · esc back"
