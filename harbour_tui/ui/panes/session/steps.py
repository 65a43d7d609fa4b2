"""The rows of a session's list: its beats, their calls, and the compactions and cache rewrites between those."""

from collections.abc import Callable
from functools import cache, partial

import polars as pl

from harbour_tui.analysis.session.beats import IS_BEAT, IS_STEP
from harbour_tui.analysis.session.stretches import Stretch
from harbour_tui.text.numbers import amount, amount_in_words, counted, short
from harbour_tui.ui.drawing.calls import (
    COMPACTION,
    CURSOR,
    LATER_PRODUCTIVE,
    PRODUCTIVE,
    REPEAT,
    REWRITE,
    call_text,
    result_text,
)
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.columns import Column, Layout, chart, figure, lay_out
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, fit, joined, plain, ruled, spread, width_of
from harbour_tui.ui.drawing.names import Row, phase_name, ticket_name
from harbour_tui.ui.drawing.palette import fill
from harbour_tui.ui.panes.session.headline import day, length, rewrite_reason
from harbour_tui.ui.panes.session.recurring import recurring_note
from harbour_tui.ui.panes.session.story import stretch_mark, stretch_name
from harbour_tui.ui.panes.session.timeline import Timeline
from harbour_tui.ui.widgets.table import Rows

_SEARCHED = ("summary", "call_class", "tool", "phase", "status", "kind")
_GAP = ("  ", "")
_WHOLE_PROMPT = 44  # a longer note must leave it this many cells


def step_rows(timeline: Timeline, listed: pl.DataFrame, is_nested: bool) -> Rows:
    """The headings are the calls' once any call is listed, and until then the beats'."""
    has_calls = listed.select(IS_STEP.any()).item()
    beats = _beat_columns(timeline, has_headings=not has_calls)
    beat_layout = cache(partial(lay_out, beats))
    stretches = {stretch.key: stretch for stretch in timeline.story.stretches}

    def whole_line(row: Row, width: int) -> Line | None:
        if row["kind"] == "beat":
            return beat_layout(width).row(row)
        if row["kind"] == "stretch":
            return _stretch(timeline, stretches[row["key"]], row, beat_layout(width), width)
        if row["kind"] == "compaction":
            return ruled(plain(f"  {COMPACTION} compaction", "summaries"), width)
        return _rewrite(timeline, row) if row["kind"] == "rewrite" else None

    columns = _call_columns(timeline, is_nested) if has_calls else beats
    return Rows(listed, columns, _SEARCHED, "It has made no turn yet.", whole_line)


def mark_legend(timeline: Timeline, width: int) -> Line:
    """Every mark that the chart has, in as many words as fit."""
    gloss = brief = "first edit or run" if timeline.is_plain else "the role's own output"
    if not timeline.steps.filter("productive", call_class="subagent").is_empty():
        gloss, brief = f"{gloss}, or its subagent's launch", "edit, run or subagent" if timeline.is_plain else brief
    glosses = (f"productive: {gloss}", f"productive: {brief}", "productive")
    rewrite = ("cache rewrite: paying to cache the window again", "cache rewrite", "rewrite")
    marks = (
        ("productive", PRODUCTIVE + LATER_PRODUCTIVE, "work", glosses),
        ("rewritten", REWRITE, "rewrite", rewrite),
        ("struggling", fill("struggle")[0], "struggle", ("struggle: a check that kept failing", *["struggle"] * 2)),
        ("compacted", COMPACTION, "summaries", ("compaction",) * 3),
        ("repeat", REPEAT, "repeat", ("re-read",) * 3),
        ("column", CURSOR, "accent", ("the selected row", "cursor", "cursor")),
    )
    drawn = [(glyph, ink, names) for of, glyph, ink, names in marks if timeline.turns[of].sum()]
    for wording in range(len(rewrite)):
        keys = [[(glyph, ink), (f" {names[wording]}", "muted")] for glyph, ink, names in drawn]
        if width_of(joined(keys, _GAP)) <= width:
            break
    return as_many_as_fit(keys, width, _GAP)


