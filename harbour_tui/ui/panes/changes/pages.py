"""The pages of the Changes tab: whether a change worked."""

from textual import events
from textual.binding import Binding

from harbour_tui.ui.drawing.lines import Line, joined, plain, text_of
from harbour_tui.ui.panes.pane import Answer, Pane, Question
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View

PAGES = {"changes": "Changes", "compare": "Compare", "handoffs": "Hand-offs"}
_TITLE_STARTS = 3


def turn_to(page: str) -> Binding:
    return Binding("v", f"page('{page}')", PAGES[page].lower(), tooltip="This tab's next page")


class ChangesPage(Pane[Question, Answer]):
    """A page of the tab that holds the changes found, the comparison and the hand-offs."""

    TAB = "Changes"

    def looks_back_to(self, view: View) -> None:
        return None

    def pages(self) -> Line:
        return joined(plain(name, "accent bold" if page == self.id else "muted") for page, name in PAGES.items())

    def action_page(self, page: str) -> None:
        self.go(Place(page))

    def on_click(self, event: events.Click) -> None:
        """On a page's name, in the top edge of the first box."""
        title = text_of(self.pages())
        for page, name in PAGES.items():
            on_name = 0 <= event.screen_x - _TITLE_STARTS - title.index(name) < len(name)
            if on_name and event.screen_y == self.region.y and page != self.id:
                self.action_page(page)
