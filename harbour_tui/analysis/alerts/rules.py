"""One function for each kind of alert on a live session. docs/levers.md gives the rules in words."""

from collections.abc import Iterator
from typing import Any

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.alerts.alert import Alert, AlertInputs, alert_on
from harbour_tui.analysis.alerts.baselines import Baselines
from harbour_tui.analysis.live.figures import LastTurn, spent_after
from harbour_tui.analysis.live.problems import SessionProblem
from harbour_tui.analysis.live.sessions import LiveSession, has_given_up
from harbour_tui.analysis.live.states import QUIET_AFTER


def orienting(watched: AlertInputs) -> Iterator[Alert]:
    for session in watched.working:
        if trouble := session.summary.orienting:
            baselines = Baselines(watched, session)
            if (usual := baselines.usual_calls()) is not None and trouble.count > usual:
                numbers = {"limit": usual, "percentile": watched.limits.orienting_percentile}
                yield _alert(watched, session, "orienting", trouble, baselines.name or "", **numbers)


def failing(watched: AlertInputs) -> Iterator[Alert]:
    for session in watched.working:
        yield from (_alert(watched, session, "failing", each, each.subject) for each in session.summary.failing)


def gave_up(watched: AlertInputs) -> Iterator[Alert]:
    for session in watched.listed:
        trouble = session.summary.left_failing
        if trouble and has_given_up(session.summary, session.state, watched.query.now):
            yield _alert(watched, session, "gave-up", trouble, trouble.subject)


def rereading(watched: AlertInputs) -> Iterator[Alert]:
    for session in watched.working:
        yield from (_alert(watched, session, "rereading", each, each.subject) for each in session.summary.rereading)


def large_results(watched: AlertInputs) -> Iterator[Alert]:
    dataset, query = watched.dataset, watched.query
    for session in watched.working:
        if not (turn := session.figures.last_turn):
            continue
        ratio = dataset.settings.bytes_per_token_of(turn.first_model)
        large = {
            call.item: call for call in session.summary.results if call.size / ratio >= watched.limits.result_tokens
        }
        for call in large.values():
            usual = Baselines(watched, session).usual_result()
            if not usual or call.size <= usual.size:
                continue
            tokens = call.size / ratio
            carried, _ = spent_after(dataset, query, session.sid, MAIN_THREAD, call.position)
            spend, so_far = (_carrying_cost(tokens, turns, turn) for turns in (usual.resends, carried))
            numbers = {"count": usual.resends, "tokens": tokens, "spend": spend, "so_far": so_far}
            subject = call.summary or call.tool
            yield alert_on(session, "large-result", call.item, call.key, subject, measure=query.measure, **numbers)


def _carrying_cost(tokens: float, turns: int, rates: LastTurn) -> float | None:
    if rates.read is None:
        return None
    return tokens * ((rates.write or rates.read) + rates.read * (turns - 1)) if turns else 0.0


def cache_expiring(watched: AlertInputs) -> Iterator[Alert]:
    now, limits = watched.query.now, watched.limits
    for session in watched.sessions:
        turn, summary = session.figures.last_turn, session.summary
        if summary.closed or not turn or not turn.cache_expires or turn.cached < max(1, limits.idle_window):
            continue
        left = (turn.cache_expires - now).total_seconds()
        if now - summary.last_at > QUIET_AFTER and 0 < left <= limits.cache_warning_minutes * 60:
            cold, warm = (None if rate is None else rate * turn.cached for rate in (turn.write, turn.read))
            numbers = {"tokens": turn.cached, "spend": cold, "spend_now": warm, "measure": watched.query.measure}
            yield alert_on(session, "cache", turn.key, None, "cache", seconds_left=left, **numbers)


def _alert(
    watched: AlertInputs, session: LiveSession, kind: str, trouble: SessionProblem, subject: str, **numbers: Any
) -> Alert:
    """The turn that first fails or reads is not wasted, but the one that starts a long search is part of it."""
    start = session.sid, trouble.thread, trouble.position
    _, so_far = spent_after(watched.dataset, watched.query, *start, with_its_turn=kind == "orienting")
    numbers |= {"count": trouble.count, "since": trouble.since, "so_far": so_far, "is_silent": trouble.is_silent}
    return alert_on(session, kind, trouble.cause, trouble.last_call, subject, **numbers)