def _call_columns(timeline: Timeline, is_nested: bool) -> list[Column]:
    """A launch's cost includes its subagent's, except in a sorted or filtered list, whose figures must add up."""
    measure = timeline.view.query.measure

    def phase(row: Row, cells: int) -> Line:
        name = phase_name(row["phase"] or "", timeline.is_plain)
        return [fill(row["phase"]), (f" {name}", "muted")] if row["phase"] else []

    def subagent_note(row: Row) -> Line:
        if (spend := row["subagent_spend"]) is None:
            return []
        return plain(" · with subagent" if is_nested else f" · subagent {amount(spend, measure)}", "subagents")

    def spend(row: Row) -> str:
        parts = [part for part in (row["spend"], row["subagent_spend"] if is_nested else None) if part is not None]
        return amount(sum(parts), measure) if parts else ""

    def what(row: Row, cells: int) -> Line:
        lead = plain("│ " * row["depth"], "subagents")
        if row["kind"] == "reply":
            return lead + plain(f"no call; {short(row['output'])} out", "muted")
        if row["productive"]:
            lead.append((f"{_productive_mark(timeline, row)} ", "work bold"))
        if row["tool_kind"] != "shell" and row["call_class"] != "other":  # whose summaries name their tools
            lead += plain(f"{row['tool']} ", "muted")
        if note := subagent_note(row) or recurring_note(timeline.recurring, row["key"], cells):
            room = max(1, cells - width_of(note))
            return clip(lead + call_text(row, room - width_of(lead)), room) + note
        return lead + call_text(row, cells - width_of(lead))

    def blank_if_none(name: str, text: Callable[[float], str]) -> Callable[[Row], str]:
        return lambda row: "" if row[name] is None else text(row[name])

    return [
        Column("turn", lambda row, _: plain(str(row["turn"]), "muted" if row["depth"] else ""), 5, right=True),
        Column("time", lambda row, _: plain(f"{row['time']:%H:%M}", "muted"), 5, spare=1),
        Column("phase", phase, 12),
        Column("class", lambda row, _: plain(row["call_class"] or "reply", "muted"), 12, sort="call_class", spare=2),
        Column("call", what, 34, 400),
        figure("result", "result_tokens", lambda row: result_text(row) if row["kind"] == "call" else ""),
        figure("carried", "carried_tokens", blank_if_none("carried_tokens", short), spare=3),
        figure("window", "window", blank_if_none("window", short), spare=4),
        figure(measure, "spend", spend, least=6),
    ]


def _beat_columns(timeline: Timeline, has_headings: bool) -> list[Column]:
    """Under the calls' headings, a beat's numbers must say what they are."""
    measure, beats = timeline.view.query.measure, timeline.steps.filter(IS_BEAT)
    moves = beats.filter(
        pl.col("ticket").ne_missing(pl.col("ticket").shift().fill_null(timeline.session["ticket"] or ""))
    )
    did = {stretch.beat: stretch.beat_did for stretch in timeline.story.stretches}
    largest = beats.select(pl.col("spend").max()).item()

    def number(row: Row, cells: int) -> Line:
        name = f"{row['beat']:3}" if has_headings else f"beat {row['beat']}"
        return plain(f"{'▾' if row['open'] else '▸'} {name}", "accent")

    def turns(row: Row) -> str:
        return f"{row['turns']:,}" if has_headings else counted(row["turns"], "turn")

    def productive(row: Row, cells: int) -> Line:
        if row["calls_before"] is None:
            return plain(phase_name("quiet", timeline.is_plain) * bool(row["beat"]), "muted")
        return [(f"{_productive_mark(timeline, row)} ", "work bold"), (counted(row["calls_before"], "call"), "")]

    def spend(row: Row, cells: int) -> Line:
        return plain(amount(row["beat_spend"], measure), "bold")

    def spend_bar(row: Row, cells: int) -> Line:
        whole = bar(row["beat_spend"], largest, cells)
        rewriting = round(cells * (row["rewrite_spend"] or 0) / (largest or 1))
        return [span for text, ink in whole for span in ((text[:rewriting], "rewrite"), (text[rewriting:], ink))]

    days = Column("day", lambda row, _: plain(day(row["time"]), "muted"), 6, spare=2)
    return [
        Column("beat", number, 5 if has_headings else 7 + len(str(beats.height))),
        *[days] * (beats["time"].dt.date().n_unique() > 1),
        Column("time", lambda row, _: plain(f"{row['time']:%H:%M}", "muted"), 5),
        Column("prompt", partial(_prompt, timeline, set(moves["key"]), did), 39, 400),
        Column(f"{LATER_PRODUCTIVE} after", productive, 10, sort="calls_before"),
        figure("turns", "turns", turns, least=0 if has_headings else 9, spare=1),
        chart("", spend_bar, 10, 16, spare=3),
        Column(measure, spend, 6 + 2 * beats["spend"].has_nulls(), right=True, sort="spend"),
    ]


