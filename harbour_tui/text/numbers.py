"""Numbers and lengths of time as people read them."""

from collections.abc import Sequence
from datetime import timedelta

UNKNOWN = "–"


def with_commas(number: int | None) -> str:
    return UNKNOWN if number is None else f"{number:,}"


def short(number: float | None) -> str:
    """Writes a number in at most three digits, like 940, 9.4k, 94k or 1.2M."""
    if number is None:
        return UNKNOWN
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size * 0.9995:
            scaled = number / size
            has_decimal = abs(scaled) < (9.95 if suffix == "k" else 99.95)
            return f"{scaled:.1f}{suffix}" if has_decimal else f"{scaled:.0f}{suffix}"
    return f"{number:.0f}"


def dollars(cost: float | None, at_least: bool = False) -> str:
    if cost is None:
        return "unpriced"
    sign = "≥$" if at_least else "$"
    if 0 < cost < 0.005:
        return f"{sign}{cost:.3f}" if cost >= 0.0005 else "<$0.001"
    digits = f"{cost:.2f}" if cost < 99.995 else f"{cost:,.0f}" if cost < 99_999.5 else short(cost)
    return sign + digits


def is_worth_showing(unrecorded: float | None, cost: float | None) -> bool:
    """Returns whether what was not recorded is worth showing beside the cost."""
    return bool(unrecorded and cost and unrecorded >= cost / 100)


def total_dollars(cost: float | None, unrecorded: float | None, at_least: bool = False) -> str:
    """Writes a total like `$1,416 + about $106 not recorded`, with the second part from 1% up."""
    rest = f" + about {dollars(unrecorded)} not recorded" if is_worth_showing(unrecorded, cost) else ""
    return dollars(cost, at_least) + rest


def dollar_change(change: float | None) -> str:
    """Writes a change like `+$95` or `-$4.10`."""
    if change is None:
        return UNKNOWN
    return "$0" if abs(change) < 0.005 else f"{'+' if change > 0 else '-'}{dollars(abs(change))}"


def dollar_range(low: float | None, high: float | None, partly_unpriced: bool = False) -> str:
    if low is None or high is None:
        return dollars(None)
    ends = dict.fromkeys(dollars(end) if end else "$0" for end in (low, high))
    return "-".join(ends) + ("+" if partly_unpriced else "")


def amount(value: float | None, measure: str, unpriced_turns: int | None = 0) -> str:
    return dollars(value, bool(unpriced_turns)) if measure == "cost" else short(value)


def amount_change(change: float | None, measure: str) -> str:
    if measure == "cost" or change is None:
        return dollar_change(change)
    return f"+{short(change)}" if change > 0 else short(change)


def amount_in_words(value: float | None, measure: str, unpriced_turns: int | None = 0) -> str:
    """Writes an amount with its unit, like `2.4M units` or `$3.10`."""
    return amount(value, measure, unpriced_turns) + ("" if measure == "cost" else f" {measure}")


def pct(share: float | None, digits: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:z.{digits}f}%"


def pct_range(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return UNKNOWN
    if 0 < high < 0.95:
        return f"{high:.1f}%" if round(low, 1) == round(high, 1) else f"{round(low, 1):g}-{high:.1f}%"
    return pct(high) if round(low) == round(high) else f"{low:.0f}-{high:.0f}%"


def duration(length: timedelta) -> str:
    seconds = max(0, int(length.total_seconds()))
    if seconds < 60:
        return f"{seconds}s"
    if seconds < 3600:
        return f"{seconds // 60}m"
    return f"{seconds // 3600}h{seconds % 3600 // 60:02}".removesuffix("00") if seconds < 172_800 else f"{length.days}d"


def counted(number: float, noun: str) -> str:
    figure = f"{number:,.0f}" if number == round(number) else f"{number:,.1f}"
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def name_list(names: Sequence[str], most: int = 4) -> str:
    """Returns the first few names, and a count of the others: `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def tokens(number: float) -> str:
    return amount_in_words(number, "tokens")


def file_size(size: float) -> str:
    scale, unit = next((pair for pair in ((1e9, "GB"), (1e6, "MB")) if size >= pair[0]), (1e3, "kB"))
    return f"{size / scale:.1f} {unit}"
