"""What the parts of the benchmark share."""

import shutil
import sys
from functools import cached_property

from tests.speed import floor, inputs
from tests.speed.processes import HARBOUR_TUI, Home, typical
from tests.speed.results import Results

MEMORY = {"must": 600, "aim": 400}


class Bench:
    def __init__(self, scratch, month, options):
        self.scratch, self.options = scratch, options
        self.projects = month / "projects"
        self.home, self.results = Home(scratch / "home"), Results()
        if not month.exists():
            print(f"Building the month in {month}", file=sys.stderr)
            inputs.build_month(month)
        # Once, unmeasured: the files come into the system's cache, and the bytecode is compiled.
        self.floor_of(self.projects)
        self.home.run(*HARBOUR_TUI, "screenshot", "live", "--demo")

    @cached_property
    def _floor_and_cold(self):
        """They take turns, since a machine's speed drifts."""
        pairs = [
            (self.floor_of(self.projects), self.report(self.projects, stored=False)) for _ in range(self.options.runs)
        ]
        if "stored_month" not in vars(self):  # the last report has just made one
            self.stored_month = shutil.copytree(self.home.folder / "XDG_DATA_HOME", self.scratch / "stored")
        return [typical(runs) for runs in zip(*pairs, strict=True)]

    @cached_property
    def floor(self):
        seconds = self._floor_and_cold[0].seconds
        sizes = [path.stat().st_size for path in self.projects.rglob("*.jsonl")]
        sessions = len(inputs.main_transcripts(self.projects))
        self.results.add("floor", seconds, "s", note=f"{sessions:,} sessions, {sum(sizes) / 1e9:.1f} GB")
        return seconds

    @property
    def cold(self):
        return self._floor_and_cold[1]

    @cached_property
    def stored_month(self):
        """A folder for XDG_DATA_HOME, with the month in its store and nothing else."""
        folder = self.scratch / "stored"
        self.home.run(*HARBOUR_TUI, "report", "usage", self.projects, XDG_DATA_HOME=str(folder))
        return folder

    @cached_property
    def stored(self):
        self.home.set_store(self.stored_month)
        return self.repeated(lambda: self.report(self.projects))

    def repeated(self, run):
        return typical([run() for _ in range(self.options.runs)])

    def floor_of(self, folder):
        return self.home.run(sys.executable, floor.__file__, folder)

    def report(self, folder, stored=True):
        if not stored:
            self.home.empty_store()
        return self.home.run(*HARBOUR_TUI, "report", "orientation", folder)

    def against_floor(self, what, seconds, **limits):
        self.results.add(what, seconds / self.floor, "x floor", **limits, note=f"{seconds:.2f} s")
