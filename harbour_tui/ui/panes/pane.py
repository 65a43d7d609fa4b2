"""What all panes share: figures are worked out off the screen's thread."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Generic, TypeVar

import polars as pl
from textual.containers import Vertical
from textual.geometry import Size
from textual.message import Message

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.core.recent import COMPARABLE_PERIOD
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.live.summary import Activity
from harbour_tui.engine.inputs import ALL_HISTORY, HistorySpan
from harbour_tui.ui.faults import Contained
from harbour_tui.ui.glossary import Term
from harbour_tui.ui.places import Narrowed, Place, PlaceChosen
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Table

QuestionT = TypeVar("QuestionT", bound=Hashable)
AnswerT = TypeVar("AnswerT")

BACKGROUND_WORKERS = "background"  # the group of workers that add to a pane once it is shown, and hold up no key


@dataclass
class PaneAnswered(Message):
    """Says that the pane has shown something, or has failed to."""


class Pane(Contained, Vertical, Generic[QuestionT, AnswerT]):
    """A pane says in `question` what the operator has selected, works out an `answer` in a thread, and `show`s it."""

    TAB: ClassVar[str | None] = None  # None for a pane that stays under the tab it was opened from
    TERMS: ClassVar[tuple[str | Term, ...]] = ()  # for the help: names in the shared glossary, or its own
    FIRST_FOCUS: ClassVar[str]
    FOLLOWS_CLOCK: ClassVar[bool] = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.subject = EVERYTHING
        self.view: View | None = None
        self.latest: AnswerT | None = None
        self.answered = False  # about this subject
        self.failure: Exception | None = None
        self.idle = asyncio.Event()
        self.idle.set()
        self._progressed = asyncio.Event()
        self._shown_choices: tuple[Hashable, bool] | None = None
        self._asked: tuple[View, QuestionT] | None = None
        self._shown: dict[str, object] = {}
        self._shown_at = Size()

    def question(self) -> QuestionT:
        raise NotImplementedError

    @staticmethod
    def answer(view: View, question: QuestionT) -> AnswerT:
        raise NotImplementedError

    def show(self, view: View, answer: AnswerT) -> None:
        raise NotImplementedError

    def looks_at(self, view: View) -> HistorySpan:
        """Returns the history that it needs. Recent sessions, and the whole of their tickets, are always loaded."""
        if (since := self.looks_back_to(view)) is None:
            return ALL_HISTORY
        moments: list[datetime] = []
        for by, key in (self.subject, *view.scope):
            if by in ("session", "ticket"):
                moments += view.dataset.sessions.filter(pl.col(by) == key)["last_at"].top_k(1).to_list()
        return HistorySpan(since, None, moments=frozenset(at for at in moments if at < since))

    def looks_back_to(self, view: View) -> datetime | None:
        """Returns the earliest time that it needs, or None for all of history."""
        # The levers' peers and orientation's trend come from before the range.
        return view.query.since - COMPARABLE_PERIOD if view.query.since else None

    def note_activity(self, activity: Activity, processes: Processes) -> None:
        """Takes what the sessions are doing, which comes more often than a view and also while it is hidden."""

    def show_failure(self, error: Exception) -> None:
        """Covers the pane until a move of the cursor, a resize or a snapshot has been answered."""
        self.failure, self._asked, self._shown = error, None, {}
        self.app.post_message(PaneAnswered())

    def selected_subject(self) -> Subject:
        """Returns what the cursor is on, for another pane to open."""
        return self.subject

    def is_ready_for_keys(self) -> bool:
        """Returns whether keys that were typed ahead may act, since they were meant for what it will show."""
        return self.answered

    async def until_ready_for_keys(self) -> None:
        """Waits for the pane. Newer data does not hold keys up, but another range or scope does."""
        while not self.idle.is_set() and not (
            self.view and self.view.choices == self._shown_choices and self.is_ready_for_keys()
        ):
            self._progressed.clear()
            await self._progressed.wait()

    def shows(self, view: View) -> bool:
        """Returns whether what it shows is for this range, scope and measure."""
        return self._shown_choices is not None and self._shown_choices[0] == view.asked

    def forget(self) -> None:
        """Lets go of its figures, and so of the dataset that they came from."""
        self.view = self._asked = self.latest = None
        self.answered, self._shown = False, {}
        for canvas in self.query(Canvas):
            canvas.clear()

    def first_focus(self) -> str:
        return self.FIRST_FOCUS

    def has_nothing(self) -> bool:
        """Returns whether it is empty. Its first table then stands alone, and says why."""
        return self.table(self.FIRST_FOCUS).rows.frame.is_empty()

    def to_copy(self) -> str | None:
        subject = self.selected_subject()
        return None if subject == EVERYTHING else subject.key

    def is_new(self, name: str, part: object) -> bool:
        """Returns whether this part of an answer still needs showing. `View.once` gives the same object each time."""
        was, self._shown[name] = self._shown.get(name), part
        return was is not part

    def table(self, id: str) -> Table:
        return self.get_widget_by_id(id, Table)

    def go(self, place: Place) -> None:
        self.post_message(PlaceChosen(place))

    def narrow(self, by: str, key: str, place: Place | None = None) -> None:
        """Narrows every pane to one row of a group, until `esc`. This pane starts afresh, unless a place is given."""
        if key != EVERYTHING.key:
            self.post_message(Narrowed(Subject(by, key), place or Place(self.id or "")))

    def place(self) -> Place:
        marks = {table.id or "": table.mark for table in self.query(Table)}
        focused = self.screen.focused
        return Place(self.id or "", self.subject, marks, focused.id if focused and focused.id in marks else None)

    def enter(self, place: Place) -> None:
        if place.subject != self.subject:
            self.subject, self.latest, self.answered = place.subject, None, False
        for table in self.query(Table):
            table.restore(place.marks.get(table.id or ""))
        self._asked, self._shown = None, {}

    def offer(self, view: View) -> None:
        shown = self.view
        if shown is None or shown.choices != view.choices or shown.snapshot.progress:
            for table in self.query(Table):
                table.rewind_if_untouched()
        elif shown.results is view.results and shown.snapshot is view.snapshot and not self.FOLLOWS_CLOCK:
            view = shown
        self.view = view
        self.ask()

    def ask(self) -> None:
        """Starts to work out a new answer if the view or the `question` has changed."""
        with self.contained():
            if self.idle.is_set() and self._is_behind():
                self.idle.clear()
                self.run_worker(self._catch_up())

    def on_mount(self) -> None:
        self.table(self.FIRST_FOCUS).add_class("-first")

    def on_table_moved(self) -> None:
        self.ask()

    def on_resize(self) -> None:
        if self._shown_at != self.app.size:  # `show` may have cut its titles to fit
            self._asked, self._shown = None, {}
        self.ask()

    def _is_behind(self) -> bool:
        return self.view is not None and self._asked != (self.view, self.question())

    async def _catch_up(self) -> None:
        try:
            while self.view and self._is_behind():
                asked = self._asked = (self.view, self.question())
                answer = await asyncio.to_thread(self.answer, *asked)
                if self._asked is asked:  # else the operator has gone on to another subject
                    self.latest, self.failure, self.answered = answer, None, True
                    self._shown_at, self._shown_choices = self.app.size, asked[0].choices
                    with self.app.batch_update():
                        self.show(asked[0], answer)
                        self.set_class(self.has_nothing(), "-empty")
                    self.post_message(PaneAnswered())
                    self._progressed.set()
        except Exception as error:
            failed_on = self._asked
            self.fail(error)
            self._asked = failed_on  # or a `show` that moves a cursor and then fails would be asked for without end
        finally:
            self.idle.set()
            self._progressed.set()
