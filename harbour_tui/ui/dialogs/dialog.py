"""What all dialogs share."""

from typing import TypeVar

from textual.await_complete import AwaitComplete
from textual.screen import ModalScreen

Result = TypeVar("Result")


class Dialog(ModalScreen[Result]):
    """A screen over the pane that closes once, however many clicks and keys ask it to.

    It must keep no `View` or dataset, since a closed screen stays in memory until Python next looks for cycles.
    """

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        # Textual closes whichever screen is on top, which the second time is not this one.
        return super().dismiss(result) if self.is_active else AwaitComplete()
