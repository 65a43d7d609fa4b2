"""What a report declares about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.reports.columns import ReportColumn

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.core.dataset import Dataset
    from harbour_tui.settings.query import Query


@dataclass(frozen=True)
class Report:
    """Says what a report answers, which analysis makes its rows, how they can be grouped, and how its table looks."""

    summary: str
    analysis: str  # by name, so that help and shell completion start without polars
    keys: tuple[str, ...]  # what a row is; where there are several, `--by` chooses and the first is the default
    columns: tuple[ReportColumn, ...]  # of the table form, the most useful first: a narrow terminal drops the last
    # Given a range, what it must load: the sessions in that, those and the reads on their tickets, or everything.
    needs: Literal["range", "reads", "history"] = "history"
    needs_calls: bool = True
    needs_git: bool = False
    needs_links: bool = False  # from sessions to commits
    needs_session: bool = False
    takes_attribution: bool = False
    takes_listener: bool = False
    progress_label: str = ""
    adds_cost: bool = False  # of each row's turns, which its analysis leaves out
    note: str = ""
    note_by: Mapping[str, str] = field(default_factory=dict)  # by key, what follows the note
    details: tuple[str, ...] = ()  # columns of prose, which the table form prints below the table
    under_row: str = ""  # a column that few rows have, which the table form prints on a line under each of those
    when_empty: str = "There is nothing to list."
    when_empty_by: Mapping[str, str] = field(default_factory=dict)  # for the keys where that would not be the reason

    def run(self, dataset: "Dataset", query: "Query", listener: Listener = NO_LISTENER) -> "pl.DataFrame":
        analysis = resolve_name(self.analysis)
        rows: pl.DataFrame = analysis(dataset, query, listener) if self.takes_listener else analysis(dataset, query)
        if self.adds_cost and query.by != "kind":  # a kind of thing read has no turns of its own
            from harbour_tui.analysis.spend.usage import with_cost

            return with_cost(rows, dataset, query)
        return rows
