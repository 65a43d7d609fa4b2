"""The top of the Spend pane: the total, why it changed, and what came of it."""

from datetime import time

from harbour_tui.analysis.spend.periods import SpendChange
from harbour_tui.settings.query import Query
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, amount_change, amount_in_words, counted, pct
from harbour_tui.ui.drawing.lines import Line, adding_up, as_many_as_fit, plain, wrap
from harbour_tui.ui.drawing.names import Row, ticket_name
from harbour_tui.ui.drawing.outcomes import outcome_lines, unknown_lines
from harbour_tui.ui.panes.spend.figures import SpendOverview
from harbour_tui.ui.ranges import days_in_words
from harbour_tui.ui.view import View


def headline(view: View, total: Row, overview: SpendOverview, is_tall: bool, width: int, height: int) -> list[Line]:
    """Returns the answer, and a line each on its reasons and outcomes. A tall screen has more detail."""
    query, change = view.query, overview.change
    spent = [(amount_in_words(total["spend"], query.measure, total["unpriced_turns"]), "accent bold"), (" spent", "")]
    *lines, last = wrap(spent + _comparison(change, query) if change else spent, width)
    lines.append(as_many_as_fit([last, plain(counted(total["sessions"], "session"), "muted")], width))
    if left_out := view.dataset.left_out_note:
        lines += wrap(plain(left_out, "warning"), width)
    if change and change.before:
        lines += _reasons(change, query, width)
        if is_tall:
            lines += _largest_changes(view, overview, width)
    if figures := overview.outcomes.figures:
        lines += outcome_lines(figures, width, is_tall)
    return lines + unknown_lines(overview.outcomes, width)


def month_forecast(view: View, overview: SpendOverview) -> Line:
    if not (month := overview.forecast):
        return []
    so_far, heading = (amount(figure, view.query.measure) for figure in (month.so_far, month.heading_for))
    return plain(f"{month.month:%B}: {so_far} so far, heading for about {heading}", "muted")


def _comparison(change: SpendChange, query: Query) -> Line:
    assert change.earlier.until
    period, end = days_in_words(change.earlier), change.earlier.until.astimezone(query.zone)
    if end.time() != time():
        period += f", until {end:%H:%M}"
    if change.partial:
        period += ", of which only a part is on record"
    if not change.change:
        return [(", the same", ""), (f" as {period}", "muted")]
    size = abs(change.change)
    words = f"{'up' if change.change > 0 else 'down'} {amount(size, query.measure)}"
    if change.before:
        words += f" ({pct(100 * size / change.before)})"
    return [(", ", ""), (words, "bold"), (f" vs {period}", "muted")]


def _reasons(change: SpendChange, query: Query, width: int) -> list[Line]:
    parts = []
    for factor, words, size, *_ in change.reasons:
        name = f"{'more' if size < 0 else 'less'} read from cache" if factor == "caching" else words
        parts.append((plain(f"{name} {amount_change(size, query.measure)}"), size))
    line = adding_up(parts, query.measure, width - len("Why: "), is_change=True)
    return [plain("Why: ", "muted") + line] if parts else []


def _largest_changes(view: View, overview: SpendOverview, width: int) -> list[Line]:
    """Names the row that changed most in each group."""
    names = {"ticket": lambda key: ticket_name(key, view), "model": model_name}
    parts = [
        plain(f"{names.get(by, str)(rows['key'][0])} {amount_change(rows['change'][0], view.query.measure)}")
        for by, rows in overview.largest_changes.items()
        if rows.height > 1
    ]
    return [as_many_as_fit([plain("Changed most: ", "muted") + parts[0], *parts[1:]], width)] if parts else []
