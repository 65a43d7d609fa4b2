"""The groups that spend can be split by, which to offer next, and the dialog that picks one."""

from collections.abc import Iterator
from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.settings.query import SESSION_GROUPS
from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.columns import Column
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.widgets.table import Rows, Table, TableState

GROUPS = {
    "outcome": "whether the work landed, is open or was dropped",
    "person": "who ran the session",
    "ticket": "the issue that it worked on",
    "activity": "exploring, editing, running tests, shipping",
    "command": "each program or tool, such as a test runner",
    "model": "the model that answered",
    "effort": "how hard the model was asked to think",
    "session": "one conversation, with its subagents",
    "repo": "the repository",
    "branch": "the git branch",
    "pr": "the branch's pull request",
    "role": "a session's job in a fleet",
    "skill": "the skill or slash command in use",
    "subagent": "the main conversation, and each type of subagent",
    "agent": "the program that wrote the session",
    "source": "the machine that it came from",
    "day": "each day",
    "week": "each week, from Monday",
    "month": "each calendar month",
}
_USUAL_ORDER = ("person", "role", "repo", "ticket", "session")
_AFTER_NARROWING_BY = {
    **dict.fromkeys(("outcome", "person", "role", "repo"), ("ticket",)),
    **dict.fromkeys(("ticket", "branch", "pr"), ("session",)),
    "activity": ("command",),
    "subagent": ("model",),
    "session": ("activity", "command"),
}


def group_name(by: str) -> str:
    return "pull request" if by == "pr" else by


def next_group(selection: Selection, scope: tuple[Subject, ...]) -> str:
    """Returns the first group that tells the selection's spend apart, or else `session`."""
    preferred = _AFTER_NARROWING_BY.get(scope[-1].by, ()) if scope else ()
    return next(_distinguishing(selection, scope, (*preferred, *_USUAL_ORDER)), "session")


def breakdown_groups(selection: Selection, scope: tuple[Subject, ...]) -> list[str]:
    """Returns the group that `enter` would open, and then the others that tell the spend apart."""
    first = next_group(selection, scope)
    is_team = selection.dataset.sessions["person"].n_unique() > 1
    # What landed or was dropped is not set out by person unasked, since that would read as a ranking.
    people = ["person"] if is_team and all(step.by not in ("person", "outcome") for step in scope) else []
    others = _distinguishing(selection, scope, ("activity", "command", "model", "session"))
    return list(dict.fromkeys([first, *people, *others]))


def _distinguishing(selection: Selection, scope: tuple[Subject, ...], groups: tuple[str, ...]) -> Iterator[str]:
    for by in groups:
        if any(step.by == by for step in scope):
            continue
        rows = selection.sessions.lazy() if by in SESSION_GROUPS else selection.turns
        differs = pl.col(by).ne_missing(pl.col(by).first()).any()
        if by in ("session", "activity", "command") or rows.select(differs).collect().item():
            yield by


class GroupPicker(Dialog[str]):
    """Lists the groups. It opens on the next one, so that `g` and `enter` go round them all."""

    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss"), Binding("g", "next")]

    def __init__(self, present: str, offered: str) -> None:
        super().__init__()
        self._present, self._table = present, Table("group-picker")
        self._table.restore(TableState(offered))

    def compose(self) -> ComposeResult:
        yield self._table

    def on_mount(self) -> None:
        columns = [
            Column("", lambda row, _: plain("●" if row["key"] == self._present else "", "accent"), 1),
            Column("", lambda row, _: plain(group_name(row["key"]), "bold"), 13),
            Column("", lambda row, _: plain(GROUPS[row["key"]], "muted"), 10, 60),
        ]
        rows = Rows(pl.DataFrame({"key": list(GROUPS)}), columns, header=False)
        self._table.fill(rows, "Split the spend by", plain("↑ ↓ move · enter pick · esc back", "muted"))

    def action_next(self) -> None:
        self._table.action_move(1)

    def on_table_chosen(self, event: Table.Chosen) -> None:
        self.dismiss(event.row["key"])
