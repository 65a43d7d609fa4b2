"""Sends events to the terminal and to the user's command, and keeps the count in the terminal's title."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from harbour_tui.notify.command import EventCommand
from harbour_tui.notify.events import SessionEvent
from harbour_tui.reports.status import need_you_words
from harbour_tui.settings.model import AlertLimits
from harbour_tui.text.display import safe

BELL = "\a"
_NAME = "harbour-tui"
# These terminals know only OSC 777. The others know OSC 9, and some of them would show both.
_TERMS_WITH_777 = ("foot", "rxvt")
_VARIABLES_WITH_777 = ("VTE_VERSION", "KONSOLE_VERSION", "WT_SESSION")


def notification(text: str, environment: Mapping[str, str] = os.environ) -> str:
    """Returns the escape code for a text. Our name leads, since OSC 9 takes a leading number for a command."""
    if environment.get("TERM", "").startswith(_TERMS_WITH_777) or any(map(environment.get, _VARIABLES_WITH_777)):
        code = f"\x1b]777;notify;{_NAME};{safe(text).replace(';', ',')}\a"
    else:
        code = f"\x1b]9;{_NAME}: {safe(text)}\a"
    # tmux passes on what is wrapped like this, with each ESC doubled.
    return f"\x1bPtmux;\x1b{code}\x1b\\" if environment.get("TMUX") else code


@contextmanager
def title_restored(write: Callable[[str], object]) -> Iterator[None]:
    """Saves the terminal's title and puts it back. A terminal that cannot is left with none, and not an old count."""
    write("\x1b[22;0t")
    try:
        yield
    finally:
        write("\x1b]2;\a\x1b[23;0t")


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
                self._write(notification(event.text))
            if self._command:
                self._command.start(event.as_json())

    def show_count(self, need_you: int) -> None:
        if need_you != self._shown_count:
            self._shown_count = need_you
            title = f"{need_you_words(need_you)} · {_NAME}" if need_you else _NAME
            self._write(f"\x1b]2;{title}\a")

    def close(self) -> None:
        if self._command:
            self._command.close()
