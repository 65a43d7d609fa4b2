"""The Orientation pane, which shows who is slow to get going, what that costs, and what it goes on."""

from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import stably_rounded
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, orientation_trend
from harbour_tui.analysis.orientation.shares import calls_spread, distinguishing_groups, orientation
from harbour_tui.analysis.orientation.targets import targets
from harbour_tui.fleets.vocabulary import UPPER_PHASES
from harbour_tui.settings.query import PERIODS
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.drawing.names import Row, phase_name, subject_name
from harbour_tui.ui.drawing.session_columns import SEARCHED
from harbour_tui.ui.panes.orientation.columns import group_columns, member_columns, target_columns
from harbour_tui.ui.panes.orientation.summary import details, estimates, spend_by_kind, summary
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.panes.sessions import sessions_behind
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import ELSEWHERE, View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_ORIENTATION_SPEND = (pl.col("spend") * pl.col("upper_pct").fill_null(0) / 100).alias("upper")
_WIDE_FROM = 120
_BORDER_CELLS = 18  # the cells of a box's lower edge that its corners and "9 of 12" take


class OrientationQuestion(NamedTuple):
    by: str | None
    selected: str | None


class OrientationAnswer(NamedTuple):
    subject: Subject
    groups: pl.DataFrame
    targets: pl.DataFrame
    trend: pl.DataFrame
    spread: Row
    members: pl.DataFrame


class OrientationPane(Pane[OrientationQuestion, OrientationAnswer]):
    TAB = "Orientation"
    FIRST_FOCUS = "groups"
    TERMS = ("orientation", "phases", "productive call", "on re-reads", "productive after", "range totals", "measures")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "group", "group", tooltip="By role, person, repo, week or day"),
        Binding("tab", "app.focus_next", "files", tooltip="To the files, where enter opens the most expensive call"),
    ]

    _by: str | None = None

    def compose(self) -> ComposeResult:
        yield Canvas("orientation-summary", classes="summary")
        yield Table("groups")
        yield Horizontal(Table("targets", leads=False), Canvas("group-details"), id="selected-group")
        yield Table("members", leads=False)

    def question(self) -> OrientationQuestion:
        return OrientationQuestion(self._by, self.table("groups").mark.key)

    @staticmethod
    def answer(view: View, question: OrientationQuestion) -> OrientationAnswer:
        offered = _offered_groups(view)
        by = question.by if question.by in offered else offered[0]
        groups = view.once(("groups", by), partial(_groups, view, by))
        keys: list[str] = groups["key"].to_list() or [ALL]
        subject = Subject(by, question.selected if question.selected in keys else keys[0])
        spent_on = view.once(("targets", subject), lambda: targets(view.selection.within(*subject)))
        trend = view.once(("trend", subject), partial(orientation_trend, view.dataset, view.query, subject))
        members = view.once(("members", subject), partial(_sessions_in_group, view, subject))
        return OrientationAnswer(subject, groups, spent_on, trend, calls_spread(members).row(0, named=True), members)

    def show(self, view: View, answer: OrientationAnswer) -> None:
        width = self.app.size.width
        if self.is_new("groups", answer.groups):
            self._show_groups(view, answer.subject.by, answer.groups, width)
        if answer.groups.height and self.is_new("members", answer.members):
            self._show_selected(view, answer, width * 3 // 5 if width >= _WIDE_FROM else width)

    def _show_groups(self, view: View, by: str, groups: pl.DataFrame, width: int) -> None:
        legend = Legend({phase: float(groups[f"{phase}_pct"].sum()) for phase in UPPER_PHASES}, own_colours=True)
        listed = groups.head(1) if groups.height == 2 else groups  # a total would only repeat its one row
        columns = group_columns(by, listed, view.query.measure)
        self.table("groups").fill(
            Rows(listed, columns, empty=view.nothing("No session ran"), summed=("upper",)),
            f"By {by}",
            legend.line(width - _BORDER_CELLS, phase_name),
        )
        if groups.height:
            self.get_widget_by_id("orientation-summary", Canvas).show(partial(summary, view, by, groups))

    def _show_selected(self, view: View, answer: OrientationAnswer, list_width: int) -> None:
        measure, name, members = view.query.measure, subject_name(answer.subject, view), answer.members
        calls = answer.targets.drop_nulls("name")
        columns = target_columns(calls, measure, members.height, with_repo=members["repo"].n_unique() > 1)
        self.table("targets").fill(
            Rows(calls, columns, ("kind", "name"), "It made no call before a productive one."),
            name + plain(": what it went on"),
            spend_by_kind(answer.targets, measure, list_width - _BORDER_CELLS),
        )
        row = answer.groups.row(by_predicate=pl.col("key") == answer.subject.key, named=True)
        sentences = estimates(row, answer.subject, members, view)
        since = view.query.since.astimezone(view.query.zone).date() if view.query.since else None
        drawn = partial(details, sentences, answer.trend, answer.spread, since)
        self.get_widget_by_id("group-details", Canvas).show(drawn, name)
        sessions = Rows(
            members, member_columns(view, members), SEARCHED, "", order="most orientation first", elsewhere=ELSEWHERE
        )
        self.table("members").fill(sessions, name + plain(": sessions"))

    def selected_subject(self) -> Subject:
        for table in (self.table("members"), self.table("targets")):
            if table.has_focus and (row := table.selected):
                return Subject("session", row["session"])
        return self.latest.subject if self.latest and self.latest.subject.key != EVERYTHING.key else EVERYTHING

    def to_copy(self) -> str | None:
        row = self.table("targets").selected
        return row["name"] if row and self.table("targets").has_focus else super().to_copy()

    def on_table_moved(self) -> None:
        if self.table("groups").has_focus:
            self.table("members").restore()
            self.table("targets").restore()

    def action_group(self) -> None:
        if self.view and self.latest:
            offered = _offered_groups(self.view)
            at = offered.index(self._by) if self._by in offered else 0
            self._by = offered[(at + 1) % len(offered)]
            for table in self.query(Table):
                table.restore()
            self.ask()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        if event.table.id != "groups":
            self.go(session_place(event.row["session"], event.row.get("call")))
        elif self.latest:
            self.go(Place("sessions", Subject(self.latest.subject.by, event.row["key"])))


def _offered_groups(view: View) -> list[str]:
    return view.once_in_any_measure("distinguishing groups", partial(distinguishing_groups, view.selection))


def _sessions_in_group(view: View, subject: Subject) -> pl.DataFrame:
    members = sessions_behind(view, subject).with_columns(_ORIENTATION_SPEND)
    return members.sort(stably_rounded(pl.col("upper")), descending=True, nulls_last=True, maintain_order=True)


def _groups(view: View, by: str) -> pl.DataFrame:
    """Returns the report's rows with their orientation spend as `upper`, the largest or the latest first."""
    rows = (
        orientation(view.dataset, replace(view.query, by=by))
        .filter(pl.col("sessions") > 0)
        .with_columns(_ORIENTATION_SPEND)
    )
    order = pl.col("key") if by in PERIODS else stably_rounded(pl.col("upper"))
    return rows.sort(pl.col("key") == ALL, order, descending=[False, True], nulls_last=True, maintain_order=True)