def _stretch(timeline: Timeline, stretch: Stretch, row: Row, beats: Layout, width: int) -> Line:
    """Its figures stand under its beat's, and its name has the rest of the line."""
    start = next((at for at, (column, _) in enumerate(beats.placed) if column.sort == "turns"), -1)
    drawn = Layout(beats.placed[start:], beats.gaps[start:]).row(row)
    figures = [(text, "" if ink == "bold" else ink) for text, ink in drawn]
    if start < 0:
        figures = plain(f"{counted(stretch.turns, 'turn')} ", "muted") + figures
    lead = plain(f"  {'▾' if row['open'] else '▸'} ", "accent") + stretch_mark(stretch)
    room = width - width_of(figures) - 1
    return fit(lead + stretch_name(stretch, room - width_of(lead)), room) + plain(" ") + figures


def _productive_mark(timeline: Timeline, row: Row) -> str:
    return PRODUCTIVE if timeline.first and timeline.first.beat == row["beat"] else LATER_PRODUCTIVE


def _prompt(timeline: Timeline, on_new_ticket: set[str], did: dict[int, str], row: Row, cells: int) -> Line:
    """With its cache rewrites on the right, in as many words as leave room for it."""
    ticket = row["ticket"] if row["key"] in on_new_ticket else None
    prompt = plain(f"{ticket_name(ticket, timeline.view)} ", "muted") if ticket else []
    prompt += plain(row["summary"] or "" if row["beat"] else "bootstrap: before its first task", "bold" * row["open"])
    work = plain(f" · {did[row['beat']]}", "muted") if did.get(row["beat"]) else []
    if not row["rewrites"]:
        return prompt + work
    cost = amount(row["rewrite_spend"], timeline.view.query.measure)
    reason = rewrite_reason(row["rewrite_cause"], row["idle"])
    times = f" ×{row['rewrites']}" * (row["rewrites"] > 1)
    idle = f"{length(row['idle'])} idle" if row["rewrite_cause"] == "idle" else ""
    notes = (
        f"{reason}: " * bool(reason) + f"the cache was rewritten{times}, {cost}",
        f"{idle}: " * bool(idle) + f"rewrite{times}, {cost}",
    )
    note = next((note for note in notes if cells - len(note) >= _WHOLE_PROMPT), idle or cost)
    return spread(clip(prompt + work, cells - len(note) - 3), [(f" {REWRITE} ", "rewrite"), (note, "muted")], cells)


def _rewrite(timeline: Timeline, row: Row) -> Line:
    cost = amount_in_words(row["rewrite_spend"], timeline.view.query.measure)
    reason = rewrite_reason(row["rewrite_cause"], row["idle"]) or "cause unknown"
    extra = f", {cost} extra" * bool(row["rewrite_spend"])
    return [(f"    {REWRITE}  cache rewrite", "rewrite"), (f" of {short(row['rewritten'])} tokens {reason}{extra}", "")]
