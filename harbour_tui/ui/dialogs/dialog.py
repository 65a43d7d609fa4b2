"""What all dialogs share."""

from typing import TypeVar

from textual.await_complete import AwaitComplete
from textual.screen import ModalScreen

from harbour_tui.ui.faults import Contained

Result = TypeVar("Result")


class Dialog(Contained, ModalScreen[Result]):
    """Covers the pane, and closes once, however many clicks and keys ask it to.

    It must keep no `View` or dataset, since a closed screen stays in memory until Python next looks for cycles.
    """

    def show_failure(self, error: Exception) -> None:
        """Closes the dialog, which may be half built, and leaves a note in its place."""
        super().show_failure(error)
        self.call_later(self.action_dismiss)

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        # Textual closes whichever screen is on top, which the second time is not this one.
        return super().dismiss(result) if self.is_active else AwaitComplete()
