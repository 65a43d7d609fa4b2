"""The parts that run a report."""

import shutil
from functools import partial

from tests.speed.bench import MEMORY
from tests.speed.processes import HARBOUR_TUI, typical


def reports(bench):
    """a first report, and `report usage`, `report orientation` and `summary` from the store"""
    bench.against_floor("`report orientation`, nothing stored", bench.cold.seconds, must=3.8)
    bench.against_floor("`report orientation`, stored", bench.stored.seconds, must=0.4, aim=0.2)
    note = f"{bench.stored.megabytes:.0f} MB when stored"
    bench.results.add("peak memory, report", bench.cold.megabytes, "MB", **MEMORY, note=note)
    for words, must in (("report usage", 0.2), ("summary", 0.5)):
        run = partial(bench.home.run, *HARBOUR_TUI, *words.split(), bench.projects)
        bench.against_floor(f"`{words}`, stored", bench.repeated(run).seconds, must=must)


def peer(bench):
    """a stored `report usage` against `ccusage daily`, on the month or on --real, if ccusage is installed"""
    if not (ccusage := shutil.which("ccusage")):
        return
    projects = bench.options.real or bench.projects
    ours = partial(bench.home.run, *HARBOUR_TUI, "report", "usage", projects)
    theirs = partial(bench.home.run, ccusage, "daily", "--offline", "--json", CLAUDE_CONFIG_DIR=str(projects.parent))
    bench.home.empty_store()
    pairs = [(ours(), theirs()) for _ in range(2 * bench.options.runs)][1:]
    usage, daily = (typical(runs).seconds for runs in zip(*pairs, strict=True))
    what = f"stored `report usage` over `ccusage daily`, on {'real sessions' if bench.options.real else 'the month'}"
    bench.results.add(what, usage / daily, "x", must=0.6, aim=0.5, note=f"{usage:.2f} s against {daily:.2f} s")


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
