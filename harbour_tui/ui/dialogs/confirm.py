"""Asks before doing something that cannot be undone."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.lines import Line, plain, wrap_all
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
        self._pager.show(partial(wrap_all, self._paragraphs), self._question, plain("y yes · esc no", "muted"))
