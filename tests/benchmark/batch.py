"""The parts that run a report."""

import shutil

from tests.benchmark import inputs
from tests.benchmark.bench import MEMORY

_TIMES = 10


def reports(bench):
    """`report orientation` with the store empty and full, and ccusage if it is installed"""
    bench.against_floor("`report orientation`, nothing stored", bench.cold.seconds, must=3, aim=2)
    bench.against_floor("`report orientation`, stored", bench.stored.seconds, must=0.4, aim=0.3)
    note = f"{bench.stored.megabytes:.0f} MB when stored"
    bench.results.add("peak memory, report", bench.cold.megabytes, "MB", **MEMORY, note=note)
    if ccusage := shutil.which("ccusage"):
        config = str(bench.projects.parent)
        run = bench.repeated(lambda: bench.home.run(ccusage, "daily", "--offline", "--json", CLAUDE_CONFIG_DIR=config))
        bench.against_floor("`ccusage daily`, for totals only", run.seconds)


def tenfold(bench):
    """the same on ten times the month, which needs 16 GB of disk"""
    month, floor_once = {"nothing stored": bench.cold, "stored": bench.stored}, bench.floor
    folder = inputs.build_copies(bench.projects, bench.scratch / "tenfold", _TIMES)
    floor = bench.floor_of(folder).seconds
    note = f"{floor:.1f} s; above {_TIMES}x, the files no longer come from the system's cache"
    bench.results.add("floor at ten times the month", floor / floor_once, "x", note=note)
    for state, once in month.items():
        run = bench.report(folder, stored=state == "stored")
        for what, ratio, note in (
            ("time", run.seconds / once.seconds, f"{run.seconds:.1f} s"),
            ("memory", run.megabytes / once.megabytes, f"{run.megabytes:,.0f} MB"),
        ):
            bench.results.add(f"{what} at ten times the month, {state}", ratio, "x", must=_TIMES, note=note)
    shutil.rmtree(folder)
    bench.home.empty_store()
