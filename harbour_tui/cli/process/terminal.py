"""The terminal that the dashboard draws on and notifications go to, which may be closed at any moment."""

import io
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def write_to_terminal(codes: str) -> None:
    """Writes escape codes to stdout or else to stderr, but never to a pipe or a file."""
    with suppress(OSError):
        if stream := next((each for each in (sys.stdout, sys.stderr) if each and each.isatty()), None):
            with _Terminal(stream.fileno(), "w", closefd=False) as raw:
                raw.write(codes.encode(stream.encoding, "replace"))


def has_lost_stdout() -> bool:
    """Returns whether stdout's pipe or terminal has been closed, which a program would otherwise learn by writing."""
    if not hasattr(select, "poll"):
        return False
    poll = select.poll()
    poll.register(sys.stdout, select.POLLOUT)
    return any(state & (select.POLLERR | select.POLLHUP) for _, state in poll.poll(0))


class _Terminal(io.FileIO):
    """Drops what cannot be written. One failed write ends Textual's writer, and the app then waits for it for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def drawing_on_stdout() -> Iterator[Callable[[], bool]]:
    """Leaves stderr free for the log, where Textual would draw on `sys.__stderr__`. Gives a way to ask whether the
    terminal is still there, since no signal need say that it has gone."""
    raw = _Terminal(sys.stdout.fileno(), "w", closefd=False)
    terminal = io.TextIOWrapper(io.BufferedWriter(raw), sys.stdout.encoding, errors="replace")
    stderr, sys.__stderr__ = sys.__stderr__, terminal  # type: ignore[misc]
    try:
        yield raw.isatty
    finally:
        sys.__stderr__ = stderr  # type: ignore[misc]
