"""What a session cost, what that went on, and how long it ran."""

from datetime import timedelta

from harbour_tui.analysis.session.causes import Cause, SpendExplanation
from harbour_tui.fleets.vocabulary import REWRITE_CAUSES
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount_in_words, counted, dollars, duration, is_worth_showing, pct, short
from harbour_tui.ui.drawing.charts import bar_list
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, day, item_name

_LONGEST_NAME = 44
_BESIDE_A_NAME = 20  # cells, for the pointer, the figure and the bar
_MOST_BARS = 10


def answer_line(why: SpendExplanation, measure: Measure, width: int) -> Line:
    """Returns the session's spend and its main causes, in as many words as fit."""
    total = plain(amount_in_words(why.spend, measure, why.unpriced_turns), "bold")
    if not why.main_causes:
        no_cause = plain(", and no one thing took over 10%") if why.ranked else []
        return clip(total + plain(f" over {_turns(why)}") + no_cause, width)
    whole, brief = ([cause_words(cause, measure, brief) for cause in why.main_causes] for brief in (False, True))
    for causes in (whole, whole[:1] + brief[1:], whole[:1], brief[:1]):
        line = total + plain(", with ") + joined(causes, (", and ", ""))
        if width_of(line) <= width:
            break
    return clip(line, width)


def is_understated(why: SpendExplanation, measure: Measure) -> bool:
    """Returns whether the transcript misses enough of its cost to say so."""
    return measure == "cost" and is_worth_showing(why.unrecorded_cost, why.spend)


def facts_line(why: SpendExplanation, session: Row, query: Query, width: int) -> Line:
    """Returns what the total leaves out, how it compares, and the session's length, as far as they fit."""
    facts = []
    if is_understated(why, query.measure):
        facts.append(f"plus about {dollars(why.unrecorded_cost)} not recorded")
    if why.times_median is not None:
        times = f"{why.times_median:.1f}" if why.times_median < 10 else f"{why.times_median:.0f}"
        facts.append(f"{'under 0.1' if times == '0.0' else times}× this {why.peer_group}'s median")
    start, end = (session[name].astimezone(query.zone) for name in ("started", "last_at"))
    year = "" if start.year == query.now.year else f" {start.year}"
    end_day = "" if end.date() == start.date() else f"{day(end)} "
    facts += [
        f"active {duration(timedelta(microseconds=session['active']))}",
        f"{day(start)}{year} {start:%H:%M} to {end_day}{end:%H:%M}",
        f"{_turns(why)} averaging {short(why.mean_window)} tokens",
    ]
    if why.subagents:
        facts.insert(-1, f"{session['turns']:,} turns with its {counted(why.subagents, 'subagent')}")
    return as_many_as_fit([plain(fact, "muted") for fact in facts], width)


def cause_words(cause: Cause, measure: Measure, brief: bool = False) -> Line:
    """Returns a cause's spend and what it went on, as in "$5.05 (17%) on 6 subagents"."""
    spend = [(amount_in_words(cause.spend, measure), "bold"), (f" ({pct(cause.share_pct)})", "muted")]
    if brief:
        return [*spend, (" on ", ""), *_name(cause, _LONGEST_NAME // 2)]
    name, is_several = _name(cause, _LONGEST_NAME), cause.instances > 1
    if cause.block == "rewrites" and (reason := rewrite_reason(cause.item)):
        return [*spend, (f" on re-caching its context{', mostly' if is_several else ''} {reason}", "")]
    if cause.block == "output":
        return [*spend, (" on writing replies and re-sending them every turn", "")]
    if cause.block in ("rewrites", "delegated", "upkeep", "base"):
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
    name = (
        plain("its replies") if cause.block == "output" else item_name(cause.item, cause.block, cells, with_repo=False)
    )
    return clip(name, cells)


def _turns(why: SpendExplanation) -> str:
    return counted(why.turns, "main turn" if why.subagents else "turn")
