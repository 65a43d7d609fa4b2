"""The rows of a session's list: its beats, their calls, and the compactions and cache rewrites between those."""

from functools import cache, partial

import polars as pl

from harbour_tui.analysis.session.beats import IS_BEAT, IS_STEP
from harbour_tui.analysis.session.stretches import Stretch
from harbour_tui.text.numbers import amount, amount_in_words, counted, duration, short
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.columns import Column, Layout, chart, figure, lay_out
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, fit, plain, ruled, spread, width_of
from harbour_tui.ui.drawing.names import PRODUCTIVE, REPEAT, Row, call_text, day, phase_name, result_text, ticket_name
from harbour_tui.ui.panes.session.chart import PHASE_GROUP
from harbour_tui.ui.panes.session.headline import rewrite_reason
from harbour_tui.ui.panes.session.story import recurring_note, stretch_name
from harbour_tui.ui.panes.session.timeline import Timeline
from harbour_tui.ui.widgets.table import Rows

_SEARCHED = ("summary", "call_class", "tool", "phase", "phase_group", "status", "kind")
_SHORTEST_PROMPT = 44  # cells, which a note on its cache rewrites must leave


def step_rows(timeline: Timeline, listed: pl.DataFrame, is_nested: bool) -> Rows:
    """Returns the list's rows. The headings are the calls' once any call is listed, and until then the beats'."""
    has_calls = listed.select(IS_STEP.any()).item()
    beats = _beat_columns(timeline, has_headings=not has_calls)
    beat_layout = cache(partial(lay_out, beats))
    stretches = {stretch.key: stretch for stretch in timeline.story.stretches}

    def whole_line(row: Row, width: int) -> Line | None:
        if row["kind"] == "beat":
            return beat_layout(width).row(row)
        if row["kind"] == "stretch":
            return _stretch(stretches[row["key"]], row, beat_layout(width), width)
        if row["kind"] == "compaction":
            return ruled(plain("    compaction: a summary replaced its window", "muted"), width)
        return _rewrite(timeline, row) if row["kind"] == "rewrite" else None

    columns = _call_columns(timeline, is_nested) if has_calls else beats
    return Rows(
        listed.with_columns(phase_group=PHASE_GROUP), columns, _SEARCHED, "It has made no turn yet.", whole_line
    )


def list_legend(timeline: Timeline, listed: pl.DataFrame, width: int) -> Line:
    """Explains the marks on the calls, or the beats' orientation while no call is listed."""
    productive = "first edit or run" if timeline.is_plain else "first real output"
    if "call" not in listed["kind"]:
        return plain(f"orientation: the calls before a beat's {productive}", "muted")
    keys = [[(PRODUCTIVE, "work"), (f" productive call: a beat's {productive}", "muted")]]
    if listed["repeat"].any():
        keys.append([(REPEAT, "repeat"), (" re-read", "muted")])
    return as_many_as_fit(keys, width, ("  ", ""))


def _call_columns(timeline: Timeline, is_nested: bool) -> list[Column]:
    """Returns the calls' columns. A launch's cost includes its subagent's only while that is nested under it."""
    measure = timeline.view.query.measure

    def phase(row: Row, cells: int) -> Line:
        return plain(phase_name(row["phase_group"]), row["phase_group"]) if row["phase"] else []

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
            return lead + plain("a reply, with no call", "muted")
        if row["productive"]:
            lead.append((f"{PRODUCTIVE} ", "work"))
        if row["tool_kind"] != "shell" and row["call_class"] != "other":  # whose summaries name their tools
            lead += plain(f"{row['tool']} ", "muted")
        if note := subagent_note(row) or recurring_note(timeline.recurring, row["key"], cells):
            room = max(1, cells - width_of(note))
            return clip(lead + call_text(row, room - width_of(lead)), room) + note
        return lead + call_text(row, cells - width_of(lead))

    def tokens(title: str, name: str, spare: int) -> Column:
        return figure(title, name, lambda row: "" if row[name] is None else short(row[name]), spare=spare)

    return [
        Column("turn", lambda row, _: plain(str(row["turn"]), "muted" if row["depth"] else ""), 5, right=True),
        Column("time", lambda row, _: plain(f"{row['time']:%H:%M}", "muted"), 5, spare=1),
        Column("phase", phase, 11),
        Column("kind", lambda row, _: plain(row["call_class"] or "reply", "muted"), 12, sort="call_class", spare=2),
        Column("call", what, 34, 400),
        figure("result", "result_tokens", lambda row: result_text(row) if row["kind"] == "call" else "", spare=1),
        tokens("carried", "carried_tokens", spare=3),
        tokens("window", "window", spare=4),
        figure(measure, "spend", spend, least=6),
    ]


