"""The benchmark's table."""

import os
import platform
import re
import sys
from pathlib import Path

import psutil

_FORMS = {
    "x floor": "{:.2f}x floor",
    "x `import polars`": "{:.2f}x `import polars`",
    "x": "{:.2f}x",
    "s": "{:.2f} s",
    "ms": "{:.0f} ms",
    "%": "{:.1f}%",
    "MB": "{:.0f} MB",
}


class Results:
    def __init__(self):
        self._rows = []
        self.missed = False

    def add(self, what, value, unit, must=None, aim=None, note=""):
        verdict = ""
        if must is not None:
            verdict = "MISSED" if value > must else "aim met" if aim is not None and value <= aim else "must met"
            self.missed |= value > must
        limits = ("" if limit is None else f"{limit:g}{_suffix(unit)}" for limit in (must, aim))
        self._rows.append(_row(what, _FORMS[unit].format(value), *limits, verdict, note))
        print(self._rows[-1], file=sys.stderr)

    def markdown(self):
        head = [_row("Measure", "Result", "Must", "Aim", "Verdict", "Detail"), "|---|--:|--:|--:|---|---|"]
        return "\n".join([*head, *self._rows, "", _machine()])


def _suffix(unit):
    return "x" if unit.startswith("x") else unit if unit == "%" else f" {unit}"


def _row(*cells):
    return f"| {' | '.join(cells)} |"


def _machine():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}."
    )
