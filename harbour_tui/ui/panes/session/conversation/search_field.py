"""The line in which a search is typed."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from harbour_tui.ui.panes.session.conversation.reader import ConversationReader
from harbour_tui.ui.widgets.field import Field


class SearchField(Field):
    """Shows only while it has the focus, and hands its text to a reader."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "abandon", show=False)]

    def __init__(self, reader: ConversationReader) -> None:
        super().__init__(placeholder="Type what to find; enter searches, esc cancels", id="search", compact=True)
        self._reader, self.cursor_blink, self.display = reader, False, False

    def open_with(self, text: str) -> None:
        self.value, self.display = text, True
        self.screen.set_focus(self)

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self._reader)
        self._reader.search(self.value)

    def on_blur(self) -> None:
        self.display = False

    def action_abandon(self) -> None:
        self.screen.set_focus(self._reader)
