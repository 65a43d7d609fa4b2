"""A transcript's time, line by line. docs/method.md defines active time."""

from typing import Any

from harbour_tui.text.json_values import microseconds

LONGEST_ACTIVE_GAP = 120_000_000
# Outside the years 2020 to 2099 a time is a broken clock's, or a placeholder.
_EARLIEST, _LATEST = 1_577_836_800_000_000, 4_102_444_800_000_000


class TranscriptClock:
    """Keeps a transcript's time. A line with no time of its own, or an impossible one, has that of the line before."""

    __slots__ = ("active", "at", "first_at", "last_at", "misdated", "pauses", "position")

    def __init__(self) -> None:
        self.at = self.position = self.first_at = self.last_at = self.active = self.misdated = 0
        self.pauses: list[int] = []  # the start and the end of each

    def tick(self, timestamp: Any) -> None:
        if timestamp is not None and (at := microseconds(timestamp)) is not None:
            if _EARLIEST <= at < _LATEST:
                if 0 < (gap := at - self.at) <= LONGEST_ACTIVE_GAP:
                    self.active += gap
                if at > self.last_at:
                    if at - self.last_at > LONGEST_ACTIVE_GAP and self.first_at:
                        self.pauses += self.last_at, at
                    self.first_at, self.last_at = self.first_at or at, at
                self.at = at
            else:
                self.misdated += 1
        self.position = self.at if self.at > self.position else self.position + 1

    @property
    def spans(self) -> tuple[int, ...]:
        """Returns the start and the end of each stretch of activity."""
        return (self.first_at, *self.pauses, self.last_at) if self.first_at else ()
