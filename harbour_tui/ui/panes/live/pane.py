"""The Live pane: which sessions need a person, what each is spending, and what the range has cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.live import totals
from harbour_tui.analysis.live.figures import minute_of
from harbour_tui.analysis.live.glance import Glance, glance
from harbour_tui.analysis.live.resume import resume_command
from harbour_tui.analysis.live.sessions import labelled, sessions_in_range
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.analysis.spend.quota import current_windows
from harbour_tui.frames.tables import among
from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.drawing.names import Row, phase_legend
from harbour_tui.ui.drawing.session_columns import SEARCHED
from harbour_tui.ui.panes.live import rows, spend_chart
from harbour_tui.ui.panes.live.board import Board, board_of
from harbour_tui.ui.panes.live.glance import drawn_glance
from harbour_tui.ui.panes.live.heights import share
from harbour_tui.ui.panes.live.quota_line import quota_line
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.places import session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_LATEST_CALLS = 40
_LISTS = ("running", "alerts", "ended")
_SEARCHED = (*SEARCHED, "person", "state")


class LiveQuestion(NamedTuple):
    width: int
    glanced_at: int | None  # its `sid`
    activity: Activity


@dataclass(frozen=True, eq=False)
class Overview:
    """What the range has cost."""

    totals: Row
    spent: SpendOverTime
    breakdowns: dict[str, pl.DataFrame]
    sessions: pl.DataFrame
    quotas: Sequence[Row]


class LiveAnswer(NamedTuple):
    overview: Overview
    board: Board
    ended: pl.DataFrame  # the range's sessions that are not on the board
    glanced: tuple[Row, Glance] | None


class LivePane(Pane[LiveQuestion, LiveAnswer]):
    TAB = "Live"
    FIRST_FOCUS = "running"
    FOLLOWS_CLOCK = True
    TERMS = (
        (f"{rows.NEEDS} waiting", "It asked a question, wants a plan approved, or has replied to its person."),
        (f"{rows.NEEDS} looping", "An alert, like any word in this place but the other three. a goes to the alerts."),
        (f"{rows.WORKS} working", "It wrote in the last two minutes, or awaits a call's result."),
        (f"{rows.RESTS} idle", "Anything else, such as a worker that has finished. After an hour it has ended."),
        ("so far", "All that a session has spent. Sessions that have not ended are listed whatever the range."),
        ("cache", "When a large window's cache expires. After that, resuming pays to write it all again."),
        ("on course", "Today's total if the last hour's pace holds until midnight."),
        *("range totals", "window", "orientation", "phases", "measures", "gone"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "resume", "resume", tooltip="Copy the command that resumes the selected session"),
        Binding("a", "next_list", "next list", tooltip="Move between the sessions, the alerts and those that ended"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._activity: Activity = {}

    def compose(self) -> ComposeResult:
        yield Canvas("spend")
        yield from (Table(name, leads=False) for name in _LISTS)
        yield Canvas("glance")

    def question(self) -> LiveQuestion:
        row = self._focused_list().selected if self.screen.has_class("-tall") else None
        return LiveQuestion(self.app.size.width - 4, row["sid"] if row else None, self._activity)

    @staticmethod
    def answer(view: View, question: LiveQuestion) -> LiveAnswer:
        """Each part is kept for as long as it holds, so that a new line runs no query."""
        width, sid, minute = question.width, question.glanced_at, minute_of(view.query.now)
        overview = view.once("live", partial(_overview, view, width), (width, minute))
        board = board_of(view, question.activity)
        running = frozenset(board.sessions)
        ended = view.once("live ended", lambda: overview.sessions.filter(~among(running)), running)
        glanced = view.once("live glance", partial(_glanced, view, sid), (sid, minute))
        return LiveAnswer(overview, board, ended, glanced)

    def show(self, view: View, answer: LiveAnswer) -> None:
        overview, board, box = answer.overview, answer.board, self.get_widget_by_id("glance", Canvas)
        if self.is_new("overview", overview):
            self._show_spend(view, overview)
        if self.is_new("ended", answer.ended):
            self._show_ended(view, board, answer.ended)
        if self.is_new("board", board):
            self._show_board(view, board, answer.ended.height)
        self._share_height()
        if self.is_new("glance", answer.glanced) and answer.glanced:
            session, seen = answer.glanced
            title = joined([plain(session["session"][:8], "muted"), rows.named(session)])
            box.show(partial(drawn_glance, seen, view.query), title)
        elif not answer.glanced:
            box.clear()

    def note_activity(self, activity: Activity) -> None:
        self._activity = activity
        if self.latest and self.display:
            self.ask()

    def in_hand(self) -> Subject:
        row = self._focused_list().selected
        return Subject("session", row["session"]) if row and row["session"] else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_list" or len(self._lists_in_sight()) > 1

    def action_next_list(self) -> None:
        lists = self._lists_in_sight()
        lists[(lists.index(self._focused_list()) + 1) % len(lists)].focus()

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

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if session := event.row["session"]:
            self.go(session_place(session, event.row.get("call")))

    def on_descendant_focus(self) -> None:
        self.ask()

    def on_resize(self) -> None:
        self._share_height()

    def _lists_in_sight(self) -> list[Table]:
        return [table for table in map(self.table, _LISTS) if not table.has_class("-absent")]

    def _focused_list(self) -> Table:
        return next((table for table in self._lists_in_sight() if self.screen.focused is table), self.table("running"))

    def _share_height(self) -> None:
        if not self.latest or not self.size.height:
            return
        overview, lengths = self.latest.overview, (self.table(name).rows.frame.height for name in _LISTS)
        running, alerts, ended = lengths
        chart = spend_chart.wanted_height(overview.spent, overview.breakdowns)
        quota = bool(overview.quotas)
        heights = share(self.size.height - quota, running, alerts, ended, chart, self.screen.has_class("-tall"))
        for name, height in heights._replace(spend=heights.spend + quota)._asdict().items():
            box = self.get_widget_by_id(name)
            if not height and box.has_focus:
                self.table("running").focus()
            box.styles.height = height
            if box.has_class("-absent") == bool(height):
                box.set_class(not height, "-absent")
                self.refresh_bindings()

    def _show_spend(self, view: View, overview: Overview) -> None:
        chart = partial(spend_chart.drawn, overview.totals, overview.spent, overview.breakdowns, view.query.measure)

        def drawn(width: int, height: int) -> list[Line]:
            quota = [quota_line(overview.quotas, view.query, width)] if overview.quotas else []
            return [*quota, *chart(width, height - len(quota))]

        self.get_widget_by_id("spend", Canvas).show(
            drawn,
            spend_chart.title(view.range_name, overview.totals, view.query.measure),
            phase_legend(overview.spent.spend["phase"].unique(), view.is_plain),
        )

    def _show_ended(self, view: View, board: Board, ended: pl.DataFrame) -> None:
        """With nothing running, the sessions that have ended take the first list's place."""
        columns, empty = rows.ended_columns(view, ended), view.nothing("No sessions") if ended.is_empty() else ""
        past = Rows(ended, columns, _SEARCHED, empty, order="most expensive first", elsewhere=ELSEWHERE)
        title = plain(f"{ended.height:,} ended", "bold") + plain(f" · {view.range_name}", "muted")
        if board.sessions:
            self.table("ended").fill(past, title)
        else:
            self.table("running").fill(past, joined([plain("Nothing is running", "bold"), title]))
            self.table("ended").fill(Rows.none(""))

    def _show_board(self, view: View, board: Board, ended: int) -> None:
        columns, width = rows.alert_columns(view, board), self.app.size.width - 4
        raised = Rows(rows.alert_frame(board), columns, ("kind", "subject", "title"), header=False)
        self.table("alerts").fill(raised, plain("Alerts", "alert bold"))
        if board.sessions:
            frame = rows.live_frame(board)
            columns = rows.live_columns(view, board, frame, width)
            present = Rows(frame, columns, _SEARCHED, summed=("so_far",), elsewhere=ELSEWHERE)
            self.table("running").fill(present, rows.counts(board, ended), rows.fastest(board, view, width))


