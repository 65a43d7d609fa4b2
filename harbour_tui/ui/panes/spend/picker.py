"""The dialog that asks which group to split the spend by."""

from typing import ClassVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.drawing.columns import Column
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.panes.spend.groups import GROUPS, group_name
from harbour_tui.ui.widgets.table import Rows, Table, TableState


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
