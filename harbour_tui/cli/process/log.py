"""What `-v` writes to stderr. Each module logs under its own name, and never a transcript's text."""

import logging
import platform
import shlex
import sys
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from harbour_tui.text.display import safe

_log, _package = logging.getLogger(__name__), logging.getLogger("harbour_tui")
_MOST_BUFFERED_LINES = 10_000


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return safe(super().formatMessage(record))  # a file's name may hold control characters

    def formatException(self, ei: Any) -> str:
        """Returns the tracebacks without the errors' own messages, which may quote a transcript."""
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(map(_traceback, reversed(chain)))


def _traceback(error: BaseException) -> str:
    cause = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}{cause}"


class _BufferingHandler(logging.Handler):
    """Keeps the latest lines, as text: a record would keep all that its traceback refers to."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=_MOST_BUFFERED_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(self.format(record))


_FORMATTER = _Formatter("%(asctime)s.%(msecs)03d %(name)s: %(message)s", "%H:%M:%S")


def silence_log() -> None:
    """Stops Python from printing the package's warnings and errors by itself."""
    _package.handlers = [logging.NullHandler()]
    _package.setLevel(logging.NOTSET)


def start_log() -> None:
    from importlib.metadata import version

    handler = logging.StreamHandler()
    handler.setFormatter(_FORMATTER)
    _package.handlers = [handler]
    _package.setLevel(logging.DEBUG)
    _log.info("harbour-tui %s, Python %s, %s", version("harbour-tui"), platform.python_version(), sys.platform)
    _log.info("Command: %s", shlex.join(["harbour-tui", *sys.argv[1:]]))


@contextmanager
def log_kept_off_the_screen() -> Iterator[None]:
    """Holds back a log that would go to the terminal, and prints it afterwards."""
    if not (_log.isEnabledFor(logging.DEBUG) and sys.stderr.isatty()):
        yield
        return
    held = _BufferingHandler()
    held.setFormatter(_FORMATTER)
    handlers, _package.handlers = _package.handlers, [held]
    try:
        yield
    finally:
        _package.handlers = handlers
        if sys.stderr.isatty():  # unless it has been closed since
            sys.stderr.writelines(f"{line}\n" for line in held.lines)
        if len(held.lines) == _MOST_BUFFERED_LINES:
            _log.info("Only the last %d lines were kept. Add 2>FILE to keep them all.", _MOST_BUFFERED_LINES)
