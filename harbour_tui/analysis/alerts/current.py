"""What needs a look right now. An alert is worked out afresh each time, so one that no longer holds is gone."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from harbour_tui.analysis.alerts import cross_session
from harbour_tui.analysis.alerts import rules as alert_rules
from harbour_tui.analysis.alerts.alert import Alert, AlertInputs
from harbour_tui.analysis.alerts.budgets import over_budget
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.settings.model import ALERT_KINDS
from harbour_tui.settings.query import Query

_RULES: dict[str, Callable[[AlertInputs], Iterable[Alert]]] = {
    "gave-up": alert_rules.gave_up,
    "budget": over_budget,
    "failing": alert_rules.failing,
    "collision": cross_session.collisions,
    "duplicate": cross_session.duplicates,
    "shared-error": cross_session.shared_errors,
    "cache": alert_rules.cache_expiring,
    "rereading": alert_rules.rereading,
    "orienting": alert_rules.orienting,
    "large-result": alert_rules.large_results,
}


def alerts(dataset: Dataset, query: Query, sessions: Sequence[LiveSession]) -> list[Alert]:
    """Returns the alerts that hold now, the most urgent first. The time range plays no part."""
    inputs = AlertInputs(dataset, query, sessions)
    found = (
        alert
        for kind in ALERT_KINDS
        if kind not in inputs.limits.off
        for alert in sorted(_RULES[kind](inputs), key=lambda alert: (-(alert.spend or alert.count or 0), alert.key))
    )
    return list(_one_per_cause(found))


def _one_per_cause(found: Iterable[Alert]) -> Iterator[Alert]:
    """Drops the alerts that follow from a loop: its session is slow to orient, and its reads may be large."""
    looping: set[tuple[int | None, str | None]] = set()
    for alert in found:
        if alert.kind in ("failing", "rereading"):
            looping |= {(alert.sid, None), (alert.sid, alert.call)}
        if (alert.kind == "orienting" and (alert.sid, None) in looping) or (
            alert.kind == "large-result" and (alert.sid, alert.call) in looping
        ):
            continue
        yield alert
