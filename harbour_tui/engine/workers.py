"""Reads batches of sessions in other processes. Nothing here may import polars: workers must start small and fast."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stderr, suppress
from itertools import islice
from multiprocessing import get_context, parent_process
from operator import attrgetter
from threading import Thread
from typing import TypeVar

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.agents.registry import AGENTS
from harbour_tui.facts.columns import Columns, to_columns
from harbour_tui.facts.paths import printable_path, sid_of
from harbour_tui.facts.reader import SessionReader
from harbour_tui.facts.rows import FileRow, SessionEdit, SessionFacts
from harbour_tui.fleets.rules import FleetRules

Batch = tuple[SessionFiles, ...]
T = TypeVar("T")

_BATCH_SESSIONS, _BATCH_BYTES = 32, 24 << 20
# Below this, starting processes takes longer than the reading they would save.
_WORTH_A_POOL_BYTES = 48 << 20
_MOST_WORKERS, _PENDING_PER_WORKER = 6, 3
_TOKEN_COUNTS = attrgetter("input", "output", "cache_read", "cache_write")
_NO_PROCESSES = (OSError, BrokenProcessPool, NotImplementedError)


def read_session(reader: SessionReader, session: SessionFiles) -> SessionFacts:
    try:
        return reader.read(session)
    except Exception as error:  # a fault of ours in one session must not cost the others
        problem = f"could not be understood ({type(error).__name__}); please report this"
        files = [
            FileRow.unread(printable_path(f.path), printable_path(session.path), *f[1:], problem) for f in session.files
        ]
        return SessionFacts(sid_of(session.path), files)


def read_batch(
    batch: Sequence[SessionFiles], fleets: Sequence[FleetRules], edit_key: bytes
) -> tuple[Columns, list[SessionEdit]]:
    edits: list[SessionEdit] = []

    def read(session: SessionFiles) -> SessionFacts:
        facts = read_session(reader := SessionReader(fleets, edit_key), session)
        edits.extend(reader.take_edits(facts))
        return facts

    return to_columns(map(read, batch)), edits


def read_usage_lines(batch: Batch) -> list[list[tuple[object, ...]]]:
    """Returns, for each one's main file, a row for every line that holds a usage."""
    return [
        [
            (line.key, line.model, line.origin.number, line.origin.at, *_TOKEN_COUNTS(line))
            for line in AGENTS[session.agent].usage_lines(session.path)
        ]
        for session in batch
    ]


def read_sessions(
    sessions: Sequence[SessionFiles], read: Callable[[Batch], T], urgent: int = 0
) -> Generator[tuple[Batch, T], None, None]:
    """Yields each batch with what `read` makes of it, in the order given.

    The first `urgent` sessions are all yielded before any other is begun, which leaves the cores free to show them.
    If no process can be started, this one reads.
    """
    waiting, first = _batches(sessions, urgent)
    if workers := _workers_for(waiting):
        with suppress(*_NO_PROCESSES), _pool(workers) as pool:
            begun: deque[Future[T]] = deque()
            while waiting:
                # Only a few batches are out at once, so that results do not pile up in memory.
                out = min(_PENDING_PER_WORKER * workers, first if first > 0 else len(waiting))
                begun.extend([pool.submit(read, batch) for batch in islice(waiting, len(begun), out)])
                result = begun.popleft().result()
                first -= 1
                yield waiting.popleft(), result
    for batch in waiting:
        yield batch, read(batch)


def _workers_for(batches: deque[Batch]) -> int:
    """Returns how many workers to start, or 0 if this process had better read the batches itself."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(_MOST_WORKERS, cores, len(batches))
    size = sum(session.size for batch in batches for session in batch)
    return workers if workers > 1 and size > _WORTH_A_POOL_BYTES else 0


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    # Textual's stand-in for stderr has no file descriptor, which spawning needs. A fork would hang in polars' locks.
    with redirect_stderr(sys.__stderr__):
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    try:
        yield pool
        pool.shutdown()  # so that the workers' memory is free before the results are joined
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)
    if hasattr(os, "nice"):
        os.nice(5)  # the screen, and the agents themselves, come first
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _batches(sessions: Sequence[SessionFiles], urgent: int) -> tuple[deque[Batch], int]:
    """Returns the batches, and how many of them are urgent."""
    first = list(_in_batches(sessions[:urgent], _BATCH_SESSIONS // 4))
    return deque([*first, *_in_batches(sessions[urgent:], _BATCH_SESSIONS)]), len(first)


def _in_batches(sessions: Sequence[SessionFiles], most: int) -> Iterator[Batch]:
    start = size = 0
    for end, session in enumerate(sessions, 1):
        size += session.size
        if end - start >= most or size >= _BATCH_BYTES or end == len(sessions):
            yield tuple(sessions[start:end])
            start, size = end, 0
