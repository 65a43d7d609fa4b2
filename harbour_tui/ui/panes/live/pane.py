"""The Live pane: which sessions need a person, what each is spending, and what the range has cost."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple, Protocol, cast

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.live import sessions as live
from harbour_tui.analysis.live import totals
from harbour_tui.analysis.live.activity import Activity, brought_up_to_date
from harbour_tui.analysis.live.resume import resume_command
from harbour_tui.analysis.live.states import ENDED
from harbour_tui.analysis.live.totals import SpendOverTime
from harbour_tui.analysis.spend.quota import current_windows
from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.drawing.names import Row, phase_legend
from harbour_tui.ui.drawing.session_columns import SEARCHED
from harbour_tui.ui.panes.live import rows, spend_chart
from harbour_tui.ui.panes.live.bell import Bell, alerts_in, causes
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
    glanced_at: str | None


@dataclass(frozen=True, eq=False)
class Overview:
    """All that the pane shows whichever session is selected."""

    totals: Row
    spent: SpendOverTime
    breakdowns: dict[str, pl.DataFrame]
    sessions: pl.DataFrame
    running: pl.DataFrame  # those that have not ended, most urgent first
    alerts: pl.DataFrame
    quotas: Sequence[Row]

    @property
    def ended(self) -> pl.DataFrame:
        return self.sessions.filter(state=ENDED)


class LiveAnswer(NamedTuple):
    overview: Overview
    session: Row | None
    glance: live.Glance | None


class _Viewer(Protocol):
    view: View | None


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
        self._bell, self._listening = Bell(), False

    def compose(self) -> ComposeResult:
        yield Canvas("spend")
        yield from (Table(name, leads=False) for name in _LISTS)
        yield Canvas("glance")

    def question(self) -> LiveQuestion:
        row = self._focused_list().selected if self.screen.has_class("-tall") else None
        return LiveQuestion(self.app.size.width - 4, row["session"] if row else None)

    @staticmethod
    def answer(view: View, question: LiveQuestion) -> LiveAnswer:
        overview = view.once(("live", question.width), partial(_overview, view, question.width), view.query.now)
        session = overview.sessions.filter(key=question.glanced_at or "").head(1)
        if session.is_empty():
            return LiveAnswer(overview, None, None)
        glance = live.glance(view.dataset, session, view.query, _LATEST_CALLS)
        return LiveAnswer(overview, session.row(0, named=True), glance)

    def show(self, view: View, answer: LiveAnswer) -> None:
        overview, glance = answer.overview, self.get_widget_by_id("glance", Canvas)
        if self.is_new("overview", overview):
            self._show_spend(view, overview)
            self._show_lists(view, overview)
            self._share_height()
        if answer.session and answer.glance:
            title = joined([plain(answer.session["session"][:8], "muted"), rows.named(answer.session)])
            glance.show(partial(drawn_glance, answer.glance, view.query), title)
        else:
            glance.show(lambda width, height: [])

    def note_activity(self, activity: Activity) -> None:
        before, self._activity = self._activity, activity
        if self.latest and self.display:
            self.table("running").redraw_rows({key for key, doing in activity.items() if doing is not before.get(key)})
        if self.is_attached and not self._listening:
            self._listening = True
            self.run_worker(self._listen(), group="bell", exit_on_error=False)

    def in_hand(self) -> Subject:
        row = self._focused_list().selected
        return Subject("session", row["session"]) if row and row["session"] else EVERYTHING

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_list" or len(self._lists_in_sight()) > 1

    def action_next_list(self) -> None:
        lists = self._lists_in_sight()
        lists[(lists.index(self._focused_list()) + 1) % len(lists)].focus()

    def action_resume(self) -> None:
        found = self.latest.overview.sessions.filter(key=self.in_hand().key) if self.latest else None
        if not self.view or found is None or found.is_empty():
            return
        if command := resume_command(self.view.dataset, found.row(0, named=True)):
            self.app.copy_to_clipboard(command)
            self.notify(f"Copied {command}", markup=False)
        else:
            self.notify("It cannot be resumed: its transcript is not here, or its agent has no command for it.")

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if session := event.row["session"]:
            self.go(session_place(session, event.row.get("call") or event.row.get("call_key")))

    def on_descendant_focus(self) -> None:
        self.ask()

    def on_resize(self) -> None:
        self._share_height()

    async def _listen(self) -> None:
        """The bell matters most while another pane is in sight, so this goes by the app's view, not the pane's."""
        app = cast(_Viewer, self.app)
        try:
            while (view := app.view) and view.dataset.settings.alerts.bell and self._bell.has_news(view):
                await self.idle.wait()  # in sight, the pane has then worked the alerts out already
                if self._bell.rings(
                    view, await asyncio.to_thread(view.once, "causes", partial(causes, view), view.query.now)
                ):
                    self.app.bell()
        finally:
            self._listening = False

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

    def _show_lists(self, view: View, overview: Overview) -> None:
        """With nothing running, the sessions that have ended take the first list's place."""
        running, ended, width = overview.running, overview.ended, self.app.size.width - 4
        raised = Rows(overview.alerts, rows.alert_columns(view), ("kind", "subject", "title"), header=False)
        self.table("alerts").fill(raised, plain("Alerts", "alert bold"))
        columns, empty = rows.ended_columns(view, ended), view.nothing("No sessions")
        past = Rows(ended, columns, _SEARCHED, empty, order="most expensive first", elsewhere=ELSEWHERE)
        past_title = plain(f"{ended.height:,} ended", "bold") + plain(f" · {view.range_name}", "muted")
        if running.is_empty():
            self.table("running").fill(past, joined([plain("Nothing is running", "bold"), past_title]))
            self.table("ended").fill(Rows.none(""))
            return
        present = Rows(
            running, rows.live_columns(view, running, width), _SEARCHED, summed=("so_far",), elsewhere=ELSEWHERE
        )
        present = replace(present, amended=lambda row: brought_up_to_date(self._activity, view.query.now, row))
        self.table("running").fill(present, rows.counts(running, ended.height), rows.fastest(running, view, width))
        self.table("ended").fill(past, past_title)


def _overview(view: View, width: int) -> Overview:
    dataset, query = view.dataset, view.query
    spent = view.once_in_any_measure("spent", partial(totals.spent_in_range, dataset, query))
    splits = {by: totals.spend_by(dataset, spent, replace(query, by=by)) for by in ("person", view.group, "model")}
    breakdowns = spend_chart.that_fit(splits, query.measure, width)
    sessions = live.live_sessions(dataset, spent, query).with_columns(key="session")
    named = sessions.select("sid", "title", "fleet", "role", "ticket", "person")
    raised = alerts_in(view)
    return Overview(
        totals.headline(dataset, spent, query).row(0, named=True),
        totals.spend_over_time(dataset, query, max(8, spend_chart.bars_width(width, len(breakdowns)))),
        breakdowns,
        sessions,
        live.by_urgency(sessions.filter(pl.col("state") != ENDED), raised),
        raised.join(named, on="sid", how="left", maintain_order="left"),
        current_windows(dataset, query),
    )
