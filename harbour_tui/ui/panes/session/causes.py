"""What a session's money went on, in words and as bars."""

from datetime import timedelta

from harbour_tui.analysis.session.causes import Cause, SpendExplanation
from harbour_tui.fleets.vocabulary import REWRITE_CAUSES
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount_in_words, counted, duration, pct
from harbour_tui.ui.drawing.charts import bar_list
from harbour_tui.ui.drawing.lines import Line, clip, plain
from harbour_tui.ui.drawing.names import item_name

_LONGEST_NAME = 44
_BESIDE_A_NAME = 20  # cells, for the pointer, the figure and the bar
_MOST_BARS = 10


def cause_words(cause: Cause, measure: Measure, brief: bool = False) -> Line:
    """Returns a cause's spend and what it went on, as in "$5.05 (17%) on 6 subagents"."""
    spend = [(amount_in_words(cause.spend, measure), "bold"), (f" ({pct(cause.share_pct)})", "muted")]
    if brief:
        return [*spend, (" on ", ""), *_name(cause, _LONGEST_NAME // 2)]
    name, is_several = _name(cause, _LONGEST_NAME), cause.instances > 1
    if cause.block == "rewrites" and (reason := rewrite_reason(cause.item)):
        return [*spend, (" on ", ""), *name, (f", mostly {reason}" if is_several else f" {reason}", "")]
    if cause.block in ("rewrites", "delegated", "upkeep", "base", "output"):
        return [*spend, (" on ", ""), *name]
    times = plain(f" ({cause.instances:,} times)", "muted") if is_several else []
    return [*spend, (" on re-sending ", ""), *name, *times]


def rewrite_reason(cause: str | None, idle: timedelta | None = None) -> str:
    """Returns why the cache was written again, or nothing if that is not known."""
    if cause == "idle":
        return f"after {duration(idle)} idle" if idle else "after a pause"
    return REWRITE_CAUSES.get(cause or "", "")


def cause_bars(why: SpendExplanation, measure: Measure, width: int, height: int, current: Cause | None) -> list[Line]:
    """Returns a bar for each of the largest causes, with a pointer at the `current` one."""
    rows = [
        (plain("▶ " if cause == current else "", "accent") + _name(cause, width - _BESIDE_A_NAME), cause.spend, 0)
        for cause in why.ranked
    ]
    bars = bar_list(rows, measure, width, min(_MOST_BARS, height - 1))
    return [plain("what it paid for", "muted"), *bars] if rows else []


def _name(cause: Cause, cells: int) -> Line:
    if cause.block in ("rewrites", "delegated"):
        return plain(counted(cause.instances, "cache rewrite" if cause.block == "rewrites" else "subagent"))
    if cause.block == "output":
        return plain("its own output")
    return clip(item_name(cause.item, cause.block, cells, with_repo=False), cells)
