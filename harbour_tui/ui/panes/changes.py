"""The three pages under tab 6: what to change, and whether a change worked."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.panes.pane import Answer, Pane, Question
from harbour_tui.ui.places import Place

PAGES = {"levers": "Levers", "compare": "Compare", "handoffs": "Hand-offs"}


class ChangesPane(Pane[Question, Answer]):
    TAB = "Levers"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_page", "next page", tooltip="Levers, Compare or Hand-offs"),
    ]

    def pages(self) -> Line:
        return joined(plain(name, "accent bold" if page == self.id else "muted") for page, name in PAGES.items())

    def action_next_page(self) -> None:
        pages = list(PAGES)
        self.go(Place(pages[(pages.index(self.id or "") + 1) % len(pages)]))
