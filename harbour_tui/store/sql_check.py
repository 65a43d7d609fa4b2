"""Lets through one query over our tables, and nothing else."""

import logging
from collections.abc import Collection
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from harbour_tui.errors import BadUsageError, suggest

_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)
_SOURCES = (*_QUERIES, exp.Table, exp.Unnest, exp.Lateral)
# What may stand in each place that gives rows.
_ALLOWED: dict[type[exp.Expr], tuple[type[exp.Expr], ...]] = {
    exp.CTE: _QUERIES,
    exp.From: _SOURCES,
    exp.Join: _SOURCES,
    exp.Lateral: _SOURCES,
    exp.Subquery: _SOURCES,
}
_CLAUSES = frozenset(
    "with_ distinct expressions from_ joins laterals where group having windows qualify order limit offset".split()
)
_ROW_MAKERS = ("generate_series", "range", "unnest")

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it does not know


class _Polars(DuckDB):
    """Parses by DuckDB's grammar, the nearest to that of polars, and leaves functions for polars to judge."""

    class Tokenizer(DuckDB.Tokenizer):
        IDENTIFIERS: ClassVar = ['"', "`"]
        HEX_STRINGS: ClassVar = [("x'", "'"), ("X'", "'")]
        KEYWORDS: ClassVar = {**DuckDB.Tokenizer.KEYWORDS, "MATCH_CONDITION": TokenType.MATCH_CONDITION}

    class Parser(DuckDB.Parser):  # type: ignore[misc,valid-type]
        FUNCTIONS: ClassVar[dict[str, object]] = {}


def checked(query: str, tables: Collection[str]) -> str:
    """Returns the query without its comments, so that polars cannot find a statement in one. Raises BadUsageError."""
    dialect = _Polars()
    try:
        tokens = dialect.tokenize(query)
        found = dialect.parser().parse(tokens, query)
    except ParseError as error:
        near = f' near "{error.errors[0]["highlight"]}"' if error.errors else ""
        raise BadUsageError(f"The query is not valid SQL{near}. Give one SELECT.") from None
    except SqlglotError:
        raise BadUsageError("The query is not valid SQL. Check that its quotes and comments are closed.") from None
    except RecursionError:
        raise BadUsageError("The query is nested too deeply.") from None
    statements = [one for one in found if one and not isinstance(one, exp.Semicolon)]
    if len(statements) != 1 or not _is_query(statements[0]):
        raise BadUsageError("Give one SELECT query, and nothing else. With no QUERY, the tables are listed.")
    names = {*tables, *(cte.alias.lower() for cte in statements[0].find_all(exp.CTE))}
    for table in statements[0].find_all(exp.Table):
        _check_table(table, query, names, tables)
    return _without_comments(query, tokens)


def _is_query(statement: exp.Expr) -> bool:
    return isinstance(statement, _QUERIES) and all(map(_is_allowed, statement.walk()))


def _is_allowed(node: exp.Expr) -> bool:
    if isinstance(node, exp.Select):
        return {clause for clause, given in node.args.items() if given} <= _CLAUSES
    return type(node) not in _ALLOWED or isinstance(node.this, _ALLOWED[type(node)])


def _check_table(table: exp.Table, query: str, names: Collection[str], tables: Collection[str]) -> None:
    source = table.this
    if isinstance(source, exp.Anonymous) and source.name.lower() in _ROW_MAKERS and not table.db:
        return
    is_name = isinstance(source, exp.Identifier) and not table.db and query[source.meta.get("start", 0)] != "'"
    if not is_name:
        raise BadUsageError(f"A query reads no file, but only the tables {', '.join(tables)}.")
    if source.name.lower() not in names:
        raise BadUsageError(f"There is no table named {source.name}. {suggest(source.name, tables)}")


def _without_comments(query: str, tokens: list[Token]) -> str:
    text = [" "] * len(query)
    for token in tokens:
        text[token.start : token.end + 1] = query[token.start : token.end + 1]
    return "".join(text)
