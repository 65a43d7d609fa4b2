"""Runs a checked query in a process of its own, which is stopped if it takes too much memory or time."""

import multiprocessing
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import partial
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import psutil

from harbour_tui.errors import UserError, suggest

if TYPE_CHECKING:
    import polars as pl  # imported late, so that both processes import it at the same time

MOST_MEGABYTES, MOST_SECONDS = 500, 30
_TABLE_COPIES = 4  # that a query may hold besides, so that a long history can still be sorted
_POLL_SECONDS = 0.005
_ADVICE = "Join turns and calls using (session, thread, turn), select fewer columns, or narrow the range."

Tables = Mapping[str, "pl.DataFrame"]
QueryRunner = Callable[[str, Tables], "pl.DataFrame"]


class QueryError(UserError):
    """Says that polars cannot run the query."""


@contextmanager
def query_runner() -> Iterator[QueryRunner]:
    """Gives a function that runs a query on tables. Polars has no memory limit, and aborts when it runs out."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield partial(_run, ours, psutil.Process(process.pid))
    finally:
        process.kill()
        process.join()
        ours.close()


def named_tables(query: str, tables: Tables) -> Tables:
    """Returns the tables that the query may read."""
    return {name: frame for name, frame in tables.items() if name in query.lower()}


def _run(pipe: Connection, process: psutil.Process, query: str, tables: Tables) -> "pl.DataFrame":
    named = named_tables(query, tables)
    megabytes = MOST_MEGABYTES + _TABLE_COPIES * sum(frame.estimated_size() for frame in named.values()) / 1e6
    too_large = UserError(f"The query needs more than its limit of {megabytes:,.0f} MB of memory. {_ADVICE}")
    try:
        pipe.send((query, named))
        deadline = time.monotonic() + MOST_SECONDS
        while not pipe.poll(_POLL_SECONDS):
            if process.memory_info().rss > megabytes * 1e6:
                raise too_large
            if time.monotonic() > deadline:
                raise UserError(f"The query takes longer than its limit of {MOST_SECONDS} seconds. {_ADVICE}")
        answer: pl.DataFrame | str = pipe.recv()
    except (EOFError, OSError, psutil.Error):
        raise UserError(f"The query ran out of memory. Its limit is {megabytes:,.0f} MB. {_ADVICE}") from None
    if isinstance(answer, str):
        raise QueryError(_explained(answer, tables))
    return answer


def _serve(pipe: Connection) -> None:
    """Answers each query with the rows, or with polars' complaint."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # polars prints its panics
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import polars as pl

    with suppress(EOFError):
        while True:
            query, tables = pipe.recv()
            context = pl.SQLContext(tables, allow_file_reads=False, allow_file_writes=False)
            try:
                pipe.send(context.execute(query).collect(engine="streaming"))
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OSError) as error:
                pipe.send(str(error))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _explained(error: str, tables: Tables) -> str:
    message = re.split(r"\n|; valid columns", error)[0].rstrip(".")
    named = re.search(r"""["']([^"']+)["']""", message)
    if named and message.startswith("relation"):
        return f"{message}. {suggest(named[1], tables)}"
    if named and "column" in message.lower() and "parser" not in message:
        columns = sorted({column for frame in tables.values() for column in frame.columns})
        for nearest in get_close_matches(named[1].lower(), columns, 1, 0):
            homes = " and ".join(name for name, frame in tables.items() if nearest in frame.columns)
            found = (
                f"It is in {homes}: join on session" if nearest == named[1] else f"The nearest is {nearest}, in {homes}"
            )
            return f"{message}. {found}."
    return f"{message}."
