"""The parts that drive the dashboard."""

import os
import random
import shutil
import statistics
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from threading import Event, Thread

from harbour_tui.ui.panes.catalogue import TABS
from harbour_tui.ui.panes.spend.groups import GROUPS
from harbour_tui.ui.ranges import RANGES
from tests.speed import inputs
from tests.speed.bench import MEMORY
from tests.speed.processes import Peak, megabytes
from tests.speed.terminal import Terminal

LOADED_SECONDS = 1.5  # of quiet, after which a dashboard has loaded and saved everything
_APPENDS = 20
_PROMPTLY = {"must": 0.5, "aim": 0.2}
_WRITERS, _SECONDS_A_TURN = 20, 2
_HUGE_BYTES = 500 * 10**6
_PANES = {str(number): tab for number, tab in enumerate(TABS, 1)}
_RIGHT = "\x1b[C"
TO_LAST_30_DAYS = "TT"  # from today, by way of all time
_TO_BRANCHES = ("2", "g", "\x1b[H", *["\x1b[B"] * list(GROUPS).index("branch"), "\r")
# `t` goes round the ranges and comes back. `m` does so with the measures.
_TOUR = [*"j" * 14, *"k" * 8, *"sss", *"mmm", *"t" * len(RANGES), "\r", *"jjjj", "\x1b"]


def launch(bench):
    """from launch to today's sessions on screen"""
    with today(bench) as (arguments, sessions):
        word = read_last(sessions)
        for state in ("nothing stored", "stored"):
            times = []
            for runs_left in reversed(range(bench.options.runs)):
                if state != "stored":
                    bench.home.empty_store()
                with Terminal(bench.home, *arguments) as terminal, Peak(terminal.process.pid) as peak:
                    times.append(terminal.shows(word) - terminal.started)
                    if not runs_left:
                        terminal.settle(LOADED_SECONDS)
            what = f"launch to today's sessions on screen, {state}"
            bench.against_floor(what, statistics.median(times), must=0.4 if state == "stored" else 0.6)
            bench.results.add(f"peak memory, dashboard starting, {state}", peak.megabytes, "MB", **MEMORY)


def follow(bench):
    """from an appended line to the screen, and CPU at rest and with 20 sessions writing"""
    results, seconds = bench.results, bench.options.seconds
    with _dashboard(bench) as (terminal, writers), Peak(terminal.process.pid) as peak:
        _latency(results, "appended line to screen", terminal, writers[:_APPENDS])
        terminal.settle(LOADED_SECONDS)
        idle = terminal.cpu_share(lambda: time.sleep(seconds))
        results.add("CPU with nothing changing", 100 * idle, "%", must=2, aim=1)
        busy = terminal.cpu_share(lambda: _write(writers, seconds))
        note = f"each a turn every {_SECONDS_A_TURN} s"
        results.add(f"CPU with {_WRITERS} sessions writing", 100 * busy, "%", must=10, note=note)
        with _writing(writers[1:]):
            _latency(results, "appended line to screen while they write", terminal, writers[:1] * _APPENDS)
        for key in ("/", writers[0].session, "\r", "\r", "F"):
            terminal.press(key)
        with _writing(writers[1:]):
            _latency(results, "appended line to the Session pane while they write", terminal, writers[:1] * _APPENDS)
        for key in _TO_BRANCHES:
            terminal.press(key)
        with _writing(writers[1:]):
            what, lag = "appended line to Spend's figures while they write", {"must": 2}
            timed = partial(_latency, results, what, terminal, writers[:1] * 10, lag, "on_new_branch")
            busy = terminal.cpu_share(timed)
        results.add("CPU meanwhile, on Spend", 100 * busy, "%", must=10)
    results.add("peak memory, dashboard following", peak.megabytes, "MB", **MEMORY)


def keys(bench):
    """from a key press to its last repaint, in each pane, with the whole month in range"""
    with _dashboard(bench) as (terminal, _), Peak(terminal.process.pid) as peak:
        for key in TO_LAST_30_DAYS:
            terminal.press(key)
        for number, pane in _PANES.items():
            timed = [(key, *(1000 * s for s in took)) for key in (number, *_TOUR) if (took := terminal.press(key))]
            print(pane, *(f"{key!r}:{first:.0f}/{last:.0f}" for key, first, last in timed), file=sys.stderr)
            _, firsts, lasts = zip(*timed, strict=True)
            note = f"median {statistics.median(lasts):.0f} ms; 95% have a first repaint in {_p95(firsts):.0f} ms"
            what = f"key press to last repaint, 95th percentile, {pane}"
            bench.results.add(what, _p95(lasts), "ms", must=80, note=note)
    bench.results.add("peak memory, dashboard after every pane", peak.megabytes, "MB", must=450)


def scope(bench):
    """from a change of group or scope on the Spend pane to its last repaint, over the last 30 days"""
    with _dashboard(bench) as (terminal, _):
        for key in f"{TO_LAST_30_DAYS}2":
            terminal.press(key)
        # In each group: narrow to its largest row and come back, then go on to the next group.
        tour = [key for _ in GROUPS for key in ("\r", "\x1b", _RIGHT)]
        timed = [(key, 1000 * took[1]) for key in tour if (took := terminal.press(key))]
    print(*(f"{key!r}:{last:.0f}" for key, last in timed), file=sys.stderr)
    lasts = [last for _, last in timed]
    note = f"median {statistics.median(lasts):.0f} ms, of {len(lasts)} changes"
    bench.results.add(
        "change of group or scope to last repaint, 95th percentile", _p95(lasts), "ms", must=150, note=note
    )


