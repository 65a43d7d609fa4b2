"""The Live pane: which sessions need a person, what each is spending, and what the range has cost."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.agents.processes import Process, Processes
from harbour_tui.analysis.alerts.status import Dismissed
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.live.figures import minute_of
from harbour_tui.analysis.live.preview import SessionPreview
from harbour_tui.analysis.live.resume import resume_command
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import ENDED, WAITING, WORKING
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.frames.tables import among
from harbour_tui.full_text.entries import LastWords
from harbour_tui.reports.alerts import describe
from harbour_tui.ui.drawing.lines import Line, clip, joined, plain
from harbour_tui.ui.drawing.names import Row, phase_name
from harbour_tui.ui.drawing.session_columns import SEARCHED
from harbour_tui.ui.panes.live import rows, spend_chart, states
from harbour_tui.ui.panes.live.board import StatusBoard, board_of
from harbour_tui.ui.panes.live.details import draw_details, paragraphs, selected_session
from harbour_tui.ui.panes.live.heights import RowCounts, share_height
from harbour_tui.ui.panes.live.last_words import LastWordsCache, WordsSource
from harbour_tui.ui.panes.live.overview import RangeOverview, range_overview
from harbour_tui.ui.panes.live.quota_line import quota_line
from harbour_tui.ui.panes.live.top_line import top_line
from harbour_tui.ui.panes.pane import BACKGROUND_WORKERS, Pane
from harbour_tui.ui.places import session_place
from harbour_tui.ui.session_actions import GO_TO_TERMINAL, DismissalsChanged, ask_to_stop, go_to_terminal
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.pager import TO_AN_END
from harbour_tui.ui.widgets.table import Rows, Table

_LISTS = ("running", "alerts", "ended")
_SEARCHED = (*SEARCHED, "person", "state")
_SEARCHED_LIVE = (*_SEARCHED, "reason")
_WHOLE_ALERT = 400  # cells
_STOPS = "Stop the session's process, after asking"
_RESUMES = "Copy the command that resumes a session that has ended"


class LiveQuestion(NamedTuple):
    width: int
    selected: int | None  # its `sid`
    with_calls: bool  # there is room for them beside its words
    activity: Activity
    processes: Processes
    dismissed: Dismissed


class LiveAnswer(NamedTuple):
    overview: RangeOverview
    board: StatusBoard
    ended: pl.DataFrame  # the range's sessions that are not on the board
    selected: Row | None
    preview: SessionPreview | None


class LivePane(Pane[LiveQuestion, LiveAnswer]):
    TAB = "Live"
    FIRST_FOCUS = "running"
    FOLLOWS_CLOCK = True
    TERMS = (
        (f"{states.NEEDS} needs you", "Red is blocked until you answer, or has failed. Amber is worth a look."),
        (f"{states.AWAITS} your turn", "It has replied or was interrupted, and can wait."),
        (f"{states.RESTS} idle", "It has nothing to do, or gives no sign."),
        ("so far", "All that the session has spent, whatever the range."),
        ("window", "How full its context is. ⇣ means that it was just compacted."),
        ("cache", "Once it ends, the next turn pays to write the whole context again."),
        ("on course for", "Today's total if the last hour's pace holds until midnight."),
        *("orientation", "beat", "productive call", "phases", "measures", "gone"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        # A key that cannot act leaves the hints, and its second binding says why.
        GO_TO_TERMINAL,
        replace(GO_TO_TERMINAL, action="say_ended", show=False),
        Binding("i", "dismiss_row", "dismiss", tooltip="Hide the session until its state next changes"),
        Binding("I", "recall_rows", "bring back", tooltip="Show the dismissed sessions again"),
        Binding("z", "fold", "ended", tooltip="Unfold the sessions that have ended, or fold them away"),
        Binding("K", "stop", "stop", tooltip=_STOPS),
        Binding("K", "decline_to_stop", show=False, tooltip=_STOPS),
        Binding("r", "resume", "resume", tooltip=_RESUMES),
        Binding("r", "decline_to_resume", show=False, tooltip=_RESUMES),
        Binding("home", "top", show=False, priority=True, tooltip=TO_AN_END),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._activity: Activity = {}
        self._processes: Processes = {}
        self._dismissed: Dismissed = frozenset()
        self._words, self._is_reading = LastWordsCache(), False
        self._sources: dict[int, WordsSource] = {}  # of the words that are wanted, by `sid`
        self._is_unfolded, self._filter = False, ""
        self._hinted: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield Canvas("answer", classes="summary")
        yield Table("running")
        yield Canvas("details")
        yield from (Table(name, leads=False) for name in _LISTS[1:])
        yield Canvas("spend")

    def question(self) -> LiveQuestion:
        row, with_calls = self._focused_list().selected, self.screen.has_class("-tall", "-wide")
        news = self._activity, self._processes, self._dismissed
        return LiveQuestion(self.app.size.width - 4, row["sid"] if row else None, with_calls, *news)

    @staticmethod
    def answer(view: View, question: LiveQuestion) -> LiveAnswer:
        """Works out the figures, and keeps each part for as long as it holds, so that a new line runs no query."""
        width, sid, minute = question.width, question.selected, minute_of(view.query.now)
        overview = view.once("live", partial(range_overview, view, width), (width, minute))
        board = board_of(view, question.activity, question.processes, question.dismissed)
        listed = frozenset(s.sid for s in board.status.sessions if s.sid in board.sessions or s.state.name != ENDED)
        ended = view.once("live ended", lambda: overview.sessions.filter(~among(listed)), listed)
        selected = view.once(
            "live selected",
            partial(selected_session, view, sid, question.with_calls),
            (sid, question.with_calls, minute),
        )
        return LiveAnswer(overview, board, ended, *selected)

    def show(self, view: View, answer: LiveAnswer) -> None:
        overview, board = answer.overview, answer.board
        if self._dismissed:
            self._set_dismissed(self._dismissed.intersection(map(board.status.situation, board.status.sessions)))
        self._request_words(answer)
        self._show_top(view, overview, board)
        if self.is_new("overview", overview):
            self._show_spend(view, overview)
        is_new_board = self.is_new("board", board)
        if self.is_new("ended", answer.ended) or (is_new_board and not board.sessions):
            self._show_ended(view, board, answer.ended)
        if is_new_board:
            self._show_alerts(view, board)
            self._show_running(view, answer)
        self._filter_ended()
        self._share_height()
        self._show_selected(view, answer)
        self._refresh_hints()

    def note_activity(self, activity: Activity, processes: Processes) -> None:
        self._activity, self._processes = activity, processes
        if self.latest and self.display:
            self.ask()

    def has_nothing(self) -> bool:
        return super().has_nothing() and not (self.latest and (self.latest.board.dismissed or self.latest.board.alerts))

    def selected_subject(self) -> Subject:
        row = self._focused_list().selected
        return Subject("session", row["session"]) if row and row["session"] else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("resume", "go_to_terminal"):
            return self._has_ended() == (action == "resume")
        if action == "stop":
            return bool((process := self._process()) and process.is_alive)
        if action == "dismiss_row":
            return self._live_session() is not None
        if action == "recall_rows":
            return bool(self._dismissed)
        return action != "fold" or bool(self.latest and self.latest.board.sessions and self.latest.ended.height)

    def action_top(self) -> None:
        """Goes to the first row, and keeps the cursor on whichever row becomes the first."""
        table = self._focused_list()
        table.action_move(-table.shown.height)
        table.mark = replace(table.mark, moved=False)

    def action_fold(self) -> None:
        self._is_unfolded = not (self._is_unfolded or self._focused_list().id == "ended")
        self._share_height()
        self.screen.set_focus(self.table("ended" if self._is_unfolded else "running"))

    def action_dismiss_row(self) -> None:
        if self.latest and (session := self._live_session()):
            self._set_dismissed(self._dismissed | {self.latest.board.status.situation(session)})
            self.ask()

    def action_recall_rows(self) -> None:
        self._set_dismissed(frozenset())
        self.ask()

    async def action_go_to_terminal(self) -> None:
        """Goes to the session's tmux pane, or for want of one opens the session here."""
        process, row = self._process(), self._focused_list().selected
        if process and process.tmux:
            await go_to_terminal(self.app, process)
        elif row:
            self.notify("It has no tmux pane to switch to, so it opens here. Answer it in its own terminal.")
            self.go(session_place(row["session"], row.get("call")))

    def action_say_ended(self) -> None:
        if self._focused_list().selected:
            self.notify("It has ended. r copies the command that resumes it.")

    def action_stop(self) -> None:
        if (row := self._focused_list().selected) and row["session"]:
            session = self._live_session()
            ask_to_stop(self.app, self._process(), rows.heading(session.labels if session else row))

    def action_decline_to_stop(self) -> None:
        if self._has_ended():
            self.action_say_ended()
        else:
            self.action_stop()  # which says what is wrong with the process

    def action_resume(self) -> None:
        row = self._focused_list().selected
        found = self.view.dataset.sessions.filter(sid=row["sid"]) if self.view and row and row["session"] else None
        if not self.view or found is None or found.is_empty():
            return
        if command := resume_command(self.view.dataset, found.row(0, named=True)):
            self.app.copy_to_clipboard(command)
            self.notify(f"Copied {command}", markup=False)
        else:
            self.notify("It cannot be resumed: its transcript is not here, or its agent has no command for it.")

    def action_decline_to_resume(self) -> None:
        self.notify("It has not ended, so resuming it would start a second copy. o goes to its tmux pane.")

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if session := event.row["session"]:
            self.go(session_place(session, event.row.get("call")))

    def on_table_moved(self) -> None:
        if self.table("running").mark.filter != self._filter:
            self._filter_ended()
            self._share_height()

    def on_descendant_focus(self) -> None:
        self.ask()

    def on_resize(self) -> None:
        self._share_height()

    def _lists_in_sight(self) -> list[Table]:
        return [table for table in map(self.table, _LISTS) if not table.has_class("-absent")]

    def _focused_list(self) -> Table:
        return next((table for table in self._lists_in_sight() if self.screen.focused is table), self.table("running"))

    def _live_session(self) -> LiveSession | None:
        row = self._focused_list().selected
        return self.latest.board.sessions.get(row["sid"]) if self.latest and row else None

    def _has_ended(self) -> bool:
        session = self._live_session()
        return session is None or session.state.name == ENDED

    def _process(self) -> Process | None:
        row = self._focused_list().selected
        return self._processes.get(row["session"]) if row else None

    def _filter_ended(self) -> None:
        """Applies the first list's filter to the sessions that have ended too."""
        if (words := self.table("running").mark.filter) != self._filter:
            self._filter = words
            self.table("ended").set_filter(words)

    def _set_dismissed(self, dismissed: Dismissed) -> None:
        if dismissed != self._dismissed:
            self._dismissed = dismissed
            self.post_message(DismissalsChanged(dismissed))

    def _refresh_hints(self) -> None:
        """Tells Textual to redraw the hints if the keys that can act have changed."""
        actions = "go_to_terminal", "stop", "resume", "dismiss_row", "recall_rows", "fold"
        state = tuple(self.check_action(action, ()) for action in actions)
        if state != self._hinted:
            self._hinted = state
            self.refresh_bindings()

    def _share_height(self) -> None:
        if not self.latest or not self.size.height:
            return
        overview, board = self.latest.overview, self.latest.board
        running, alerts, ended = (self.table(name).rows.frame.height for name in _LISTS)
        general = sum(not alert.sids for alert in board.alerts)
        chart = spend_chart.wanted_height(overview.spent, overview.breakdowns)
        wanted = RowCounts(
            running, board.counts.need_you, alerts, general, ended, chart, bool(self._focused_list().selected)
        )
        is_unfolded = self._is_unfolded or bool(self._filter and self.table("running").shown.is_empty())
        heights = share_height(max(1, self.size.height - 1 - bool(overview.quotas)), wanted, is_unfolded)
        for name, height in heights._asdict().items():
            box = self.get_widget_by_id(name)
            if not height and box.has_focus:
                self.table("running").focus()
            box.styles.height = height
            box.set_class(not height, "-absent")

    def _request_words(self, answer: LiveAnswer) -> None:
        """Starts to read the last words of the selected session, and of those that are not at work."""
        board, selected = answer.board, answer.selected
        resting = (each for each in board.sessions.values() if each.state.name != WORKING)
        self._sources = {each.sid: WordsSource.of(each.labels, each) for each in resting}
        if selected and not selected["source"]:
            self._sources[selected["sid"]] = WordsSource.of(selected, board.sessions.get(selected["sid"]))
        if self._words.is_behind(self._sources) and not self._is_reading:
            self._is_reading = True
            self.run_worker(self._read_words(), group=BACKGROUND_WORKERS)

    async def _read_words(self) -> None:
        try:
            while self.view and self._words.is_behind(self._sources):
                before, self._words = self._words, await asyncio.to_thread(self._words.read, self.view, self._sources)
                if self.view and self.latest and self.shows(self.view):
                    if self._words_in_rows(before) != self._words_in_rows(self._words):
                        self._show_running(self.view, self.latest)
                    self._show_selected(self.view, self.latest)
        finally:
            self._is_reading = False

    def _words_in_rows(self, cache: LastWordsCache) -> dict[int, LastWords | None]:
        sessions = self.latest.board.sessions if self.latest else {}
        current = cache.current(self._sources).items()
        return {sid: words for sid, words in current if sid in sessions and sessions[sid].state.name != WORKING}

    def _show_top(self, view: View, overview: RangeOverview, board: StatusBoard) -> None:
        counts, query = states.counts(board, bool(view.scope)), view.query

        def drawn(width: int, height: int) -> list[Line]:
            quota = [quota_line(overview.quotas, query, width)] if overview.quotas else []
            return [top_line(counts, view.range_name, overview, query.measure, width), *quota]

        self.get_widget_by_id("answer", Canvas).show(drawn)

    def _show_spend(self, view: View, overview: RangeOverview) -> None:
        self.get_widget_by_id("spend", Canvas).show(
            partial(spend_chart.draw, overview.totals, overview.spent, overview.breakdowns, view.query.measure),
            plain("Spend", "bold") + plain(f" · {view.range_name}", "muted"),
            spend_chart.phase_colours(overview.spent).line(self.app.size.width - 6, phase_name, for_areas=True),
        )

    def _show_ended(self, view: View, board: StatusBoard, ended: pl.DataFrame) -> None:
        """Lists the sessions that have ended. With nothing running, they take the first list's place."""
        nothing = "I brings back the dismissed sessions." if board.dismissed else view.nothing("No sessions")
        columns, empty = rows.ended_columns(view, ended), nothing if ended.is_empty() else ""
        past = Rows(ended, columns, _SEARCHED, empty, order="most expensive first", elsewhere=ELSEWHERE)
        title = plain(f"{ended.height:,} ended", "bold") + plain(f" · {view.range_name}", "muted")
        if board.sessions:
            self.table("ended").fill(past, title)
        else:
            self.table("running").fill(past, joined([title, _count(board.dismissed, "dismissed")]))
            self.table("ended").fill(Rows.none(""))

    def _show_alerts(self, view: View, board: StatusBoard) -> None:
        frame, columns = rows.alert_frame(board), rows.alert_columns(view, board)
        self.table("alerts").fill(Rows(frame, columns, ("kind", "subject", "title"), header=False), "Alerts")

    def _show_running(self, view: View, answer: LiveAnswer) -> None:
        board, table, width = answer.board, self.table("running"), self.app.size.width - 4
        if not board.sessions:
            return
        frame = rows.live_frame(board)
        columns = rows.live_columns(view, board, frame, self._words_in_rows(self._words), width)
        blocked = sum(session.state.needs_you for session in board.sessions.values())
        elsewhere = "z goes to the sessions that have ended." if answer.ended.height else ELSEWHERE
        listed = Rows(frame, columns, _SEARCHED_LIVE, summed=("so_far",), noun="live session", held=blocked)
        title = [plain("Sessions", "bold"), _count(board.dismissed, "dismissed"), _count(answer.ended.height, "ended")]
        table.rewind_if_untouched()
        table.fill(replace(listed, elsewhere=elsewhere), joined(title), rows.fastest(board, view, width))

    def _show_selected(self, view: View, answer: LiveAnswer) -> None:
        box, board, selected = self.get_widget_by_id("details", Canvas), answer.board, answer.selected
        if selected is None:
            self.is_new("words", None)
            box.clear()
            return
        sid = selected["sid"]
        session = board.sessions.get(sid)
        is_blocked = bool(session and session.state.name == WAITING and session.state.needs_you)
        is_working = bool(session and session.state.name == WORKING)
        alerts = [
            describe(vars(alert), view.query.measure, _WHOLE_ALERT) for alert in board.alerts if sid in alert.sids
        ]
        is_read = bool(sid in self._words.words or selected["source"])
        state = self._words.words.get(sid), is_blocked, is_working, alerts
        place = session.process.tmux if session and session.process and session.process.is_alive else None
        version = selected, answer.preview is None, state, is_read, place
        texts = view.once("live words", lambda: paragraphs(*state) if is_read else [], version)
        if self.is_new("words", texts):  # most new lines are of other sessions
            footer = clip(plain(f"o goes to tmux {place}", "muted"), 50) if place else None
            box.show(partial(draw_details, texts, answer.preview, view.query), rows.heading(selected), footer)


def _count(count: int, word: str) -> Line:
    return plain(f"{count:,} {word}", "muted") if count else []
