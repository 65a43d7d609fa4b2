"""How a slow analysis tells its caller how far it is, and what it had to leave out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

_Step = TypeVar("_Step")


@dataclass(frozen=True)
class Listener:
    progress: Callable[[int, int], None] = lambda done, total: None
    warn: Callable[[str], None] = lambda message: None

    def track(self, steps: Sequence[_Step]) -> Iterator[_Step]:
        """Yields the steps, and reports the progress before each and after the last."""
        for done, step in enumerate(steps):
            self.progress(done, len(steps))
            yield step
        self.progress(len(steps), len(steps))


NO_LISTENER = Listener()
