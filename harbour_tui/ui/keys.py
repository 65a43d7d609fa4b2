"""The keys that work on every pane."""

from textual.binding import Binding, BindingType

from harbour_tui.ui.panes.catalogue import TABS

_RANGE, _PERIOD = "A longer or a shorter range", "The period before, or the one after"
SHARED_KEYS: list[BindingType] = [
    Binding("escape", "back", "back", tooltip="Go back"),
    Binding("t", "range(1)", "range", tooltip=_RANGE),
    Binding("T", "range(-1)", show=False, tooltip=_RANGE),
    Binding("m", "measure", "measure", tooltip="Dollars at list price, units or tokens"),
    Binding("slash", "filter", "filter", tooltip="Filter the list"),
    Binding("g", "group_spend", "group", tooltip="Split the spend by person, ticket, model and more"),
    Binding("[", "period(-1)", "earlier", tooltip=_PERIOD),
    Binding("]", "period(1)", "later", tooltip=_PERIOD),
    Binding("ctrl+p", "jump", "jump", tooltip="Jump to any session or ticket"),
    Binding("c", "context", "context", tooltip="What fills the selected row's context"),
    Binding("y", "copy", "copy", show=False, tooltip="Copy the selected row"),
    Binding("space", "pause", "pause", show=False, tooltip="Pause the screen, or let it go on"),
    Binding("d", "toggle_dark", "theme", show=False, tooltip="Dark or light"),
    Binding("1", "tab('Live')", key_display=f"1-{len(TABS)}", show=False, tooltip="The tabs"),
    *(Binding(str(number), f"tab('{tab}')", show=False) for number, tab in enumerate(TABS, 1) if number > 1),
    Binding("question_mark", "help", "help"),
    Binding("q", "quit", "quit", tooltip="Quit"),
    Binding("ctrl+c", "quit", show=False, priority=True),
]
# These keys do not act on a row, so a slow pane need not hold them up.
IMMEDIATE_KEYS = {
    *("q", "escape", "question_mark", "t", "T", "left_square_bracket", "right_square_bracket", "m"),
    *(str(number) for number, tab in enumerate(TABS, 1) if tab != "Session"),
}
