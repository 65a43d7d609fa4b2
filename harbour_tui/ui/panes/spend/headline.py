"""The top of the Spend pane: the total, why it changed, and what came of it."""

from datetime import time

from harbour_tui.analysis.spend.periods import SpendChange, period_before
from harbour_tui.settings.query import Query
from harbour_tui.text.display import model_name
from harbour_tui.text.numbers import amount, amount_change, amount_in_words, counted, pct
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, plain, wrap
from harbour_tui.ui.drawing.names import Row, ticket_name
from harbour_tui.ui.drawing.outcomes import outcome_lines, unknown_note
from harbour_tui.ui.panes.spend.figures import SpendOverview
from harbour_tui.ui.ranges import days_in_words
from harbour_tui.ui.view import View

_LEAST_REASON = 0.03  # of the largest


def headline(view: View, total: Row, overview: SpendOverview, is_tall: bool, width: int, height: int) -> list[Line]:
    """Returns the answer, and a line each on its reasons and outcomes. A tall screen has more detail."""
    query, change = view.query, overview.change
    spent = [(amount_in_words(total["spend"], query.measure, total["unpriced_turns"]), "accent bold"), (" spent", "")]
    *lines, last = wrap(spent + _comparison(change, query) if change else spent, width)
    lines.append(as_many_as_fit([last, plain(counted(total["sessions"], "session"), "muted")], width))
    if left_out := view.dataset.left_out_note:
        lines += wrap(plain(left_out, "warning"), width)
    if change and change.before:
        largest = max((abs(reason.change) for reason in change.reasons), default=0)
        reasons = [(each.words, each.change) for each in change.reasons if abs(each.change) >= _LEAST_REASON * largest]
        lines += _changes("Why: ", reasons, query, width)
        if is_tall:
            lines += _changes("Changed most: ", _largest_changes(view, overview), query, width)
    if figures := overview.outcomes.figures:
        lines += outcome_lines(figures, width, is_tall)
    if note := unknown_note(overview.outcomes):
        lines += wrap(plain(note, "muted"), width) if is_tall else [clip(plain(note, "muted"), width)]
    return lines


def month_forecast(view: View, overview: SpendOverview) -> Line:
    if not (month := overview.forecast):
        return []
    so_far, heading = (amount(figure, view.query.measure) for figure in (month.so_far, month.heading_for))
    return plain(f"{month.month:%B}: {so_far} so far, heading for about {heading}", "muted")


def _comparison(change: SpendChange, query: Query) -> Line:
    earlier = period_before(query)
    assert earlier and earlier.until
    period, end = days_in_words(earlier), earlier.until.astimezone(query.zone)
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


def _largest_changes(view: View, overview: SpendOverview) -> list[tuple[str, float]]:
    """Returns the name and change of the row that changed most in each group."""
    names = {"ticket": lambda key: ticket_name(key, view), "model": model_name}
    return [
        (names.get(by, str)(rows["key"][0]), rows["change"][0])
        for by, rows in overview.largest_changes.items()
        if rows.height > 1
    ]


def _changes(label: str, changes: list[tuple[str, float]], query: Query, width: int) -> list[Line]:
    parts = [plain(f"{words} {amount_change(change, query.measure)}") for words, change in changes]
    return [plain(label, "muted") + as_many_as_fit(parts, width - len(label))] if parts else []
