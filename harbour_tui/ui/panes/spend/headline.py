"""The top of the Spend pane: the total, what it bought, why it moved, and where the month is heading."""

from datetime import time

from harbour_tui.analysis.spend.periods import SpendChange, period_before
from harbour_tui.text.numbers import amount, amount_in_words, counted, pct
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, clip, fit, flow, joined, plain, wrap
from harbour_tui.ui.drawing.names import Row, ticket_name
from harbour_tui.ui.drawing.outcomes import bought_lines, telling_note
from harbour_tui.ui.panes.spend.figures import Overview
from harbour_tui.ui.panes.spend.rows import change_ink, signed
from harbour_tui.ui.ranges import TODAY, days_in_words
from harbour_tui.ui.view import View

_SLIGHT = 0.03  # of the largest reason
_WORDS, _FIGURE = 35, 8
_SIDE_BY_SIDE_FROM = 110


def title(view: View, whole: Row) -> Line:
    measure = view.query.measure
    spent = plain(amount_in_words(whole["spend"], measure, whole["unpriced_turns"]), "accent bold")
    days, sessions = days_in_words(view.query), plain(counted(whole["sessions"], "session"))
    return joined([spent + plain(" at list price" * (measure == "cost")), plain(days) if days else None, sessions])


def month_ahead(view: View, overview: Overview) -> Line:
    if not (month := overview.forecast):
        return []
    so_far, heading = (amount(figure, view.query.measure) for figure in (month.so_far, month.heading_for))
    return [(f"{month.month:%B}: {so_far} so far, heading for about ", "muted"), (heading, "bold")]


def why(view: View, overview: Overview, roomy: bool, width: int, _: int) -> list[Line]:
    left_out, figures, note = view.dataset.left_out_note, overview.bought.figures, telling_note(overview.bought)
    return [
        *(wrap(plain(left_out, "alert"), width) if left_out else []),
        *(bought_lines(figures, width, roomy) if figures else []),
        *(wrap(plain(note, "muted"), width) if note and figures else []),
        *_why(view, overview, roomy, width),
        *([clip(plain(note, "muted"), width)] if note and not figures else []),
    ]


def _why(view: View, overview: Overview, roomy: bool, width: int) -> list[Line]:
    moved, measure = overview.moved, view.query.measure
    if not moved:
        advice = " T picks a shorter range." * (view.range_name != TODAY)
        return wrap(plain(f"Nothing earlier is known to compare with.{advice}", "muted"), width)
    verdict = wrap(_verdict(view, moved), width)
    if not moved.before:
        return verdict
    movers = [
        (ticket_name(row["key"], view) if by == "ticket" else row["key"], row["change"], place)
        for by, rows in overview.movers.items()
        if rows.height > 1
        for place, row in enumerate(rows.to_dicts())
    ]
    largest = max((abs(reason.change) for reason in moved.reasons), default=0)
    reasons = [(reason.words, reason.change) for reason in moved.reasons if abs(reason.change) >= _SLIGHT * largest]
    if roomy and width >= _SIDE_BY_SIDE_FROM:
        half = width // 2
        most = sorted(((name, change) for name, change, place in movers if place < 2), key=lambda m: -abs(m[1]))
        left = _bars("Why", [(reason.words, reason.change) for reason in moved.reasons], view, half - 4)
        return [*verdict, [], *beside(left, half, _bars("What moved most", most[:5], view, width - half))]

    def told(words: str, change: float) -> Line:
        return [*plain(f"{words} "), (signed(change, measure), change_ink(change))]

    lines = (
        beside([plain("why", "muted")], 6, flow((told(*reason) for reason in reasons), width - 6)) if reasons else []
    )
    if leading := [told(name, change) for name, change, place in movers if place == 0]:
        lines.append([("what  ", "muted"), *as_many_as_fit(leading, width - 6)])
    return verdict + lines


def _verdict(view: View, moved: SpendChange) -> Line:
    query, measure = view.query, view.query.measure
    earlier = period_before(query)
    assert earlier and earlier.until
    period, end = days_in_words(earlier), earlier.until.astimezone(query.zone)
    if end.time() != time():
        period += f", up to {end:%H:%M}"
    before = f"{amount(moved.before, measure) if moved.before else 'nothing'} for {period}"
    before += ", of which only a part is on record" * moved.partial
    if not moved.change:
        return plain(f"The same as {before}")
    share = f" ({pct(100 * abs(moved.change) / moved.before)})" if moved.before else ""
    way = "▲ Up" if moved.change > 0 else "▼ Down"
    return [
        (f"{way} {amount(abs(moved.change), measure)}{share}", f"{change_ink(moved.change)} bold"),
        (f" from {before}", ""),
    ]


def _bars(heading: str, changes: list[tuple[str, float]], view: View, cells: int) -> list[Line]:
    """Falls go left of the middle, and rises right."""
    largest, side = max((abs(change) for _, change in changes), default=0), (cells - _WORDS - _FIGURE - 2) // 2
    return [plain(heading, "muted")] * bool(changes) + [
        [
            *fit(plain(words), _WORDS),
            *fit(plain(signed(change, view.query.measure), change_ink(change)), _FIGURE, right=True),
            *fit([(text[::-1], ink) for text, ink in bar(-change, largest, side, "down")], side + 1, right=True),
            ("│", "faint"),
            *bar(change, largest, side, "up"),
        ]
        for words, change in changes
    ]
