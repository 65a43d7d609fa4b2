"""The parts that run a report."""

import shutil
from functools import partial

from tests.speed.bench import MEMORY
from tests.speed.processes import HARBOUR_TUI, typical


def reports(bench):
    """`report orientation` with the store empty and full, and ccusage if it is installed"""
    bench.against_floor("`report orientation`, nothing stored", bench.cold.seconds, must=3.5)
    bench.against_floor("`report orientation`, stored", bench.stored.seconds, must=0.4, aim=0.2)
    note = f"{bench.stored.megabytes:.0f} MB when stored"
    bench.results.add("peak memory, report", bench.cold.megabytes, "MB", **MEMORY, note=note)
    if ccusage := shutil.which("ccusage"):
        config = str(bench.projects.parent)
        daily = partial(bench.home.run, ccusage, "daily", "--offline", "--json", CLAUDE_CONFIG_DIR=config)
        bench.against_floor("`ccusage daily`, for totals only, first", daily().seconds)
        bench.against_floor("`ccusage daily`, later", bench.repeated(daily).seconds)


def whatif(bench):
    """a stored `whatif` of all five changes, against a stored `report usage`"""
    changes = "--cache 1h --trim-startup 10k --compact-at 120k --cap-results 5k --model subagents=claude-haiku-4-5"
    commands = (("report", "usage"), ("whatif", *changes.split()))
    bench.home.set_store(bench.stored_month)
    # They take turns, since a machine's speed drifts.
    pairs = [
        [bench.home.run(*HARBOUR_TUI, *each, bench.projects) for each in commands] for _ in range(bench.options.runs)
    ]
    usage, replayed = (typical(runs).seconds for runs in zip(*pairs, strict=True))
    note = f"{replayed:.2f} s against {usage:.2f} s"
    bench.results.add("`whatif` over `report usage`, both stored", replayed / usage, "x", must=1.5, note=note)
