"""The dialogs that show text: a page to read, and a question to agree to."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.lines import Line, plain, wrap_all
from harbour_tui.ui.widgets.canvas import Drawing
from harbour_tui.ui.widgets.pager import Pager


class TextDialog(Dialog[None]):
    """Shows a page that scrolls, and closes on a click outside it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,enter,question_mark", "dismiss"),
        Binding("y", "copy"),
    ]

    def __init__(self, title: Line, drawing: Drawing, to_copy: str = "") -> None:
        super().__init__()
        self._title, self._drawing, self._to_copy = title, drawing, to_copy
        self._pager = Pager("text")

    def compose(self) -> ComposeResult:
        yield self._pager

    def on_mount(self) -> None:
        self.set_text(self._drawing, self._to_copy)

    def set_text(self, drawing: Drawing, to_copy: str) -> None:
        self._to_copy = to_copy
        self._pager.show(drawing, self._title, plain("y copy · esc back" if to_copy else "esc back", "muted"))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.dismiss()

    def action_copy(self) -> None:
        if self._to_copy:
            self.app.copy_to_clipboard(self._to_copy)
            self.notify("Copied.")


class ConfirmDialog(Dialog[bool]):
    """Asks a question that only `y` agrees to, so that a stray `enter` does no harm."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("escape,n,q,enter", "dismiss(False)"),
    ]

    def __init__(self, question: str, paragraphs: list[Line]) -> None:
        super().__init__()
        self._question, self._paragraphs, self._pager = question, paragraphs, Pager("confirm")

    def compose(self) -> ComposeResult:
        yield self._pager

    def on_mount(self) -> None:
        self._pager.show(partial(wrap_all, self._paragraphs), self._question, plain("y yes · esc no", "muted"))
