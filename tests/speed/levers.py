"""The part that drives the Levers pane."""

import statistics

from tests.speed.live import TO_LAST_30_DAYS, _dashboard, _p95

_ROWS = 8


def ticks(bench):
    """from a tick on the Levers pane to its replayed total, over the last 30 days"""
    with _dashboard(bench) as (terminal, _):
        for key in f"{TO_LAST_30_DAYS}7":
            terminal.press(key)
        lasts = []
        # Ticking downwards and then unticking from the top asks for a new total each time but the last.
        for _ in range(2):
            for _ in range(_ROWS):
                lasts.append(1000 * terminal.press("x")[1])
                terminal.press("j")
            terminal.press("\x1b[H")
    note = f"median {statistics.median(lasts):.0f} ms, of {len(lasts)} ticks"
    bench.results.add(
        "ticking a finding on Levers to its total, 95th percentile", _p95(lasts), "ms", must=300, note=note
    )
