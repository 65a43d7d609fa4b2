"""The part that asks for a little of a long history."""

import shutil
import statistics
from dataclasses import replace
from datetime import timedelta

import polars as pl

from harbour_tui.frames.tables import TIME
from harbour_tui.store.index import sids_under
from harbour_tui.store.store import Store
from tests.speed import live
from tests.speed.fleet import renamed
from tests.speed.processes import HARBOUR_TUI, megabytes, typical
from tests.speed.terminal import Terminal

_MONTHS, _APART = 10, timedelta(days=45)


def history(bench):
    """with ten months stored: a report on the latest, the dashboard, and its first start after the rules change"""
    data = bench.stored_month
    held = Store(data / "harbour-tui" / "store")
    month = held.read(sids_under(held.index(), [bench.projects]))
    homes = {name: bench.scratch / name for name in ("one", "ten", "relabel")}
    for name, home in homes.items():
        store = Store(shutil.copytree(data, home) / "harbour-tui" / "store")
        for number in range(1, _MONTHS) if name != "one" else ():
            store.write(_earlier(month, number, stale=name == "relabel"), lambda frames: frames)
    _report(bench, homes, f"{month.sessions['started'].min():%Y-%m-%d}")
    _start(bench, homes)


def _earlier(month, number, stale):
    """The month again, longer ago, with ids and tickets of its own and with its transcripts gone."""
    frames = renamed(month, number).map(lambda frame: frame.with_columns(pl.col(TIME) - number * _APART))
    return replace(frames, files=frames.files.with_columns(rules=pl.lit("older"))) if stale else frames


def _report(bench, homes, since):
    command = (*HARBOUR_TUI, "report", "orientation", bench.projects, "--since", since)
    pairs = [
        [bench.home.run(*command, XDG_DATA_HOME=str(homes[name])) for name in ("ten", "one")]
        for _ in range(bench.options.runs)
    ]
    ten, one = map(typical, zip(*pairs, strict=True))
    for what, ratio, note in (
        ("time", ten.seconds / one.seconds, f"{ten.seconds:.2f} s against {one.seconds:.2f} s"),
        ("memory", ten.megabytes / one.megabytes, f"{ten.megabytes:.0f} MB against {one.megabytes:.0f} MB"),
    ):
        bench.results.add(f"the latest month with ten stored, over with one: {what}", ratio, "x", 1.2, note=note)


def _start(bench, homes):
    times, sizes = {name: [] for name in homes}, {}
    with live.today(bench) as (arguments, sessions):
        for _ in range(bench.options.runs):
            for name, taken in times.items():
                bench.home.set_store(homes[name])
                with Terminal(bench.home, *arguments) as terminal:
                    taken.append(terminal.shows(live.read_last(sessions)) - terminal.started)
                    if name != "relabel" and name not in sizes:
                        terminal.settle(live.LOADED_SECONDS)
                        sizes[name] = megabytes(terminal.process)
    one, ten, changed = (statistics.median(times[name]) for name in ("one", "ten", "relabel"))
    what = "the dashboard with ten months stored, over with one"
    bench.results.add(f"{what}: launch", ten / one, "x", 1.2, note=f"{ten:.2f} s against {one:.2f} s")
    note = f"{sizes['ten']:.0f} MB against {sizes['one']:.0f} MB"
    bench.results.add(f"{what}: memory", sizes["ten"] / sizes["one"], "x", 1.2, note=note)
    what = "today's sessions at the first start after the rules change, over a usual start"
    bench.results.add(what, changed / one, "x", 1.5, note=f"{changed:.2f} s against {one:.2f} s")