def _beat_columns(timeline: Timeline, has_headings: bool) -> list[Column]:
    """Returns the beats' columns. Under the calls' headings, a beat's numbers must say what they are."""
    measure, beats = timeline.view.query.measure, timeline.steps.filter(IS_BEAT)
    moves = beats.filter(
        pl.col("ticket").ne_missing(pl.col("ticket").shift().fill_null(timeline.session["ticket"] or ""))
    )
    work = {stretch.beat: stretch.beat_activity for stretch in timeline.story.stretches}
    largest, spend_cells = beats.select(pl.max("spend")).item(), 8 if beats["spend"].has_nulls() else 6

    def number(row: Row, cells: int) -> Line:
        name = f"{row['beat']:3}" if has_headings else f"beat {row['beat']}"
        return plain(f"{'▾' if row['open'] else '▸'} {name}", "accent")

    def turns(row: Row) -> str:
        return f"{row['turns']:,}" if has_headings else counted(row["turns"], "turn")

    def orientation(row: Row, cells: int) -> Line:
        words = phase_name("quiet") if row["calls_before"] is None else counted(row["calls_before"], "call")
        return plain(words, "muted") if row["beat"] else []

    columns = [
        Column("beat", number, 5 if has_headings else 7 + len(str(beats.height))),
        Column("time", lambda row, _: plain(f"{row['time']:%H:%M}", "muted"), 5),
        Column("prompt", partial(_prompt, timeline, set(moves["key"]), work), 36, 400),
        figure("turns", "turns", turns, least=0 if has_headings else 9, spare=3),
        figure(measure, "spend", lambda row: amount(row["beat_spend"], measure), least=spend_cells),
    ]
    if has_headings:
        columns.insert(3, Column("orientation", orientation, 11, sort="calls_before"))
        columns.append(chart("", lambda row, cells: bar(row["beat_spend"], largest, cells), 6, 16, spare=1))
    if beats["time"].dt.date().n_unique() > 1:
        columns.insert(1, Column("day", lambda row, _: plain(day(row["time"]), "muted"), 6, spare=2))
    return columns


def _stretch(stretch: Stretch, row: Row, beats: Layout, width: int) -> Line:
    """Draws a stretch with its figures under its beat's, and its name in the rest of the line."""
    start = next((at for at, (column, _) in enumerate(beats.placed) if column.sort in ("turns", "spend")), -1)
    figures = Layout(beats.placed[start:], beats.gaps[start:]).row(row)
    lead = plain(f"    {'▾' if row['open'] else '▸'} ", "accent")
    room = width - width_of(figures) - 1
    return fit(lead + stretch_name(stretch, room - width_of(lead)), room) + plain(" ") + figures


def _prompt(timeline: Timeline, on_new_ticket: set[str], work: dict[int, str], row: Row, cells: int) -> Line:
    """Draws a beat's prompt, with its cache rewrites on the right where there is room."""
    ticket = row["ticket"] if row["key"] in on_new_ticket else None
    prompt = plain(f"{ticket_name(ticket, timeline.view)} ", "muted") if ticket else []
    words = row["summary"] or "" if row["beat"] else "warm-up, before its first task"
    prompt += plain(words, "bold" if row["open"] else "")
    if work.get(row["beat"]):
        prompt += plain(f" · {work[row['beat']]}", "muted")
    if not row["rewrites"]:
        return prompt
    cost = amount(row["rewrite_spend"], timeline.view.query.measure)
    idle = f", {duration(row['idle'])} idle" if row["rewrite_cause"] == "idle" and row["idle"] else ""
    note = plain(f"  {counted(row['rewrites'], 'cache rewrite')}{idle}, {cost}", "rewrite")
    return spread(prompt, note, cells) if cells - width_of(note) >= _SHORTEST_PROMPT else prompt


def _rewrite(timeline: Timeline, row: Row) -> Line:
    cost = amount_in_words(row["rewrite_spend"], timeline.view.query.measure)
    reason = rewrite_reason(row["rewrite_cause"], row["idle"]) or "for no known reason"
    extra = f", {cost} extra" if row["rewrite_spend"] else ""
    return [("    cache rewrite", "rewrite"), (f": {short(row['rewritten'])} tokens cached again {reason}{extra}", "")]
