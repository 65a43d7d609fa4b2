"""`harbour-tui report`."""

import sys
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING

import click

from harbour_tui.analysis.core.progress import Listener
from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, show_progress, span_of, terminal_width, warn
from harbour_tui.errors import BadUsageError
from harbour_tui.reports.catalogue import REPORTS, REPORTS_BY_JOB
from harbour_tui.settings.query import ATTRIBUTIONS, Attribution

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.core.dataset import Dataset

_BOUND = "≤ marks an upper bound: with no checkout at hand, only edits count as changes. Give one with --checkout."


class _ReportName(click.Choice[str]):
    """Lists the reports by job when none or a wrong one is named."""

    def get_missing_message(self, param: click.Parameter | None, ctx: click.Context | None) -> str:
        jobs = (f"\n  {job}:\n    {', '.join(reports)}" for job, reports in REPORTS_BY_JOB.items())
        return f"The reports are:{''.join(jobs)}"

    def get_invalid_choice_message(self, value: str, ctx: click.Context | None) -> str:
        hint = "".join(f" Did you mean {name}?" for name in get_close_matches(value.lower(), REPORTS, 1))
        return f"{value!r} is not one of the reports.{hint}\n{self.get_missing_message(None, ctx)}"


class _ReportsFirst(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, reports in REPORTS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(f"{name:<11}", entry.summary) for name, entry in reports.items()])
        super().format_options(ctx, formatter)


@click.command(
    cls=_ReportsFirst,
    epilog="""\b
Examples:
  harbour-tui report usage --by model --since 7d
  harbour-tui report timeline --session 2f3afc56
  harbour-tui report outcomes --checkout ~/code/app --format csv
  harbour-tui report levers --demo --measure cost""",
)
@click.argument("name", metavar="NAME", type=_ReportName(list(REPORTS), case_sensitive=False))
@paths_argument
@click.option(
    "--by",
    metavar="GROUP",
    help="What a row is, such as day, person, role, repo, ticket or session. A wrong one lists the report's own.",
)
@click.option(
    "--attribution",
    type=click.Choice(ATTRIBUTIONS, case_sensitive=False),
    help="For context and items: size what entered a window by its bytes (ratio, the default), "
    "or by how much the window then grew.",
)
@format_option
@shared_options
def report(options: Options, name: str, by: str | None, attribution: Attribution | None, form: str) -> None:
    """Print one report, as a table, JSON, CSV or Markdown.

    It covers all time unless told otherwise.
    """
    entry = REPORTS[name]
    key = (by or entry.keys[0]).lower()
    if key not in entry.keys:
        raise BadUsageError(f"report {name} cannot be grouped --by {by}. It takes: {', '.join(entry.keys)}.")
    if entry.needs_session and not options.filters["session"]:
        raise BadUsageError(f"report {name} needs --session ID. `harbour-tui report sessions` lists the ids.")
    if attribution and not entry.takes_attribution:
        takers = " and ".join(other for other in REPORTS if REPORTS[other].takes_attribution)
        raise BadUsageError(f"--attribution is for the reports {takers}, not {name}.")
    query = replace(options.query, by=key, attribution=attribution or "ratio")
    with options.inputs() as inputs:
        outcomes = entry.needs_links or query.needs_outcomes
        span = None if entry.needs == "history" else span_of(query, entry.needs == "reads", entry.needs_calls, outcomes)
        dataset = load_and_warn(options, inputs, entry.needs_git, span, outcomes).dataset
        rows = entry.run(dataset, query, Listener(partial(show_progress, entry.progress_label), warn))
    if form == "table":
        _print_table(name, rows, key, dataset)
    else:
        print_rows(rows, form, query.measure)
    if form in ("table", "md") and dataset.left_out_note:
        from harbour_tui.reports.formats import markdown_text

        print(f"\n{markdown_text(dataset.left_out_note) if form == 'md' else dataset.left_out_note}")
    if name == "context":
        from harbour_tui.analysis.context.blocks import mismatch_warning

        if message := mismatch_warning(rows):
            warn(f"{message} Try --attribution growth.")


def _print_table(name: str, rows: "pl.DataFrame", key: str, dataset: "Dataset") -> None:
    from harbour_tui.reports import report_table
    from harbour_tui.reports.table import paragraph, prose_width

    entry, width = REPORTS[name], terminal_width()
    if "applies" in rows.columns:
        rows = rows.filter("applies")
    if rows.is_empty():
        warn(entry.when_empty_by.get(key, entry.when_empty))
        return
    if name == "alerts":
        from harbour_tui.reports.alerts import alert_paragraphs

        sys.stdout.write(alert_paragraphs(rows, dataset, prose_width(width)))
        return
    rows, left_out = report_table.with_tickets_named(rows, key, dataset.no_tickets), ""
    if key == "subagent" and {"turns", "unrecorded_cost"} <= set(rows.columns):
        rows, left_out = report_table.without_unrecorded_rows(rows)
    columns = report_table.columns_to_show(rows, entry.columns)
    sys.stdout.write(table := report_table.as_table(rows, key, columns, width, entry.under_row))
    if "unrecorded_cost" in rows.columns:
        print(f"\n{report_table.total_line(rows)}")
    if note := " ".join(filter(None, (entry.note, entry.note_by.get(key), left_out, _BOUND if "≤" in table else ""))):
        print(f"\n{paragraph(note, width)}")
    sys.stdout.write(report_table.as_details(rows, key, entry.details, prose_width(width)))
