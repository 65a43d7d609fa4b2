"""Sends events to the terminal and to the user's command, and keeps the count in the terminal's title."""

from collections.abc import Callable, Sequence

from harbour_tui.notify import terminal
from harbour_tui.notify.command import EventCommand
from harbour_tui.notify.events import SessionEvent
from harbour_tui.reports.status import need_you_words
from harbour_tui.settings.model import AlertLimits


class Notifier:
    """Announces events in each way that the settings ask for."""

    def __init__(
        self,
        limits: AlertLimits,
        write: Callable[[str], object],
        ring: Callable[[], object],
        warn: Callable[[str], object],
    ) -> None:
        """Takes a `write` that sends escape codes to the terminal, and a `warn` that any thread can call."""
        self._limits, self._write, self._ring = limits, write, ring
        self._command = EventCommand(limits.command, warn) if limits.command else None
        self._shown_count: int | None = None

    def send(self, events: Sequence[SessionEvent]) -> None:
        """Announces the events. Those that come together ring once."""
        if events and self._limits.bell:
            self._ring()
        for event in events:
            if self._limits.desktop:
                self._write(terminal.notification(event.text))
            if self._command:
                self._command.start(event.as_json())

    def show_count(self, need_you: int) -> None:
        if need_you != self._shown_count:
            self._shown_count = need_you
            self._write(terminal.title(need_you_words(need_you) if need_you else ""))

    def close(self) -> None:
        if self._command:
            self._command.close()
