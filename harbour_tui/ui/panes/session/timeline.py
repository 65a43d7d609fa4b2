"""One whole session, ready to draw: its headline above its chart."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

import polars as pl

from harbour_tui.analysis.core.subjects import Subject, selection_of
from harbour_tui.analysis.live.states import ENDED_AFTER
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.analysis.session.beats import FirstProductive, first_productive, with_beat_figures
from harbour_tui.analysis.session.causes import Cause, Why, why_expensive
from harbour_tui.analysis.session.story import Ending, Story, ending_of, story_of
from harbour_tui.analysis.session.stretches import with_stretch_rows
from harbour_tui.analysis.session.timeline import SessionRows, chart_turns, steps, with_subagent_spend
from harbour_tui.analysis.spend.failures import RecurringFailure, recurring_in
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.full_text.last_words import closing_line
from harbour_tui.text.display import model_name
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, clip, flow, joined, plain, width_of
from harbour_tui.ui.drawing.names import WHOLE_SESSION, Row, session_name
from harbour_tui.ui.panes.session.chart import Chart, chart_of
from harbour_tui.ui.panes.session.headline import blame, cause_bars, first_call, totals
from harbour_tui.ui.panes.session.outcome import CameOf, came_of
from harbour_tui.ui.panes.session.recurring import recurring_line
from harbour_tui.ui.panes.session.story import (
    BAD_ENDINGS,
    costliest_line,
    ending_line,
    struggle_line,
    with_last_shipped,
    work_left,
)
from harbour_tui.ui.view import View

_CAUSES_FROM, _CAUSES_WIDTH = 130, 52
_ROOMY_FROM, _SHORTEST_CHART = 16, 5  # rows
_SHORTEST_NAME = 28
_COSTLY_SHARE = 0.1  # of its spend, from which a failure that recurs ranks with the causes


@dataclass(frozen=True, eq=False)
class Timeline:
    """One whole session's turns and steps, and their chart."""

    view: View
    session: Row
    why: Why
    first: FirstProductive | None
    steps: pl.DataFrame  # with its beats' figures, and its stretches
    turns: pl.DataFrame
    story: Story
    ending: Ending
    closing: str  # the line on which its last reply ends, if it ended with one that can still be read
    recurring: list[RecurringFailure]
    came_of: CameOf | None
    is_wider: bool  # than what the range and filters select
    finding: Line = field(default_factory=list)  # it comes later than the rest
    _drawn: dict[tuple[int, int], tuple[list[Line], Chart]] = field(default_factory=dict)

    @property
    def is_plain(self) -> bool:
        return bool(self.session["fleet"] == PLAIN)

    @property
    def _is_committed(self) -> bool:
        """Whether git shows that a commit took its edits after the last of them."""
        if not self.came_of:
            return False
        edited = self.steps.filter(call_class="edit", status="ok")["at"].max()
        return edited is not None and bool((self.came_of.commits["at"] >= edited).any())

    def title(self, width: int) -> Line:
        session = self.session
        person = [plain(session["person"], "accent bold")] if session["person"] else []
        has_ticket = self.is_plain and session["ticket"] not in self.view.ticket_names
        facts = (session["ticket"] if has_ticket else None, model_name(self.why.model), session["repo"])
        gone = plain("from another machine", "muted") if session["source"] else plain("† transcript gone", "alert")
        rest = [
            *filter(None, [gone * session["gone"], WHOLE_SESSION * self.is_wider]),
            *(plain(fact) for fact in facts if fact),
            plain(session["session"][:8], "muted"),
        ]
        name = [(text, ink or "bold") for text, ink in session_name(session)]
        room = max(_SHORTEST_NAME, width - width_of(joined([*person, *rest])) - 3)
        return as_many_as_fit([*person, clip(name, room), *rest], width)

    def draw(self, width: int, height: int, cursor: int | None = None, cause: Cause | None = None) -> list[Line]:
        """`cursor` is a turn of the chart, from 1, and `cause` the one that the operator has gone to."""
        head, chart = self.parts(width, height)
        lines = chart.lines(cursor)
        if width >= _CAUSES_FROM:
            bars = cause_bars(self.why, self.view.query.measure, _CAUSES_WIDTH, len(lines), cause)
            lines = beside(lines, width - _CAUSES_WIDTH, bars)
        return head + lines

    def parts(self, width: int, height: int) -> tuple[list[Line], Chart]:
        if (width, height) not in self._drawn:
            head = self._head(width, height)
            room = width - (_CAUSES_WIDTH + 3) * (width >= _CAUSES_FROM)
            line_at = min(max(1, self.first.turn), self.turns.height) if self.first else None
            chart = chart_of(self.turns, line_at, self.view.query.measure, room, height - len(head))
            self._drawn[width, height] = head, chart
        return self._drawn[width, height]

    def _head(self, width: int, height: int) -> list[Line]:
        """What happened comes before what kind of token it was. The least needed lines give way to the chart."""
        query, why, story, ending = self.view.query, self.why, self.story, self.ending
        causes = [blame(cause, why, query.measure) for cause in why.causes]
        causes = causes or [plain("No one thing took over 10%.", "muted")] * bool(why.ranked)
        figures, first = totals(why, self.session, query), first_call(self.first, self.session, query.measure, width)
        end = ending_line(story, ending, self.closing, query.measure, width)
        struggle, left = (
            struggle_line(story, ending, query.measure, width),
            work_left(story, ending, self._is_committed),
        )
        costliest, beat = (
            costliest_line(each, story, why, query.measure, width) for each in (story.costliest, story.costliest_beat)
        )
        if ending.left_failing:  # it produced nothing that works, and its struggle is told already
            first = []
            if story.costliest and story.costliest.words == ending.left_failing.subject:
                costliest = []
        if beat and story.costliest and story.costliest.kind == "beat":  # a cheaper one, which is not cut
            costliest, beat = beat, []
        recurring_spend = (self.recurring[0].spend or 0) if self.recurring else 0
        is_costly = recurring_spend > _COSTLY_SHARE * (why.spend or 0)
        recurs = recurring_line(self.recurring, query.measure, is_costly, width)
        costly, cheap = (recurs, []) if is_costly else ([], recurs)
        is_bad, finding = ending.how in BAD_ENDINGS, clip(self.finding, width)
        if width_of(joined([end, *left])) <= width:
            end, left = with_last_shipped([end, *left], story, width), []
        if height >= _ROOMY_FROM:
            ends = [end, with_last_shipped(left, story, width) if left else []]
            told = [*ends, beat, costliest, struggle] if is_bad else [beat, costliest, struggle, *ends]
            above, below = (list(filter(None, lines)) for lines in ([*told, costly, first], [cheap]))
            return [*flow(figures, width), *above, *flow(causes, width), *below, finding]
        if width_of(joined(causes)) > width:
            causes[1:] = [blame(cause, why, query.measure, brief=True) for cause in why.causes[1:]]
        blamed, room = as_many_as_fit(causes, width), max(3, height - _SHORTEST_CHART)
        is_crowded = 1 + sum(map(bool, (end, costliest, struggle, recurs, blamed, first, finding))) >= room
        if is_crowded and not is_bad and not left and width_of(joined([figures[0], end])) <= width:
            left, end = [end], []
        total = as_many_as_fit([figures[0], *left, *figures[1:]], width)
        ranked = (total, end, costliest, blamed, costly, first, struggle, finding, cheap)
        kept = [line for line in ranked if line][:room]
        told = [end, costliest, struggle] if is_bad else [costliest, struggle, end]
        return [line for line in (total, *told, costly, first, blamed, cheap, finding) if line in kept]


