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
from itertools import islice
from multiprocessing import get_context, parent_process
from threading import Thread, active_count

from harbour_tui.facts.columns import Packed, pack
from harbour_tui.facts.reader import SessionReader, printable, sid_of
from harbour_tui.facts.rows import FileRow, SessionFacts
from harbour_tui.fleets.fleet import Fleet
from harbour_tui.transcripts.discovery import SessionFiles

Batch = tuple[SessionFiles, ...]

_BATCH_SESSIONS, _BATCH_BYTES = 32, 24 << 20
# Below this, starting processes takes longer than the reading they would save.
_WORTH_A_POOL_BYTES = 48 << 20
# Above this, leaving the files in the system's cache would push out the agents' own, and slows the reading itself.
_FLOODS_THE_CACHE_BYTES = 4 << 30
_MOST_WORKERS, _OUT_A_WORKER = 6, 3
_NO_PROCESSES = (OSError, BrokenProcessPool, NotImplementedError)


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


def read_batch(batch: Sequence[SessionFiles], fleets: Sequence[Fleet], release: bool = False) -> list[Packed]:
    """Each session is packed while its objects are still in the processor's cache."""
    packed = [pack(read_session(SessionReader(fleets), session)) for session in batch]
    if release:
        _release_from_cache(batch)
    return packed


def _release_from_cache(batch: Sequence[SessionFiles]) -> None:
    if sys.platform == "linux":
        for path in (file.path for session in batch for file in session.files):
            with suppress(OSError), open(path, "rb", buffering=0) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Workers:
    """The processes live for one `read`."""

    def __init__(self, fleets: Sequence[Fleet]) -> None:
        self._fleets = fleets
        self._pool: ProcessPoolExecutor | None = None
        self._begun: dict[Batch, Future[list[Packed]]] = {}

    def begin(self, sessions: Sequence[SessionFiles], urgent: int = 0) -> None:
        """Starts on what `read` is expected to be given. If it is given something else, only this work is lost."""
        batches, first = _batches(sessions, urgent)
        if workers := _workers_for(batches):
            with suppress(*_NO_PROCESSES):
                self._hand_out(batches, workers, first, _floods_the_cache(sessions))

    def read(
        self, sessions: Sequence[SessionFiles], urgent: int = 0
    ) -> Generator[tuple[Batch, list[Packed]], None, None]:
        """In the order given. The `urgent` first are all yielded before any other is begun, which leaves the cores free
        to show them. Without processes, this one reads."""
        waiting, first = _batches(sessions, urgent)
        workers, release = _workers_for(waiting), _floods_the_cache(sessions)
        try:
            with suppress(*_NO_PROCESSES):
                while workers and waiting:
                    self._hand_out(waiting, workers, first, release)
                    packed = self._begun.pop(waiting[0]).result()
                    first -= 1
                    yield waiting.popleft(), packed
        finally:
            if self._pool:
                self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool, self._begun = None, {}
        for batch in waiting:
            yield batch, read_batch(batch, self._fleets, release)

    def _hand_out(self, waiting: deque[Batch], workers: int, urgent: int, release: bool) -> None:
        """Only a few batches are out at once, so that results do not pile up in memory."""
        self._pool = self._pool or _new_pool(workers)
        for batch in islice(waiting, min(_OUT_A_WORKER * workers, urgent if urgent > 0 else len(waiting))):
            if batch not in self._begun:
                self._begun[batch] = self._pool.submit(read_batch, batch, self._fleets, release)


def _floods_the_cache(sessions: Sequence[SessionFiles]) -> bool:
    return sum(session.size for session in sessions) > _FLOODS_THE_CACHE_BYTES


def _workers_for(batches: deque[Batch]) -> int:
    """0 if this process had better read them itself."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(_MOST_WORKERS, cores, len(batches))
    size = sum(session.size for batch in batches for session in batch)
    return workers if workers > 1 and size > _WORTH_A_POOL_BYTES else 0


def _new_pool(workers: int) -> ProcessPoolExecutor:
    # A fork has nothing to import again, but would hang in the locks of polars or of any other thread.
    can_fork = sys.platform == "linux" and "polars" not in sys.modules and active_count() == 1
    # Textual's stand-in for stderr has no file descriptor, which spawning needs.
    with redirect_stderr(sys.__stderr__):
        return ProcessPoolExecutor(workers, get_context("fork" if can_fork else "spawn"), _start_worker)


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
    """The batches, and how many of them are urgent."""
    first = list(_in_batches(sessions[:urgent], _BATCH_SESSIONS // 4))
    return deque([*first, *_in_batches(sessions[urgent:], _BATCH_SESSIONS)]), len(first)


def _in_batches(sessions: Sequence[SessionFiles], most: int) -> Iterator[Batch]:
    start = size = 0
    for end, session in enumerate(sessions, 1):
        size += session.size
        if end - start >= most or size >= _BATCH_BYTES or end == len(sessions):
            yield tuple(sessions[start:end])
            start, size = end, 0
