"""The real dashboard in a pseudo-terminal, watched through what it writes there."""

import os
import pty
import subprocess
import termios
import time
from contextlib import suppress
from threading import Condition, Thread

import psutil

from tests.speed.processes import CHECKOUT, HARBOUR_TUI

ROWS, COLUMNS = 60, 160
_QUIET_SECONDS, _QUIET_SHARE = 0.2, 0.12
_PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, home, *arguments):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        environment = home.environment | {"TERM": "xterm-256color", "COLUMNS": str(COLUMNS), "LINES": str(ROWS)}
        self._output, self._last_output, self._closed = bytearray(), 0.0, False
        self._first_output, self._written = None, Condition()
        self.started = time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = psutil.Popen([*HARBOUR_TUI, *arguments], env=environment, cwd=CHECKOUT, **streams)
        os.close(theirs)
        Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            os.write(self._ours, b"q")
        try:
            self.process.wait(60)
        except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
            self.process.kill()
            raise
        finally:
            os.close(self._ours)

    def shows(self, word):
        """Waits for the word, and returns when it was written."""
        with self._written:
            self._written.wait_for(lambda: self._closed or word.encode() in self._output, _PATIENCE_SECONDS)
            if word.encode() not in self._output:
                raise SystemExit(f"The dashboard never showed {word}. It ended with: {bytes(self._output[-2000:])}")
            self._output.clear()
            return self._last_output

    def press(self, key, until=None):
        """Seconds to the first repaint that the key causes, and to the last; None if it causes none."""
        pressed, self._first_output = time.perf_counter(), None
        os.write(self._ours, key.encode())
        if until:
            self.shows(until)
        self.settle()
        return (self._first_output - pressed, self._last_output - pressed) if self._first_output else None

    def settle(self, seconds=_QUIET_SECONDS):
        """Waits until it neither writes nor works."""
        while self.cpu_share(lambda: time.sleep(seconds)) > _QUIET_SHARE or self._wrote_within(seconds):
            pass
        with self._written:
            self._output.clear()

    def cpu_share(self, meanwhile):
        """Of one core, with its child processes."""
        started, used = time.perf_counter(), self._cpu_seconds()
        meanwhile()
        return (self._cpu_seconds() - used) / (time.perf_counter() - started)

    def _wrote_within(self, seconds):
        return time.perf_counter() - self._last_output < seconds

    def _cpu_seconds(self):
        used = sum(self.process.cpu_times()[:4])
        for child in self.process.children():
            with suppress(psutil.Error):
                used += sum(child.cpu_times()[:2])
        return used

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._ours, 1 << 16):
                with self._written:
                    self._output += chunk
                    self._last_output = time.perf_counter()
                    self._first_output = self._first_output or self._last_output
                    self._written.notify_all()
        with self._written:
            self._closed = True
            self._written.notify_all()
