"""The first two lines of a session: what it cost and why, and how long it ran."""

from datetime import timedelta

from harbour_tui.analysis.session.causes import SpendExplanation
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import amount_in_words, counted, dollars, duration, is_worth_showing, short
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row, day
from harbour_tui.ui.panes.session.causes import cause_words


def answer_line(why: SpendExplanation, measure: Measure, width: int) -> Line:
    """Returns the session's spend and its main causes, in as many words as fit."""
    total = plain(amount_in_words(why.spend, measure, why.unpriced_turns), "bold")
    if not why.main_causes:
        no_cause = plain(", and no one thing took over 10%") if why.ranked else []
        return clip(total + plain(f" over {counted(why.turns, 'turn')}") + no_cause, width)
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
        facts.append(f"the logs miss about {dollars(why.unrecorded_cost)}")
    if why.times_median is not None:
        times = f"{why.times_median:.1f}" if why.times_median < 10 else f"{why.times_median:.0f}"
        facts.append(f"{'under 0.1' if times == '0.0' else times}× this {why.peer_group}'s median")
    start, end = (session[name].astimezone(query.zone) for name in ("started", "last_at"))
    year = "" if start.year == query.now.year else f" {start.year}"
    end_day = "" if end.date() == start.date() else f"{day(end)} "
    facts += [
        f"active {duration(timedelta(microseconds=session['active']))}",
        f"{day(start)}{year} {start:%H:%M} to {end_day}{end:%H:%M}",
        f"{counted(why.turns, 'turn')} of {short(why.mean_window)} tokens",
    ]
    if why.subagents:
        facts.append(counted(why.subagents, "subagent"))
    return as_many_as_fit([plain(fact, "muted") for fact in facts], width)
