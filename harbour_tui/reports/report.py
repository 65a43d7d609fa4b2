"""What a report declares about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.reports.cells import Format

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.core.dataset import Dataset
    from harbour_tui.settings.query import Query

Analysis = Callable[["Dataset", "Query"], "pl.DataFrame"]
Loader = Callable[[Listener], Analysis]


@dataclass(frozen=True)
class Report:
    """One report: what it answers, how it can be grouped, how its table looks, and the analysis that makes its rows."""

    summary: str
    keys: tuple[str, ...]  # what a row is; where there are several, `--by` chooses and the first is the default
    columns: Mapping[str, Format]  # of the table form, most telling first: a narrow terminal drops from the end
    load: Loader  # imports the analysis, and polars with it
    # Given a range, what it must load: the sessions in that, those and the reads on their tickets, or everything.
    needs: Literal["range", "reads", "history"] = "history"
    needs_calls: bool = True
    needs_git: bool = False
    needs_links: bool = False  # from sessions to commits
    needs_session: bool = False
    attributes: bool = False  # takes --attribution
    note: str = ""
    hints: Mapping[str, str] = field(default_factory=dict)  # by key, what follows the note
    details: tuple[str, ...] = ()  # columns of prose, which the table form prints below the table
    under_row: str = ""  # a column that few rows have, which the table form prints on a line under each of those
    listing: Callable[["pl.DataFrame", "Dataset", int], str] | None = None  # sentences for a width, in place of a table
    slow: str = ""  # what it counts while it works
    when_empty: str = "There is nothing to list."
    when_empty_by: Mapping[str, str] = field(default_factory=dict)  # for the keys where that would not be the reason

    def run(self, dataset: "Dataset", query: "Query", listener: Listener = NO_LISTENER) -> "pl.DataFrame":
        return self.load(listener)(dataset, query)
