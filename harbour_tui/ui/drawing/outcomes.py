"""How outcomes look on every pane."""

from harbour_tui.reports.outcomes import OutcomeTotals, each_change
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollars
from harbour_tui.ui.drawing.lines import Line, adding_up, as_many_as_fit, flow, plain, wrap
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
    return word + plain(", as no checkout has seen its last edits", "muted") if outcome == "unknown" else word + merged


def pull_request(piece: Row) -> Line:
    return plain(f"PR #{piece['pr'].rpartition('#')[2]}") if piece["pr"] else []


def cost_by_outcome(figures: Row) -> dict[str, tuple[Line, float]]:
    costs = {name: cost for name in OUTCOMES if (cost := figures[f"{name}_cost"])}
    return {name: (plain(f"{dollars(cost)} ") + outcome_word(name), cost) for name, cost in costs.items()}


def outcome_lines(figures: Row, width: int, is_whole: bool) -> list[Line]:
    """Returns the spend under each outcome, and what a change cost. Unless it `is_whole`, it is kept to a line."""
    parts = cost_by_outcome(figures)
    if changes := figures["changes"]:
        words, cost = parts.pop("landed", (outcome_word("landed"), 0))
        parts = {"landed": (words + plain(f" in {counted(changes, 'change')}"), cost)} | parts
    is_priced = changes and figures["cost_per_change"] is not None
    each = [plain(f"all spend comes to {each_change(figures)}", "muted")] if is_priced else []
    if is_whole:
        return flow([*(words for words, _ in parts.values()), *each], width)
    return [as_many_as_fit([adding_up(parts.values(), "cost", width), *each], width)]


def unknown_lines(totals: OutcomeTotals, width: int) -> list[Line]:
    """Says why outcomes are unknown, unless few are, as those of any live session's last edits are."""
    figures = totals.figures
    is_slight = figures and (figures["unknown_cost"] or 0) < _UNKNOWN_SHARE_WORTH_A_NOTE * (figures["cost"] or 0)
    return wrap(plain(totals.note, "muted"), width) if totals.note and not is_slight else []
