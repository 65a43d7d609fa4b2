"""Reads batches of sessions in other processes. Nothing here may import polars: workers must start small and fast."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stderr, suppress
from multiprocessing import get_context, parent_process
from threading import Thread

from harbour_tui.facts.reader import SessionReader, printable, sid_of
from harbour_tui.facts.rows import Columns, FileRow, SessionFacts, to_columns
from harbour_tui.fleets.fleet import Fleet
from harbour_tui.transcripts.discovery import SessionFiles

Batch = list[SessionFiles]

_BATCH_SESSIONS, _BATCH_BYTES = 32, 24 << 20
# Below this, starting processes takes longer than the reading they would save.
_WORTH_A_POOL_BYTES = 48 << 20
_MOST_WORKERS = 6
_NO_PROCESSES = (OSError, BrokenProcessPool, NotImplementedError)
_started_early: list[ProcessPoolExecutor] = []


def read_session(reader: SessionReader, session: SessionFiles) -> SessionFacts:
    try:
        return reader.read(session)
    except Exception as error:  # a fault of ours in one session must not cost the others
        problem = f"could not be understood ({type(error).__name__}); please report this"
        files = [
            FileRow(printable(f.path), printable(session.path), *f[1:], "", 0, 0, 0, "", problem, "")
            for f in session.files
        ]
        return SessionFacts(sid_of(session.path), files)


def read_batch(batch: Batch, fleets: Sequence[Fleet]) -> Columns:
    return to_columns(read_session(SessionReader(fleets), session) for session in batch)


def read_batches(
    sessions: Sequence[SessionFiles], fleets: Sequence[Fleet], urgent: int = 0
) -> Generator[tuple[Batch, Columns], None, None]:
    """In the order given. The `urgent` first are all yielded before any other is begun, which leaves the cores free to
    show them. Without processes, this one reads."""
    first = list(_batches(sessions[:urgent], _BATCH_SESSIONS // 4))
    waiting = deque([*first, *_batches(sessions[urgent:], _BATCH_SESSIONS)])
    try:
        if _cores() > 1 and len(waiting) > 1 and sum(session.size for session in sessions) > _WORTH_A_POOL_BYTES:
            with suppress(*_NO_PROCESSES):
                yield from _in_pool(waiting, fleets, min(_cores(), len(waiting)), len(first))
    finally:
        while _started_early:
            _started_early.pop().shutdown(wait=False)
    for batch in waiting:
        yield batch, read_batch(batch, fleets)


def start_early() -> None:
    """For a caller that expects much to read, and has imports of its own to do while the workers do theirs."""
    if _cores() > 1:
        with suppress(*_NO_PROCESSES):
            _started_early.append(pool := _new_pool(_cores()))
            for _ in range(_cores()):
                pool.submit(int)  # a process is only started for a task


def _cores() -> int:
    return min(_MOST_WORKERS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def _new_pool(workers: int) -> ProcessPoolExecutor:
    # Textual's stand-in for stderr has no file descriptor, which spawning needs. A fork would hang in polars' locks.
    with redirect_stderr(sys.__stderr__):
        return ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)


def _in_pool(
    waiting: deque[Batch], fleets: Sequence[Fleet], workers: int, urgent: int
) -> Iterator[tuple[Batch, Columns]]:
    running: deque[Future[Columns]] = deque()
    pool = _started_early.pop() if _started_early else _new_pool(workers)
    try:
        while waiting:
            # Only a few batches are out at once, so that results do not pile up in memory.
            while len(running) < min(2 * workers, urgent if urgent > 0 else len(waiting)):
                running.append(pool.submit(read_batch, waiting[len(running)], fleets))
            columns = running.popleft().result()
            urgent -= 1
            yield waiting.popleft(), columns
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


def _batches(sessions: Sequence[SessionFiles], most: int) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for session in sessions:
        batch.append(session)
        size += session.size
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
