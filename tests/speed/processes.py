"""Runs a program in a scratch home, and measures it."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

HARBOUR_TUI = (sys.executable, "-m", "harbour_tui")
CHECKOUT = Path(__file__).parents[2]
_SAMPLE_SECONDS = 0.1


class Run(NamedTuple):
    seconds: float
    megabytes: float


class Home:
    """No program that is measured sees the transcripts, the settings or the store of whoever runs the benchmark."""

    def __init__(self, folder):
        self.folder = folder
        places = ("HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
        self.environment = os.environ | {name: str(folder / name) for name in places}
        # An installed package has its bytecode.
        self.environment |= {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}

    def empty_store(self):
        shutil.rmtree(self.folder / "XDG_DATA_HOME", ignore_errors=True)

    def set_store(self, data):
        self.empty_store()
        shutil.copytree(data, self.folder / "XDG_DATA_HOME")

    def run(self, *command, **environment):
        started = time.perf_counter()
        process = self._start(command, environment)
        with Peak(process.pid) as peak:
            if process.wait():
                raise SystemExit(f"{command} failed")
            seconds = time.perf_counter() - started
        return Run(seconds, peak.megabytes)

    def _start(self, command, environment):
        return subprocess.Popen(command, env=self.environment | environment, cwd=CHECKOUT, stdout=subprocess.DEVNULL)


class Peak:
    """The most resident memory that a process and its children held together, as sampled."""

    def __init__(self, pid):
        self._process, self._done = psutil.Process(pid), Event()
        self._thread = Thread(target=self._sample, daemon=True)
        self.megabytes = 0.0

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    def _sample(self):
        while not self._done.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                self.megabytes = max(self.megabytes, megabytes(self._process))


def megabytes(process):
    return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 1e6


def typical(runs):
    """The median time and the highest peak."""
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
