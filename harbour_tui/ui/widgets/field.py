"""A line to type in."""

from textual.widgets import Input

from harbour_tui.ui.faults import Contained


class Field(Contained, Input):
    def action_paste(self) -> None:
        """Pastes what was copied as one line. Textual would send its line breaks to the terminal."""
        self.replace(" ".join(self.app.clipboard.split()), *self.selection)