def ranges(bench):
    """from the last 7 days to the last 30, which nothing has worked out yet, in each pane"""
    took = {}
    for number, pane in _PANES.items():
        with _dashboard(bench) as (terminal, _):
            for key in (number, *"t" * (len(RANGES) - 4)):  # to the last 7 days, two keys short of it
                terminal.press(key)
            took[pane] = terminal.press("tt")[1]
    bench.results.add("a range never seen before, Levers", took.pop("Levers"), "s", must=0.7)
    note = ", ".join(f"{pane} {seconds:.2f} s" for pane, seconds in took.items())
    bench.results.add("a range never seen before, the slowest other pane", max(took.values()), "s", 0.15, note=note)


def huge(bench):
    """one 500 MB transcript, loading and then growing"""
    path = inputs.build_huge(bench.projects, bench.scratch / "huge", _HUGE_BYTES)
    run = bench.report(path, stored=False)
    note = f"{run.seconds:.1f} s"
    bench.results.add("peak memory, one 500 MB transcript", run.megabytes, "MB", must=_HUGE_BYTES / 1e6, note=note)
    writer = inputs.Writer(path)
    word = writer.turn()
    with Terminal(bench.home, path) as terminal:
        terminal.shows(word)
        terminal.settle(LOADED_SECONDS)
        busy = terminal.cpu_share(lambda: _write([writer], bench.options.seconds))
        note = f"{megabytes(terminal.process):.0f} MB"
        _latency(bench.results, "line appended to it to screen", terminal, [writer] * _APPENDS, {"must": 0.5})
    bench.results.add("CPU while it grows", 100 * busy, "%", must=25, aim=10, note=note)
    shutil.rmtree(path.parent)


def refreshes(bench):
    """memory over many refreshes of Spend, each of which is awaited on screen"""
    count, sizes = bench.options.refreshes, []
    with _dashboard(bench) as (terminal, writers):
        for key in _TO_BRANCHES:
            terminal.press(key)
        for number in range(count):
            _delay(terminal, writers[number % _WRITERS], "on_new_branch")
            sizes.append(megabytes(terminal.process))
    quarters = [statistics.median(sizes[count * n // 4 : count * (n + 1) // 4]) for n in range(4)]
    note = f"by quarter: {', '.join(f'{size:.0f}' for size in quarters)} MB"
    what = f"memory after {count:,} refreshes, last quarter over second"
    bench.results.add(what, 100 * (quarters[3] / quarters[1] - 1), "%", must=5, note=note)


@contextmanager
def today(bench):
    """The dashboard's arguments, and today's transcripts. In its time zone it is evening, so they are all today's."""
    folder = bench.scratch / "today"
    projects = inputs.build_today(folder)
    hours_west = (datetime.now(UTC).hour - 22 + 12) % 24 - 12
    yield (bench.projects, projects, "--tz", f"Etc/GMT{hours_west:+}"), inputs.main_transcripts(projects)
    shutil.rmtree(folder)


@contextmanager
def _dashboard(bench):
    """On the stored month and a day more, once it has come to rest."""
    with today(bench) as (arguments, sessions):
        word = read_last(sessions)
        bench.home.set_store(bench.stored_month)
        with Terminal(bench.home, *arguments) as terminal:
            terminal.shows(word)
            terminal.settle(LOADED_SECONDS)
            yield terminal, [inputs.Writer(path) for path in sessions[-_WRITERS:]]


def read_last(sessions):
    """A word that is on screen once all of today's sessions are: the newest are read first, and it is in the oldest."""
    before = sessions[0].stat()
    word = inputs.Writer(sessions[0]).turn()
    os.utime(sessions[0], (before.st_atime, before.st_mtime))
    return word


@contextmanager
def _writing(writers):
    done = Event()

    def write():
        while not done.is_set():
            _write(writers, _SECONDS_A_TURN)

    thread = Thread(target=write, daemon=True)
    thread.start()
    yield
    done.set()
    thread.join()


def _latency(results, what, terminal, writers, limits=_PROMPTLY, write="turn"):
    delays, pauses = [], random.Random(1)
    for writer in writers:
        time.sleep(pauses.uniform(0.5, 1.5))
        delays.append(_delay(terminal, writer, write))
    note = f"median {statistics.median(delays):.2f} s"
    results.add(f"{what}, 95th percentile", _p95(delays), "s", **limits, note=note)


def _delay(terminal, writer, write="turn"):
    appended = time.perf_counter()
    return terminal.shows(getattr(writer, write)()) - appended


def _write(writers, seconds):
    started, gap = time.perf_counter(), _SECONDS_A_TURN / len(writers)
    for number in range(int(seconds / gap)):
        time.sleep(max(0, started + (number + 1) * gap - time.perf_counter()))
        writers[number % len(writers)].turn()


def _p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]
