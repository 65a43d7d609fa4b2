"""What the Context pane shows of one subject, worked out off the screen's thread."""

from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from harbour_tui.analysis.context.blocks import block_shares
from harbour_tui.analysis.context.carried import entries, main_turns, window_by_block
from harbour_tui.analysis.context.held import held_entries
from harbour_tui.analysis.context.items import pooled_items
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import NOT_RECORDED, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, selection_of
from harbour_tui.analysis.core.turn_keys import turn_keys
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.settings.query import TURN_GROUPS, Attribution
from harbour_tui.text.display import topic
from harbour_tui.text.numbers import dollars, short
from harbour_tui.ui.drawing.lines import Line, clip, joined
from harbour_tui.ui.drawing.names import WHOLE_SESSION, Row, session_name, subject_name
from harbour_tui.ui.view import View

_GROUPS = ("role", "person", "repo", "ticket", "session")
_TITLE_CELLS = 40


@dataclass(frozen=True, eq=False)
class Carried:
    """Each frame has a `size` to show and to rank by: dollars, or else tokens carried."""

    name: Line
    selection: Selection
    attribution: Attribution
    in_dollars: bool
    spent: tuple[float | None, float | None]  # by its turns, and what they did not record
    groups: list[str]
    by: str
    held: pl.DataFrame  # each copy of each item
    shares: pl.DataFrame  # by group, and then `all`
    blocks: pl.DataFrame  # `all`, and then each block
    items: pl.DataFrame
    windows: pl.DataFrame | None  # for one session
    bytes_per_token: list[float]  # each figure that its sessions are sized by

    @property
    def whole(self) -> Row:
        return self.shares.row(-1, named=True)

    @property
    def measure(self) -> str:
        """The heading of `size`."""
        return "cost" if self.in_dollars else "carried"

    def amount(self, size: float | None) -> str:
        return dollars(size) if self.in_dollars else short(size)


def work_out(view: View, subject: Subject, attribution: Attribution, by: str | None) -> Carried:
    dataset, in_dollars = view.dataset, view.query.measure == "cost"
    once = view.once_in_any_measure
    groups = once(("context groups", subject), lambda: _groups(selection_of(dataset, view.query, subject)))
    query = replace(view.query, by=by if by in groups else groups[0], attribution=attribution)
    selection = selection_of(dataset, query, subject)
    sessions = selection.candidates if subject.by == "session" else selection.sessions
    entered = once(("entries", subject, attribution), partial(entries, dataset, sessions, attribution))
    held = once(("held", subject, attribution), partial(held_entries, selection, entered, attribution))
    items = once(("items", subject, attribution), partial(pooled_items, selection, held))
    shares = once(("shares", subject, attribution, query.by), partial(_shares, selection, entered, held))
    size = pl.col("cost" if in_dollars else "carried_tokens").cast(pl.Float64)
    titles = {session: topic(title) for session, title in sessions.select("session", "title").rows() if title}
    shares = shares.with_columns(
        name=pl.col("key").replace({"ticket": view.ticket_names, "session": titles}.get(query.by, {})),
        size=pl.col("carried_cost") if in_dollars else size,
    )
    items = items.with_columns(
        item=pl.col("key").str.strip_suffix(pl.format(" ({})", "block")),
        each=pl.col("tokens") / pl.col("instances"),
        size=size,
    ).sort("size", descending=True, nulls_last=True, maintain_order=True)
    name, windows = subject_name(subject, view) * (subject != EVERYTHING), None
    if sessions.height == 1 and (subject.by == "session" or query.session):
        name = [(text, ink or "bold") for text, ink in clip(session_name(sessions.row(0, named=True)), _TITLE_CELLS)]
        if subject.by == "session" and view.selection.leaves_out_part_of(sessions):
            name = joined([name, WHOLE_SESSION])
        windows = window_by_block(main_turns(dataset, sessions).collect(), entered)
    if subject != EVERYTHING:
        name = [(f"Only this {subject.by}: ", "accent bold"), *name]
    spent = selection.turns.select(total("cost"), NOT_RECORDED.sum()).collect().row(0)
    blocks = _blocks(shares.row(-1, named=True), in_dollars)
    ratios = sessions.select("sid").with_columns(ratio=dataset.bytes_per_token)["ratio"].unique().sort().to_list()
    return Carried(
        name, selection, attribution, in_dollars, spent, groups, query.by, held, shares, blocks, items, windows, ratios
    )


def _shares(selection: Selection, entered: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    query = selection.query
    if query.by in TURN_GROUPS:
        return block_shares(selection, entered, held_entries(selection, entered, query.attribution, query.by))
    return block_shares(selection, entered, selection.keyed(held.lazy(), query.by).collect())


def _groups(selection: Selection) -> list[str]:
    """Those that tell its sessions apart."""
    keys = partial(turn_keys, selection.dataset, selection.query)
    return [by for by in _GROUPS if by == "session" or keys(by).filter(selection.turn_mask).n_unique() > 1]


def _blocks(whole: Row, in_dollars: bool) -> pl.DataFrame:
    def size(block: str) -> float | None:
        tokens: float = whole[f"{block}_pct"] * whole["carried_tokens"] / 100
        return whole[f"{block}_cost"] if in_dollars else tokens

    rows = [(block, size(block)) for block in BLOCKS if whole[f"{block}_pct"]]
    frame = pl.DataFrame(
        [(ALL, whole["size"]), *rows] * bool(rows), {"key": pl.String, "size": pl.Float64}, orient="row"
    )
    return frame.sort(pl.col("key") == ALL, "size", descending=True, nulls_last=True, maintain_order=True).with_columns(
        share=pl.when(pl.col("size").first() > 0).then(100 * pl.col("size") / pl.col("size").first())
    )
