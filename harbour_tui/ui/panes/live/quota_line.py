"""The line on Live that says how much of each quota is used."""

from collections.abc import Sequence

from harbour_tui.agents import hosts
from harbour_tui.host.cache_and_quota import time_of_day
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import pct
from harbour_tui.ui.drawing.lines import Line, joined, plain, width_of
from harbour_tui.ui.drawing.names import Row

_NEARLY_FULL = 90


def quota_line(windows: Sequence[Row], query: Query, width: int) -> Line:
    """Returns as many of the quotas as fit, from the first."""
    for count in range(len(windows), 0, -1):
        for with_resets in (count, 1, 0):
            parts = [_window(row, windows, query, place < with_resets) for place, row in enumerate(windows[:count])]
            more = plain(f"{len(windows) - count} more", "muted") if count < len(windows) else None
            line = plain("Quota ", "bold") + joined([*parts, more])
            if width_of(line) <= width:
                return line
    return line


def _window(row: Row, windows: Sequence[Row], query: Query, with_reset: bool) -> Line:
    now = query.now.timestamp()
    whose = row["person"] if row["source"] or len({one["person"] for one in windows} - {None}) > 1 else None
    agent = row["agent"] if any(one["agent"] != hosts.NAME for one in windows) else None
    name = " ".join(filter(None, [whose, agent, row["account"], row["window"]]))
    line = plain(f"{name} ") + plain(
        f"{pct(row['used_pct'])} used", "warning bold" if row["used_pct"] >= _NEARLY_FULL else "bold"
    )
    if row["runs_out_at"]:
        line += plain(
            f", runs out {time_of_day(row['runs_out_at'].timestamp(), now, query.zone)} at this pace", "warning"
        )
    if with_reset and row["resets_at"]:
        line += plain(f", resets {time_of_day(row['resets_at'].timestamp(), now, query.zone)}", "muted")
    return line
