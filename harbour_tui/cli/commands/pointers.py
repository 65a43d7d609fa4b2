"""`harbour-tui pointers`."""

import sys
from dataclasses import replace

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, warn
from harbour_tui.errors import UserError, suggest


@click.command(
    epilog="""With --session ID, the list comes from that session's own beats so far, to start its next one.

\b
Examples:
  harbour-tui pointers TIDE-41 --demo
  harbour-tui pointers LIN-3412 --checkout ~/code/app --budget 150 | cat - prompt.md
  harbour-tui pointers LIN-3412 --session 2f3afc56 --format json"""
)
@click.argument("wanted", metavar="TICKET")
@paths_argument
@click.option(
    "--budget", type=click.IntRange(1), metavar="TOKENS", help="The most that the list may take. Default: 300."
)
@format_option
@shared_options
def pointers(options: Options, wanted: str, budget: int | None, form: str) -> None:
    """List the files to name in a ticket's next prompt."""
    from harbour_tui.analysis.core.selection import Selection, one_session
    from harbour_tui.pointers.listing import pointers as pointer_list
    from harbour_tui.text.numbers import counted

    with options.inputs() as inputs:
        dataset, query = load_and_warn(options, inputs, git=True).dataset, options.query
        known = {*dataset.sessions["ticket"].drop_nulls(), *dataset.beats["ticket"].drop_nulls()}
        if wanted.lower() not in map(str.lower, known):
            raise UserError(f"No session is on the ticket {wanted}. {suggest(wanted, known)}")
        session = one_session(dataset, query)["session"].item() if query.session else None
        if session and Selection.of(dataset, replace(query, ticket=wanted)).sessions.is_empty():
            raise UserError(f"Session {query.session} did no work on {wanted}, or none that the filters leave.")
        found = pointer_list(dataset, wanted, budget, session, Selection.of(dataset, query).sessions)
    if form == "table":
        sys.stdout.write(found.text)
        sys.stdout.flush()
    else:
        print_rows(found.rows, form)
    if found.text:
        more = f"; {found.left_out:,} more did not fit --budget" if found.left_out else ""
        warn(f"{counted(found.rows.height, 'file')} in about {found.tokens} tokens{more}.")
        warn("A review that is handed this list is less independent.")
    elif found.left_out:
        warn(f"None of the {counted(found.left_out, 'file')} fits. Raise --budget.")
    else:
        warn(f"No session read or edited a repo file on {wanted}, and it names none.")
