"""`harbour-tui sql`."""

import sys
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, span_of, terminal_width
from harbour_tui.errors import BadUsageError

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.store.sql import QueryRunner


@click.command(
    epilog="""\b
Examples:
  harbour-tui sql
  harbour-tui sql "select model, sum(cost) as cost from turns group by model order by cost desc"
  harbour-tui sql --since 7d "select person, sum(cost) from turns join sessions using (session) group by 1\""""
)
@click.argument("statement", metavar="[QUERY]", required=False)
@paths_argument
@format_option
@shared_options
def sql(options: Options, statement: str | None, form: str) -> None:
    """Ask your own question, in SQL.

    With no QUERY, it lists the tables and their columns. The range and the filters select the turns, and the calls that
    they made. A query is one SELECT in polars SQL, and can neither read nor write a file.
    """
    from harbour_tui.store.sql import query_runner

    if statement is None:
        from harbour_tui.engine.export.tables import empty_tables

        _list(empty_tables(options.settings, options.query), form)
        return
    with query_runner() as run:
        rows = _answer(options, statement, run)
    from harbour_tui.reports.query_rows import as_rows

    sys.stdout.writelines(as_rows(rows, form))


def _answer(options: Options, statement: str, run: "QueryRunner") -> "pl.DataFrame":
    from harbour_tui.analysis.core.selection import Selection
    from harbour_tui.engine.export.tables import empty_tables, selected_tables
    from harbour_tui.store.sql import QueryError, named_tables
    from harbour_tui.store.sql_check import checked

    empty = empty_tables(options.settings, options.query)
    query = checked(statement, empty)
    try:
        run(query, empty)  # a mistake is told before the load
    except QueryError as error:
        raise BadUsageError(str(error)) from None
    names = named_tables(query, empty)
    calls, links = not {"calls", "touches", "blocks"}.isdisjoint(names), not {"links", "outcomes"}.isdisjoint(names)
    span = span_of(options.query, reads=False, calls=calls, outcomes=links)
    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=False, span=span, links=links).dataset
    return run(query, selected_tables(Selection.of(dataset, options.query), names))


def _list(tables: Mapping[str, "pl.DataFrame"], form: str) -> None:
    import polars as pl

    from harbour_tui.reports.query_rows import as_rows
    from harbour_tui.reports.table import prose_width

    if form != "table":
        columns = [
            (name, column, str(kind.base_type())) for name, t in tables.items() for column, kind in t.schema.items()
        ]
        sys.stdout.writelines(as_rows(pl.DataFrame(columns, ["table", "column", "type"], orient="row"), form))
        return
    for name, frame in tables.items():
        click.secho(name, bold=True)
        width = prose_width(terminal_width())
        click.echo(textwrap.fill(", ".join(frame.columns), width, initial_indent="  ", subsequent_indent="  "))
    click.echo("\nEvery table joins on session. docs/store.md says what each column means.")
