"""The other tests run polars on one thread, and reports run it on several."""

import os
import subprocess
import sys

_PROBE = """
import polars as pl
from harbour_tui.analysis.core.selection import Selection
turns = pl.DataFrame({"turn": range(70_000)})
print(turns.lazy().filter(Selection(None, None, turns).is_selected).collect().height)
"""


def test_with_no_filter_every_turn_of_a_large_frame_is_selected():
    threads = {**os.environ, "POLARS_MAX_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", _PROBE], env=threads, text=True).strip() == "70000"