def _overview(view: View, width: int) -> Overview:
    dataset, query = view.dataset, view.query
    figures, splits, sessions = view.once("live range", partial(_sums, view))
    breakdowns = spend_chart.that_fit(splits, query.measure, width)
    return Overview(
        {**figures, **totals.outlook(dataset, figures["spend"], query)},
        totals.spend_over_time(dataset, query, max(8, spend_chart.bars_width(width, len(breakdowns)))),
        breakdowns,
        sessions,
        current_windows(dataset, query),
    )


def _sums(view: View) -> tuple[Row, dict[str, pl.DataFrame], pl.DataFrame]:
    """Returns what does not move with the clock: the range's totals, its splits and its sessions."""
    dataset, query = view.dataset, view.query
    spent = view.once_in_any_measure("spent", partial(totals.spent_in_range, dataset, query))
    splits = {by: totals.spend_by(dataset, spent, replace(query, by=by)) for by in ("person", view.group, "model")}
    return totals.headline(spent, query), splits, sessions_in_range(dataset, spent, query)


def _glanced(view: View, sid: int | None) -> tuple[Row, Glance] | None:
    if sid is None or (session := labelled(view.dataset, view.dataset.sessions.filter(sid=sid))).is_empty():
        return None
    return session.row(0, named=True), glance(view.dataset, session, view.query, _LATEST_CALLS)
