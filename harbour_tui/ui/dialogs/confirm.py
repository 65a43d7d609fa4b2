"""Asks before doing something that cannot be undone."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.lines import Line, plain, wrap
from harbour_tui.ui.widgets.pager import Pager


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
        def drawn(width: int, height: int) -> list[Line]:
            return [line for paragraph in self._paragraphs for line in wrap(paragraph, width)]

        self._pager.show(drawn, self._question, plain("y yes · esc no", "muted"))
