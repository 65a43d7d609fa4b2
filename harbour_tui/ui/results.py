"""What the panes have worked out, kept by range and scope for as long as the dataset stands."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock
from typing import Any, TypeVar

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.settings.query import Query

T = TypeVar("T")

_RANGES_KEPT = 24
_LONGEST_SLIP = timedelta(minutes=10)  # of a range such as the last 24 hours, which moves with the clock


@dataclass(eq=False)
class Results:
    """Keeps the results of one range and scope. They must not hold a view or a selection, which are far larger."""

    since: datetime | None = None
    _kept: dict[Hashable, tuple[object, Any]] = field(default_factory=dict)
    _locks: dict[Hashable, Lock] = field(default_factory=dict)

    def once(self, name: Hashable, work: Callable[[], T], version: object = None) -> T:
        """Keeps one version under each name. A thread that asks for what another is working out waits for that."""
        with self._locks.setdefault(name, Lock()):
            if name not in self._kept or self._kept[name][0] != version:
                self._kept[name] = version, work()
            result: T = self._kept[name][1]
            return result


class ResultCache:
    def __init__(self) -> None:
        self._dataset: Dataset | None = None
        self._kept: dict[Hashable, Results] = {}

    def of(self, dataset: Dataset, asked: Hashable, query: Query) -> Results:
        """Returns the same results for the same question. Their `since` is where they take the range to begin."""
        if dataset is not self._dataset:
            self._dataset, self._kept = dataset, {}
        results = self._kept.pop(asked, None)
        if results is None or (results.since and query.since and query.since - results.since > _LONGEST_SLIP):
            results = Results(query.since)
        self._kept[asked] = results
        if len(self._kept) > _RANGES_KEPT:
            del self._kept[next(iter(self._kept))]
        return results
