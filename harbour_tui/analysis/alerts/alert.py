"""An alert, and what the rules that raise one look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import ENDED, WORKING
from harbour_tui.settings.query import Query


@dataclass(frozen=True)
class Alert:
    key: str  # the same for as long as its cause is
    kind: str
    session: str | None
    sid: int | None
    call: str | None
    subject: str  # the call, the file, the baselines' role or repo, or whose budget it is
    count: int | None = None  # of calls, failures or reads; for a large result, the turns that usually carry one
    limit: float | None = None  # the baselines' calls, or the budget
    percentile: float | None = None  # of the baselines, that keep within the limit
    tokens: float | None = None  # of the result or the window
    spend: float | None = None  # so far, to carry the result, or to resume once the cache has expired
    spend_now: float | None = None  # to resume before it has
    measure: str | None = None  # of the spend
    seconds_left: float | None = None
    since: datetime | None = None  # the first call of the problem
    so_far: float | None = None  # what the problem has cost, in the query's measure
    is_silent: bool = False  # nothing said that the call failed, but its output never changed
    sessions: tuple[str, ...] = ()  # all that it is about, of which `session` is the one that it leads to
    sids: tuple[int, ...] = ()  # of the `sessions`


def alert_on(session: LiveSession, kind: str, cause: str, call: str | None, subject: str, **numbers: Any) -> Alert:
    """Returns an alert about the session. Without a `call`, it leads to the main thread's last."""
    name, last = session.labels["session"], session.summary.last_main_call
    call = call or (last.key if last else None)
    numbers |= {"sessions": (name,), "sids": (session.sid,)}
    return Alert(f"{kind}:{name}:{cause}", kind, name, session.sid, call, subject, **numbers)


class AlertInputs:
    """Holds the live sessions that the rules look at, and the dataset that prices their problems."""

    def __init__(self, dataset: Dataset, query: Query, sessions: Sequence[LiveSession]) -> None:
        self.dataset, self.query, self.limits = dataset, query, dataset.settings.alerts
        self.with_ended = sessions  # with those whose end still needs a look
        self.sessions = [session for session in sessions if session.state.name != ENDED]
        self.working = [session for session in sessions if session.state.name == WORKING]
