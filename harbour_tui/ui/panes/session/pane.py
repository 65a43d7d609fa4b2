"""The Session pane: one session, turn by turn, with a cursor shared by its chart, its list and its conversation."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import polars as pl
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, sessions_by_spend
from harbour_tui.analysis.session.beats import IS_STEP
from harbour_tui.analysis.session.causes import Cause
from harbour_tui.reports.outcomes import why_no_outcomes
from harbour_tui.text.numbers import amount_in_words, counted, short
from harbour_tui.ui.dialogs.call import CallDialog
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, joined, plain, width_of, wrap
from harbour_tui.ui.panes.pane import BACKGROUND_WORKERS, Pane
from harbour_tui.ui.panes.session.chart import GUTTER, Chart
from harbour_tui.ui.panes.session.conversation.reader import ConversationReader
from harbour_tui.ui.panes.session.conversation.search_field import SearchField
from harbour_tui.ui.panes.session.headline import cause_words
from harbour_tui.ui.panes.session.outcome import commit_lines
from harbour_tui.ui.panes.session.saving import SavingSearch
from harbour_tui.ui.panes.session.step_rows import list_legend
from harbour_tui.ui.panes.session.step_table import StepTable
from harbour_tui.ui.panes.session.timeline import Timeline, timeline_of
from harbour_tui.ui.places import Place
from harbour_tui.ui.session_actions import GO_TO_TERMINAL, go_to_terminal
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Table

_FRAME, _COUNTER = 6, 15  # the cells of an edge that its corners take, and that "9 of 12" may


class SessionPane(Pane[Subject, Timeline | None]):
    TAB = "Session"
    FIRST_FOCUS = "steps"
    TERMS = ("cache rewrite", "orientation", "productive call", "beat", "window", "carried", "struggle", "outcomes")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Back to the row that w, p or $ left, or to the list of calls"),
        Binding("v", "read(True)", "conversation", tooltip="Read the conversation, from this row"),
        Binding("v", "read(False)", "calls", tooltip="Back to the list of calls, at the same place"),
        Binding("w", "why", "why", tooltip="Go to its largest cost; again for the next largest"),
        Binding("C", "commits", "commits", tooltip="List the commits that its edits went into"),
        Binding("z", "fold", "fold", tooltip="Fold all calls away, or show them all"),
        Binding("p", "productive", "productive call", tooltip="Go to this beat's productive call; again for the next"),
        Binding("dollar_sign", "top_turn", "top turn", key_display="$", tooltip="Go to the most expensive turn"),
        Binding("n", "beat(1)", "beat", key_display="n/N", tooltip="Go to the next beat, or the one before"),
        Binding("N", "beat(-1)", show=False),
        Binding("F", "follow", "follow", tooltip="Keep to the latest call, or stop"),
        GO_TO_TERMINAL,
        Binding("[", "app.period(-1)", show=False),  # a session is whole in any period, so the hint is left out
        Binding("right,l", "turn(1)", show=False, tooltip="Move along the chart"),
        Binding("left,h", "turn(-1)", show=False, tooltip="Move along the chart"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._following = False
        self._saving = SavingSearch()
        self._top, self._no_transcript = Canvas("timeline"), Canvas("no-transcript", classes="summary -absent")
        self._steps, self._reader = StepTable("steps"), ConversationReader("conversation")

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._no_transcript
        yield self._steps
        yield self._reader
        yield SearchField(self._reader)

    @property
    def _is_reading(self) -> bool:
        return self.has_class("-reading")

    def first_focus(self) -> str:
        return "conversation" if self._is_reading else self.FIRST_FOCUS

    async def until_ready_for_keys(self) -> None:
        await super().until_ready_for_keys()
        await self._reader.jump_done.wait()

    def enter(self, place: Place) -> None:
        if place.subject != self.subject:
            self._steps.forget_jump()
        if place.subject != self.subject or place.focus or not place.marks:
            self._stop_reading()
        super().enter(place)

    def question(self) -> Subject:
        return self.subject

    @staticmethod
    def answer(view: View, question: Subject) -> Timeline | None:
        """Returns the session's timeline. For any other subject, it is that of its most expensive session."""
        if question.by == "session":
            return timeline_of(view, question.key)
        session = view.once(("most expensive", question), partial(_most_expensive, view, question))
        return timeline_of(view, session) if session else None

    def show(self, view: View, answer: Timeline | None) -> None:
        self.refresh_bindings()
        if answer is None:
            self.action_read(False)
            self._steps.show_session(None)
            self._top.show(lambda width, height: [], "Session")
            return
        self.subject = Subject("session", answer.session["session"])
        if self._saving.needs_running(view, self.subject.key):
            search = self._find_saving(view, answer.session["sid"])
            self.run_worker(search, group=BACKGROUND_WORKERS, exit_on_error=False)
        self._add_saving()
        self._steps.show_session(answer)
        if self._is_reading:
            self._offer_to_reader(answer)
        elif self._following:
            self._steps.go_to_end()
        self._show_cursor()

    def to_copy(self) -> str | None:
        row = self._steps.selected
        return row["summary"] if row and row["kind"] == "call" else super().to_copy()

    def selected_subject(self) -> Subject:
        return self.subject if self.latest else EVERYTHING

    def on_table_moved(self) -> None:
        if self.latest:
            self._following = self._following and (self._is_reading or self._steps.is_at_end)
            self._steps.list_again_if_rearranged()
            self._show_cursor()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if self.latest and event.row["kind"] == "call":
            self.app.push_screen(CallDialog(self.latest, event.row))
        elif event.row["kind"] in ("beat", "stretch"):
            self._steps.toggle_fold(event.row)
            self._show_cursor()
        else:
            self.notify("Only a call has an input and a result to open.")

    def on_conversation_reader_moved(self, event: ConversationReader.Moved) -> None:
        self._following = self._following and self._reader.is_at_end
        if event.key:
            self._steps.reveal(event.key)
        self._show_cursor()

    def on_conversation_reader_chosen(self, event: ConversationReader.Chosen) -> None:
        if self.latest and (calls := self.latest.steps.filter(key=event.call, kind="call")).height:
            self.app.push_screen(CallDialog(self.latest, calls.row(0, named=True), event.pattern, event.line))

    def on_conversation_reader_search_wanted(self, event: ConversationReader.SearchWanted) -> None:
        self.query_one(SearchField).open_with(event.text)

    def on_conversation_reader_no_transcript(self, event: ConversationReader.NoTranscript) -> None:
        self.action_read(False)
        self._no_transcript.remove_class("-absent")
        self._no_transcript.show(lambda width, height: wrap(plain(event.reason, "warning"), width))

    def on_click(self, event: events.Click) -> None:
        cell = event.screen_x - self._top.content_region.x - GUTTER
        if self.latest and event.widget is self._top and (turn := self._chart(self.latest).turn_at.get(cell)):
            self._after_move(self._steps.go_to(IS_STEP & (pl.col("column") >= turn)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "read":
            return parameters != (self._is_reading,)
        if action == "go_to_terminal":
            return self.latest is not None and not self.latest.ending.is_over
        if action in ("back", "fold") and self._is_reading:
            return action == "back"
        return action != "back" or (self._steps.has_jumped and not self._steps.mark.filter)

    def action_read(self, reading: bool) -> None:
        if reading and self.latest:
            self._steps.forget_jump()  # so that esc comes back to this row
            self.add_class("-reading")
            self._offer_to_reader(self.latest)
        elif self._is_reading:
            self._stop_reading()
        else:
            return
        if self.display:
            self.screen.set_focus(self.get_widget_by_id(self.first_focus()), scroll_visible=False)
        if not reading:  # the reader says when it has arrived, and by then the chart has its new size
            self._show_cursor()

    def action_back(self) -> None:
        if self._steps.has_jumped:
            self._after_move(self._steps.jump_back())
        else:
            self.action_read(False)

    def action_turn(self, direction: int) -> None:
        if self.latest and (row := self._steps.selected):
            turns = self._chart(self.latest).turn_at.values()
            if onwards := [turn for turn in turns if (turn - row["column"]) * direction > 0]:
                turn = onwards[0 if direction > 0 else -1]
                self._after_move(self._steps.go_to(IS_STEP & (pl.col("column") >= turn)))

    def action_beat(self, direction: int) -> None:
        self._after_move(self._steps.go_to_next_beat(direction), "No more beats that way.")

    def action_fold(self) -> None:
        self._steps.fold_or_open_all()
        self._show_cursor()

    def action_productive(self) -> None:
        self._after_move(self._steps.jump_to_productive_call(), "It has made no productive call.")

    def action_top_turn(self) -> None:
        self._after_move(self._steps.jump_to_most_expensive_turn(), "None of its turns has a price.")

    def action_why(self) -> None:
        is_priced = self.latest and self.latest.why.ranked
        otherwise = "No one call is behind this cost." if is_priced else "None of its turns has a price."
        self._after_move(self._steps.jump_to_next_cause(), otherwise)

    def action_commits(self) -> None:
        if not self.latest:
            return
        outcome, view = self.latest.outcome, self.latest.view
        if outcome and (commits := outcome.commits).height:
            title = plain(f"{counted(commits.height, 'commit')} that its edits went into", "bold")
            drawing = partial(commit_lines, commits, view.query)
            self.app.push_screen(TextDialog(title, drawing, "\n".join(commits["commit"])))
        else:
            self.notify(why_no_outcomes(view.dataset) or "No commit is linked to this session.", markup=False)

    async def action_go_to_terminal(self) -> None:
        if self.view:
            await go_to_terminal(self.app, self.view.snapshot.processes.get(self.subject.key))

    def action_follow(self) -> None:
        self._following = not self._following
        if self._following and self._is_reading:
            self._reader.go_to_end()
        elif self._following:
            self._steps.go_to_end()
        self._show_cursor()

    def _offer_to_reader(self, timeline: Timeline) -> None:
        self._reader.offer(timeline)
        if self._reader.entry is None and self._reader.jump_done.is_set():
            if self._following:
                self._reader.go_to_end()
            else:
                self._reader.go_to_row(self._steps.selected)

    def _stop_reading(self) -> None:
        self.remove_class("-reading")
        self._no_transcript.add_class("-absent")
        self._reader.clear()

    async def _find_saving(self, view: View, sid: int) -> None:
        await self._saving.run(view, sid)
        self._add_saving()
        self._show_cursor()

    def _add_saving(self) -> None:
        if self.latest and self._saving.line and self.latest.saving is not self._saving.line:
            self.latest = replace(self.latest, saving=self._saving.line, _drawn={})

    def _after_move(self, has_moved: bool, otherwise: str = "") -> None:
        """Brings the conversation and the chart to the list's row, or says why the list did not move."""
        if has_moved:
            self._reader.go_to_row(self._steps.selected)
            self.refresh_bindings()
            self._show_cursor()
        elif otherwise:
            self.notify(otherwise)

    def _chart(self, timeline: Timeline) -> Chart:
        return timeline.parts(*self._top.inner_size, self._is_reading)[1]

    def _show_cursor(self) -> None:
        timeline, table, width = self.latest, self._steps, self.app.size.width - _FRAME
        if timeline is None:
            return
        row, cause = table.selected, table.selected_cause
        turn = min(row["column"], timeline.turns.height) if row and timeline.turns.height else None
        drawing = partial(timeline.draw, cursor=turn, cause=cause, only_chart=self._is_reading)
        self._top.show(drawing, timeline.title(width), timeline.legend(width))
        box = self._reader if self._is_reading else table
        box.title_line = self._cause_title(timeline, cause) if cause else self._list_title(timeline, turn)
        table.footer_line = list_legend(timeline, table.rows.frame, width - _COUNTER)
        box.redraw()

    def _cause_title(self, timeline: Timeline, cause: Cause) -> Line:
        place, count = timeline.why.ranked.index(cause), len(timeline.why.ranked)
        rank = plain(f"Cost {place + 1} of {count}" if place else "Largest cost", "accent bold")
        is_spread = cause.block == "output" or cause.instances > 1
        note = plain("largest part below", "muted") if is_spread else None
        whole, brief = (joined([rank, cause_words(cause, timeline.view.query.measure, b), note]) for b in (False, True))
        if self._is_reading and self._reader.is_searching:
            return joined([self._reader.heading(), brief])
        return whole if width_of(whole) <= self.app.size.width - _FRAME else brief

    def _list_title(self, timeline: Timeline, turn: int | None) -> Line:
        row = self._steps.selected
        size = f"{counted(timeline.session['beats'], 'beat')} in {counted(self._steps.rows.frame.height, 'row')}"
        name = self._reader.heading() if self._is_reading else plain(size, "bold")
        if self._is_reading and self._reader.thread:
            note = None  # the chart's turn is its parent's
        elif turn and row and (self._is_reading or row["kind"] not in ("beat", "stretch")):
            note = _turn_words(timeline, turn)
        else:
            note = plain("a beat is one prompt or task, and the work on it", "muted")
        return joined([name, plain("following", "accent") if self._following else None, note])


def _turn_words(timeline: Timeline, turn: int) -> Line:
    row = timeline.turns.row(turn - 1, named=True)
    spend = (row["spend"] or 0) + row["delegated"] if row["delegated"] else row["spend"]
    words = amount_in_words(spend, timeline.view.query.measure) + (" with subagents" if row["delegated"] else "")
    return plain(f"turn {turn:,}: {words}, for a window of {short(row['window'])} tokens")


def _most_expensive(view: View, subject: Subject) -> str | None:
    picked = view.selection.within(*subject)
    ranked = sessions_by_spend(picked if picked.sessions.height else replace(view.selection, wanted=()))
    return next(iter(ranked["session"]), None)
