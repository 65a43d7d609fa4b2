"""Gives what the follower publishes to a plain loop, for a command that has no screen."""

import time
from collections.abc import Callable, Generator
from queue import Empty, SimpleQueue

from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.snapshot import Snapshot

_ASKING_SECONDS = 0.25
_TICK_SECONDS = 15  # since a state can change by the clock alone


def snapshots(
    follower: Follower, must_end: Callable[[], bool], is_due: Callable[[], bool]
) -> Generator[Snapshot, None, None]:
    """Yields each whole snapshot, and the last one again now and then or when `is_due`, until `must_end`.

    Close it to stop reading.
    """
    published: SimpleQueue[Snapshot | Exception] = SimpleQueue()
    latest, yielded_at = None, time.monotonic()
    try:
        follower.start(published.put, published.put)
        while not must_end():
            try:
                news = published.get(timeout=_ASKING_SECONDS)
            except Empty:
                if latest and (is_due() or time.monotonic() - yielded_at > _TICK_SECONDS):
                    yield latest
                    yielded_at = time.monotonic()
                continue
            if isinstance(news, Exception):
                raise news
            if news.progress is None:
                latest, yielded_at = news, time.monotonic()
                yield news
            follower.mark_drawn()
    finally:
        follower.stop()
