"""What the three pages of the Changes tab share."""

from textual import events
from textual.binding import Binding

from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, joined, plain, text_of
from harbour_tui.ui.panes.pane import AnswerT, Pane, QuestionT
from harbour_tui.ui.places import Place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas

PAGES = {"changes": "Changes", "compare": "Compare", "handoffs": "Hand-offs"}
_TITLE_STARTS = 3


def next_page_key(page: str) -> Binding:
    return Binding("v", f"page('{page}')", PAGES[page].lower(), tooltip="This tab's next page")


class ChangesPage(Pane[QuestionT, AnswerT]):
    """Shows one page of the Changes tab. Its top line gives the answer for the selected row."""

    TAB = "Changes"

    def looks_back_to(self, view: View) -> None:
        return None

    def show_top_line(self, *parts: Line) -> None:
        """Shows the first part, and as many of the others as fit."""
        self.get_widget_by_id("page-answer", Canvas).show(lambda width, _: [as_many_as_fit(parts, width)])

    def page_names(self) -> Line:
        return joined(plain(name, "accent bold" if page == self.id else "muted") for page, name in PAGES.items())

    def action_page(self, page: str) -> None:
        self.go(Place(page))

    def on_click(self, event: events.Click) -> None:
        """Goes to the page whose name was clicked, in the top edge of the first box."""
        title = text_of(self.page_names())
        for page, name in PAGES.items():
            on_name = 0 <= event.screen_x - _TITLE_STARTS - title.index(name) < len(name)
            if on_name and event.screen_y == self.table(self.FIRST_FOCUS).region.y and page != self.id:
                self.action_page(page)
