"""The figures that the Context pane shows, which are worked out off the screen's thread."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from harbour_tui.analysis.context.blocks import block_shares, keyed_sessions
from harbour_tui.analysis.context.carried import main_turns, window_by_block, window_entries
from harbour_tui.analysis.context.items import pooled_items
from harbour_tui.analysis.context.parts import ItemParts, item_parts
from harbour_tui.analysis.context.sums import carried_sums
from harbour_tui.analysis.core.groups import ALL, value_of
from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject, selection_of
from harbour_tui.fleets.vocabulary import BLOCKS
from harbour_tui.settings.query import TURN_GROUPS, Attribution, Query
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import dollars, short
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import Line, clip, joined
from harbour_tui.ui.drawing.names import WHOLE_SESSION, Row, plain_item_name, session_name, subject_name
from harbour_tui.ui.view import View

_GROUPS = ("role", "person", "repo", "ticket", "session")
_TITLE_CELLS = 40


@dataclass(frozen=True, eq=False)
class CarriedContext:
    """Holds one subject's figures. Each frame has a `size` to show and rank by, in dollars or tokens carried."""

    name: Line
    query: Query  # with the attribution and the group that were used
    spent: float | None  # by all of its turns
    groups: list[str]
    usual_repo: str | None
    fits: pl.DataFrame  # the factor that scales each session's estimates to its windows
    shares: pl.DataFrame  # by group, and then `all`
    blocks: pl.DataFrame  # `all`, and then each block
    items: pl.DataFrame
    windows: pl.DataFrame | None  # for one session
    bytes_per_token: list[float]  # each figure that its sessions are sized by

    @cached_property
    def legend(self) -> Legend:
        return Legend(dict(self.blocks[1:].select("key", "size").rows()))

    @property
    def in_dollars(self) -> bool:
        return self.query.measure == "cost"

    def amount(self, size: float | None) -> str:
        return dollars(size) if self.in_dollars else short(size)


def carried_context(view: View, subject: Subject, attribution: Attribution, by: str | None) -> CarriedContext:
    dataset, in_dollars, once = view.dataset, view.query.measure == "cost", view.once_in_any_measure
    selection = _selection(view, subject, attribution)
    groups = once(("context groups", subject), partial(_distinguishing_groups, selection))
    query = replace(selection.query, by=by if by in groups else groups[0])
    selection = replace(selection, query=query)
    sessions = selection.candidates if subject.by == "session" else selection.sessions
    # Every group of whole sessions has the same sums.
    sums_of = ("context sums", subject, attribution, query.by if query.by in TURN_GROUPS else None)
    items, by_session, fits, spent = once(sums_of, partial(_item_sums, selection))
    shares = block_shares(keyed_sessions(selection, by_session), query)
    names = view.ticket_names if query.by == "ticket" else {}
    if query.by == "session":
        names = {
            session: title_heading(title) for session, title in sessions.select("session", "title").rows() if title
        }
    size = pl.col("carried_cost" if in_dollars else "carried_tokens").cast(pl.Float64)
    shares = shares.with_columns(name=pl.col("key").replace(names), size=size)
    items = _ranked(items.with_columns(each=pl.col("tokens") / pl.col("instances")), in_dollars)
    name, windows = [] if subject == EVERYTHING else subject_name(subject, view), None
    if sessions.height == 1 and (subject.by == "session" or query.session):
        name = [(text, ink or "bold") for text, ink in clip(session_name(sessions.row(0, named=True)), _TITLE_CELLS)]
        if subject.by == "session" and view.selection.leaves_out_part_of(sessions):
            name = joined([name, WHOLE_SESSION])
        windows = window_by_block(
            main_turns(dataset, sessions).collect(), window_entries(dataset, sessions, attribution).collect()
        )
    if subject != EVERYTHING:
        name = [(f"Only this {subject.by}: ", "accent bold"), *name]
    blocks = _block_sizes(shares.row(-1, named=True), in_dollars)
    ratios = sessions.select("sid").with_columns(ratio=dataset.bytes_per_token)["ratio"].unique().sort().to_list()
    repo = sessions.select(pl.col("repo").drop_nulls().mode().min()).item()
    return CarriedContext(name, query, spent, groups, repo, fits, shares, blocks, items, windows, ratios)


def sized_parts(view: View, subject: Subject, carried: CarriedContext, block: str, item: str) -> ItemParts:
    def parts() -> ItemParts:
        return item_parts(_selection(view, subject, carried.query.attribution), carried.fits, block, item)

    # Only the last is kept, since an item can have as many parts as there are calls.
    found = view.results.once(("item's parts", subject), parts, (carried.query.attribution, block, item))
    return found._replace(rows=_ranked(found.rows, carried.in_dollars))


def _ranked(rows: pl.DataFrame, in_dollars: bool) -> pl.DataFrame:
    rows = rows.with_columns(size=pl.col("cost" if in_dollars else "carried_tokens"))
    return rows.sort("size", descending=True, nulls_last=True, maintain_order=True)


def _selection(view: View, subject: Subject, attribution: Attribution) -> Selection:
    selection = selection_of(view.dataset, view.query, subject) if subject != EVERYTHING else view.selection
    return replace(selection, query=replace(view.query, attribution=attribution))


def _item_sums(selection: Selection) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, float | None]:
    items, sessions, fits = carried_sums(selection)
    spent = selection.turns.select(total("cost")).collect().item()
    items = pooled_items(items)
    names = [plain_item_name(item, block) for item, block in items.select("item", "block").iter_rows()]
    return items.with_columns(name=pl.Series(names, dtype=pl.String)), sessions, fits, spent


def _distinguishing_groups(selection: Selection) -> list[str]:
    """Returns the groups that tell the selection's sessions apart."""

    def differs(by: str) -> bool:
        rows = selection.turns if by in TURN_GROUPS else selection.sessions.lazy()
        return bool(rows.select(pl.col(by).unique()).select(value_of(by).n_unique()).collect().item() > 1)

    return [by for by in _GROUPS if by == "session" or differs(by)]


def _block_sizes(whole: Row, in_dollars: bool) -> pl.DataFrame:
    def size(block: str) -> float | None:
        tokens: float = whole[f"{block}_pct"] * whole["carried_tokens"] / 100
        return whole[f"{block}_cost"] if in_dollars else tokens

    rows = [(block, size(block)) for block in BLOCKS if whole[f"{block}_pct"]]
    frame = pl.DataFrame(
        [(ALL, whole["size"]), *rows] if rows else [], {"key": pl.String, "size": pl.Float64}, orient="row"
    )
    return frame.sort(pl.col("key") == ALL, "size", descending=True, nulls_last=True, maintain_order=True).with_columns(
        share=pl.when(pl.col("size").first() > 0).then(100 * pl.col("size") / pl.col("size").first())
    )
