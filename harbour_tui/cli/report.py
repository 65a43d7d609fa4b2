"""`harbour-tui report`."""

import shutil
import sys
import textwrap
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from harbour_tui.analysis.core.progress import Listener
from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, show_progress, span_of, terminal_width, warn
from harbour_tui.errors import BadUsageError
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.reports.report import Report
from harbour_tui.settings.query import ATTRIBUTIONS, Attribution

if TYPE_CHECKING:
    import polars as pl

_WIDEST_PROSE = 100
_WIDEST_CHOICES = 62
_BOUND = "≤ marks an upper bound: with no checkout at hand, only edits count as changes. Give one with --checkout."


def _listing() -> str:
    lines = []
    for name, entry in REPORTS.items():
        lines.append(f"  {name:<12} {entry.summary}")
        if len(entry.keys) > 1:
            choices = textwrap.wrap(f"--by {', '.join(entry.keys)}", _WIDEST_CHOICES, subsequent_indent=" " * 5)
            lines += [f"  {'':<12} {line}" for line in choices]
    return "\n".join(lines)


@click.command(
    epilog=f"""\b
Reports:
{_listing()}

\b
Examples:
  harbour-tui report usage --by model --since 7d
  harbour-tui report orientation --checkout ~/code/app --format csv
  harbour-tui report timeline --session 2f3afc56
  harbour-tui report context --attribution growth --by repo
  harbour-tui report levers --demo --measure cost"""
)
@click.argument("name", metavar="NAME", type=click.Choice(list(REPORTS), case_sensitive=False))
@paths_argument
@click.option("--by", metavar="GROUP", help="What a row is. Each report's choices are below.")
@click.option(
    "--attribution",
    type=click.Choice(ATTRIBUTIONS, case_sensitive=False),
    help="For context and items: size what entered a window by its bytes (ratio, the default), "
    "or by how much the window then grew.",
)
@format_option
@shared_options
def report(options: Options, name: str, by: str | None, attribution: Attribution | None, form: str) -> None:
    """Print one report. It covers all time unless told otherwise."""
    entry = REPORTS[name]
    key = (by or entry.keys[0]).lower()
    if key not in entry.keys:
        raise BadUsageError(f"report {name} cannot be grouped --by {by}. It takes: {', '.join(entry.keys)}.")
    if entry.needs_session and not options.session:
        raise BadUsageError(f"report {name} needs --session ID. `harbour-tui report sessions` lists the ids.")
    if attribution and not entry.attributes:
        takers = " and ".join(other for other in REPORTS if REPORTS[other].attributes)
        raise BadUsageError(f"--attribution is for the reports {takers}, not {name}.")
    query = replace(options.query, by=key, attribution=attribution or "ratio")
    with options.inputs() as inputs:
        outcomes = entry.needs_links or query.needs_outcomes
        span = None if entry.needs == "history" else span_of(query, entry.needs == "reads", entry.needs_calls, outcomes)
        dataset = load_and_warn(options, inputs, entry.needs_git, span, outcomes).dataset
        rows = entry.run(dataset, query, Listener(partial(show_progress, entry.slow), warn))
    if form == "table" and entry.listing and rows.height:
        sys.stdout.write(entry.listing(rows, dataset, min(shutil.get_terminal_size().columns, _WIDEST_PROSE)))
    elif form == "table":
        from harbour_tui.reports.table import with_tickets_named

        _print_table(entry, with_tickets_named(rows, key, dataset.no_tickets), key)
    else:
        print_rows(rows, form, query.measure)
    if form in ("table", "md") and dataset.left_out_note:
        from harbour_tui.reports.formats import markdown_text

        print(f"\n{markdown_text(dataset.left_out_note) if form == 'md' else dataset.left_out_note}")
    if name == "context":
        from harbour_tui.analysis.context.blocks import mismatch_warning

        if message := mismatch_warning(rows):
            warn(f"{message} Try --attribution growth.")


def _print_table(entry: Report, rows: "pl.DataFrame", key: str) -> None:
    from harbour_tui.reports.table import as_details, as_table, telling_columns, total_line, without_turnless

    if "applies" in rows.columns:
        rows = rows.filter("applies")
    if rows.is_empty():
        warn(entry.when_empty_by.get(key, entry.when_empty))
        return
    left_out = ""
    if key == "subagent" and {"turns", "unrecorded_cost"} <= set(rows.columns):
        rows, left_out = without_turnless(rows)
    width = terminal_width()
    table = as_table(rows, key, telling_columns(rows, entry.columns), width, entry.under_row)
    sys.stdout.write(table)
    if "unrecorded_cost" in rows.columns:
        print(f"\n{total_line(rows)}")
    if note := " ".join(filter(None, (entry.note, entry.hints.get(key), left_out, _BOUND * ("≤" in table)))):
        print(f"\n{textwrap.fill(note, min(width or _WIDEST_PROSE, _WIDEST_PROSE))}")
    sys.stdout.write(as_details(rows, key, entry.details, min(shutil.get_terminal_size().columns, _WIDEST_PROSE)))
