"""The Context pane, which shows what it costs to carry each item and each kind of text."""

from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from harbour_tui.analysis.context.parts import ItemParts
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.settings.query import Attribution
from harbour_tui.ui.drawing.lines import joined, plain, wrap_all
from harbour_tui.ui.drawing.names import Row, block_name, item_name
from harbour_tui.ui.glossary import BLOCK_MEANINGS
from harbour_tui.ui.panes.context import drawing
from harbour_tui.ui.panes.context.figures import CarriedContext, carried_context, sized_parts
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.places import Place, session_place
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas
from harbour_tui.ui.widgets.table import Rows, Table

_OWN_TERMS = (
    (
        "carried context",
        "Text that stays in a conversation is sent again with every later turn, up to a compaction. It costs one "
        "write to the cache, and a read on each later turn. Subagents are not counted.",
    ),
    ("tokens each", "An item's average size each time that it was added. It is an estimate."),
    ("turns kept", "How many turns sent it again, on average."),
)
_SUBTOTALLED = ("size",)


class ContextQuestion(NamedTuple):
    subject: Subject
    attribution: Attribution
    by: str | None
    item: tuple[str, str] | None  # its block and its name


class ContextPane(Pane[ContextQuestion, tuple[CarriedContext, ItemParts | None]]):
    TAB = "Context"
    FIRST_FOCUS = "items"
    TERMS = (*_OWN_TERMS, "attribution", "blocks")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "other_view", "kinds", tooltip="Go to the kinds of text, or back to the items"),
        Binding("left,h", "focus('blocks')", show=False, tooltip="To the kinds of text, or the items"),
        Binding("right,l", "focus('items')", show=False, tooltip="To the kinds of text, or the items"),
        Binding("g", "group", "group", tooltip="Split it by person, ticket or session, or chart one session's turns"),
        Binding("percent_sign", "attribution", show=False, tooltip="Size items by their bytes, or by measured growth"),
    ]

    _attribution: Attribution = "ratio"
    _by: str | None = None

    def compose(self) -> ComposeResult:
        yield Canvas("carried", classes="summary")
        with Horizontal(id="split"):
            yield Table("blocks")
            yield Table("items")
        yield Table("parts", leads=False)
        yield Table("shares", leads=False)
        yield Canvas("windows")
        yield Canvas("note", classes="summary")

    def enter(self, place: Place) -> None:
        super().enter(place)
        self.set_class(place.focus == "parts", "-opened")
        self.set_class(place.focus == "shares", "-grouped")
        self.set_class(place.focus == "blocks", "-kinds")

    def question(self) -> ContextQuestion:
        item = self.table("items").selected if self.latest and self.has_class("-opened") else None
        return ContextQuestion(
            self.subject, self._attribution, self._by, (item["block"], item["item"]) if item else None
        )

    @staticmethod
    def answer(view: View, question: ContextQuestion) -> tuple[CarriedContext, ItemParts | None]:
        carried = view.once(question[:3], partial(carried_context, view, *question[:3]))
        return carried, sized_parts(view, question.subject, carried, *question.item) if question.item else None

    def show(self, view: View, answer: tuple[CarriedContext, ItemParts | None]) -> None:
        carried, parts = answer
        if self.is_new("carried", carried):
            self._show_shares(view, carried)
            self._show_items(view, carried)
        self._show_note()
        item, table = self.table("items").selected, self.table("parts")
        if item and parts and (parts.block, parts.item) == (item["block"], item["item"]):
            name = [(text, f"{ink} bold") for text, ink in item_name(item["item"], item["block"], 44)]
            title = joined([name, plain(carried.amount(item["size"])), plain(f"by {parts.by}", "muted")])
            columns = drawing.part_columns(carried, parts, view.query)
            table.fill(Rows(parts.rows, columns, ("name", "who"), summed=_SUBTOTALLED), title)

    def is_ready_for_keys(self) -> bool:
        parts = self.latest[1] if self.latest else None
        return self.answered and self.question().item == ((parts.block, parts.item) if parts else None)

    def has_nothing(self) -> bool:
        return self.table("blocks").rows.frame.is_empty()

    def selected_subject(self) -> Subject:
        if self.latest and (row := self._focused_row("shares")):
            return Subject(self.latest[0].query.by, row["key"])
        return Subject("session", row["session"]) if (row := self._focused_row("parts")) else self.subject

    def to_copy(self) -> str | None:
        if self.table("shares").has_focus:
            return super().to_copy()
        part, item = self._focused_row("parts"), self.table("items").selected
        return part["name"] if part else item["key"] if item else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_the_lists = action in ("focus", "other_view", "group")
        return not (needs_the_lists and (self.has_class("-opened") or self.has_class("-empty")))

    def action_focus(self, table: str) -> None:
        self.set_class(table == "blocks", "-kinds")
        self.table(table).focus()

    def action_other_view(self) -> None:
        self.action_focus("items" if self.table("blocks").has_focus else "blocks")

    def action_attribution(self) -> None:
        self._attribution = "growth" if self._attribution == "ratio" else "ratio"
        self.ask()

    def action_group(self) -> None:
        """Shows the next group. After the last one, the items have the room again."""
        if not self.latest:
            return
        carried, shares = self.latest[0], self.table("shares")
        if carried.windows is not None:
            self.toggle_class("-grouped")
            self.action_focus("items")
            return
        by = self._by if self._by in carried.groups else carried.query.by
        at = carried.groups.index(by) + (1 if shares.display else 0)
        self._by, grouped = carried.groups[at % len(carried.groups)], at < len(carried.groups)
        self.set_class(grouped, "-grouped")
        self.action_focus("shares" if grouped else "items")
        shares.restore()
        self.ask()

    def on_descendant_focus(self) -> None:
        self._show_note()

    def on_table_moved(self) -> None:
        if self.view and self.latest and self.is_new("block", self.table("blocks").mark.key):
            self.table("items").restore()
            self._show_items(self.view, self.latest[0])
        if not self.table("parts").has_focus:
            self.table("parts").restore()
        self._show_note()

    def on_table_chosen(self, event: Table.Chosen) -> None:
        row, parts = event.row, self.latest[1] if self.latest else None
        if event.table.id == "blocks":
            self.action_focus("items")
        elif event.table.id == "items":
            self.table("parts").clear()
            self.go(replace(self.place(), focus="parts"))
        elif event.table.id == "shares":
            self.narrow(*self.selected_subject(), Place("context", self.subject))
        elif parts and parts.by in ("person", "role"):
            marks = {name: mark for name, mark in self.place().marks.items() if name != "parts"}
            self.narrow(parts.by, row["key"], replace(self.place(), marks=marks))
        else:
            self.go(session_place(row["session"], row["call"]))

    def _focused_row(self, id: str) -> Row | None:
        return self.table(id).selected if self.table(id).has_focus else None

    def _show_note(self) -> None:
        words, blocks = self.get_widget_by_id("note", Canvas), self.table("blocks")
        if self.latest and not blocks.has_focus and (item := self.table("items").selected):
            words.show(partial(drawing.item_note, self.latest[0], item))
        else:
            note = BLOCK_MEANINGS.get(blocks.mark.key or ALL, "Pick a kind of text to list only its items.")
            words.show(partial(wrap_all, [plain(note, "muted")]))

    def _show_items(self, view: View, carried: CarriedContext) -> None:
        block = self.table("blocks").mark.key
        self.is_new("block", block)
        block = None if block == ALL else block
        items = carried.items.filter(block=block) if block else carried.items
        empty = "The transcripts do not say what this is." if block else view.nothing("No session ran")
        title = "Most expensive to carry" if carried.in_dollars else "Most carried"
        columns = drawing.item_columns(carried, items, self.screen.has_class("-wide"))
        self.table("items").fill(
            Rows(items, columns, ("key", "name", "block"), empty, summed=_SUBTOTALLED),
            f"{title}: {block_name(block)}" if block else title,
            drawing.sizing_note(carried),
        )

    def _show_shares(self, view: View, carried: CarriedContext) -> None:
        blocks, shares, windows = carried.blocks, self.table("shares"), self.get_widget_by_id("windows", Canvas)
        self.get_widget_by_id("carried", Canvas).show(
            partial(drawing.summary, carried) if blocks.height else lambda *_: []
        )
        self.table("blocks").fill(Rows(blocks, drawing.block_columns(carried), summed=_SUBTOTALLED), "Kinds of text")
        shares.set_class(carried.windows is not None, "-absent")
        windows.set_class(carried.windows is None, "-absent")
        keys = partial(carried.legend.line, self.app.size.width - 6, block_name)
        if carried.windows is None:
            rows = carried.shares[:-1].sort("size", descending=True, nulls_last=True, maintain_order=True)
            columns = drawing.share_columns(carried, rows)
            shares.fill(Rows(rows, columns, ("key", "name"), summed=_SUBTOTALLED), f"By {carried.query.by}", keys())
        else:
            chart = partial(drawing.window_chart, carried.windows, carried.legend)
            windows.show(chart, "Tokens sent with each turn", keys(for_areas=True))
