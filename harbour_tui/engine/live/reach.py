"""How much of the store a dashboard holds: what its pane looks at now, and for a minute or two what it did look at."""

from datetime import timedelta

from harbour_tui.engine.inputs import Span
from harbour_tui.engine.loader import Loader

_SPARE_SECONDS = 60
_WORTH_GIVING_BACK = timedelta(days=30)


class Reach:
    """`want` may be called from any thread, and the rest only from the one that loads."""

    def __init__(self, loader: Loader, least: Span, now: float) -> None:
        self._loader, self._least = loader, least
        self.wanted = self._lately = least
        self._widest = Span(None, None)  # since anything was given back. A first reading holds all that is on disk
        self._weighed_at, self._work_taken = now, (0, 0)

    def want(self, span: Span) -> None:
        self.wanted = self._least.joined(span)
        self._lately = self._lately.joined(span)

    def is_short(self) -> bool:
        return not self._loader.span.covers(self.wanted)

    def lots(self, span: Span) -> list[set[int]]:
        """The stored sessions in the span, for taking them a few at a time."""
        recall = self._loader.recall
        return recall.newest_first(recall.with_recent(span, self._loader.frames).since) if recall else []

    def note_taking(self, span: Span) -> None:
        self._widest = self._widest.joined(span)

    def take(self, span: Span) -> None:
        self._loader.take_span(span)
        self._work_taken = self._work()

    def take_related(self) -> None:
        """A new session or ticket can bear on stored ones that were not needed before."""
        if self._loader.span.since and self._work() != self._work_taken:
            self.take(self._loader.span)

    def give_back(self, now: float) -> bool:
        """Lets go of the months that no pane has looked at lately. True if there were any."""
        if now < self._weighed_at + _SPARE_SECONDS:
            return False
        kept, self._lately, self._weighed_at = self._lately, self.wanted, now
        if not kept.since or (self._widest.since and kept.since - self._widest.since < _WORTH_GIVING_BACK):
            return False
        self._widest = kept
        if gave := self._loader.give_back(kept):
            self.take(kept)
        return gave

    def _work(self) -> tuple[int, int]:
        frames = self._loader.frames
        return frames.sessions.height, frames.beats.select("sid", "ticket", "branch").n_unique()
