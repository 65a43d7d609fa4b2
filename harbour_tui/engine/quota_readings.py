"""Follows the quota readings that the status line keeps."""

from collections.abc import Collection
from functools import cache
from math import inf
from pathlib import Path

import polars as pl

from harbour_tui.analysis.core.dataset import NO_READINGS
from harbour_tui.engine.inputs import Inputs
from harbour_tui.facts.paths import printable_path
from harbour_tui.frames.tables import TIME
from harbour_tui.host.readings import Reading, as_lines, kept, readings_path
from harbour_tui.host.user_settings import is_under
from harbour_tui.store.files import replace_file


class QuotaReadings:
    def __init__(self, inputs: Inputs) -> None:
        self.frame = NO_READINGS
        self._inputs, self._stamp = inputs, (0, 0)
        # The PATHs may be another person's, with another quota.
        self._is_wanted = cache(lambda transcript: not inputs.named or is_under(transcript, inputs.roots))

    def update(self) -> bool:
        """Reads them again if their file has changed, and returns whether it has."""
        if not (store := self._inputs.store):
            return False
        try:
            found = readings_path(store).stat()
            if self._stamp == (stamp := (found.st_size, found.st_mtime_ns)):
                return False
            latest = self._inputs.now.timestamp() if self._inputs.now else inf
            rows = [_row(one) for one in kept(store) if one.at <= latest and self._is_wanted(one.transcript)]
        except OSError:
            return False
        as_numbers = NO_READINGS.cast({TIME: pl.Int64}).schema
        self.frame, self._stamp = pl.DataFrame(rows, as_numbers, orient="row").cast(NO_READINGS.schema), stamp
        return True


def _row(one: Reading) -> tuple[object, ...]:
    at, resets = int(one.at * 1e6), int(one.resets_at * 1e6) if one.resets_at else None
    session, transcript = printable_path(one.session), printable_path(one.transcript)
    return one.agent, session, transcript, at, one.window_minutes, one.used_pct, resets


def remove_readings(store: Path, sessions: Collection[str]) -> None:
    """Removes these sessions' readings. Raises OSError."""
    readings = kept(store)
    if len(left := [reading for reading in readings if reading.session not in sessions]) < len(readings):
        replace_file(readings_path(store), as_lines(left))
