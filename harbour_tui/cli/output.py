"""Loading for a one-off command, and printing its rows. Warnings and progress go to stderr."""

import os
import shutil
import sys
from functools import partial
from typing import TYPE_CHECKING

from harbour_tui.cli.options import Options
from harbour_tui.settings.query import ACTION_GROUPS, Query
from harbour_tui.text.display import safe

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.engine.inputs import HistorySpan, Inputs
    from harbour_tui.engine.snapshot import Snapshot

_MOST_WARNINGS = 12


def warn(message: str) -> None:
    print(f"harbour-tui: {safe(message)}", file=sys.stderr)


def terminal_width() -> int | None:
    """Returns the terminal's width, or None for a pipe."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() or "COLUMNS" in os.environ else None


def show_progress(doing: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        line = f"{doing} {done:,} of {total:,}"
        print(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


show_reading = partial(show_progress, "Reading sessions:")


def load_with_progress(
    options: Options, inputs: "Inputs", git: bool, span: "HistorySpan | None" = None, links: bool = False
) -> "Snapshot":
    from harbour_tui.engine.inputs import ALL_HISTORY
    from harbour_tui.engine.loader import load

    return load(inputs, options.settings, git=git, links=links, span=span or ALL_HISTORY, on_progress=show_reading)


def load_and_warn(
    options: Options, inputs: "Inputs", git: bool, span: "HistorySpan | None" = None, links: bool = False
) -> "Snapshot":
    """Loads the inputs, and says on stderr what makes the figures incomplete or empty."""
    from harbour_tui.analysis.core.selection import unmatched_filters
    from harbour_tui.host.last_run import stopped_export
    from harbour_tui.host.setup import first_run_note

    if sys.stderr.isatty() and (note := first_run_note(inputs.store)):
        warn(note)
    if note := stopped_export(inputs.store, options.settings):
        warn(note)
    query = options.query
    snapshot = load_with_progress(options, inputs, git, span, links)
    is_ranged = span and (span.since or span.until)
    if is_ranged and (snapshot.dataset.turns.is_empty() or unmatched_filters(snapshot.dataset, query)):
        snapshot = load_with_progress(options, inputs, git, links=links)  # to say what there is instead
    warnings = snapshot.warnings()
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"And {len(warnings) - _MOST_WARNINGS:,} more warnings."]
    if snapshot.hidden_from:
        warn_if_all_hidden(snapshot, query)
    elif snapshot.dataset.sessions.is_empty():
        warnings.append(f"No transcripts in {', '.join(map(str, inputs.roots))}. Give a PATH, or try --demo.")
    else:
        warnings += unmatched_filters(snapshot.dataset, query)
    for warning in warnings:
        warn(warning)
    return snapshot


def warn_if_all_hidden(snapshot: "Snapshot", query: Query) -> None:
    if snapshot.hidden_from:
        now, first = (f"{at.astimezone(query.zone):%Y-%m-%d %H:%M:%S}" for at in (query.now, snapshot.hidden_from))
        warn(f"--now ({now}) hides every session. The first starts at {first} ({query.zone.key}).")


def span_of(query: Query, reads: bool, calls: bool = True, outcomes: bool = False) -> "HistorySpan":
    """Returns the history that a question needs if it looks no further than its range.

    `reads` is whether it judges re-reads, and `calls` whether it looks at calls for more than its groups and filters.
    """
    from harbour_tui.engine.inputs import HistorySpan

    by_calls = query.match or any(query.by == group or getattr(query, group) for group in ACTION_GROUPS)
    return HistorySpan(
        query.since, query.until, reads, calls or bool(by_calls), outcomes=outcomes or query.needs_outcomes
    )


def opening_span(options: Options) -> "HistorySpan":
    """Returns the history that a dashboard opens with. A filter may match only old sessions, so it takes them all."""
    from harbour_tui.analysis.core.filters import given_filters
    from harbour_tui.engine.inputs import HistorySpan

    query = options.query
    return HistorySpan(None if given_filters(query) else query.since or query.now, None, now=query.now)


def print_rows(rows: "pl.DataFrame", form: str, measure: str = "units") -> None:
    from harbour_tui.reports.formats import format_rows

    sys.stdout.writelines(format_rows(rows, form, measure))
