"""How outcomes look on every pane."""

from harbour_tui.reports.outcomes import OutcomeTotals, each_change
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollars
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, flow, plain
from harbour_tui.ui.drawing.names import Row, day_or_time
from harbour_tui.ui.drawing.palette import OUTCOMES

_UNKNOWN_SHARE_WORTH_A_NOTE = 0.2


def outcome_word(outcome: str | None) -> Line:
    return plain(plain_word("outcome", outcome), outcome) if outcome else []


def outcome_and_time(piece: Row, query: Query) -> Line:
    """Returns the outcome of a piece of work, and when it came."""
    outcome, word = piece["outcome"], outcome_word(piece["outcome"])
    merged = plain(f" {day_or_time(piece['merged'], query)}") if piece["merged"] else []
    if outcome == "reverted":
        return plain("landed") + merged + plain(", then ") + word
    if outcome in ("open", "dropped"):
        return word + plain(f", last worked on {day_or_time(piece['last_at'], query)}")
    return word + plain(", as no checkout has seen it", "muted") if outcome == "unknown" else word + merged


def pull_request(piece: Row) -> Line:
    return plain(f"PR #{piece['pr'].rpartition('#')[2]}") if piece["pr"] else []


def cost_by_outcome(figures: Row) -> dict[str, Line]:
    costs = {name: cost for name in OUTCOMES if (cost := figures[f"{name}_cost"])}
    return {name: plain(f"{dollars(cost)} ") + outcome_word(name) for name, cost in costs.items()}


def outcome_lines(figures: Row, width: int, is_whole: bool) -> list[Line]:
    """Returns the spend under each outcome, and what a change cost. Unless it `is_whole`, it is kept brief."""
    parts = cost_by_outcome(figures)
    each: Line = []
    if changes := figures["changes"]:
        parts["landed"] = parts.get("landed", outcome_word("landed")) + plain(f" in {counted(changes, 'change')}")
        if figures["cost_per_change"] is not None:
            each = plain(f"all spend comes to {each_change(figures)}", "muted")
    ordered = [*(parts[name] for name in OUTCOMES if name in parts), *filter(None, [each])]
    if is_whole:
        return flow(ordered, width)
    needed = max(1, len(parts.keys() & {"landed", "open", "dropped"}))
    *lines, last = flow(ordered[:needed], width) or [[]]
    return [*lines, as_many_as_fit([last, *ordered[needed:]], width)]


def unknown_note(totals: OutcomeTotals) -> str | None:
    """Leaves out the note while little is unknown, as the last edits of any live session are."""
    figures = totals.figures
    if figures and (figures["unknown_cost"] or 0) < _UNKNOWN_SHARE_WORTH_A_NOTE * (figures["cost"] or 0):
        return None
    return totals.note
