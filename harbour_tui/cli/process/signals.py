"""SIGTERM and SIGHUP end a command as ctrl+c does: by an exception, so that everything is put away on the way out."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

_log = logging.getLogger(__name__)
_EXIT_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def exit_on_signal() -> AbstractContextManager[None]:
    """Turns the first signal into an exception at once."""
    return _handled(_raise_exit)


@contextmanager
def signals_deferred() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether a signal has come, and raises that signal only once the work has stopped."""
    received: list[int] = []
    with _handled(received.append):
        yield lambda: bool(received)
    if received:
        _log.info("Ended by %s", signal.Signals(received[0]).name)
        signal.raise_signal(received[0])


def _raise_exit(number: int) -> None:
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


@contextmanager
def _handled(on_first: Callable[[int], None]) -> Iterator[None]:
    is_ending = False

    def handle(number: int, _: object) -> None:
        nonlocal is_ending
        if not is_ending:
            is_ending = True
            on_first(number)
        elif number == signal.SIGINT:  # only a person insists: a closing terminal sends its signal twice anyway
            raise KeyboardInterrupt

    # nohup ignores one.
    not_ignored = [number for number in _EXIT_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in not_ignored}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
