"""One function for each kind of alert on a live session. docs/alerts.md gives the rules in words."""

from collections.abc import Iterator
from typing import Any

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.alerts.alert import Alert, AlertInputs, alert_on
from harbour_tui.analysis.alerts.baselines import of_peers, peer_group, usual_calls, usual_result
from harbour_tui.analysis.live.figures import LastTurn, spent_after
from harbour_tui.analysis.live.problems import Problem
from harbour_tui.analysis.live.sessions import LiveSession, has_given_up
from harbour_tui.analysis.live.states import QUIET_AFTER


def orienting(inputs: AlertInputs) -> Iterator[Alert]:
    for session in inputs.working:
        problem = session.summary.orienting
        if problem and (usual := of_peers(usual_calls, inputs, session)) is not None and problem.count > usual:
            peers = session.labels[peer_group(inputs.dataset)] or ""
            numbers = {"limit": usual, "percentile": inputs.limits.orienting_percentile}
            yield _alert(inputs, session, "orienting", problem, peers, **numbers)


def failing(inputs: AlertInputs) -> Iterator[Alert]:
    for session in inputs.working:
        yield from (_alert(inputs, session, "failing", each, each.subject) for each in session.summary.failing)


def gave_up(inputs: AlertInputs) -> Iterator[Alert]:
    for session in inputs.with_ended:
        problem = session.summary.left_failing
        if problem and has_given_up(session.summary, session.state, inputs.query.now):
            yield _alert(inputs, session, "gave-up", problem, problem.subject)


def rereading(inputs: AlertInputs) -> Iterator[Alert]:
    for session in inputs.working:
        yield from (_alert(inputs, session, "rereading", each, each.subject) for each in session.summary.rereading)


def large_results(inputs: AlertInputs) -> Iterator[Alert]:
    dataset, query = inputs.dataset, inputs.query
    for session in inputs.working:
        if not (turn := session.figures.last_turn):
            continue
        ratio = dataset.settings.bytes_per_token_of(turn.first_model)
        large = {
            call.item: call for call in session.summary.results if call.size / ratio >= inputs.limits.result_tokens
        }
        for call in large.values():
            usual = of_peers(usual_result, inputs, session)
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


def cache_expiring(inputs: AlertInputs) -> Iterator[Alert]:
    now, limits = inputs.query.now, inputs.limits
    for session in inputs.sessions:
        turn, summary = session.figures.last_turn, session.summary
        if summary.closed or not turn or not turn.cache_expires or turn.cached < max(1, limits.idle_window):
            continue
        left = (turn.cache_expires - now).total_seconds()
        if now - summary.last_at > QUIET_AFTER and 0 < left <= limits.cache_warning_minutes * 60:
            cold, warm = (None if rate is None else rate * turn.cached for rate in (turn.write, turn.read))
            numbers = {"tokens": turn.cached, "spend": cold, "spend_now": warm, "measure": inputs.query.measure}
            yield alert_on(session, "cache", turn.key, None, "cache", seconds_left=left, **numbers)


def _alert(
    inputs: AlertInputs, session: LiveSession, kind: str, problem: Problem, subject: str, **numbers: Any
) -> Alert:
    """Returns the problem's alert with its cost. That leaves out the first turn, unless it began a long search."""
    start = session.sid, problem.thread, problem.position
    _, so_far = spent_after(inputs.dataset, inputs.query, *start, with_its_turn=kind == "orienting")
    numbers |= {"count": problem.count, "since": problem.since, "so_far": so_far, "is_silent": problem.is_silent}
    return alert_on(session, kind, problem.cause, problem.last_call, subject, **numbers)