def timeline_of(view: View, session_id: str) -> Timeline | None:
    dataset, query = view.dataset, view.query
    session = selection_of(dataset, query, Subject("session", session_id)).candidates
    if session.is_empty():
        return None
    # A session is the same in any range and scope, so the dataset keeps the last one's figures.
    work = partial(_figures, SessionRows(dataset, session, query))
    figures = dataset.once(("timeline", query.measure, query.zone), work, session_id)
    row = session.row(0, named=True)
    summarise = partial(summaries, dataset, [row["sid"]], max(query.now, row["last_at"]), timedelta())
    summary = dataset.once("timeline's summary", summarise, session_id)[row["sid"]]
    # An export cannot tell what its session has done since.
    now = max(query.now, row["last_at"] + ENDED_AFTER) if row["source"] else query.now
    ending = ending_of(summary, now, view.snapshot.processes.get(session_id))
    closing = ""
    if ending.how == "replied" and not row["source"]:
        read = partial(closing_line, row["agent_name"], row["path"], view.snapshot.inputs.now)
        closing = dataset.once("closing line", read, session_id)
    find = partial(recurring_in, dataset, row["sid"], query.now, query.measure)
    recurring = dataset.once(("recurring failures", query.measure), find, session_id)
    is_wider = view.once_in_any_measure(("wider", session_id), lambda: view.selection.leaves_out_part_of(session))
    came = dataset.once("what came of it", partial(came_of, dataset, session, query), session_id)
    return Timeline(view, row, *figures, ending, closing, recurring, came, is_wider)


def _figures(rows: SessionRows) -> tuple[Why, FirstProductive | None, pl.DataFrame, pl.DataFrame, Story]:
    listed = steps(rows)
    story = story_of(listed)
    struggling = [listed["column"][row] for each in story.stretches if each.struggle for row in each.rows]
    turns = chart_turns(rows.turns, listed).with_columns(struggling=pl.col("column").is_in(struggling))
    outlined = with_stretch_rows(with_beat_figures(with_subagent_spend(listed)), story.stretches)
    return why_expensive(rows), first_productive(listed), outlined, turns, story
