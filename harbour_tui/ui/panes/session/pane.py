"""The Session pane: one session, turn by turn, with a cursor shared by its chart, its list and its conversation."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar

import polars as pl
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, sessions_by_spend
from harbour_tui.analysis.session.beats import IS_BEAT, IS_PRODUCTIVE, IS_STEP
from harbour_tui.analysis.session.causes import Cause
from harbour_tui.analysis.session.timeline import WHOLE_SPEND
from harbour_tui.reports.bought import why_no_outcomes
from harbour_tui.text.numbers import amount_in_words, counted, short
from harbour_tui.ui.dialogs.call import CallDialog
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, joined, plain, width_of, wrap
from harbour_tui.ui.drawing.names import phase_legend
from harbour_tui.ui.panes.pane import AFTERTHOUGHTS, Pane
from harbour_tui.ui.panes.session.chart import GUTTER, Chart, chart_of
from harbour_tui.ui.panes.session.conversation.reader import Reader
from harbour_tui.ui.panes.session.conversation.search_field import SearchField
from harbour_tui.ui.panes.session.folds import Folds
from harbour_tui.ui.panes.session.headline import blame
from harbour_tui.ui.panes.session.outcome import CameOf, commit_lines, outcome_lines
from harbour_tui.ui.panes.session.steps import mark_legend, step_rows
from harbour_tui.ui.panes.session.timeline import Timeline, timeline_of
from harbour_tui.ui.panes.session.why import finding_line
from harbour_tui.ui.places import Place
from harbour_tui.ui.session_actions import GO_TO_TERMINAL, go_to_terminal
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Mark, Rows, Table

_COMMITS_IN_SIGHT = 3  # on a tall screen
_FRAME, _COUNTER = 6, 15  # the cells of an edge that its corners take, and that "9 of 12" may


class SessionPane(Pane[Subject, Timeline | None]):
    TAB = "Session"
    FIRST_FOCUS = "steps"
    TERMS = (
        "why",
        "outcomes",
        "window",
        "beat",
        "stretch",
        "productive call",
        "phases",
        "events",
        "carried",
        "cache rewrite",
        "measures",
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Back to the row that w, p or $ left, or to the list of calls"),
        Binding("v", "read(True)", "conversation", tooltip="Read the conversation, from this row"),
        Binding("v", "read(False)", "calls", tooltip="Back to the list of calls, at the same place"),
        Binding("w", "why", "why", tooltip="Go to its largest cost; again for the next largest"),
        Binding("p", "productive", "productive", tooltip="Go to this beat's productive call; again for the next"),
        Binding("C", "commits", "commits", show=False, tooltip="List the commits that its edits went into"),
        Binding("z", "fold", "fold", tooltip="Fold all calls away, or show them all. enter folds or opens one"),
        Binding(
            "dollar_sign",
            "top_turn",
            "top turn",
            key_display="$",
            tooltip="Go to the most expensive turn, with its subagents",
        ),
        Binding("n", "beat(1)", "beat", key_display="n/N", tooltip="The next beat, or the one before"),
        Binding("N", "beat(-1)", show=False),
        Binding("F", "follow", "follow", tooltip="Keep to the latest call, or stop"),
        GO_TO_TERMINAL,
        Binding("[", "app.period(-1)", show=False),  # a session is whole in any period, so the hint is left out
        Binding("right,l", "turn(1)", show=False, tooltip="On a turn in the chart"),
        Binding("left,h", "turn(-1)", show=False, tooltip="Back a turn in the chart"),
    ]

    _following = False
    _folds, _folds_of = Folds(), EVERYTHING
    _cause: int | None = None  # the rank of the one that `w` last went to
    _jumped_from: tuple[Mark, Folds] | None = None
    _listed_as = (False, False)  # filtered, and sorted
    _finding: tuple[Hashable, Line] = (None, [])  # what it is of, and the line
    _small_chart: Callable[[int, int], Chart]  # which stands above the conversation

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._seeking = asyncio.Lock()
        self._reader, self._no_words = Reader("conversation"), Canvas("no-words", classes="summary -absent")

    def compose(self) -> ComposeResult:
        yield Canvas("timeline")
        yield Canvas("came-of-it", classes="summary -absent")
        yield self._no_words
        yield Table("steps")
        yield self._reader
        yield SearchField(self._reader)

    @property
    def _is_reading(self) -> bool:
        return self.has_class("-reading")

    def first_focus(self) -> str:
        return "conversation" if self._is_reading else self.FIRST_FOCUS

    async def until_ready_for_keys(self) -> None:
        await super().until_ready_for_keys()
        await self._reader.arrived.wait()

    def enter(self, place: Place) -> None:
        if place.subject != self.subject:
            self._jumped_from = None
        if place.subject != self.subject or place.focus or not place.marks:
            self._stop_reading()
        super().enter(place)

    def question(self) -> Subject:
        return self.subject

    @staticmethod
    def answer(view: View, question: Subject) -> Timeline | None:
        """Of any other subject than a session, its most expensive."""
        if question.by == "session":
            return timeline_of(view, question.key)
        session = view.once(("most expensive", question), partial(_most_expensive, view, question))
        return timeline_of(view, session) if session else None

    def show(self, view: View, answer: Timeline | None) -> None:
        table = self.table("steps")
        self._show_outcome(view, answer.came_of if answer else None)
        self.refresh_bindings()
        if answer is None:
            self.action_read(False)
            table.fill(Rows.none("No session matches."), "Calls")
            self.get_widget_by_id("timeline", Canvas).show(lambda width, height: [], "Session")
            return
        self.subject = Subject("session", answer.session["session"])
        self._add_finding(view, answer)
        if self._folds_of != self.subject:
            self._folds, self._folds_of, self._cause = Folds.to_open_on(answer.steps), self.subject, None
        if table.mark.key is None and not self._folds.folded:
            table.restore(Mark(next(iter(answer.steps.filter(IS_STEP)["key"]), None)))
        line_at = min(max(1, answer.first.turn), answer.turns.height) if answer.first else None
        self._small_chart = cache(partial(chart_of, answer.turns, line_at, view.query.measure))
        self._list(self._folds.revealing(answer.steps, table.mark.key))
        if self._is_reading:
            self._offer_to_reader(answer)
        elif self._following:
            self._go_to(pl.lit(True), last=True)

    def to_copy(self) -> str | None:
        row = self.table("steps").selected
        return row["summary"] if row and row["kind"] == "call" else super().to_copy()

    def in_hand(self) -> Subject:
        return self.subject if self.latest else EVERYTHING

    def on_table_moved(self) -> None:
        if not self.latest:
            return
        mark = self.table("steps").mark
        self._following = self._following and (self._is_reading or mark.key == self.latest.steps["key"].last())
        if self._listed_as != (bool(mark.filter), bool(mark.sort)):
            self._list(self._folds.revealing(self.latest.steps, None if mark.filter else mark.key))
        self._show_cursor()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if self.latest and event.row["kind"] == "call":
            self.app.push_screen(CallDialog(self.latest, event.row))
        elif event.row["kind"] in ("beat", "stretch"):
            event.table.set_filter("")
            self._list(self._folds.toggle(event.row["stretch"] or event.row["beat"]))
        else:
            self.notify("Only a call has an input and a result to open.")

    def on_reader_moved(self, event: Reader.Moved) -> None:
        self._following = self._following and self._reader.is_at_end
        if event.key:
            self._select(event.key)
        self._show_cursor()

    def on_reader_chosen(self, event: Reader.Chosen) -> None:
        if self.latest and (calls := self.latest.steps.filter(key=event.call, kind="call")).height:
            self.app.push_screen(CallDialog(self.latest, calls.row(0, named=True), event.sought, event.line))

    def on_reader_search_wanted(self, event: Reader.SearchWanted) -> None:
        self.query_one(SearchField).open_with(event.text)

    def on_reader_has_no_words(self, event: Reader.HasNoWords) -> None:
        self.action_read(False)
        self._no_words.remove_class("-absent")
        self._no_words.show(lambda width, height: wrap(plain(event.reason, "warning"), width))

    def on_click(self, event: events.Click) -> None:
        box = self.get_widget_by_id("timeline", Canvas)
        cell = event.screen_x - box.content_region.x - GUTTER
        if self.latest and event.widget is box and (turn := self._chart(self.latest).turn_at.get(cell)):
            self._go_to(IS_STEP & (pl.col("column") >= turn))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "read":
            return parameters != (self._is_reading,)
        if action == "go_to_terminal":
            return self.latest is not None and not self.latest.ending.is_over
        if action in ("back", "fold") and self._is_reading:
            return action == "back"
        return action != "back" or (self._jumped_from is not None and not self.table("steps").mark.filter)

    def action_read(self, reading: bool) -> None:
        if reading and self.latest:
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
        if self._jumped_from:
            (mark, folds), self._jumped_from, self._cause = self._jumped_from, None, None
            self.table("steps").restore(mark)
            self._list(folds)
            self._reader.go_to_row(self.table("steps").selected)
            self.refresh_bindings()
        else:
            self.action_read(False)

    def action_turn(self, direction: int) -> None:
        if self.latest and (row := self.table("steps").selected):
            turns = self._chart(self.latest).turn_at.values()
            if onwards := [turn for turn in turns if (turn - row["column"]) * direction > 0]:
                self._go_to(IS_STEP & (pl.col("column") >= onwards[0 if direction > 0 else -1]))

    def action_beat(self, direction: int) -> None:
        if self.latest:
            here = self.latest.steps["key"].index_of(self.table("steps").mark.key) or 0
            onwards = pl.int_range(pl.len()) * direction > here * direction
            self._go_to(IS_BEAT & onwards, last=direction < 0, missing="No more beats that way.")

    def action_fold(self) -> None:
        if self.latest and (row := self.table("steps").selected):
            shows_calls = self.table("steps").rows.frame.select((IS_STEP & pl.col("under").is_not_null()).any()).item()
            if shows_calls:
                its_beat = IS_BEAT & pl.col("beat").eq_missing(row["under"])
                self._go_to(pl.col("key") == row["stretch"] if row["stretch"] else its_beat)
            self._list(Folds.outline(self.latest.steps) if shows_calls else Folds())

    def action_productive(self) -> None:
        if row := self.table("steps").selected:
            on_one = row["kind"] == "call" and row["productive"]
            if not self._jump_to(IS_PRODUCTIVE & (pl.col("beat") >= (row["under"] or 0) + on_one)):
                self._jump_to(IS_PRODUCTIVE, missing="It has made no productive call.")

    def action_top_turn(self) -> None:
        """It is the chart's highest, and the row is the one in it that cost most."""
        if self.latest and self.latest.why.spend is not None and self.latest.turns.height:
            turn = self.latest.turns.select(pl.col("column").get(WHOLE_SPEND.arg_max())).item()
            spend = pl.when(IS_STEP, column=turn).then(pl.sum_horizontal("spend", "subagent_spend"))
            self._jump_to(spend == spend.max())
        else:
            self.notify("None of its turns has a price.")

    def action_why(self) -> None:
        if self.latest and (ranked := self.latest.why.ranked):
            self._cause = 0 if self._cause is None else (self._cause + 1) % len(ranked)
            cause = ranked[self._cause]
            self._jump_to(pl.col("key").eq_missing(cause.step), missing="No one call is behind this cost.")
        else:
            self.notify("None of its turns has a price.")

    def action_commits(self) -> None:
        if not self.latest:
            return
        came, view = self.latest.came_of, self.latest.view
        if came and came.commits.height:
            title = plain(f"{counted(came.commits.height, 'commit')} that its edits went into", "bold")
            drawing = partial(commit_lines, came.commits, view.query)
            self.app.push_screen(TextDialog(title, drawing, "\n".join(came.commits["commit"])))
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
            self._go_to(pl.lit(True), last=True)
        self._show_cursor()

    def _show_outcome(self, view: View, came: CameOf | None) -> None:
        box = self.get_widget_by_id("came-of-it", Canvas)
        box.set_class(came is None, "-absent")
        if came:
            box.show(
                partial(outcome_lines, came, view.query, _COMMITS_IN_SIGHT if self.screen.has_class("-tall") else 0)
            )

    def _offer_to_reader(self, timeline: Timeline) -> None:
        self._reader.offer(timeline)
        if self._reader.entry is None and self._reader.arrived.is_set():
            if self._following:
                self._reader.go_to_end()
            else:
                self._reader.go_to_row(self.table("steps").selected)

    def _stop_reading(self) -> None:
        self.remove_class("-reading")
        self._no_words.add_class("-absent")
        self._reader.clear()

    def _add_finding(self, view: View, timeline: Timeline) -> None:
        """It is slow, so it is sought once the rest is shown, and not again for each new call or range."""
        known, line = self._finding
        if known != (wanted := (self.subject, view.scope, view.snapshot.progress is None)):
            self._finding = wanted, []
            if view.snapshot.progress is None:
                seek = self._seek_finding(view, timeline.session["sid"], wanted)
                self.run_worker(seek, group=AFTERTHOUGHTS, exit_on_error=False)
        elif line:
            self.latest = replace(timeline, finding=line, _drawn={})

    async def _seek_finding(self, view: View, sid: int, wanted: Hashable) -> None:
        async with self._seeking:  # or keys pressed in a row would each set off a plan of their own
            line = await asyncio.to_thread(finding_line, view, sid) if self._finding[0] == wanted else []
        if line and self.latest and self._finding[0] == wanted:
            self._finding = wanted, line
            self._add_finding(view, self.latest)
            self._show_cursor()

    def _jump_to(self, wanted: pl.Expr, missing: str = "") -> bool:
        """`esc` comes back to where the first jump left from."""
        left = self._jumped_from or (self.table("steps").mark, self._folds)
        if found := self._go_to(wanted, missing=missing):
            self._jumped_from = left
            self.refresh_bindings()
        return found

    def _go_to(self, wanted: pl.Expr, last: bool = False, missing: str = "") -> bool:
        if not self.latest or (keys := self.latest.steps.filter(wanted)["key"]).is_empty():
            if missing:
                self.notify(missing)
            return False
        self._select(keys[-1 if last else 0])
        self._reader.go_to_row(self.table("steps").selected)
        return True

    def _select(self, key: str) -> None:
        table = self.table("steps")
        if self.latest and key not in table.shown["key"]:
            table.restore(Mark(key, moved=True))
            self._list(self._folds.revealing(self.latest.steps, key))
        table.select(key)

    def _list(self, folds: Folds) -> None:
        """A filter looks inside folded beats too."""
        table, self._folds = self.table("steps"), folds
        if self.latest:
            is_filtered, is_sorted = self._listed_as = bool(table.mark.filter), bool(table.mark.sort)
            listed = (Folds() if is_filtered else folds).listed(self.latest.steps, is_sorted)
            table.take(step_rows(self.latest, listed, is_nested=not (is_filtered or is_sorted)))
            self._show_cursor()

    def _chart(self, timeline: Timeline) -> Chart:
        size = self.get_widget_by_id("timeline", Canvas).inner_size
        return self._small_chart(*size) if self._is_reading else timeline.parts(*size)[1]

    def _draw_top(
        self, timeline: Timeline, turn: int | None, cause: Cause | None, width: int, height: int
    ) -> list[Line]:
        if self._is_reading:
            return self._small_chart(width, height).lines(turn)
        return timeline.draw(width, height, cursor=turn, cause=cause)

    def _show_cursor(self) -> None:
        timeline, table, width = self.latest, self.table("steps"), self.app.size.width - _FRAME
        if timeline is None:
            return
        row, ranked = table.selected, timeline.why.ranked
        turn = min(row["column"], timeline.turns.height) if row and timeline.turns.height else None
        gone_to = () if self._cause is None else ranked[self._cause : self._cause + 1]
        cause = next((cause for cause in gone_to if cause.step == table.mark.key), None)
        self.get_widget_by_id("timeline", Canvas).show(
            partial(self._draw_top, timeline, turn, cause),
            timeline.title(width),
            phase_legend(timeline.steps["phase"].drop_nulls().unique(), timeline.is_plain),
        )
        if self._is_reading:
            self._reader.title_line = self._list_title(timeline, turn, cause)
            self._reader.redraw()
            return
        table.title_line = self._list_title(timeline, turn, cause)
        table.footer_line = mark_legend(timeline, width - _COUNTER)
        table.redraw()

    def _list_title(self, timeline: Timeline, turn: int | None, cause: Cause | None) -> Line:
        measure, row = timeline.view.query.measure, self.table("steps").selected
        if cause:
            why, place = timeline.why, timeline.why.ranked.index(cause)
            rank = plain(f"Cost {place + 1} of {len(why.ranked)}" if place else "Largest cost", "accent bold")
            whole, brief = (joined([rank, blame(cause, why, measure, brief)]) for brief in (False, True))
            if self._is_reading and self._reader.is_searching:
                return joined([self._reader.heading(), brief])
            return whole if width_of(whole) <= self.app.size.width - _FRAME else brief
        title = plain(counted(timeline.session["beats"], "beat"), "bold")
        title = self._reader.heading() if self._is_reading else title
        if self._is_reading and self._reader.thread:  # the chart's turn is its parent's
            return joined([title, plain("following", "accent") if self._following else None])
        if turn and row and (self._is_reading or row["kind"] not in ("beat", "stretch")):
            at = timeline.turns.row(turn - 1, named=True)
            spend = amount_in_words((at["spend"] or 0) + at["delegated"] if at["delegated"] else at["spend"], measure)
            readout = plain(
                f"turn {turn:,}: {short(at['window'])} window, {spend}{' with subagents' * bool(at['delegated'])}"
            )
        elif row and row["kind"] == "stretch":
            readout = plain("a stretch is part of a beat; enter shows its calls", "muted")
        else:
            readout = plain("a beat is one prompt or task, and the work on it", "muted")
        return joined([title, plain("following", "accent") * self._following, readout])


def _most_expensive(view: View, subject: Subject) -> str | None:
    picked = view.selection.within(*subject)
    ranked = sessions_by_spend(picked if picked.sessions.height else replace(view.selection, wanted=()))
    return next(iter(ranked["session"]), None)
