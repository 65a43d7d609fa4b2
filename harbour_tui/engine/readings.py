"""Follows the quota readings that the status line keeps."""

from contextlib import suppress

import polars as pl

from harbour_tui.analysis.core.dataset import NO_READINGS
from harbour_tui.engine.inputs import Inputs
from harbour_tui.facts.paths import printable
from harbour_tui.frames.tables import TIME
from harbour_tui.host.readings import kept, readings_path
from harbour_tui.host.user_settings import is_under


class Readings:
    def __init__(self, inputs: Inputs) -> None:
        self.frame = NO_READINGS
        self._inputs, self._stamp = inputs, (0, 0)
        self._wanted: dict[str, bool] = {}

    def update(self) -> bool:
        """True if they have changed."""
        now = self._inputs.now
        if store := self._inputs.store:
            with suppress(OSError):
                found = readings_path(store).stat()
                if self._stamp != (stamp := (found.st_size, found.st_mtime_ns)):
                    rows = [
                        (
                            one.agent,
                            printable(one.session),
                            printable(one.transcript),
                            int(one.at * 1e6),
                            one.window_minutes,
                            one.used_pct,
                            resets,
                        )
                        for one in kept(store)
                        if self._is_wanted(one.transcript) and not (now and one.at > now.timestamp())
                        for resets in [int(one.resets_at * 1e6) if one.resets_at else None]
                    ]
                    as_numbers = NO_READINGS.cast({TIME: pl.Int64}).schema
                    self.frame = pl.DataFrame(rows, as_numbers, orient="row").cast(NO_READINGS.schema)
                    self._stamp = stamp
                    return True
        return False

    def _is_wanted(self, transcript: str) -> bool:
        """A PATH may hold another person's sessions, which this account's quota says nothing about."""
        if transcript not in self._wanted:
            self._wanted[transcript] = not self._inputs.named or is_under(transcript, self._inputs.roots)
        return self._wanted[transcript]
