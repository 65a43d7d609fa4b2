"""`harbour-tui summary`."""

import sys

import click

from harbour_tui.cli.options import Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, terminal_width


@click.command(
    epilog="""\b
Examples:
  harbour-tui summary
  harbour-tui summary --since 2026-11 --until 2026-11 --format md
  harbour-tui summary --person ann --since 30d"""
)
@paths_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "table", "md"], case_sensitive=False),
    default="text",
    metavar="[text|md]",
    help="Plain text, or Markdown to paste into a message.",
)
@shared_options
def summary(options: Options, form: str) -> None:
    """Print one page: the total, why it moved, who and what.

    It covers the last 7 days unless told otherwise.
    """
    from harbour_tui.reports import page
    from harbour_tui.reports.summary import summary as summarise

    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=True, links=True).dataset
        sections = summarise(dataset, options.query, options.measure)
    sys.stdout.write(page.as_markdown(sections) if form == "md" else page.as_text(sections, terminal_width()))
