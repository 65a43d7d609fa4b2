"""Runs the user's own command for each event."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock

TIMEOUT_SECONDS = 10
_CLOSING_SECONDS = 1  # for those that are still running as the program ends
_MOST_AT_ONCE = 32


class EventCommand:
    """Runs the command in a thread each time, so that one that hangs holds up neither the next nor the caller."""

    def __init__(self, words: Sequence[str], warn: Callable[[str], object]) -> None:
        """Takes the command's words, and a `warn` that those threads can call."""
        self._words, self._warn = [os.path.expanduser(words[0]), *words[1:]], warn
        self._threads = ThreadPoolExecutor(_MOST_AT_ONCE, "command")
        self._runs: list[Future[None]] = []
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._lock, self._is_closed = Lock(), False

    def start(self, line: str) -> None:
        """Runs the command with this line on stdin."""
        self._runs = [*(run for run in self._runs if not run.done()), self._threads.submit(self._run, line)]

    def close(self) -> None:
        """Waits a moment for the commands that are running, and then ends them."""
        try:
            wait(self._runs, _CLOSING_SECONDS)
        finally:
            with self._lock:
                self._is_closed = True
                for process in self._processes:
                    _kill(process)
            self._threads.shutdown(cancel_futures=True)

    def _run(self, line: str) -> None:
        if failure := self._failure_of(line):
            self._warn(f"[alerts] command: {self._words[0]} {failure}.")  # its other words may hold a token

    def _failure_of(self, line: str) -> str | None:
        with self._lock:
            if self._is_closed:
                return None
            try:
                # In a session of its own it cannot draw on the terminal, and whatever it starts can be ended with it.
                process = subprocess.Popen(
                    self._words,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            except OSError as error:
                return f"could not be started: {error.strerror}"
            self._processes.add(process)
        try:
            process.communicate(f"{line}\n".encode(), TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            _kill(process)
            process.communicate()
            return f"did not finish in {TIMEOUT_SECONDS:g} seconds, and was stopped"
        finally:
            with self._lock:
                self._processes.discard(process)
        if process.returncode < 0:
            return "had not finished, and was stopped" if self._is_closed else f"ended on signal {-process.returncode}"
        return f"failed with status {process.returncode}" if process.returncode else None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        elif process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
