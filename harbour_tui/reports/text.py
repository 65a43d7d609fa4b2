"""Numbers, times and untrusted text as people read them. Shared by the reports and the dashboard."""

import re
from datetime import timedelta

from harbour_tui.settings.query import Measure

UNKNOWN = "–"
# Whole escape sequences go, since what is left of one without its ESC is only noise.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MODEL_NOISE = re.compile(r"^.*?claude-|-\d{8}$")


def safe(line: str) -> str:
    """One line that cannot act on a terminal. All transcript text passes through here on its way out."""
    if line.isprintable():
        return line
    return _UNSAFE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", line).replace("\n", " ").replace("\t", " "))


def short(number: float | None) -> str:
    """At most three digits: 940, 9.4k, 94k, 1.2M."""
    if number is None:
        return UNKNOWN
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size * 0.9995:
            scaled = number / size
            return (
                f"{scaled:.1f}{suffix}" if abs(scaled) < (9.95 if suffix == "k" else 99.95) else f"{scaled:.0f}{suffix}"
            )
    return f"{number:.0f}"


def dollars(cost: float | None, at_least: bool = False) -> str:
    if cost is None:
        return "unpriced"
    if 0 < cost < 0.005:
        return f"{'≥' * at_least}${cost:.3f}" if cost >= 0.0005 else "<$0.001"
    digits = f"{cost:.2f}" if cost < 99.995 else f"{cost:,.0f}" if cost < 99_999.5 else short(cost)
    return f"{'≥' * at_least}${digits}"


def dollar_range(low: float | None, high: float | None, partly_unpriced: bool = False) -> str:
    if low is None or high is None:
        return dollars(None)
    ends = dict.fromkeys(dollars(end) if end else "$0" for end in (low, high))
    return "-".join(ends) + "+" * partly_unpriced


def amount(value: float | None, measure: Measure, unpriced_turns: int | None = 0) -> str:
    return dollars(value, bool(unpriced_turns)) if measure == "cost" else short(value)


def amount_in_words(value: float | None, measure: Measure, unpriced_turns: int | None = 0) -> str:
    """With its unit: `2.4M units` or `$3.10`."""
    return amount(value, measure, unpriced_turns) + ("" if measure == "cost" else f" {measure}")


def pct(share: float | None, digits: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:z.{digits}f}%"


def pct_range(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return UNKNOWN
    if 0 < high < 0.95:
        return f"{high:.1f}%" if round(low, 1) == round(high, 1) else f"{round(low, 1):g}-{high:.1f}%"
    return pct(high) if round(low) == round(high) else f"{low:.0f}-{high:.0f}%"


def span(length: timedelta) -> str:
    seconds = max(0, int(length.total_seconds()))
    if seconds < 60:
        return f"{seconds}s"
    if seconds < 3600:
        return f"{seconds // 60}m"
    return f"{seconds // 3600}h{seconds % 3600 // 60:02}".removesuffix("00") if seconds < 172_800 else f"{length.days}d"


def counted(number: float, noun: str) -> str:
    figure = f"{number:,.0f}" if number == round(number) else f"{number:,.1f}"
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def model_name(model: str) -> str:
    return _MODEL_NOISE.sub("", model)
