"""`harbour-tui report`."""

from dataclasses import replace

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.settings.errors import BadUsageError


def _listing() -> str:
    lines = []
    for entry in REPORTS.values():
        lines.append(f"  {entry.name:<12} {entry.summary}")
        if len(entry.keys) > 1:
            lines.append(f"  {'':<12} --by {'|'.join(entry.keys)}")
    return "\n".join(lines)


@click.command(
    epilog=f"""\b
Reports:
{_listing()}

\b
Examples:
  harbour-tui report usage --by model --since 7d
  harbour-tui report orientation --checkout ~/code/app --format csv
  harbour-tui report timeline --session 2f3afc56"""
)
@click.argument("name", metavar="NAME", type=click.Choice(list(REPORTS), case_sensitive=False))
@paths_argument
@click.option("--by", metavar="GROUP", help="What a row is. Each report's choices are below.")
@format_option
@shared_options
def report(options: Options, name: str, by: str | None, form: str) -> None:
    """Print one report. It covers all time unless told otherwise."""
    entry = REPORTS[name]
    key = (by or entry.keys[0]).lower()
    if key not in entry.keys:
        raise BadUsageError(f"report {name} cannot be grouped --by {by}. It takes: {', '.join(entry.keys)}.")
    if entry.needs_session and not options.session:
        raise BadUsageError(f"report {name} needs --session ID. `harbour-tui report sessions` lists the ids.")
    query = replace(options.query, by=key)
    with options.sources() as sources:
        rows = entry.run(load_and_warn(options, sources, entry.needs_git).census, query)
    print_rows(rows, form, key, entry.table, entry.note)
