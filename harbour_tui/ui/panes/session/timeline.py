"""One whole session, ready to draw: its headline above its chart."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

import polars as pl

from harbour_tui.analysis.core.subjects import Subject, selection_of
from harbour_tui.analysis.live.states import ENDED_AFTER
from harbour_tui.analysis.live.tails import summaries
from harbour_tui.analysis.session.beats import FirstProductive, first_productive, with_beat_figures
from harbour_tui.analysis.session.causes import Cause, SpendExplanation, explain_spend
from harbour_tui.analysis.session.story import Ending, Story, ending_of, story_of
from harbour_tui.analysis.session.stretches import with_stretch_rows
from harbour_tui.analysis.session.timeline import SessionRows, chart_turns, steps, with_subagent_spend
from harbour_tui.analysis.spend.failures import RecurringFailure, recurring_in
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.text.display import model_name
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, beside, clip, joined, plain, width_of
from harbour_tui.ui.drawing.names import WHOLE_SESSION, Row, session_name
from harbour_tui.ui.panes.session.chart import GUTTER, PHASE_GROUP, Chart, chart_of, legend_of, paint_name
from harbour_tui.ui.panes.session.headline import answer_line, cause_bars, facts_line, is_understated
from harbour_tui.ui.panes.session.outcome import SessionOutcome, outcome_line, outcome_of
from harbour_tui.ui.panes.session.story import (
    BAD_ENDINGS,
    ending_line,
    most_expensive_line,
    recurring_line,
    struggle_line,
)
from harbour_tui.ui.view import View

_CAUSES_FROM, _CAUSES_WIDTH = 130, 48
_ROOMY_FROM, _SHORTEST_CHART = 16, 6  # rows
_SHORTEST_NAME = 44
_EXPENSIVE_SHARE = 0.1  # of its spend, from which a failure that recurs comes before the ending


@dataclass(frozen=True, eq=False)
class Timeline:
    """Holds one whole session's figures, and draws its headline and its chart."""

    view: View
    session: Row
    why: SpendExplanation
    first: FirstProductive | None
    steps: pl.DataFrame  # with its beats' figures, and its stretches
    turns: pl.DataFrame
    colours: Legend
    story: Story
    ending: Ending
    closing: str  # the line on which its last reply ends, if it ended with one that can still be read
    recurring: list[RecurringFailure]
    outcome: SessionOutcome | None
    is_wider: bool  # than what the range and filters select
    saving: Line = field(default_factory=list)  # it comes later than the rest
    _drawn: dict[tuple[int, int, bool], tuple[list[Line], Chart]] = field(default_factory=dict)

    @property
    def is_plain(self) -> bool:
        return bool(self.session["fleet"] == PLAIN)

    def title(self, width: int) -> Line:
        """Returns whose session it is and its name, with as many of its other labels as fit."""
        session = self.session
        person = [plain(session["person"], "accent bold")] if session["person"] else []
        ticket = session["ticket"] if self.is_plain and session["ticket"] not in self.view.ticket_names else None
        repo = None if "@" in (ticket or "") else session["repo"]  # a branch's name has its repo
        notes = [WHOLE_SESSION] if self.is_wider else []
        if session["gone"]:
            notes.insert(0, plain("from another machine" if session["source"] else "† transcript gone", "muted"))
        labels = [
            plain(each, "muted") for each in (ticket, model_name(self.why.model), repo, session["session"][:8]) if each
        ]
        name = [(text, ink or "bold") for text, ink in session_name(session)]
        beside_notes, beside_all = (width - width_of(joined(person + rest)) - 3 for rest in (notes, notes + labels))
        name = clip(name, max(min(_SHORTEST_NAME, beside_notes), beside_all, _SHORTEST_NAME // 2))
        return as_many_as_fit([*person, name, *notes, *labels], width)

    def legend(self, width: int) -> Line:
        return self.colours.line(width, paint_name, for_areas=True)

    def draw(
        self, width: int, height: int, cursor: int | None = None, cause: Cause | None = None, only_chart: bool = False
    ) -> list[Line]:
        """Draws the headline and the chart. `cursor` is a turn, from 1, and `cause` the one that was gone to."""
        head, chart = self.parts(width, height, only_chart)
        lines = chart.lines(cursor)
        if width >= _CAUSES_FROM and not only_chart:
            bars = cause_bars(self.why, self.view.query.measure, _CAUSES_WIDTH, len(lines), cause)
            lines = beside(lines, width - _CAUSES_WIDTH, bars)
        return head + lines

    def parts(self, width: int, height: int, only_chart: bool) -> tuple[list[Line], Chart]:
        """Returns the headline and the chart for a size."""
        if (size := (width, height, only_chart)) not in self._drawn:
            head = [] if only_chart else self._head(width, height)
            room = width - _CAUSES_WIDTH - 3 if width >= _CAUSES_FROM and not only_chart else width
            first = None if self.ending.left_failing else self.first  # it produced nothing that works
            chart = chart_of(self.turns, self.colours, first, self.view.query.measure, room, height - len(head))
            self._drawn[size] = head, chart
        return self._drawn[size]

    def _head(self, width: int, height: int) -> list[Line]:
        """Returns the answer, and then a labelled line for each other thing. The last ones give way to the chart."""
        query, story, ending, room = self.view.query, self.story, self.ending, width - GUTTER
        end = "Gave up" if ending.left_failing else "Ended" if ending.is_over else "Now"
        rows = {
            "Top spend": most_expensive_line(story, ending, query.measure, room),
            end: ending_line(story, ending, self.closing, query.measure, room),
            "Outcome": outcome_line(self.outcome, story, ending, query, room),
            "Struggle": struggle_line(story, ending, query.measure, room),
            "To save": self.saving,
            "Recurs": recurring_line(self.recurring, query.measure, room),
        }
        urgent = [end] if ending.how in BAD_ENDINGS else []
        if self.recurring and (self.recurring[0].spend or 0) > _EXPENSIVE_SHARE * (self.why.spend or 0):
            urgent.append("Recurs")
        labels = [label for label in dict.fromkeys([*urgent, *rows]) if rows[label]]
        lines = [clip(plain(label.ljust(GUTTER), "muted") + rows[label], width) for label in labels]
        if height >= _ROOMY_FROM and not self.saving:
            lines.append([])  # its place is kept, so that the chart stands still when it comes
        most = max(0, height - _SHORTEST_CHART - 1)
        if len(lines) < most or is_understated(self.why, query.measure):
            lines.insert(0, facts_line(self.why, self.session, query, width))
        return [answer_line(self.why, query.measure, width), *lines[:most]]


def timeline_of(view: View, session_id: str) -> Timeline | None:
    """Returns the session's figures, or None if there is no such session."""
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
        read = partial(view.loader.closing_line, row["agent_name"], row["path"])
        closing = dataset.once("closing line", read, session_id)
    find = partial(recurring_in, dataset, row["sid"], query.now, query.measure)
    recurring = dataset.once(("recurring failures", query.measure), find, session_id)
    is_wider = view.once_in_any_measure(("wider", session_id), lambda: view.selection.leaves_out_part_of(session))
    outcome = dataset.once("session's outcome", partial(outcome_of, dataset, session, query), session_id)
    return Timeline(view, row, *figures, ending, closing, recurring, outcome, is_wider)


def _figures(
    rows: SessionRows,
) -> tuple[SpendExplanation, FirstProductive | None, pl.DataFrame, pl.DataFrame, Legend, Story]:
    listed = steps(rows)
    story = story_of(listed)
    struggling = [listed["column"][row] for each in story.stretches if each.struggle for row in each.rows]
    turns = chart_turns(rows.turns, listed).with_columns(
        phase=PHASE_GROUP, struggling=pl.col("column").is_in(struggling)
    )
    outlined = with_stretch_rows(with_beat_figures(with_subagent_spend(listed)), story.stretches)
    return explain_spend(rows), first_productive(listed), outlined, turns, legend_of(turns), story
