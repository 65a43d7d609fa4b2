"""The dashboard: it hands each snapshot to the pane in sight, and goes between panes."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.engine.inputs import HistorySpan
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.text.display import safe
from harbour_tui.ui import theme
from harbour_tui.ui.ahead import WorkAhead
from harbour_tui.ui.controls import Controls
from harbour_tui.ui.dialogs.help import help_dialog
from harbour_tui.ui.event_watcher import EventWatcher
from harbour_tui.ui.keys import IMMEDIATE_KEYS, SHARED_KEYS
from harbour_tui.ui.panes.catalogue import TABS, Panes, pane_named
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.places import Departure, MarksChanged, Narrowed, Place, PlaceChosen, PlaceHistory
from harbour_tui.ui.session_actions import DismissalsChanged
from harbour_tui.ui.type_ahead import TypeAheadApp
from harbour_tui.ui.view import Launch, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.footer import FilterField, KeyHints
from harbour_tui.ui.widgets.header import TabBar, TabClicked, freshness, status_line
from harbour_tui.ui.widgets.notice import Notice
from harbour_tui.ui.widgets.table import Table, TableState

_TICK_SECONDS = 15
_EXIT_POLL_SECONDS = 0.25
_NOTE_SECONDS = 12
_FIRST_ANSWER_SECONDS = 0.05  # for a pane's first figures, before saying that they are on their way


@dataclass
class SnapshotPublished(Message):
    snapshot: Snapshot


@dataclass
class ReadingFailed(Message):
    error: Exception


class Dashboard(TypeAheadApp):
    """Holds the panes, follows the disk, and gives each pane the current `View`."""

    TITLE = "harbour-tui"
    CSS_PATH = ["harbour.tcss", *sorted(Path(__file__).parent.glob("panes/**/*.tcss"))]  # noqa: RUF012
    AUTO_FOCUS = "ModalScreen Pager, ModalScreen Input"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS = SHARED_KEYS

    def __init__(
        self, launch: Launch, follower: Follower | None = None, must_end: Callable[[], bool] | None = None
    ) -> None:
        """Quits once `must_end` says so, which it asks a few times a second."""
        super().__init__(ansi_color=theme.wants_no_colour() or None)
        for dark in (True, False):
            self.register_theme(theme.theme(dark))
        self.theme = theme.first_theme(launch.theme)
        self._launch, self._follower, self._controls = launch, follower, Controls(launch)
        self.view: View | None = None
        self._history = PlaceHistory()
        self._left_at: dict[str, Place] = {}
        self._received: deque[Snapshot] = deque(maxlen=1)
        self._newest: Snapshot | None = None
        self._updated_at: datetime | None = None
        self._must_end = must_end
        self._event_watcher: EventWatcher | None = None
        self._paused = False
        self.request_history: Callable[[HistorySpan, str | None], object] = (
            follower.request if follower else lambda *_: None
        )
        self.history_loaded = asyncio.Event()  # the snapshot goes as far back as the pane looks
        self.history_loaded.set()
        self._tabs, self._filter = TabBar(list(TABS)), FilterField()
        self._notice, self._status = Notice(), Canvas("status", classes="")
        self._panes = Panes(self._notice, self._pass_on_activity)
        self._ahead = WorkAhead(self._controls, self._panes)
        self.pane: Pane[Any, Any] = self._panes[pane_named(launch.pane)]

    def compose(self) -> ComposeResult:
        yield from (Vertical(self._tabs, self._status, id="head"), self.pane, self._notice)
        yield Vertical(KeyHints(), self._filter, id="foot")

    async def on_mount(self) -> None:
        await self._open(Place(pane_named(self._launch.pane)))
        if self._launch.note:
            self.notify(safe(self._launch.note), timeout=_NOTE_SECONDS, markup=False)
        if self._follower:
            self._follower.start(self._receive, lambda error: self.post_message(ReadingFailed(error)))
            self.set_interval(_TICK_SECONDS, self._show_newest)
        if must_end := self._must_end:
            self.set_interval(_EXIT_POLL_SECONDS, lambda: self.exit() if must_end() else None)

    def on_unmount(self) -> None:
        if self._event_watcher:
            self._event_watcher.close()

    def on_snapshot_published(self, message: SnapshotPublished) -> None:
        before, self._newest = self._newest, message.snapshot.with_latest_marks()
        self.run_worker(self._report_when_drawn(), group="drawn")
        if before:
            self._ahead.note_snapshot(before, self._newest)
        if before and self._newest.has_figures_of(before):
            self._pass_on_activity()
            self._check_for_events()
            return
        self._updated_at = self._controls.now()
        if self._paused and self.history_loaded.is_set():
            self._check_for_events()
        else:
            self._show_newest()

    def on_marks_changed(self, message: MarksChanged) -> None:
        self._left_at["changes"] = Place("changes", marks={"change-list": TableState(message.row, moved=True)})
        if self._newest:
            self._newest = self._newest.with_latest_marks()
            self._show_newest()

    def on_dismissals_changed(self, message: DismissalsChanged) -> None:
        if self._event_watcher:
            self._event_watcher.dismissed = message.dismissed
            self._check_for_events()

    def on_reading_failed(self, message: ReadingFailed) -> None:
        self._notice.reading_failure = message.error
        self.history_loaded.set()
        self.on_pane_answered()

    async def on_place_chosen(self, message: PlaceChosen) -> None:
        await self.go(message.place)

    async def on_narrowed(self, message: Narrowed) -> None:
        self._history.add(Departure(self._current_place(), self._tabs.active, self._controls.scope))
        self._controls.narrow(message.step)
        await self._open(message.place)

    async def on_tab_clicked(self, message: TabClicked) -> None:
        await self.action_tab(message.tab)

    def on_pane_answered(self) -> None:
        if self.view and self.pane.subject.by == "session":  # Session may only now have found which one it shows
            self.request_history(self.pane.looks_at(self.view), self.pane.subject.key)
        self._notice.cover(self.pane, self.view, self.history_loaded.is_set())
        if self._follower and self.view and not self._notice.display and self._ahead.is_due(self.pane, self.view):
            self._ahead.start(self.pane, self.view)

    async def go(self, place: Place, by_tab: bool = False) -> None:
        self._history.add(Departure(self._current_place(), self._tabs.active, self._controls.scope, by_tab))
        await self._open(place)

    async def action_tab(self, tab: str) -> None:
        self.clear_notifications()  # they were about the last pane
        name, selected_subject = TABS[tab], self._subject_under_cursor()
        left_at = self._left_at.get(name, Place(name))
        follows = name == "session" and selected_subject != EVERYTHING
        if name == self.pane.id:  # a tab's own key starts it afresh
            place = Place(name)
        else:
            place = Place(name, selected_subject) if follows and selected_subject != left_at.subject else left_at
        if (place.pane, place.subject) != (self.pane.id, self.pane.subject):
            await self.go(place, by_tab=place.subject == EVERYTHING or not follows)

    async def action_context(self) -> None:
        if self.pane.id != "context":
            await self.go(Place("context", self._subject_under_cursor()))

    async def action_group_spend(self) -> None:
        await self.action_tab("Spend")
        self.press_next("g")

    async def action_back(self) -> None:
        if isinstance(self.focused, Table) and self.focused.mark.filter:
            self.focused.set_filter("")
        elif self._history.should_widen(self._controls.scope):
            await self._widen()
        elif self._history:
            place, tab, self._controls.scope, _ = self._history.pop()
            await self._open(place, tab)

    def action_filter(self) -> None:
        if isinstance(self.focused, Table):
            self._filter.open_on(self.focused)

    def action_range(self, steps: int) -> None:
        if self.view:
            self._controls.resize_range(self.view, steps)
            self._show_new_range()

    def action_period(self, periods: int) -> None:
        if self._controls.can_step(periods):
            self._controls.step_range(periods)
            self._show_new_range()

    def action_measure(self) -> None:
        if self.view:
            self._show(self._controls.in_next_measure(self.view))

    def action_pause(self) -> None:
        self._paused = not self._paused
        self._controls.paused_at = self._controls.now() if self._paused else None
        self._show_newest()

    def action_copy(self) -> None:
        if text := self.pane.to_copy():
            self.copy_to_clipboard(safe(text))
            self.notify(f"Copied {safe(text)[:80]}", markup=False)

    def action_help(self) -> None:
        self.push_screen(help_dialog(self.screen, self.pane, self.view))

    def action_jump(self) -> None:
        from harbour_tui.ui.dialogs.jump import JumpDialog  # which the first screen does without

        if self.view:
            self.push_screen(JumpDialog(self.view), lambda place: self.pane.go(place) if place else None)

    def action_toggle_dark(self) -> None:
        if not self.no_color:
            self.theme = theme.LIGHT if self.current_theme.dark else theme.DARK

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return bool(
                self._history or self._controls.scope or (isinstance(self.focused, Table) and self.focused.mark.filter)
            )
        if action == "group_spend":
            return self.pane.id != "spend"
        return action != "context" or self.pane.TAB not in ("Context", "Levers", "Changes")

    async def ready_for(self, key: str) -> None:
        if key not in IMMEDIATE_KEYS:
            await self.history_loaded.wait()
            await self.pane.until_ready_for_keys()

    def _receive(self, snapshot: Snapshot) -> None:
        """Keeps only the newest, since none is taken for as long as tmux has the terminal. Any thread may call it."""
        self._received.append(snapshot)
        self.call_later(self._take_received)

    def _take_received(self) -> None:
        if self._received:
            self.post_message(SnapshotPublished(self._received.pop()))

    def _current_place(self) -> Place:
        """Returns the present place, even on a pane that has failed, so that the operator can leave it."""
        with self.pane.contained():
            return self.pane.place()
        return Place(self.pane.id or "")

    def _subject_under_cursor(self) -> Subject:
        with self.pane.contained():
            return self.pane.selected_subject()
        return EVERYTHING

    def _show_new_range(self) -> None:
        """Shows the new range, and forgets the way back to any day or week of the old one."""
        self._history.drop_narrower_than(self._controls.scope)
        self._show_newest()

    def _shows_range(self) -> bool:
        return self.history_loaded.is_set() and self.pane.id != "session" and self.pane.subject.by != "session"

    async def _widen(self) -> None:
        """Takes the last step off the scope, and stays on this pane."""
        here, scope = self._current_place(), self._controls.scope
        self._controls.scope = scope[:-1]
        if left := self._history.pop_out_of(scope):
            self._controls.scope = left.scope
            here = left.place if left.place.pane == here.pane else here
        await self._open(here)

    def _show_newest(self) -> None:
        """Shows the newest snapshot, with the clock and the operator's choices."""
        snapshot = self.view.snapshot if self._paused and self.view and self.history_loaded.is_set() else self._newest
        if snapshot:
            self._pass_on_activity()
            self._show(self._controls.view(snapshot))

    async def _report_when_drawn(self) -> None:
        await self.pane.idle.wait()
        if self._follower:
            self.call_after_refresh(self._follower.mark_drawn)

    def _forget_hidden_panes(self) -> None:
        for pane in self._panes:
            if pane.view and pane is not self.pane:
                with pane.contained():
                    pane.forget()

    def _pass_on_activity(self) -> None:
        if self._newest and not self._paused:
            for pane in self._panes:
                with pane.contained():
                    pane.note_activity(self._newest.activity, self._newest.processes)

    def _show_header(self, view: View) -> None:
        self.view, self._tabs.inputs = view, view.snapshot.inputs
        fresh = freshness(view, self._updated_at, self._paused, self._launch.frozen_clock)
        self._status.show(lambda width, _: [status_line(view, fresh, self._shows_range(), width)])
        self._tabs.redraw()
        self._check_for_events()

    def _check_for_events(self) -> None:
        """Looks for events in the newest snapshot, whichever one is on screen."""
        if self._newest and self.view and self._launch.notifies:
            limits = self._newest.dataset.settings.alerts
            self._event_watcher = self._event_watcher or EventWatcher(
                self, limits, self._wait_for_live, self._tabs.show_needing
            )
            self._event_watcher.check(self._newest, self._controls.present_query(self.view))

    async def _wait_for_live(self) -> None:
        """Waits for Live, which asks the dataset the same things and leaves the answers in it."""
        if self.pane.id == "live":
            await self.pane.idle.wait()

    def _show(self, view: View) -> None:
        if self.view and self.view.asked != view.asked:
            self._notice.delay(self.on_pane_answered)
            self._forget_hidden_panes()
        self._show_header(view)
        self._offer(view)
        self.on_pane_answered()

    def _offer(self, view: View) -> None:
        """Gives the pane the view, once all the history that it needs has come from the store."""
        span, subject = self.pane.looks_at(view), self.pane.subject
        self.request_history(span, subject.key if subject.by == "session" else None)
        if not view.snapshot.span.covers(span):
            self.history_loaded.clear()
            self._status.redraw()
            self.pane.forget()  # or what it had would come back after the wait, and be taken for the answer
            if self._newest and self._newest.span.covers(span):  # a pause has kept it from the screen
                self.call_later(self._show_newest)
            return
        if not self.history_loaded.is_set():
            self.history_loaded.set()
            self._status.redraw()
        if not view.dataset.sessions.is_empty():
            with self.pane.contained():
                self.pane.offer(view)

    async def _open(self, place: Place, tab: str | None = None) -> None:
        left, pane = self.pane, self._panes[place.pane]
        if left.subject == EVERYTHING or left.id == "session":
            self._left_at[left.id or ""] = self._current_place()
        await self._panes.mounted(place.pane)
        if self.view and self.view.scope != self._controls.scope:
            self._left_at.clear()  # they may lie outside the new scope
            self._show_header(self._controls.view(self.view.snapshot))
        if pane is left:
            self._notice.delay(self.on_pane_answered)
        with pane.contained():
            pane.enter(place)
        self.pane, self._tabs.active = pane, tab or pane.TAB or self._tabs.active
        self._tabs.redraw()
        self._status.redraw()
        if self.view:
            self._offer(self.view)
            with suppress(TimeoutError):
                await asyncio.wait_for(pane.idle.wait(), _FIRST_ANSWER_SECONDS)
        with self.batch_update():
            left.display, pane.display = False, True
            with pane.contained():
                self.screen.set_focus(pane.get_widget_by_id(place.focus or pane.first_focus()), scroll_visible=False)
            self.on_pane_answered()
        self.refresh_bindings()
