"""`harbour-tui show`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn
from harbour_tui.errors import UserError

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.full_text.entries import Entry
    from harbour_tui.settings.query import Query


@click.command(
    epilog="""\b
Examples:
  harbour-tui show 29bc --demo
  harbour-tui show 29bc --demo --format md"""
)
@click.argument("wanted", metavar="SESSION")
@paths_argument
@click.option("--subagent", metavar="ID", help="Print this subagent's conversation. Its launch gives the id.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "md"], case_sensitive=False),
    default="text",
    help="Text to read, or Markdown to paste.",
)
@shared_options
def show(options: Options, wanted: str, subagent: str | None, form: str) -> None:
    """Print a session's conversation, with each turn's cost.

    The start of its id is enough.
    """
    import polars as pl

    from harbour_tui.analysis.core.filters import matching_sessions
    from harbour_tui.analysis.core.selection import Selection
    from harbour_tui.full_text.sessions import NoTranscriptError, conversation_of
    from harbour_tui.reports.conversation import as_markdown, as_text, figures_of, heading_of

    query = replace(options.query, session=wanted, measure=options.measure or "cost")
    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=False).dataset
        found = matching_sessions(dataset, query)
        if found.height != 1:
            ids = ", ".join(found["session"].sort().head(6))
            raise UserError(
                f"{wanted} matches {found.height} sessions: {ids}" if ids else f"No session matches {wanted}."
            )
        session, thread = found.row(0, named=True), subagent or ""
        every_turn = dataset.turns.filter(sid=session["sid"])
        if subagent and subagent not in every_turn["thread"]:
            raise UserError(f"Session {session['session']} has no subagent {subagent}.")
        turns = Selection.of(dataset, query).turns.collect()
        heading = heading_of(session, turns.filter(thread=thread) if subagent else turns, query)
        entries: Iterable[Entry] = ()
        try:
            conversation = conversation_of(dataset, session["sid"], thread, inputs.now)
            entries = _selected(
                conversation.entries(), every_turn.filter(~pl.col("key").is_in(turns["key"].implode())), query
            )
        except NoTranscriptError as error:
            heading.append(str(error))
        sys.stdout.writelines((as_markdown if form == "md" else as_text)(heading, entries, figures_of(turns, query)))


def _selected(entries: Iterable["Entry"], other_turns: "pl.DataFrame", query: "Query") -> Iterator["Entry"]:
    """Leaves out the turns that are not selected, and whatever else was said outside the range."""
    left_out = set(other_turns["key"])
    since = query.since.timestamp() * 1e6 if query.since else 0
    until = query.until.timestamp() * 1e6 if query.until else float("inf")
    return (entry for entry in entries if (entry.turn not in left_out if entry.turn else since <= entry.at < until))
