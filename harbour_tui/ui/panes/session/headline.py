"""A session in words: whose it is, what it cost, when it got going, and why it was expensive."""

from datetime import datetime, timedelta

from harbour_tui.analysis.session.beats import FirstProductive
from harbour_tui.analysis.session.causes import Cause, Why
from harbour_tui.fleets.vocabulary import REWRITE_CAUSES
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount, amount_in_words, counted, pct, short, total_dollars
from harbour_tui.ui.drawing.calls import PRODUCTIVE
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.lines import Line, clip, fit, keep_end, plain, width_of
from harbour_tui.ui.drawing.names import Row, item_name

_LONGEST_ITEM = 44
_INKS = {"rewrites": "rewrite", "delegated": "subagents", "upkeep": "summaries"}


def length(time: timedelta) -> str:
    """Rounded, as one would say it: 40 s, 14 min, 2 h 10, 19 h, 3 days."""
    seconds = time.total_seconds()
    hours, minutes = divmod(round(seconds / 60), 60)
    if seconds < 59.5:
        return f"{seconds:.0f} s"
    if hours < 10:
        return f"{hours} h {minutes:02}".removesuffix(" 00") if hours else f"{minutes} min"
    return f"{seconds / 3600:.0f} h" if hours < 48 else f"{seconds / 86_400:.0f} days"


def day(time: datetime) -> str:
    return f"{time.day} {time:%b}"


def totals(why: Why, session: Row, query: Query) -> list[Line]:
    """The most needed first."""
    total = plain(amount_in_words(why.spend, query.measure, why.unpriced_turns), "bold")
    if query.measure == "cost":
        figure, plus, rest = total_dollars(why.spend, why.unrecorded_cost, bool(why.unpriced_turns)).partition(" + ")
        total = [(figure, "bold"), (plus + rest, "muted")]
    parts = [total, *[plain(counted(why.subagents, "subagent"))] * bool(why.subagents)]
    if why.times_median is not None:
        times = f"{why.times_median:.1f}" if why.times_median < 10 else f"{why.times_median:.0f}"
        parts.append(plain(f"{'under 0.1' if times == '0.0' else times}× this {why.peer_group}'s median"))
    start, end = (session[name].astimezone(query.zone) for name in ("started", "last_at"))
    year = f" {start.year}" * (start.year != query.now.year)
    turns = plain(f"{counted(why.turns, 'turn')} × {short(why.mean_window)} window")
    return [
        *parts,
        plain(f"active {length(timedelta(microseconds=session['active']))}"),
        plain(f"{day(start)}{year} {start:%H:%M} to {f'{day(end)} ' * (end.date() != start.date())}{end:%H:%M}"),
        turns + plain(f" (+{why.subagent_turns:,} in subagents)", "muted") * bool(why.subagent_turns),
    ]


def first_call(first: FirstProductive | None, session: Row, measure: Measure, width: int) -> Line:
    if first is None:
        return plain("It has made no productive call, such as an edit.", "muted")
    is_later_day = first.time.date() != session["started"].astimezone(first.time.tzinfo).date()
    line: Line = [
        (f"{PRODUCTIVE} First productive call {f'{day(first.time)} ' * is_later_day}{first.time:%H:%M}", "work bold"),
        (f", turn {first.turn:,}, after ", ""),
        (amount_in_words(first.spend, measure), "bold"),
        (f" and {length(first.active)} active", ""),
    ]
    room = width - width_of(line) - len(first.tool) - 3
    what = first.summary if " " in first.summary else keep_end(first.summary, room)
    return clip(line + plain(f": {first.tool} {what}", "muted") * (room > 10), width)


def blame(cause: Cause, why: Why, measure: Measure, brief: bool = False) -> Line:
    spend = (amount_in_words(cause.spend, measure), f"bold {'rewrite' * (cause.block == 'rewrites')}")
    words = [("on ", ""), *_name(cause, _LONGEST_ITEM // 2)] if brief else _cause(cause, why)
    return [spend, (f" ({pct(cause.share_pct)}) ", "muted"), *words]


def rewrite_reason(cause: str | None, idle: timedelta | None) -> str:
    return f"after {length(idle)} idle" if cause == "idle" and idle else REWRITE_CAUSES.get(cause or "", "")


def cause_bars(why: Why, measure: Measure, width: int, height: int, current: Cause | None) -> list[Line]:
    largest = why.ranked[0].share_pct if why.ranked else 0
    return [plain("what it paid for", "muted") * bool(why.ranked)] + [
        plain("▶" if cause == current else " ", "accent")
        + fit(plain(amount(cause.spend, measure)), 6, right=True)
        + fit(plain(pct(cause.share_pct), "muted"), 5, right=True)
        + plain(" ")
        + fit(bar(cause.share_pct, largest, 6, _INKS.get(cause.block, cause.block)), 7)
        + _name(cause, width - 20)
        for cause in why.ranked[: max(0, height - 1)]
    ]


def _name(cause: Cause, cells: int) -> Line:
    if cause.block in ("rewrites", "delegated"):
        return plain(counted(cause.instances, "cache rewrite" if cause.block == "rewrites" else "subagent"))
    if cause.block == "upkeep":
        return clip(plain(cause.item), cells)
    if cause.block == "output":
        return plain("its own output")
    return clip(item_name(cause.item, cause.block, cells, with_repo=False), cells)


def _cause(cause: Cause, why: Why) -> Line:
    name, several = _name(cause, _LONGEST_ITEM), cause.instances > 1
    if cause.block == "rewrites":
        reason = rewrite_reason(cause.item, why.longest_idle)
        if several and cause.item == "idle" and why.longest_idle:
            reason = f"after idling, once for {length(why.longest_idle)}"
        return [("on ", ""), *name, (f"{', mostly' * several} {reason}" * bool(reason), "")]
    if cause.block in ("delegated", "upkeep", "base"):
        return [("on ", ""), *name]
    if cause.block == "output":
        return [("writing and carrying ", ""), *name]
    return [("carrying ", ""), *name, (f" ({cause.instances:,} times)" * several, "muted")]
